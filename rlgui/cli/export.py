"""`rlgui export` and `rlgui shift`"""

from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from rlgui.cli.options import SESSION, OutOption, WorkspaceOption
from rlgui.cli.terminal import run_with_progress
from rlgui.files import default_workspace, require_suffix
from rlgui.jobs import labelled
from rlgui.protocol.exports import LogTable, Outcome, Selection
from rlgui.store.audit.pending import leave_act

_TIME = partial(typer.Option, metavar="ISO-8601", parser=datetime.fromisoformat)


def export(
    out: OutOption,
    table: Annotated[
        LogTable | None, typer.Option(help="What a row stands for. [default: samples or matches]")
    ] = None,
    session: Annotated[int | None, SESSION(help="One session's number. [default: all]")] = None,
    since: Annotated[datetime | None, _TIME(help="Rows from this time on.")] = None,
    until: Annotated[datetime | None, _TIME(help="Rows before this time.")] = None,
    person: Annotated[
        str | None, typer.Option(metavar="NAME", help="Rows about one person or tracklet.")
    ] = None,
    outcome: Annotated[Outcome | None, typer.Option(help="Rows with this outcome.")] = None,
    pseudonymise: Annotated[
        bool, typer.Option("--pseudonymise", help="Codes for names, and no free text.")
    ] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Export the log as .csv, .xlsx or .jsonl, or a report as .html, by the name of --out."""
    from rlgui.store.export.tables import export_log
    from rlgui.store.workspace import Workspace

    with Workspace(workspace or default_workspace(), writable=False) as opened:
        selection = Selection(since, until, person, outcome, pseudonymise)
        run_with_progress(labelled("Exporting", export_log(opened, out, table, session, selection)))
    leave_act(opened.path, "export", session=session, table=table, pseudonymise=pseudonymise)
    typer.echo(f"Wrote {out}")


def shift(
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The file to write or replace.")],
    since: Annotated[datetime | None, _TIME(help="From then. [default: the last handover]")] = None,
    until: Annotated[datetime | None, _TIME(help="Up to then. [default: now]")] = None,
    previous: Annotated[
        bool, typer.Option("--previous", help="The shift that the last handover ended.")
    ] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Write a shift's report: corrections, alerts, what is still open, and who did what."""
    from rlgui.protocol.requests.shifts import ReportShift
    from rlgui.store.export.pages import write_page
    from rlgui.store.export.shift_page import report_shift
    from rlgui.store.workspace import Workspace

    require_suffix(out, ".html")
    with Workspace(workspace or default_workspace(), writable=False) as opened:
        write_page(out, report_shift(opened, ReportShift(since, until, previous)).page)
    leave_act(opened.path, "report shift")
    typer.echo(f"Wrote {out}")
