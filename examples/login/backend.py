"""The back end of the example login. It holds the door's token, which the browser never sees.

RLGUI_URL=http://127.0.0.1:8420 RLGUI_SESSION=1 RLGUI_TOKEN=... python backend.py
"""

import os
import secrets
from pathlib import Path
from typing import Any

import httpx
import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import FileResponse

HERE = Path(__file__).parent


def login_app(url: str, session: int, token: str) -> FastAPI:
    app = FastAPI()
    headers = {"Authorization": f"Bearer {token}"}
    service = httpx.AsyncClient(base_url=f"{url}/v1", headers=headers, trust_env=False)

    @app.get("/")
    def page() -> FileResponse:
        return FileResponse(HERE / "index.html")

    @app.get("/rlgui-keys.js")
    def script() -> FileResponse:
        return FileResponse(HERE / "rlgui-keys.js")

    @app.post("/login")
    async def login(request: Request) -> dict[str, Any]:
        """A real login checks the password too, and gives its cookie only on an accept."""
        sent = await request.json()
        attempt = sent.get("attempt") or secrets.token_hex(12)
        claim = {"claimed": sent.get("name"), "keys": sent.get("keys"), "episode": attempt}
        reply = await service.post(f"/sessions/{session}/claims", json=claim)
        if reply.status_code == httpx.codes.UNPROCESSABLE_ENTITY:
            return {"decision": "retry", "attempt": attempt}
        decision = reply.raise_for_status().json()["final"]
        if decision == "unsure":
            return {"decision": decision, "attempt": attempt}
        # The browser is not told whether the name is enrolled.
        return {"decision": "accept" if decision == "accept" else "reject", "attempt": None}

    return app


if __name__ == "__main__":
    told = os.environ
    app = login_app(told["RLGUI_URL"], int(told["RLGUI_SESSION"]), told["RLGUI_TOKEN"])
    uvicorn.run(app, port=int(told.get("PORT", "8000")))
