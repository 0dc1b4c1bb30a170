"""`rlgui backup` and `rlgui restore`"""

from pathlib import Path
from typing import Annotated

import typer

from rlgui.cli.options import EncryptOption, WorkspaceOption, existing, passphrase
from rlgui.cli.terminal import run_with_progress
from rlgui.files import default_workspace
from rlgui.names import counted


def backup(
    out: Annotated[Path, typer.Argument(metavar="FILE.zip", help="The file to write or replace.")],
    encrypt: EncryptOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Copy the whole workspace into one file. Claims can go on meanwhile."""
    from rlgui.store.audit.pending import leave_act
    from rlgui.store.backup import back_up

    count = run_with_progress(
        back_up(path := existing(workspace), out, passphrase(encrypt, new=True))
    )
    leave_act(path, "back up", encrypted=encrypt)
    typer.echo(f"Backed up {counted(count, 'event')} to {out}")


def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE.zip", help="A backup.")],
    workspace: WorkspaceOption = None,
) -> None:
    """Make a workspace from a backup, in a new or empty folder."""
    from rlgui.store import backup
    from rlgui.store.audit.pending import leave_act
    from rlgui.store.encryption import is_encrypted

    folder, secret = (
        workspace or default_workspace(),
        passphrase(file.is_file() and is_encrypted(file)),
    )
    count = run_with_progress(backup.restore(file, folder, secret))
    leave_act(folder, "restore")
    typer.echo(f"Restored {counted(count, 'event')} into {folder}")
