"""Reruns the experiments of both papers, and measures speed beside peers."""
