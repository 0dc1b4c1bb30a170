"""Acts that were done beside the engine wait in a folder, until it takes them into the trail."""

import getpass
import json
import logging
import os
import secrets
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from rlgui.errors import InputError
from rlgui.files import replacing
from rlgui.protocol.exports import log_time

FOLDER = "acts"


@dataclass(frozen=True)
class PendingAct:
    at: str
    actor: str
    act: str
    subject: str | None
    detail: dict[str, object]


def leave_act(workspace: Path, act: str, subject: str | None = None, **detail: object) -> None:
    """It is noted as done by this machine's user."""
    actor = "local"
    with suppress(OSError, KeyError):
        actor = getpass.getuser()
    pending = PendingAct(log_time(datetime.now(UTC)), actor, act, subject, detail)
    path = workspace / FOLDER / f"{time.time_ns()}-{secrets.token_hex(4)}.json"
    try:
        if not os.access(workspace, os.W_OK):
            raise PermissionError
        path.parent.mkdir(0o700, exist_ok=True)
        with replacing(path) as draft:
            draft.write_text(json.dumps(vars(pending)))
        # As SQLite does with its own files, or a backup by root would never reach the trail.
        if sys.platform != "win32" and os.geteuid() == 0:
            for made in (path.parent, path):
                with suppress(FileNotFoundError):
                    os.chown(made, workspace.stat().st_uid, -1, follow_symlinks=False)
    except (OSError, InputError):
        logging.getLogger(__name__).warning(
            "%s cannot be written, so this is missing from its audit trail.", workspace
        )
