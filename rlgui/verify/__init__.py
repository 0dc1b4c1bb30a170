"""Checks gait and keystroke samples against a claimed person, and learns from answers."""
