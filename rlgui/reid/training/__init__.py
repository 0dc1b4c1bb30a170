"""Trains the metric, the agents, the judge and the encoder."""
