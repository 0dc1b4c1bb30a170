"""`rlgui audit`"""

from typing import Annotated

import typer

from rlgui.cli.options import WorkspaceOption, existing
from rlgui.cli.terminal import print_table, run_with_progress

app = typer.Typer(help="Read the audit trail, and check the log's seals.", no_args_is_help=True)


@app.command()
def verify(
    head: Annotated[
        str | None, typer.Option(metavar="DIGEST", help="One that an earlier check printed.")
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Check that nothing in the log or the trail was changed after it was sealed."""
    from rlgui.store.audit import seals
    from rlgui.store.workspace import Workspace

    with Workspace(existing(workspace), writable=False) as opened:
        faults, last, notes = run_with_progress(seals.verify(opened, head and head.strip()))
    for fault in faults:
        typer.echo(f"error: {fault}", err=True)
    if faults:
        raise typer.Exit(1)
    typer.echo(f"The seals hold, up to event {last.last_event:,} and act {last.last_act:,}.")
    if notes:
        typer.echo(f"They say nothing of {'; '.join(notes)}.")
    typer.echo(f"Head: {last.head or 'none yet'}")


@app.command("list")
def list_acts(
    last: Annotated[int, typer.Option(min=1, max=10**9, metavar="N", help="How many.")] = 100,
    workspace: WorkspaceOption = None,
) -> None:
    """Show who did what, and who looked at whom."""
    from rlgui.names import local_time
    from rlgui.store.audit.pending import leave_act
    from rlgui.store.audit.trail import read_acts
    from rlgui.store.workspace import Workspace

    with Workspace(path := existing(workspace), writable=False) as opened:
        acts = read_acts(opened, last)
    leave_act(path, "list trail")
    print_table(
        ("No.", "Time", "Who", "What", "About", "Particulars"),
        ((a.id, local_time(a.at), a.actor, a.act, a.about, a.particulars) for a in acts),
    )
