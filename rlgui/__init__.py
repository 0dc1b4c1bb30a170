"""A desktop console in which operators supervise person identification."""

__version__ = "0.2.0"
