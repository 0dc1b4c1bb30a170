"""Verification's settings, flags and cards."""
