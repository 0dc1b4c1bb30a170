"""An engine in this process, and the ports on which others reach it."""

import hmac
import json
import secrets
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rlgui.errors import STARTING, Starting
from rlgui.files import ADDRESS_NAME, replacing
from rlgui.protocol.access import LOOPBACK, OWNER, Caller
from rlgui.protocol.dqn import Device
from rlgui.protocol.message import Reply, Request
from rlgui.server.listener import Listener, Tls
from rlgui.server.tokens import Tokens

if TYPE_CHECKING:
    from rlgui.engine.worker import Worker


class Host:
    """Whoever can read the workspace's `engine.json` is its owner, and has a port of their own."""

    def __init__(self, path: Path | None) -> None:
        """Without a path, everything is in memory and nothing listens."""
        self.path = path and path.absolute()
        self.worker: Worker | None = None
        self._secret = secrets.token_urlsafe(32)
        self._local: Listener | None = None
        self._public: Listener | None = None
        self._switchable = True

    def start(self, device: Device, one_core: bool = True, serving: bool = False) -> None:
        """One that is `serving` watches the cameras, and loads what a first claim would need."""
        from rlgui.engine.engine import Engine
        from rlgui.engine.worker import Worker
        from rlgui.store.workspace import Workspace

        with ExitStack() as on_failure:
            workspace = on_failure.enter_context(Workspace(self.path))
            on_failure.callback(self.close)
            if self.path:
                self._local = Listener(partial(self._app, local=True), LOOPBACK, 0)
                with replacing(self.path / ADDRESS_NAME) as draft:
                    draft.write_text(json.dumps({"url": self._local.url, "token": self._secret}))
            engine = Engine(workspace, device, one_core)
            engine.serve = self._switch
            engine.cameras.is_watching = serving
            if serving:
                from rlgui.engine.verify.pipeline import warm_up

                warm_up(engine.sessions.device)
            self.worker = Worker(engine)
            on_failure.pop_all()

    def restart_after_fork(self) -> None:
        """For an engine in memory, of which the new process has a copy but no thread."""
        worker = self._ready()
        self.worker = type(worker)(worker.engine)

    def serve(self, host: str, port: int, tls: Tls | None = None) -> str:
        """Opens a port for those with a token. Returns the URL."""
        self._public, self._switchable = Listener(self._app, host, port, tls), False
        return self._public.url

    def submit(self, request: Request[Reply], caller: Caller, console: str | None) -> Future[Reply]:
        return self._ready().submit(request, caller, console)

    def close(self) -> tuple[str, ...]:
        """Returns the warnings that nobody has heard."""
        if self._local and self.path:
            with suppress(OSError):
                (self.path / ADDRESS_NAME).unlink()
        if self.worker:
            self.worker.stop()
        for listener in filter(None, (self._local, self._public)):
            listener.close()
        self._local = self._public = None
        return tuple(self.worker.engine.workspace.notices.take()) if self.worker else ()

    def _ready(self) -> "Worker":
        if self.worker is None:
            raise Starting(STARTING)
        return self.worker

    def _switch(self, port: int) -> int:
        """Returns the service as a console sets it. That of `rlgui serve` stays as it is."""
        if self._switchable and port != (self._public.port if self._public else 0):
            earlier = self._public
            self._public = Listener(self._app, LOOPBACK, port) if port else None
            if earlier:
                earlier.close()
        return self._public.port if self._public else 0

    def _app(self, local: bool = False) -> Any:
        from rlgui.server.app import create_app

        assert self.path
        identify = self._owner if local else Tokens(self.path).find
        return create_app(self.submit, lambda: self._ready().engine.health(), identify, local)

    def _owner(self, token: str) -> Caller | None:
        return OWNER if hmac.compare_digest(token.encode(), self._secret.encode()) else None
