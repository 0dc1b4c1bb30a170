"""People, alerts and shifts: what belongs to the workspace, and outlives a session."""
