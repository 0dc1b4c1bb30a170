"""Acts that were done beside the engine wait in a folder, until it takes them into the trail."""

import getpass
import json
import logging
import secrets
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from rlgui.errors import InputError
from rlgui.files import replacing
from rlgui.protocol.exports import log_time

FOLDER = "acts"


def leave_act(workspace: Path, act: str, subject: str | None = None, **detail: object) -> None:
    """It is noted as done by this machine's user."""
    actor = "local"
    with suppress(OSError, KeyError):
        actor = getpass.getuser()
    row = {"at": log_time(datetime.now(UTC)), "actor": actor, "act": act, "subject": subject}
    try:
        (workspace / FOLDER).mkdir(0o700, exist_ok=True)
        with replacing(
            workspace / FOLDER / f"{time.time_ns()}-{secrets.token_hex(4)}.json"
        ) as draft:
            draft.write_text(json.dumps(row | {"detail": detail}))
    except (OSError, InputError):
        logging.getLogger(__name__).warning(
            "%s cannot be written, so this is missing from its audit trail.", workspace
        )
