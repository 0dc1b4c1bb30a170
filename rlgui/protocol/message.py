"""What every request has in common, and the bounds on what one may hold."""

import re
from dataclasses import dataclass, field
from typing import Annotated, ClassVar, Generic, TypeVar, dataclass_transform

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
LEAST_PASSPHRASE = 8  # characters
Passphrase = Annotated[str, Len(0, 1000)] | None  # of a file that is encrypted
MOST_PHOTO_BYTES, MOST_PHOTO_PIXELS = 750_000, 4_000_000
KEPT_PHOTO_SIDE = 480  # pixels
Photo = Annotated[str, Len(0, MOST_PHOTO_BYTES * 4 // 3)]  # a JPEG or PNG file in base 64
MOST_VALUE = 1e30
Values = Annotated[list[Annotated[float, Interval(ge=-MOST_VALUE, le=MOST_VALUE)]], Len(1, 2000)]


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Request(Generic[Reply]):
    """Everything that is asked of the engine is a request, and every request has one reply.

    Each subclass is a frozen dataclass. The same object goes to the engine in process or over HTTP.
    One that names no `route` is for rlgui's own console, and gets a route from its name.
    """

    route: ClassVar[str]
    roles: ClassVar[frozenset[TokenRole]] = ADMINS
    media_type: ClassVar[str] = "application/octet-stream"  # of a reply that is bytes
    names_files: ClassVar[bool] = False  # and so is for the workspace's owner alone
    waits: ClassVar[bool] = False  # for news, and changes nothing
    slow: ClassVar[bool] = False  # and so must not hold up the answers that follow it
    cancellable: ClassVar[bool] = False  # and is cancelled when its console leaves
    vital: ClassVar[bool] = False  # and is carried out even while the engine stops

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        dataclass(frozen=True)(cls)
        if "route" not in vars(cls):
            words = re.sub("(?<=.)(?=[A-Z])", "-", cls.__name__).lower()
            cls.route = f"POST /consoles/{words}"


@dataclass(frozen=True)
class Done:
    """A reply that says in words what was done."""

    text: str
    warnings: tuple[str, ...] = ()
