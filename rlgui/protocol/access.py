"""Who is asking, and what they may do. Free of NumPy, so that `--help` is quick."""

import ipaddress
from enum import StrEnum
from typing import NamedTuple

DEFAULT_PORT = 8420

LOOPBACK = "127.0.0.1"


class TokenRole(StrEnum):
    DOOR = "door"
    LOGIN = "login"  # a door that may also enrol with consent, and confirm its own claims
    OPERATOR = "operator"
    ADMIN = "admin"


class Health(StrEnum):
    READY = "ready"
    RELEARNING = "relearning"
    DISK_FULL = "disk_full"
    CANNOT_WRITE = "cannot_write"
    STALLED = "stalled"

    @property
    def takes_claims(self) -> bool:
        return self in (Health.READY, Health.RELEARNING)


class Caller(NamedTuple):
    name: str
    role: TokenRole
    owner: bool = False  # can read the workspace's folder, and so may name files
    sessions: tuple[int, ...] = ()  # to which it is limited, if to any


OWNER = Caller("local", TokenRole.ADMIN, owner=True)

EVERYONE = frozenset(TokenRole)
LOGINS = frozenset({TokenRole.LOGIN, TokenRole.ADMIN})
DOORS = LOGINS | {TokenRole.DOOR}
OPERATORS = frozenset({TokenRole.OPERATOR, TokenRole.ADMIN})
ADMINS = frozenset({TokenRole.ADMIN})


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
