"""Encrypts a file with a passphrase, in the form of age.

The result is a zip of two members: a new key under the passphrase, and the content under that key.
That way a file of any size is streamed, and `age -d -i key.age content.age` opens it without rlgui.
"""

import zipfile
import zlib
from pathlib import Path
from typing import BinaryIO

import pyrage

from rlgui.errors import ArgumentError, InputError
from rlgui.protocol.message import LEAST_PASSPHRASE

_KEY, _CONTENT = "key.age", "content.age"
_MOST_KEY_BYTES = 4096


def check_passphrase(passphrase: str | None) -> None:
    if passphrase is not None and len(passphrase) < LEAST_PASSPHRASE:
        raise ArgumentError(f"A passphrase needs at least {LEAST_PASSPHRASE} characters.")


def encrypt(plain: BinaryIO, out: Path, passphrase: str) -> None:
    key = pyrage.x25519.Identity.generate()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr(_KEY, pyrage.passphrase.encrypt(f"{key}\n".encode(), passphrase))
        with archive.open(_CONTENT, "w", force_zip64=True) as content:
            try:
                pyrage.encrypt_io(plain, content, [key.to_public()])
            except pyrage.EncryptError as error:
                raise OSError(str(error)) from error


def is_encrypted(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.namelist() == [_KEY, _CONTENT]
    except (zipfile.BadZipFile, NotImplementedError, UnicodeError):
        return False


def decrypt(path: Path, plain: BinaryIO, passphrase: str | None) -> None:
    if not passphrase:
        raise InputError(path, "is encrypted. Give its passphrase")
    try:
        with zipfile.ZipFile(path) as archive, archive.open(_CONTENT) as content:
            with archive.open(_KEY) as member:
                locked = member.read(_MOST_KEY_BYTES)
            try:
                key = pyrage.passphrase.decrypt(locked, passphrase).decode().strip()
            except pyrage.DecryptError:
                raise InputError(path, "does not open with this passphrase") from None
            pyrage.decrypt_io(content, plain, [pyrage.x25519.Identity.from_str(key)])
    except (
        *(pyrage.DecryptError, pyrage.IdentityError, zipfile.BadZipFile, zlib.error),
        *(OSError, EOFError, RuntimeError, NotImplementedError, UnicodeError),
    ) as error:
        raise InputError(path, f"is damaged, or the disk is full: {error}") from error
