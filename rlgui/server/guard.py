"""Checks a request's token, rate and size before its body is read."""

import logging
import time
from collections.abc import Callable

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from rlgui.errors import RlguiError
from rlgui.protocol.access import Caller, TokenRole
from rlgui.protocol.wire import PREFIX

REQUESTS_A_SECOND, BURST = 2000, 4000  # for each token
MOST_BYTES, MOST_ADMIN_BYTES = 2_000_000, 64_000_000
HEALTH = f"{PREFIX}/health"
logger = logging.getLogger(__name__)
_quiet_until: dict[str, float] = {}


def refusal(status: int, cause: str, **headers: str) -> JSONResponse:
    # A cause may quote text that is not valid Unicode.
    content = {"cause": cause.encode(errors="replace").decode()}
    return JSONResponse(content, status, {k.replace("_", "-"): v for k, v in headers.items()})


def note_refusal(scope: Scope, why: str) -> None:
    """Writes to the service's log, at most once a second for each cause. It never shows a token."""
    if (now := time.monotonic()) >= _quiet_until.get(why, 0):
        _quiet_until[why] = now + 1
        whose = f"the token {scope['caller'].name!r}" if "caller" in scope else "a token"
        logger.info("Refused %s from %s: %s.", whose, (scope.get("client") or ["?"])[0], why)


class Guard:
    def __init__(self, app: ASGIApp, identify: Callable[[str], Caller | None]) -> None:
        self._app, self._identify = app, identify
        self._allowances: dict[str, tuple[float, float]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refused = None if scope["path"] == HEALTH else self._check(scope)
        await (refused or self._app)(scope, receive, send)

    def _check(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        scheme, _, token = headers.get("authorization", "").partition(" ")
        try:
            caller = self._identify(token.strip()) if scheme.lower() == "bearer" else None
        except RlguiError:
            return refusal(503, "The service cannot read its tokens.")
        if caller is None:
            note_refusal(scope, "it is unknown")
            cause = "Send a known token as 'Authorization: Bearer TOKEN'."
            return refusal(401, cause, WWW_Authenticate="Bearer")
        scope["caller"] = caller
        if caller.owner:
            return None
        if not self._allows(caller.name):
            note_refusal(scope, "it makes too many requests")
            cause = f"A token may make {REQUESTS_A_SECOND:,} requests a second."
            return refusal(429, cause, Retry_After="1")
        if "transfer-encoding" in headers:
            return refusal(411, "Send the body with a Content-Length.")
        most = MOST_ADMIN_BYTES if caller.role == TokenRole.ADMIN else MOST_BYTES
        if int(headers.get("content-length", 0)) > most:
            return refusal(413, f"The body is over the limit of {most // 10**6} MB.")
        return None

    def _allows(self, name: str) -> bool:
        now = time.monotonic()
        left, then = self._allowances.get(name, (BURST, now))
        left = min(left + (now - then) * REQUESTS_A_SECOND, BURST)
        self._allowances[name] = left - (left >= 1), now
        return left >= 1
