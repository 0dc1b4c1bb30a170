"""`rlgui data`"""

from pathlib import Path
from typing import Annotated

import typer

from rlgui.cli.terminal import run_with_progress
from rlgui.protocol.datasets import CATALOGUE, PublicSet

app = typer.Typer(help="Fetch public data sets from their publishers.", no_args_is_help=True)

_NEXT = {
    "cmu": 'rlgui open "{}/DSL-StrongPasswordData.csv"',
    "motionsense": 'rlgui features gait "{}"/*/*.csv --subject-from file --out gait.csv',
    "ward": 'rlgui tracklets dataset "{}" --out ward',
}


@app.command("list")
def list_sets() -> None:
    """Show each set with its terms, and where it is if you have it."""
    for public in CATALOGUE.values():
        here = public.folder if public.folder.is_dir() else "not fetched"
        typer.echo(f"{_described(public)}\n  Here: {here}\n")


@app.command()
def get(
    name: Annotated[str, typer.Argument(metavar="NAME", help=", ".join(CATALOGUE))],
    copy: Annotated[
        str | None,
        typer.Option("--from", metavar="COPY", help="A file, zip, folder or address that has it."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where it goes. [default: your data folder]")
    ] = None,
) -> None:
    """Download a set, or take in a copy of it, and check its contents."""
    if (public := CATALOGUE.get(name.lower())) is None:
        raise typer.BadParameter(f"'{name}' is none of {', '.join(CATALOGUE)}")
    from rlgui.inputs.datasets.fetching import fetch_set

    typer.echo(_described(public))
    folder = out or public.folder
    run_with_progress(fetch_set(public, folder, copy))
    typer.echo(f"Checked, and in {folder}\nNext: {_NEXT[public.name].format(folder)}")


def _described(public: PublicSet) -> str:
    return (
        f"{public.name}: {public.title}; {public.content}\n"
        f"  Terms: {public.terms}\n  Credit: {public.credit}\n  From: {public.url}"
    )
