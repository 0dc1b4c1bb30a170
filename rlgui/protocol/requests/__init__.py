"""What a console asks about the whole workspace: people, alerts, shifts and sessions."""
