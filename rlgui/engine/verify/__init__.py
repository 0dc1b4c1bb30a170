"""Verification sessions."""
