"""`rlgui export`"""

from typing import Annotated

import typer

from rlgui.cli.options import OutOption, WorkspaceOption
from rlgui.cli.terminal import run_with_progress
from rlgui.files import default_workspace
from rlgui.jobs import labelled
from rlgui.store.choices import LogTable


def export(
    out: OutOption,
    table: Annotated[
        LogTable | None, typer.Option(help="What a row stands for. [default: samples or matches]")
    ] = None,
    session: Annotated[
        int | None, typer.Option(metavar="N", help="One session's number. [default: all]")
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Export the log as .csv, .xlsx or .jsonl, by the name of --out."""
    from rlgui.store.export import export_log
    from rlgui.store.workspace import Workspace

    with Workspace(workspace or default_workspace(), writable=False) as opened:
        run_with_progress(labelled("Exporting", export_log(opened, out, table, session)))
    typer.echo(f"Wrote {out}")
