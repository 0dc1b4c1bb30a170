"""The Identities page: who was where, and when."""
