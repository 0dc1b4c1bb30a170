"""Trains the metric, the agents and the encoder."""
