"""One port, served by uvicorn on a thread of its own."""

import selectors
import socket
import ssl
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from rlgui.errors import InputError, RlguiError


class Tls(NamedTuple):
    certificate: Path
    key: Path

    def check(self) -> None:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(*self, password="")
        except OSError as error:
            cause = f"and {self.key} are not a PEM certificate and its unencrypted key"
            raise InputError(self.certificate, f"{cause}: {error.strerror}") from error


class Listener:
    """The web libraries load when someone first connects, which spares a short command."""

    def __init__(
        self, app: Callable[[], Any], host: str, port: int, tls: Tls | None = None
    ) -> None:
        try:
            family = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0][0]
            self._socket = socket.create_server((host, port), family=family, backlog=1024)
        except (OSError, UnicodeError) as error:
            raise RlguiError(f"Cannot listen on {host}, port {port}: {error}.") from error
        # Accepted sockets inherit it. Without, each reply would wait 40 ms for an acknowledgement.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port = self._socket.getsockname()[1]
        self.url = f"http{'s' if tls else ''}://{f'[{host}]' if ':' in host else host}:{self.port}"
        self._app, self._tls = app, tls
        self._server: Any = None
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="rlgui-listener", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        if self._server:
            self._server.should_exit = True
            self._thread.join()

    def _run(self) -> None:
        with self._socket, selectors.DefaultSelector() as selector:
            selector.register(self._socket, selectors.EVENT_READ)
            while not selector.select(0.05):
                if self._closed.is_set():
                    return
            import uvicorn

            certificate, key = map(str, self._tls) if self._tls else (None, None)
            config = uvicorn.Config(
                self._app(),
                ssl_certfile=certificate,
                ssl_keyfile=key,
                lifespan="off",
                ws="none",
                log_config=None,
                access_log=False,
                server_header=False,
                proxy_headers=False,
                timeout_keep_alive=75,
                timeout_graceful_shutdown=2,
            )
            self._server = uvicorn.Server(config)
            if not self._closed.is_set():
                self._server.run([self._socket])
