"""Errors whose text is written for the user and shown without a traceback."""

from pathlib import Path


class RlguiError(Exception):
    """Something the user can put right; the message says what."""


class InputError(RlguiError):
    """A file that cannot be used, with the row at fault where there is one."""

    def __init__(self, file: Path | str, cause: str, row: int | None = None) -> None:
        super().__init__(f"{file}: {cause}" if row is None else f"{file}, row {row}: {cause}")


class WorkspaceError(RlguiError):
    """The workspace cannot be read or written."""


class ArgumentError(RlguiError, ValueError, TypeError):
    """A mistake in a call to the Python API. Programs may catch it as Python's own would be."""


def in_words(error: BaseException) -> str | None:
    """None for a fault of ours. It goes by name, so that torch need not be loaded."""
    if type(error).__name__ == "OutOfMemoryError" or "MPS backend out of memory" in str(error):
        return (
            "The GPU ran out of memory. Close other programs that use it, or choose the device cpu "
            "in Settings or with --device."
        )
    return str(error) if isinstance(error, RlguiError) else None
