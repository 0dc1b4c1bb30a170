"""The audit trail, and the hash chain over it and the log."""
