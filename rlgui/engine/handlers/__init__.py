"""Work on the whole workspace: people, alerts, shifts and sessions."""
