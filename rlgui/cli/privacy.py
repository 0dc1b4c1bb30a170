"""`rlgui erase` and `rlgui retention`"""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from rlgui.cli.options import WorkspaceOption
from rlgui.cli.terminal import warn
from rlgui.errors import WorkspaceError
from rlgui.files import default_workspace


def erase(
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME", help="A person, an operator, or a tracklet: camera/name, or its path."
        ),
    ],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    session: Annotated[
        int | None,
        typer.Option(metavar="N", help="Whoever has the name in this session. [default: in all]"),
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Delete a person's name, samples, frames and features from the workspace, for good."""
    from rlgui.store.privacy import erasure
    from rlgui.store.privacy.plan import UnknownName, plan_name
    from rlgui.store.privacy.retention import expire
    from rlgui.store.workspace import StillOnDisk, Workspace

    with Workspace(_existing(workspace)) as opened:
        unfinished = opened.owes_scrub
        expire(opened)
        warn(*opened.take_warnings())
        # A reader must not keep this erasure from beginning. It is reported further down.
        with suppress(StillOnDisk):
            opened.scrub(wait=False)
        try:
            plan = plan_name(opened, name, session)
        except UnknownName:
            opened.scrub()
            if not unfinished:
                raise
            typer.echo(f"An earlier erasure is finished now. There is no '{name}' left to erase.")
            return
        typer.echo("\n  ".join([f"This takes from {opened.path}:", *plan.lines]))
        if not yes:
            typer.confirm("Erase that? It cannot be undone.", abort=True)
        changed = erasure.erase(opened, plan.erasure)
        opened.scrub()
    tracklets = len(plan.erasure.tracklets)
    typer.echo(f"Erased. Sessions that knew them: {len(changed)}. Tracklets: {tracklets}.")


def retention(
    days: Annotated[
        int | None,
        typer.Argument(min=0, max=36_500, metavar="[DAYS]", help="0 keeps everything."),
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Show or set how long the workspace keeps biometric data. What is older goes at once."""
    from rlgui.store.privacy.retention import expire, retention_days, set_retention
    from rlgui.store.workspace import Workspace

    with Workspace(_existing(workspace) if days is None else _chosen(workspace)) as opened:
        if days is None:
            expire(opened)
        else:
            set_retention(opened, days)
        warn(*opened.take_warnings())
        opened.scrub()
        days = retention_days(opened)
    typer.echo(f"Data is kept for {days:,} days." if days else "Data is kept until it is erased.")


def _chosen(workspace: Path | None) -> Path:
    return workspace or default_workspace()


def _existing(workspace: Path | None) -> Path:
    if not (path := _chosen(workspace)).is_dir():
        raise WorkspaceError(f"There is no workspace at {path}.")
    return path
