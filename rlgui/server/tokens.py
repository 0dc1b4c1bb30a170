"""The workspace's tokens. Only their hashes are stored, in a file that is reread on a change."""

import hashlib
import json
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from rlgui.errors import Conflict, InputError, NotFound, RlguiError
from rlgui.files import TOKENS_NAME, replacing
from rlgui.names import tidy_name
from rlgui.protocol.access import OWNER, Caller, TokenRole
from rlgui.protocol.records import NAMELESS_OPERATORS
from rlgui.store.audit.pending import leave_act

_LONGEST_NAME = 80


class Tokens:
    def __init__(self, workspace: Path) -> None:
        self._path = workspace / TOKENS_NAME
        self._version: object = None
        self._callers: dict[str, Caller] = {}

    def callers(self) -> dict[str, Caller]:
        """Returns the callers by the hash of their token."""
        try:
            about = self._path.stat()
            if (version := (about.st_ino, about.st_mtime_ns, about.st_size)) != self._version:
                stored = json.loads(self._path.read_bytes()).items()
                self._callers = {
                    key: Caller(name, TokenRole(role), False, tuple(sessions))
                    for key, (name, role, *sessions) in stored
                }
                self._version = version
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, TypeError, AttributeError) as error:
            raise InputError(
                self._path, "cannot be read. Delete it, and add the tokens anew."
            ) from error
        return self._callers

    def find(self, token: str) -> Caller | None:
        return self.callers().get(_hashed(token))

    def add(self, name: str, role: TokenRole, sessions: Sequence[int] = ()) -> str:
        name, token = tidy_name(name), f"rlgui_{secrets.token_urlsafe(32)}"
        if not 0 < len(name) <= _LONGEST_NAME or not name.isprintable():
            raise RlguiError(f"A token's name needs 1 to {_LONGEST_NAME} printable characters.")
        with self._editing() as callers:
            if name in (OWNER.name, *NAMELESS_OPERATORS, *(each.name for each in callers.values())):
                raise Conflict(f"The name '{name}' is taken.")
            callers[_hashed(token)] = Caller(name, role, sessions=tuple(sessions))
        leave_act(self._path.parent, f"add {role} token", name, sessions=list(sessions))
        return token

    def revoke(self, name: str) -> None:
        with self._editing() as callers:
            if not (keys := [key for key, each in callers.items() if each.name == tidy_name(name)]):
                raise NotFound(f"There is no token named '{name}'.")
            del callers[keys[0]]
        leave_act(self._path.parent, "revoke token", tidy_name(name))

    @contextmanager
    def _editing(self) -> Iterator[dict[str, Caller]]:
        try:
            self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with FileLock(self._path.with_suffix(".lock"), mode=0o600):
                yield (callers := dict(self.callers()))
                with replacing(self._path) as draft:
                    draft.write_text(
                        json.dumps(
                            {
                                key: [each.name, each.role, *each.sessions]
                                for key, each in callers.items()
                            }
                        )
                    )
        except OSError as error:
            raise InputError(self._path, f"cannot be written: {error.strerror}") from error


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
