"""How those with no console open are told: targets for notices, and metrics."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Len

from rlgui.protocol.access import OPERATORS
from rlgui.protocol.message import Name, Request


@dataclass(frozen=True)
class TargetState:
    name: str
    address: str  # without any password
    waiting: int  # notices that it has yet to take
    problem: str | None


class AddTarget(Request[str | None]):
    """Have prompts and alerts sent to a URL from now on. Returns a webhook's secret."""

    names_files = True  # since some of Apprise's URLs do
    name: Name
    url: Annotated[str, Len(1, 2000)]


class RemoveTarget(Request[None]):
    names_files = True
    name: Name


AboutTarget = AddTarget | RemoveTarget


class ListTargets(Request[list[TargetState]]):
    pass


class GetMetrics(Request[bytes]):
    """Returns counts and times in Prometheus's text form. They name nobody."""

    route, roles, media_type = "GET /metrics", OPERATORS, "text/plain; version=0.0.4; charset=utf-8"
