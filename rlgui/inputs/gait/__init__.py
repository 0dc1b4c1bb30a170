"""Turns motion recordings into gait features."""
