"""Carries requests to the engine over HTTP."""
