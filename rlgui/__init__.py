"""A desktop console in which one operator supervises person identification."""

__version__ = "0.1.0"
