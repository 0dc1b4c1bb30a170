"""Errors whose text is written for the user and shown without a traceback."""

from pathlib import Path

STARTING = "The engine is starting."


class RlguiError(Exception):
    """Something the user can put right; the message says what."""


class InputError(RlguiError):
    """This is a file that cannot be used, with the row at fault where there is one."""

    def __init__(self, file: Path | str, cause: str, row: int | None = None) -> None:
        super().__init__(f"{file}: {cause}" if row is None else f"{file}, row {row}: {cause}")


class WorkspaceError(RlguiError):
    """The workspace cannot be read or written."""


class ArgumentError(RlguiError, ValueError, TypeError):
    """This is a mistake in a call to the Python API.

    Programs may catch it as Python's own would be.
    """


class NotFound(RlguiError):
    """There is no such session, claim, console or name."""


class Conflict(RlguiError):
    """It goes against what someone did first."""


class Cancelled(RlguiError):
    """The console that made the request has withdrawn it."""


class Unauthorised(RlguiError):
    """The token is missing or unknown."""


class Forbidden(RlguiError):
    """The token's role does not allow it."""


class Unavailable(RlguiError):
    """The engine is starting, stopping or gone. The same request may be made again."""


class Starting(Unavailable):
    """It has not taken the request."""


class EngineFault(RlguiError):
    """The engine failed. What it had acknowledged is on disk."""


class WorkspaceInUse(WorkspaceError):
    """Another process has it open for writing."""


def in_words(error: BaseException) -> str | None:
    """Puts an error into words, or returns None for a fault of ours.

    It goes by name, so that torch need not be loaded.
    """
    if type(error).__name__ == "OutOfMemoryError" or "MPS backend out of memory" in str(error):
        return (
            "The GPU ran out of memory. Close other programs that use it, or choose the device cpu "
            "in Settings or with --device."
        )
    if "Cannot re-initialize CUDA in forked" in str(error):
        return (
            "CUDA does not work in a forked process. Start it by spawn, or choose the device cpu."
        )
    return str(error) if isinstance(error, RlguiError) else None


def first_line(error: BaseException) -> str:
    """Of a library's message, which may be long or empty."""
    return str(error).partition("\n")[0] or type(error).__name__
