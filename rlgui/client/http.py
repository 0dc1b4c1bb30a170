"""Reaches an engine over HTTP."""

import socket
import ssl
from pathlib import Path
from string import Formatter
from typing import Any

import httpx

from rlgui.errors import STARTING, ArgumentError, InputError, RlguiError, Starting, Unavailable
from rlgui.protocol import wire
from rlgui.protocol.access import is_loopback
from rlgui.protocol.message import Reply, Request

_ERRORS = {status: kind for kind, status in wire.STATUSES.items()}
_CONNECT_SECONDS = 10
# With these the system notices within a minute that a line is dead, however long a reply may take.
_PROBES = {"TCP_KEEPIDLE": 15, "TCP_KEEPALIVE": 15, "TCP_KEEPINTVL": 5, "TCP_KEEPCNT": 4}
_KEEP_ALIVE = [
    (socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1),
    *(
        (socket.IPPROTO_TCP, getattr(socket, n), at)
        for n, at in _PROBES.items()
        if hasattr(socket, n)
    ),
]


class HttpClient:
    in_process = False

    def __init__(self, url: str, token: str, certificate: Path | None = None) -> None:
        """`certificate` is trusted in place of the system's authorities."""
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL:
            address = httpx.URL()
        if address.scheme not in ("http", "https") or not address.host:
            raise ArgumentError(f"'{url}' is not an address such as https://host:8420.")
        if address.scheme == "http" and not is_loopback(address.host):
            raise ArgumentError(f"{url} would carry biometric data unencrypted. Use https.")
        if not (token.isascii() and token.isprintable() and token.strip()):
            raise ArgumentError("That is not a token.")
        try:
            # Loading the authorities takes a while, and plain HTTP needs none.
            trust = address.scheme == "https" and ssl.create_default_context(cafile=certificate)
        except OSError as error:
            raise InputError(str(certificate), f"is not a certificate: {error.strerror}") from error
        self._url = url
        self._http = httpx.Client(
            base_url=url.rstrip("/") + wire.PREFIX,
            headers={"Authorization": f"Bearer {token.strip()}"},
            transport=httpx.HTTPTransport(trust, trust_env=False, socket_options=_KEEP_ALIVE),
            trust_env=False,  # so that no proxy is handed the samples
        )

    def call(self, request: Request[Reply], console: str | None = None) -> Reply:
        kind: Any = type(request)
        method, path = request.route.split()
        rest = wire.adapter(kind).dump_python(request, mode="json", warnings=False)
        places = (name for _, name, *_ in Formatter().parse(path) if name)
        path = path.format(**{name: rest.pop(name) for name in places})
        content: Any = {"params" if method == "GET" else "json": rest} if rest else {}
        # Only a wait has a known length: an enrolment or an erasure takes as long as it takes.
        seconds = rest["wait"] + 30 if request.waits else None
        timeout = httpx.Timeout(seconds, connect=_CONNECT_SECONDS)
        headers = {wire.CONSOLE_HEADER: console} if console else {}
        try:
            response = self._http.request(method, path, headers=headers, timeout=timeout, **content)
        except (httpx.TransportError, RuntimeError) as error:
            untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
            problem = RlguiError if untrusted else Unavailable
            raise problem(f"The engine at {self._url} cannot be reached: {error}") from error
        reply: Reply = self._reply(kind, response)
        return reply

    def close(self) -> tuple[str, ...]:
        self._http.close()
        return ()

    def _reply(self, kind: Any, response: httpx.Response) -> Any:
        status, wanted = response.status_code, wire.reply_type(kind)
        try:
            if status == httpx.codes.NO_CONTENT:
                return None
            if status == httpx.codes.OK:
                content = response.content
                return content if wanted is bytes else wire.adapter(wanted).validate_json(content)
            cause = response.json()["cause"]
        except (ValueError, KeyError, TypeError):
            problem = Unavailable if response.is_server_error else RlguiError
            cause = f"{self._url} did not answer as this version of rlgui does (status {status})."
            raise problem(cause) from None
        raise (Starting if cause == STARTING else _ERRORS.get(status, RlguiError))(cause)
