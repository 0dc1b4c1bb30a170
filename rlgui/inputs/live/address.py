"""Checks a camera's address. No message quotes one, since any part of it may be a password."""

from pathlib import Path
from urllib.parse import urlsplit

from rlgui.errors import RlguiError
from rlgui.protocol.reid.live import MOST_ADDRESS, AddressKind, kind_of

_SCHEMES = "rtsp", "rtsps", "http", "https"
_ESCAPES = "In a password, write @ as %40, / as %2F, ? as %3F and # as %23."
_FORMS = "Give rtsp://… or http://…, a webcam such as webcam:0, or a folder that exists."


def shown_part(address: str) -> str:
    """Refuses an address that cannot be watched, and otherwise returns what may be shown of it."""
    if len(address) > MOST_ADDRESS:
        raise RlguiError(f"A camera's address has at most {MOST_ADDRESS:,} characters.")
    if not address.isprintable():
        raise RlguiError("The camera's address has a line break or another hidden character.")
    kind = kind_of(address)
    if kind == AddressKind.FOLDER and not Path(address).is_dir():
        raise RlguiError(f"That is not a camera's address. {_FORMS}")
    if kind != AddressKind.STREAM:
        return address
    try:
        parts = urlsplit(address)
        host, port = parts.hostname, parts.port
    except ValueError:
        raise RlguiError(f"The camera's address has no valid host and port. {_ESCAPES}") from None
    if parts.scheme not in _SCHEMES or not host:
        raise RlguiError(f"That is not a camera's address. {_FORMS}")
    # The host would then be the user's name, and the rest of the password would be sent to it.
    if "@" in parts.path + parts.query + parts.fragment:
        raise RlguiError(f"The camera's address has an @ after its host. {_ESCAPES}")
    host = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{host}{f':{port}' if port else ''}/…"
