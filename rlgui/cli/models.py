"""`rlgui models`"""

from typing import Annotated

import typer

from rlgui.cli.terminal import run_with_progress
from rlgui.protocol.models import MODELS

app = typer.Typer(help="Fetch models from their makers.", no_args_is_help=True)


@app.command("list")
def list_models() -> None:
    """Show each model with its terms, and where it is if you have it."""
    for model in MODELS.values():
        here = model.path if model.path.is_file() else "not fetched"
        typer.echo(f"{model.name}: {model.about}\n  Terms: {model.terms}\n  From: {model.url}")
        typer.echo(f"  Here: {here}\n")


@app.command()
def get(
    name: Annotated[str, typer.Argument(metavar="NAME", help=", ".join(MODELS))],
    copy: Annotated[
        str | None, typer.Option("--from", metavar="FILE", help="A file or an address that has it.")
    ] = None,
) -> None:
    """Download a model, or take in a copy of it, and check its digest."""
    if (model := MODELS.get(name.lower().replace("_", "-").removesuffix(".onnx"))) is None:
        raise typer.BadParameter(f"'{name}' is none of {', '.join(MODELS)}")
    from rlgui.inputs.datasets.fetching import fetch_model

    run_with_progress(fetch_model(model, copy))
    typer.echo(f"Checked, and saved as {model.path}")
