"""Turns key logs into timings."""
