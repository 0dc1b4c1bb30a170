"""The log of re-identification sessions, the cache of features, and trained models."""
