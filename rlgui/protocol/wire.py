"""How requests and replies look over HTTP. The server and the client both go by this."""

from dataclasses import is_dataclass
from typing import Any, get_args

from pydantic import TypeAdapter

from rlgui import errors
from rlgui.protocol import events
from rlgui.protocol.message import Request
from rlgui.protocol.requests import alerts, claims, consoles, identities, people, sessions, shifts

PREFIX = "/v1"
REQUESTS: list[type[Request[Any]]] = [
    kind
    for module in (claims, consoles, alerts, people, sessions, shifts, identities)
    for kind in vars(module).values()
    if isinstance(kind, type) and issubclass(kind, Request) and is_dataclass(kind)
]
_EVENTS = {
    name: kind
    for name, kind in vars(events).items()
    if isinstance(kind, type) and issubclass(kind, events.Event)
}
# The most particular first. Any other refusal is 422.
STATUSES: dict[type[errors.RlguiError], int] = {
    errors.Unauthorised: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.Unavailable: 503,
    errors.WorkspaceError: 507,
    errors.EngineFault: 500,
    errors.ArgumentError: 422,
}


def reply_type(kind: type[Request[Any]]) -> Any:
    bases = (base for each in kind.__mro__ for base in vars(each).get("__orig_bases__", ()))
    return get_args(next(bases))[0]


_adapters: dict[Any, TypeAdapter[Any]] = {}


def adapter(kind: Any) -> TypeAdapter[Any]:
    return _adapters.get(kind) or _adapters.setdefault(kind, TypeAdapter(kind))


def write_event(event: events.Event) -> list[Any]:
    return [type(event).__name__, adapter(type(event)).dump_python(event, mode="json")]


def read_event(pair: list[Any]) -> Any:
    return adapter(_EVENTS[pair[0]]).validate_python(pair[1])
