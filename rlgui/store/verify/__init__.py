"""Verification's part of the log."""
