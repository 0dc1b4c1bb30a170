"""Reads tables as users save them."""
