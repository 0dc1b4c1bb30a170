"""Fetches and lays out the public data sets."""
