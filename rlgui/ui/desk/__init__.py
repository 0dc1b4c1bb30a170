"""The pages about the whole workspace: people, alerts, shifts and sessions."""
