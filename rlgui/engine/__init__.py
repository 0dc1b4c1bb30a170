"""Runs a workspace's sessions on one worker thread."""
