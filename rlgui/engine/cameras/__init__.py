"""Re-identification sessions."""
