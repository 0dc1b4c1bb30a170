"""The routes. Each is made from one kind of request, and hands that to the engine."""

import asyncio
import inspect
import re
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import MISSING, dataclass, fields
from typing import Any, get_args, get_type_hints

import fastapi
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from pydantic import ConfigDict, Field, create_model
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from rlgui import __version__
from rlgui.errors import Forbidden, RlguiError
from rlgui.names import without_folders
from rlgui.protocol import wire
from rlgui.protocol.access import Caller, Health
from rlgui.protocol.message import Request
from rlgui.protocol.requests.claims import FindSessions
from rlgui.server.guard import HEALTH, Guard, note_refusal, refusal

Submit = Callable[[Request[Any], Caller, str | None], Future[Any]]

_KEYWORD = inspect.Parameter.KEYWORD_ONLY


@dataclass
class Refusal:
    cause: str


def create_app(
    submit: Submit,
    health_now: Callable[[], Health],
    identify: Callable[[str], Caller | None],
    local: bool,
) -> ASGIApp:
    """`health_now` raises while the engine starts. Only a `local` app can be told of files."""
    app = fastapi.FastAPI(
        title="rlgui",
        version=__version__,
        openapi_url=f"{wire.PREFIX}/openapi.json",
        docs_url=None,  # those pages load their scripts from the internet
        redoc_url=None,
        redirect_slashes=False,
        # A program's own OpenTelemetry setup must not be handed the claims.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        responses={"4XX": {"model": Refusal}, "503": {"model": Refusal}},
        exception_handlers=dict.fromkeys(
            (RlguiError, RequestValidationError, HTTPException), _refuse
        ),
    )

    @app.get(HEALTH, openapi_extra={"security": []})
    async def health(response: Response) -> dict[str, Health]:
        """Whether the engine takes claims. While it is relearning, its earlier models decide."""
        if not (found := health_now()).takes_claims:
            response.status_code = 503
        return {"status": found}

    for kind in wire.all_requests():
        if local or not kind.names_files:
            _add_route(app, kind, submit)
    describe = app.openapi

    def with_tokens() -> dict[str, Any]:
        schema = describe()
        schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        return schema | {"security": [{"token": []}]}

    app.openapi = with_tokens  # type: ignore[method-assign]
    return Guard(app, identify)


def _add_route(app: fastapi.FastAPI, kind: Any, submit: Submit) -> None:
    method, path = kind.route.split()
    reply = wire.reply_type(kind)

    async def endpoint(http: fastapi.Request, body: Any = (), **given: Any) -> Response:
        request = kind(**given, **vars(body) if body else {})
        console = http.headers.get(wire.CONSOLE_HEADER)
        replied = asyncio.wrap_future(submit(request, http.scope["caller"], console))
        result = await (_unless_caller_leaves(http, replied) if kind.waits else replied)
        if result is None:
            return Response(status_code=204)
        if reply is bytes:
            return Response(result, media_type=kind.media_type)
        return Response(wire.adapter(reply).dump_json(result), media_type="application/json")

    async def allowed(http: fastapi.Request) -> None:
        if (role := http.scope["caller"].role) not in kind.roles:
            note_refusal(http.scope, f"its role does not allow {kind.__name__}")
            needed = " or ".join(sorted(kind.roles))
            raise Forbidden(f"This needs a token with the role {needed}, and yours is {role}.")
        # Any route that names no session may show or change every session.
        limit, asked = http.scope["caller"].sessions, http.path_params.get("session")
        if limit and kind is not FindSessions and asked not in set(map(str, limit)):
            note_refusal(http.scope, "it is limited to other sessions")
            raise Forbidden(f"This token is limited to session {', '.join(map(str, limit))}.")

    endpoint.__signature__ = _signature(kind)  # type: ignore[attr-defined]
    responses: dict[int | str, dict[str, Any]] = {}
    if reply is bytes:
        responses[200] = {"content": {kind.media_type: {}}}
    elif type(None) in get_args(reply):
        responses[204] = {"description": "There is none."}
    about = "" if kind.__doc__.startswith(f"{kind.__name__}(") else inspect.cleandoc(kind.__doc__)
    app.add_api_route(
        wire.PREFIX + path,
        endpoint,
        methods=[method],
        name=kind.__name__,
        operation_id=kind.__name__,
        description=f"{about}\n\nRoles: {', '.join(sorted(kind.roles))}.".strip(),
        dependencies=[fastapi.Depends(allowed)],
        status_code=204 if reply is type(None) else 200,
        response_model=None if reply in (bytes, type(None)) else reply,
        responses=responses,
    )


async def _unless_caller_leaves(http: fastapi.Request, replied: asyncio.Future[Any]) -> Any:
    """Cancels a long poll that nobody waits for any more."""

    async def watch() -> None:
        while (await http.receive())["type"] != "http.disconnect":
            pass

    leaving = asyncio.ensure_future(watch())
    await asyncio.wait([replied, leaving], return_when=asyncio.FIRST_COMPLETED)
    leaving.cancel()
    return None if replied.cancel() else replied.result()


def _signature(kind: Any) -> inspect.Signature:
    """Fields that the path does not name are the query of a GET, and the body of any other."""
    hints = get_type_hints(kind, include_extras=True)
    named = re.findall(r"\{(\w+)\}", kind.route)
    parameters = [inspect.Parameter("http", _KEYWORD, annotation=fastapi.Request)]
    parameters += [inspect.Parameter(name, _KEYWORD, annotation=hints[name]) for name in named]
    rest: dict[str, Any] = {}
    for field in (each for each in fields(kind) if each.name not in named):
        hint, default = hints[field.name], ... if field.default is MISSING else field.default
        if kind.route.startswith("GET"):
            parameters.append(
                inspect.Parameter(field.name, _KEYWORD, annotation=hint, default=default)
            )
        elif field.default_factory is MISSING:
            rest[field.name] = hint, default
        else:
            rest[field.name] = hint, Field(default_factory=field.default_factory)
    if rest:
        model = create_model(f"{kind.__name__}Body", __config__=ConfigDict(extra="forbid"), **rest)
        parameters.append(inspect.Parameter("body", _KEYWORD, annotation=model))
    return inspect.Signature(parameters)


async def _refuse(http: fastapi.Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, f"{error.detail}.", **(error.headers or {}))
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"][1:] or first["loc"]))[:200]
        return refusal(422, f"{place}: {first['msg']}.")
    statuses = (status for kind, status in wire.STATUSES.items() if isinstance(error, kind))
    owner = "caller" in http.scope and http.scope["caller"].owner
    return refusal(next(statuses, 422), str(error) if owner else without_folders(str(error)))
