"""The forest that both profiles use: its growth and its edits."""
