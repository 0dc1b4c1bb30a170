"""What every request has in common, and the bounds on what one may hold."""

import re
from typing import Annotated, ClassVar, Generic, TypeVar

from annotated_types import Interval, Len

from rlgui.protocol.access import ADMINS, TokenRole

Reply = TypeVar("Reply")

MOST_ID = 2**53
Id = Annotated[int, Interval(ge=0, le=MOST_ID)]
Share = Annotated[float, Interval(ge=0, le=1)]
Seconds = Annotated[float, Interval(ge=0, le=60)]
MOST_NAME, MOST_NOTE = 200, 2000
Name = Annotated[str, Len(1, MOST_NAME)]
Note = Annotated[str, Len(0, MOST_NOTE)]
Values = Annotated[list[Annotated[float, Interval(ge=-1e30, le=1e30)]], Len(1, 2000)]


class Request(Generic[Reply]):
    """The same object goes to the engine in process or over HTTP, where `route` carries it."""

    route: ClassVar[str]
    roles: ClassVar[frozenset[TokenRole]] = ADMINS
    names_files: ClassVar[bool] = False  # and so is for the workspace's owner alone
    waits: ClassVar[bool] = False  # for news, and changes nothing
    slow: ClassVar[bool] = False  # and so must not hold up the answers that follow it


class ConsoleCall(Request[Reply]):
    """Made by one console, in the name of its operator."""

    def __init_subclass__(cls) -> None:
        words = re.sub("(?<=.)(?=[A-Z])", "-", cls.__name__).lower()
        cls.route = f"POST /consoles/{{console}}/{words}"


class ConsoleRequest(ConsoleCall[None]):
    """Acts on what the console has open. Its results come as events."""
