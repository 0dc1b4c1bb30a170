"""`rlgui notify`"""

from typing import Annotated

import typer

from rlgui.cli.options import WorkspaceOption, existing
from rlgui.cli.terminal import print_table

app = typer.Typer(help="Choose who is told of prompts, alerts and holds.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME", help="Your own name for the target.")]


@app.command()
def add(
    name: Name,
    url: Annotated[str, typer.Argument(metavar="URL", help="A webhook's, or one of Apprise's.")],
    workspace: WorkspaceOption = None,
) -> None:
    """Send notices there from now on. For a webhook, print the secret that signs them, once."""
    from rlgui.cli.engine import engine_of
    from rlgui.protocol.requests.monitoring import AddTarget

    with engine_of(workspace) as engine:
        secret = engine.call(AddTarget(name, url))
    typer.echo(secret or f"Added '{name}'.")


@app.command("list")
def list_targets(workspace: WorkspaceOption = None) -> None:
    """Show each target, and how many notices wait for it."""
    from rlgui.cli.engine import engine_of
    from rlgui.protocol.requests.monitoring import ListTargets

    with engine_of(existing(workspace)) as engine:
        found = engine.call(ListTargets())
    rows = ((each.name, each.address, each.waiting, each.problem or "") for each in found)
    print_table(("Name", "Address", "Waiting", "Problem"), rows)


@app.command()
def remove(name: Name, workspace: WorkspaceOption = None) -> None:
    """Send nothing more there, not even what waits."""
    from rlgui.cli.engine import engine_of
    from rlgui.protocol.requests.monitoring import RemoveTarget

    with engine_of(existing(workspace)) as engine:
        engine.call(RemoveTarget(name))
    typer.echo(f"Removed '{name}'.")
