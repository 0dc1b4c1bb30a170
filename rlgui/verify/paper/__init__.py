"""The paper profile."""
