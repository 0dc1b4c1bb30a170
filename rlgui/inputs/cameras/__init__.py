"""Reads tracklets, video and encoders."""
