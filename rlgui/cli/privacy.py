"""`rlgui erase` and `rlgui retention`"""

from pathlib import Path
from typing import Annotated

import typer

from rlgui.cli.options import WorkspaceOption
from rlgui.errors import RlguiError, WorkspaceError
from rlgui.files import default_workspace


def erase(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A person, or camera/tracklet.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Delete a person's name, samples, frames and features from the workspace, for good."""
    from rlgui.store import erasure
    from rlgui.store.retention import open_workspace

    with open_workspace(_existing(workspace)) as opened:
        if not yes:
            typer.confirm(f"Erase '{name}' from {opened.path}? It cannot be undone.", abort=True)
        if not any(erased := erasure.erase(opened, name)):
            raise RlguiError(f"{opened.path} has no person or tracklet '{name}'.")
    typer.echo(f"Erased. Sessions that knew them: {erased.people}. Tracklets: {erased.tracklets}.")


def retention(
    days: Annotated[
        int | None,
        typer.Argument(min=0, max=36_500, metavar="[DAYS]", help="0 keeps everything."),
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Show or set how long the workspace keeps biometric data. What is older goes at once."""
    from rlgui.store.retention import open_workspace, retention_days, set_retention

    with open_workspace(_existing(workspace) if days is None else _chosen(workspace)) as opened:
        if days is not None:
            set_retention(opened, days)
        days = retention_days(opened)
    typer.echo(f"Data is kept for {days:,} days." if days else "Data is kept until it is erased.")


def _chosen(workspace: Path | None) -> Path:
    return workspace or default_workspace()


def _existing(workspace: Path | None) -> Path:
    if not (path := _chosen(workspace)).is_dir():
        raise WorkspaceError(f"There is no workspace at {path}.")
    return path
