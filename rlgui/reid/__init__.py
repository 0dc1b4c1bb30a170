"""Matches tracklets across cameras, one pair of frames at a time."""
