"""Decides after each sample of an episode whether to accept, reject or ask for another."""
