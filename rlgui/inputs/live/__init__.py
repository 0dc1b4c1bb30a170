"""Reads pictures as they come: from streams, from webcams, and from recorders' folders."""
