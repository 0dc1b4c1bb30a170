"""Exports the log as tables and reports."""
