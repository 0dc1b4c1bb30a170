"""Erasure and the retention period."""
