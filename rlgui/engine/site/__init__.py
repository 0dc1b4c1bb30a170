"""A site in the engine: footage from any number of cameras, linked into identities."""
