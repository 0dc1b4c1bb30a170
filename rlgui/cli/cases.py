"""`rlgui cases` and `rlgui footage`"""

from typing import Annotated

import typer

from rlgui.cli.case_options import CaseName, CaseReference, moment_in
from rlgui.cli.options import SESSION, WorkspaceOption, existing
from rlgui.cli.terminal import print_table
from rlgui.protocol.message import MOST_ID

app = typer.Typer(help="List, name and delete cases.", no_args_is_help=True)
footage = typer.Typer(
    help="List, retime, rename and remove a case's footage.", no_args_is_help=True
)

Number = Annotated[int, typer.Argument(min=1, max=MOST_ID, metavar="N", help="As it is listed.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]


@app.command("list")
def list_cases(workspace: WorkspaceOption = None) -> None:
    """List the workspace's cases. Each has the number of its session."""
    from rlgui.store.reid.footage_log import list_footage
    from rlgui.store.sessions import list_cameras
    from rlgui.store.workspace import Workspace

    rows = []
    with Workspace(existing(workspace), writable=False) as opened:
        for case in (each for each in list_cameras(opened) if each.source.site):
            name = case.title + (" (simulated)" if case.simulated else "")
            held = list_footage(opened, case.id)
            rows.append(
                (case.id, name, case.source.reference, len(held), sum(f.sightings for f in held))
            )
    print_table(("No.", "Name", "Reference", "Footage", "Sightings"), rows)


@app.command("edit")
def edit_case(
    number: Number,
    name: CaseName = None,
    reference: CaseReference = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Give a case a name or a reference."""
    from rlgui.cli.engine import engine_of
    from rlgui.protocol.requests.cases import DescribeCase

    if (name, reference) == (None, None):
        raise typer.BadParameter("give --name or --reference")
    with engine_of(existing(workspace)) as engine:
        engine.call(DescribeCase(number, name, reference))
    typer.echo(f"Changed case {number}.")


@app.command()
def delete(number: Number, yes: Yes = False, workspace: WorkspaceOption = None) -> None:
    """Delete a case, with all its sightings, names and answers. Your videos stay."""
    from rlgui.cli.engine import engine_of
    from rlgui.protocol.requests.sessions import DeleteSession
    from rlgui.store.reid.site_log import the_case
    from rlgui.store.workspace import Workspace

    with Workspace(existing(workspace), writable=False) as opened:
        case = the_case(opened, number)
    if not yes:
        typer.confirm(f"Delete the case '{case.title}'? It cannot be undone.", abort=True)
    with engine_of(existing(workspace)) as engine:
        engine.call(DeleteSession(number))
    typer.echo(f"Deleted case {number}.")


@footage.command("list")
def show_footage(
    session: Annotated[int | None, SESSION(help="The case. [default: the latest]")] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """List a case's videos and folders, with their times and digests."""
    from rlgui.store.reid.footage_log import list_footage
    from rlgui.store.reid.site_log import the_case
    from rlgui.store.workspace import Workspace

    with Workspace(existing(workspace), writable=False) as opened:
        held = list_footage(opened, the_case(opened, session).id)
    print_table(
        ("No.", "Camera", "Began", "According to", "Length", "Sightings", "SHA-256", "File"),
        (
            (
                f.id,
                f.camera,
                f.start,
                f.began_from or "",
                f.length,
                f.sightings,
                f.sha256 or "",
                f.source,
            )
            for f in held
        ),
    )
    for each in (each for each in held if each.unread):
        typer.echo(f"No. {each.id} {each.unread}.")


@footage.command("edit")
def edit_footage(
    number: Number,
    camera: Annotated[str | None, typer.Option(metavar="NAME", help="Its camera.")] = None,
    began: Annotated[str, typer.Option(metavar="ISO-8601", help="When it truly began.")] = "",
    workspace: WorkspaceOption = None,
) -> None:
    """Give footage another camera or another start. Its sightings follow."""
    from rlgui.cli.engine import engine_of
    from rlgui.protocol.requests.cases import EditFootage

    if camera is None and not began:
        raise typer.BadParameter("give --camera or --began")
    request = EditFootage(number, camera, moment_in(began))
    with engine_of(existing(workspace)) as engine:
        engine.call(request)
    typer.echo(f"Changed footage {number}.")


@footage.command()
def remove(number: Number, yes: Yes = False, workspace: WorkspaceOption = None) -> None:
    """Take footage out of its case, with all that was cut from it. Your file stays."""
    from rlgui.cli.engine import engine_of, say_done
    from rlgui.protocol.requests.cases import RemoveFootage
    from rlgui.store.reid.footage_log import get_footage
    from rlgui.store.workspace import Workspace

    if not yes:
        with Workspace(existing(workspace), writable=False) as opened:
            case, found = get_footage(opened, number)
        typer.confirm(f"Remove {found.name} from case {case}? It cannot be undone.", abort=True)
    with engine_of(existing(workspace)) as engine:
        say_done(engine.call(RemoveFootage(number)))
