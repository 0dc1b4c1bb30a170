"""Deep Q-learning that knows nothing of what it is learning."""
