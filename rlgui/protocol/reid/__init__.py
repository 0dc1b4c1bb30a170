"""Re-identification's settings, records and cards."""
