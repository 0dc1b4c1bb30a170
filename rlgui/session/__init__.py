"""A running session: takes commands, drives a model, writes the log, emits events."""
