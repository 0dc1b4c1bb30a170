"""How requests and replies look over HTTP. The server and the client both go by this."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, get_args

from pydantic import TypeAdapter

from rlgui import errors
from rlgui.protocol import requests
from rlgui.protocol.message import Request

PREFIX = "/v1"
CONSOLE_HEADER = "Rlgui-Console"
# The most particular first. Any other refusal is 422.
STATUSES: dict[type[errors.RlguiError], int] = {
    errors.Unauthorised: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.Cancelled: 410,
    errors.Unavailable: 503,
    errors.WorkspaceError: 507,
    errors.EngineFault: 500,
    errors.ArgumentError: 422,
}


def all_requests() -> list[type[Request[Any]]]:
    topics = (f"{requests.__name__}.{each.name}" for each in iter_modules(requests.__path__))
    modules = {import_module(topic).__name__ for topic in topics}
    return [kind for kind in Request.__subclasses__() if kind.__module__ in modules]


def reply_type(kind: type[Request[Any]]) -> Any:
    return get_args(vars(kind)["__orig_bases__"][0])[0]


@cache
def adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
