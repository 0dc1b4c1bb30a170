"""The default profile."""
