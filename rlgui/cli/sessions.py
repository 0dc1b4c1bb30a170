"""`rlgui sessions`"""

from pathlib import Path
from typing import Annotated

import typer

from rlgui.cli.options import WorkspaceOption, existing
from rlgui.cli.terminal import print_table, run_with_progress
from rlgui.files import require_suffix
from rlgui.protocol.message import MOST_ID

app = typer.Typer(help="List, compare, rename, relink and delete sessions.")

Number = Annotated[
    int, typer.Argument(min=1, max=MOST_ID, metavar="N", help="The session's number.")
]


@app.command("list")
def show_sessions(workspace: WorkspaceOption = None) -> None:
    """List the workspace's sessions."""
    from rlgui.names import local_time
    from rlgui.store.sessions import list_sessions
    from rlgui.store.summaries import summarise
    from rlgui.store.workspace import Workspace

    with Workspace(existing(workspace), writable=False) as opened:
        summaries = [summarise(opened, each) for each in list_sessions(opened)]
    print_table(
        ("No.", "Started", "Title", "People of", "Done", "Waiting"),
        (
            (
                s.id,
                local_time(s.started_at),
                s.title + (" (simulated)" if s.simulated else ""),
                s.gallery_id or s.id,
                tally.seen,
                tally.waiting,
            )
            for s, tally in ((each.session, each.tally) for each in summaries)
        ),
    )


@app.command()
def compare(
    numbers: Annotated[list[int], typer.Argument(metavar="N...", help="Sessions that have truth.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", help="Also write the curves and each person's errors."),
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Show sessions' errors side by side, with the settings in which they differ."""
    from rlgui.store.audit.pending import leave_act
    from rlgui.store.export.pages import write_page
    from rlgui.store.export.report_page import comparison_page
    from rlgui.store.sessions import get_session
    from rlgui.store.verify import evaluation
    from rlgui.store.workspace import Workspace

    if out:
        require_suffix(out, ".html")
    with Workspace(existing(workspace), writable=False) as opened:
        comparison = run_with_progress(evaluation.compare(opened, numbers))
        simulated = any(get_session(opened, each).simulated for each in numbers)
    leave_act(opened.path, "compare sessions", sessions=numbers)
    labels = [each.label for each in comparison.evaluations]
    print_table(("", *labels), comparison.rows)
    if out:
        write_page(out, comparison_page(comparison, simulated))
        typer.echo(f"Wrote {out}")


@app.command()
def shadow(
    number: Number,
    on: Annotated[
        bool | None, typer.Option("--on/--off", help="Let everyone in, or enforce the decisions.")
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Say what would have happened in shadow mode, or switch that on or off."""
    from rlgui.cli.engine import engine_of
    from rlgui.protocol.controls import Controls
    from rlgui.protocol.requests.logins import ReportShadow
    from rlgui.protocol.requests.sessions import AdjustSession

    with engine_of(existing(workspace)) as engine:
        if on is not None:
            engine.call(AdjustSession(number, Controls(shadow=on)))
            typer.echo(
                f"Session {number} {'lets everyone in' if on else 'enforces its decisions'}."
            )
            return
        found = engine.call(ReportShadow(number))
    rows = (
        ("Would have been refused", found.refused),
        ("Would have been asked for another entry", found.asked_again),
        ("Had no usable keys", found.unusable),
        ("Other people's single samples that would pass", found.others_passed),
        *((f"Refused: {name}", rate) for name, rate in found.people.items()),
    )
    print_table(("In shadow mode", "With the 95% interval"), rows)


@app.command()
def rename(number: Number, title: str, workspace: WorkspaceOption = None) -> None:
    """Give a session another title. Doors still find it by the name that it began with."""
    from rlgui.cli.engine import engine_of
    from rlgui.protocol.requests.sessions import RenameSession

    with engine_of(existing(workspace)) as engine:
        engine.call(RenameSession(number, title))
    typer.echo(f"Renamed session {number}.")


@app.command()
def relink(
    number: Number,
    stream: Annotated[Path, typer.Argument(metavar="STREAM", help="Where it is now.")],
    workspace: WorkspaceOption = None,
) -> None:
    """Tell a session where its stream has moved. It goes on where it stopped."""
    from rlgui.cli.engine import engine_of, say_done
    from rlgui.protocol.requests.sessions import RelinkSession

    with engine_of(existing(workspace)) as engine:
        say_done(engine.call(RelinkSession(number, stream.absolute())))


@app.command()
def delete(
    number: Number,
    with_people: Annotated[
        bool, typer.Option("--with-people", help="Its people too, unless another session has them.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Delete a session's samples and answers. Its people stay enrolled, and relearn without it."""
    from rlgui.cli.engine import engine_of
    from rlgui.protocol.requests.sessions import DeleteSession

    if not yes:
        typer.confirm(f"Delete session {number}? It cannot be undone.", abort=True)
    with engine_of(existing(workspace)) as engine:
        engine.call(DeleteSession(number, with_people))
    typer.echo(f"Deleted session {number}.")
