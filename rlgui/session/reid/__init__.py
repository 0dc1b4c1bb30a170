"""Re-identification sessions, for the window and for the headless commands."""
