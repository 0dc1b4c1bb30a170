"""Turns keys into features. The console does this itself, so that no typed text leaves it."""
