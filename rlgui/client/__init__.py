"""One way to reach an engine, whether that is in this process, in a child, or elsewhere."""

from typing import Protocol

from rlgui.protocol.message import Reply, Request


class Client(Protocol):
    """Threads may share one."""

    @property
    def in_process(self) -> bool: ...

    def call(self, request: Request[Reply], console: str | None = None) -> Reply:
        """Returns once the effect is on disk. `console` is the one that asks, if one does."""

    def close(self) -> tuple[str, ...]:
        """Also ends an engine that it started. Returns the warnings that nobody has heard."""
