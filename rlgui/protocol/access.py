"""Who is asking, and what they may do. Free of NumPy, so that `--help` is quick."""

import ipaddress
from enum import StrEnum
from typing import NamedTuple

DEFAULT_PORT = 8420

LOOPBACK = "127.0.0.1"


class TokenRole(StrEnum):
    DOOR = "door"
    OPERATOR = "operator"
    ADMIN = "admin"


class Caller(NamedTuple):
    name: str
    role: TokenRole
    owner: bool = False  # can read the workspace's folder, and so may name files


OWNER = Caller("local", TokenRole.ADMIN, owner=True)

EVERYONE = frozenset(TokenRole)
DOORS = frozenset({TokenRole.DOOR, TokenRole.ADMIN})
OPERATORS = frozenset({TokenRole.OPERATOR, TokenRole.ADMIN})
ADMINS = frozenset({TokenRole.ADMIN})


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
