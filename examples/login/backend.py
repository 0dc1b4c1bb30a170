"""A small login that checks the password, then its rhythm, and in doubt a one-time code.

It holds the login's token, which the browser never sees.

RLGUI_URL=http://127.0.0.1:8420 RLGUI_SESSION=1 RLGUI_TOKEN=... python backend.py
"""

import hmac
import os
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx
import uvicorn
from accounts import Accounts
from fastapi import Body, FastAPI
from fastapi.responses import FileResponse

HERE = Path(__file__).parent
DESK_SECONDS, ATTEMPT_SECONDS = 20, 300
Reply = dict[str, str]
WELCOME, REFUSED = {"next": "welcome"}, {"next": "refused"}


@dataclass
class Attempt:
    """It holds a login whose password was right, and which is not decided yet."""

    claim: dict[str, Any]
    consent: bool
    id: str
    outcome: dict[str, Any] = field(default_factory=dict)  # empty if the service gave none
    code: str = ""
    began: float = field(default_factory=time.monotonic)


class Login:
    """On a welcome, a real login would give its cookie."""

    def __init__(
        self, service: httpx.Client, accounts: Accounts, send_code: Callable[[str, str], object]
    ) -> None:
        self._service, self._accounts, self._send_code = service, accounts, send_code
        self._attempts: dict[str, Attempt] = {}

    def log_in(
        self,
        name: str = Body(),
        password: str = Body(),
        keys: Any = Body(),  # noqa: B008
        consent: bool = Body(False),
        attempt: str | None = Body(None),
    ) -> Reply:
        earlier = self._take(attempt)
        if not (version := self._accounts.check(name, password)):
            return REFUSED
        episode = earlier.id if earlier else secrets.token_hex(16)
        claim = {"claimed": name, "keys": keys, "credential": version}
        now = Attempt(claim, consent, episode)
        now.outcome = self._ask("POST", "/claims", claim | {"episode": episode})
        if now.outcome is REFUSED:
            # Keys that make no sense count as none, so that there is still a claim to confirm.
            now.outcome = self._ask("POST", "/claims", claim | {"keys": []})
        if now.outcome is REFUSED:
            return REFUSED
        if now.outcome.get("decision") == "unsure":
            return self._keep(now, "again")
        return self._keep(now, "wait") if now.outcome.get("asked") else self._decide(now)

    def wait(self, attempt: str = Body(embed=True)) -> Reply:
        if not (now := self._take(attempt)) or not now.outcome.get("asked") or now.code:
            return REFUSED
        later = self._ask("GET", f"/claims/{now.outcome['id']}?wait={DESK_SECONDS}")
        now.outcome |= {"final": later.get("final")}
        return REFUSED if later.get("answer") == "no" else self._decide(now)

    def check_code(self, attempt: str = Body(), code: str = Body()) -> Reply:
        now = self._take(attempt)
        if not (now and now.code and hmac.compare_digest(code.encode(), now.code.encode())):
            return REFUSED
        confirmation = f"/claims/{now.outcome.get('id')}/confirmation"
        if now.outcome and self._ask("POST", confirmation) is REFUSED:
            return REFUSED
        # Only now is it known who typed, so only now may their keys enrol them.
        if self._enrols(now):
            self._ask("POST", "/claims", now.claim | {"consent": True})
        return WELCOME

    def _decide(self, now: Attempt) -> Reply:
        if now.outcome.get("final") == "accept" and not self._enrols(now):
            return WELCOME
        now.code = f"{secrets.randbelow(10**6):06}"
        self._send_code(now.claim["claimed"], now.code)
        return self._keep(now, "code")

    def _enrols(self, now: Attempt) -> bool:
        return now.consent and now.outcome.get("decision") == "not_enrolled"

    def _ask(self, method: str, path: str, body: object = None) -> dict[str, Any]:
        """Returns nothing if the service is down, so that the code decides alone."""
        try:
            reply = self._service.request(method, path, json=body)
        except httpx.TransportError:
            return {}
        if reply.is_client_error:  # as when they are suspended, or the desk has said No
            return REFUSED
        return reply.json() if reply.is_success else {}

    def _keep(self, now: Attempt, step: str) -> Reply:
        self._attempts[now.id] = now
        return {"next": step, "attempt": now.id}

    def _take(self, attempt: str | None) -> Attempt | None:
        """Each step uses an attempt up, so that a code can be tried only once."""
        for each in list(self._attempts.values()):
            if time.monotonic() > each.began + ATTEMPT_SECONDS:
                self._attempts.pop(each.id, None)
        return self._attempts.pop(attempt or "", None)


def login_app(
    url: str, session: int, token: str, accounts: Accounts, send_code: Callable[[str, str], object]
) -> FastAPI:
    service = httpx.Client(
        base_url=f"{url}/v1/sessions/{session}",
        headers={"Authorization": f"Bearer {token}"},
        timeout=httpx.Timeout(DESK_SECONDS + 10, connect=2),
        trust_env=False,  # so that no proxy is handed the token and the samples
    )
    app, login = FastAPI(), Login(service, accounts, send_code)
    app.get("/")(lambda: FileResponse(HERE / "index.html"))
    app.get("/rlgui-keys.js")(lambda: FileResponse(HERE / "rlgui-keys.js"))
    app.post("/login")(login.log_in)
    app.post("/wait")(login.wait)
    app.post("/code")(login.check_code)
    return app


def print_code(name: str, code: str) -> None:
    """A real login would send it to their phone."""
    print(f"The code for {name!r} is {code}", flush=True)


if __name__ == "__main__":
    told = os.environ
    where = told["RLGUI_URL"], int(told["RLGUI_SESSION"]), told["RLGUI_TOKEN"]
    uvicorn.run(login_app(*where, Accounts(), print_code), port=int(told.get("PORT", "8000")))
