"""`rlgui erase` and `rlgui retention`"""

from pathlib import Path
from typing import Annotated

import typer

from rlgui.cli.options import SESSION, WorkspaceOption, existing
from rlgui.cli.terminal import warn
from rlgui.protocol.reid.live import LIVE_DAYS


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
        SESSION(help="Whoever has the name in this session. [default: in all]"),
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Delete a person's name, samples, frames and features from the workspace, for good."""
    from rlgui.cli.engine import engine_of
    from rlgui.protocol.requests.privacy import Erase

    # The engine may have another working folder.
    meant = str(Path(name.strip()).resolve()) if ".." in Path(name).parts else name
    with engine_of(path := existing(workspace)) as client:
        plan = client.call(Erase(meant, session))
        warn(*plan.warnings)
        if not plan.lines:
            typer.echo(f"An earlier erasure is finished now. There is no '{name}' left to erase.")
            return
        typer.echo("\n  ".join([f"This takes from {path.absolute()}:", *plan.lines]))
        if not yes:
            typer.confirm("Erase that? It cannot be undone.", abort=True)
        done = client.call(Erase(meant, session, confirmed=True))
    warn(*done.warnings)
    typer.echo(f"Erased. Sessions that knew them: {done.sessions}. Tracklets: {done.tracklets}.")


def retention(
    days: Annotated[
        int | None,
        typer.Argument(min=0, max=36_500, metavar="[DAYS]", help="0 keeps everything."),
    ] = None,
    people: Annotated[
        int | None,
        typer.Option(
            min=0, max=36_500, metavar="DAYS", help="Without a claim, after which a person goes."
        ),
    ] = None,
    live: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=36_500,
            metavar="DAYS",
            help=f"After which live video and unnamed people go. [default: {LIVE_DAYS}]",
        ),
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Show or set how long the workspace keeps biometric data. What is older goes at once."""
    from rlgui.cli.engine import engine_of
    from rlgui.protocol.requests.privacy import SetRetention

    with engine_of(existing(workspace) if days is people is live is None else workspace) as client:
        kept = client.call(SetRetention(days, people, live))
    warn(*kept.warnings)
    period = f"for {kept.days:,} days" if kept.days else "until it is erased"
    typer.echo(f"Data is kept {period}.")
    if kept.people_days:
        typer.echo(f"An enrolment goes after {kept.people_days:,} days without a claim.")
    if kept.live_days:
        typer.echo(f"Live video and its unnamed people go after {kept.live_days:,} days.")
