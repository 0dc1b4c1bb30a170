"""Gives each request to its handler.

A handler is a function that takes a `Call` and one kind of request, in the module that has the name
of that request's own. It returns the reply, or is a job that does.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from importlib import import_module
from inspect import isfunction, isgenerator
from typing import Any, get_args, get_type_hints

from rlgui.engine.engine import Call, Engine
from rlgui.jobs import Job
from rlgui.protocol.access import Caller, TokenRole
from rlgui.protocol.message import Request
from rlgui.protocol.records import operator_of

Handler = Callable[[Call, Any], Any]


@cache
def handlers_of(topic: str) -> dict[type, Handler]:
    """Loads a topic's table. Some topics need torch, for which an erasure should not wait."""
    module = import_module(f"{__name__}.{topic}")
    public = [each for name, each in vars(module).items() if name[0] != "_" and isfunction(each)]
    own = (each for each in public if each.__module__ == module.__name__)
    kinds = {each: get_type_hints(each)["request"] for each in own}
    return {kind: each for each, hint in kinds.items() for kind in get_args(hint) or [hint]}


def handle(engine: Engine, request: Request[Any], caller: Caller, console: str | None) -> Job[Any]:
    kind = type(request)
    call, known = Call(engine, caller, console), engine.consoles.get(console or "")
    actor = known.operator if known and known.caller == caller else operator_of(caller)
    reply = handlers_of(kind.__module__.rpartition(".")[2])[kind](call, request)
    if isgenerator(reply):
        reply = yield from reply
    engine.audit.note(request, reply, caller, actor)
    # A console is told of warnings by events, and a program with its next reply.
    if hasattr(reply, "warnings") and not console and caller.role == TokenRole.ADMIN:
        session = engine.sessions.open.get(
            getattr(request, "session", None) or getattr(reply, "id", 0)
        )
        about = (session.record.id, session.record.gallery_id) if session else (None, None)
        if heard := engine.workspace.notices.take(lambda notice: notice.concerns(*about)):
            return replace(reply, warnings=(*reply.warnings, *heard))
    return reply
