"""The messages and records that the console, the doors and the engine share."""
