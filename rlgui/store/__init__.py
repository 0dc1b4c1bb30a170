"""The workspace on disk: the log in SQLite, checkpoints of the models, and export."""
