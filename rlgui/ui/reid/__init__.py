"""The Re-identify page, and the episode viewer that Sessions also uses."""
