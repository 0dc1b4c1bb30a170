"""Groups the tracklets of any number of cameras into identities."""
