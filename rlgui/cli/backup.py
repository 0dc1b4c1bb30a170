"""`rlgui backup` and `rlgui restore`"""

from pathlib import Path
from typing import Annotated

import typer

from rlgui.cli.options import WorkspaceOption, existing
from rlgui.cli.terminal import run_with_progress
from rlgui.files import default_workspace
from rlgui.names import counted


def backup(
    out: Annotated[Path, typer.Argument(metavar="FILE.zip", help="The file to write or replace.")],
    workspace: WorkspaceOption = None,
) -> None:
    """Copy the whole workspace into one file. Claims can go on meanwhile."""
    from rlgui.store.backup import back_up

    count = run_with_progress(back_up(existing(workspace), out))
    typer.echo(f"Backed up {counted(count, 'event')} to {out}")


def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE.zip", help="A backup.")],
    workspace: WorkspaceOption = None,
) -> None:
    """Make a workspace from a backup, in a new or empty folder."""
    from rlgui.store import backup

    count = run_with_progress(backup.restore(file, folder := workspace or default_workspace()))
    typer.echo(f"Restored {counted(count, 'event')} into {folder}")
