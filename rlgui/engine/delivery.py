"""Sends one message to one target: a signed webhook, or anything that Apprise knows."""

import base64
import hmac
import json
import secrets
import ssl
import time
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from rlgui.errors import ArgumentError, Unavailable
from rlgui.protocol.access import is_loopback
from rlgui.store.desk.outbox import Message, Target

if TYPE_CHECKING:
    import httpx

_SECRET_PREFIX, _SECONDS = "whsec_", 10


def secret_for(url: str) -> str | None:
    """Returns a new secret for a webhook, and None for a URL of Apprise's. Any other is refused."""
    try:
        address = urlsplit(url)
    except ValueError:
        raise ArgumentError("That is not a URL.") from None
    if address.scheme in ("http", "https"):
        if not address.hostname or not (address.scheme == "https" or is_loopback(address.hostname)):
            raise ArgumentError("A webhook on another machine needs https, since it is told names.")
        return _SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()
    import apprise

    if not apprise.Apprise().add(url):
        raise ArgumentError("That is neither a webhook's URL nor one that Apprise can use.")
    return None


def shown(target: Target) -> str:
    """A URL may hold a password anywhere, and Apprise's may do so in place of the host."""
    address = urlsplit(target.url)
    return f"{address.scheme}://{address.hostname if target.signing_key else ''}…"


def deliver(target: Target, message: Message) -> None:
    """Raises `Unavailable` unless the target has taken it."""
    if target.signing_key:
        _post(target.url, target.signing_key, message)
        return
    import apprise

    # Told that it is plain text, Apprise escapes it for a service that would read it as HTML.
    title, plain = f"rlgui: {message.session_title}", apprise.NotifyFormat.TEXT
    if not apprise.Apprise(target.url).notify(message.text, title, body_format=plain):
        raise Unavailable("Apprise could not deliver it")


@cache
def _client() -> "httpx.Client":
    """It trusts the system's authorities, which are slow to load, and no proxy."""
    import httpx

    return httpx.Client(verify=ssl.create_default_context(), timeout=_SECONDS, trust_env=False)


def _post(url: str, secret: str, message: Message) -> None:
    """It is signed as the Standard Webhooks specification says."""
    import httpx

    body, name, now = json.dumps(message._asdict()), f"msg_{message.id}", str(int(time.time()))
    key = base64.b64decode(secret.removeprefix(_SECRET_PREFIX))
    signature = base64.b64encode(hmac.digest(key, f"{name}.{now}.{body}".encode(), "sha256"))
    headers = {"content-type": "application/json", "webhook-id": name, "webhook-timestamp": now}
    headers["webhook-signature"] = f"v1,{signature.decode()}"
    try:
        reply = _client().post(url, content=body, headers=headers)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise Unavailable(f"it cannot be reached ({type(error).__name__})") from None
    if not reply.is_success:
        raise Unavailable(f"it answered with status {reply.status_code}")
