"""The example's own accounts, which stand for those that your login has already.

python accounts.py NAME    asks for a password, and adds the account or changes its password
"""

import getpass
import hashlib
import hmac
import json
import secrets
import sys
from pathlib import Path


class Accounts:
    def __init__(self, path: Path = Path("accounts.json")) -> None:
        self._path = path

    def set_password(self, name: str, password: str) -> None:
        salt = secrets.token_hex(16)
        account = {"salt": salt, "hash": _hashed(password, salt), "version": secrets.token_hex(8)}
        everyone = self._read() | {name: account}
        self._path.touch(0o600)
        self._path.write_text(json.dumps(everyone))

    def check(self, name: str, password: str) -> str | None:
        """Returns the password's version if it is right. That says nothing about the password."""
        account = self._read().get(name, {"salt": "", "hash": ""})
        is_right = hmac.compare_digest(_hashed(password, account["salt"]), account["hash"])
        return account["version"] if is_right else None

    def _read(self) -> dict[str, dict[str, str]]:
        return json.loads(self._path.read_text()) if self._path.exists() else {}


def _hashed(password: str, salt: str) -> str:
    return hashlib.scrypt(password.encode(), salt=salt.encode(), n=2**14, r=8, p=1).hex()


if __name__ == "__main__":
    Accounts().set_password(sys.argv[1], getpass.getpass())
