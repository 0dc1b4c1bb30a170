"""The Qt console: views, widgets, and the one bridge to the worker thread."""
