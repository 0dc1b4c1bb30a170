"""`rlgui benchmark`"""

from pathlib import Path
from typing import Annotated

import typer

from rlgui.benchmark.catalogue import EXPERIMENTS, People
from rlgui.cli.options import DetectorOption, DeviceOption, SeedOption
from rlgui.cli.terminal import run_with_progress
from rlgui.errors import InputError, RlguiError
from rlgui.protocol.datasets import CATALOGUE
from rlgui.protocol.reid.cameras import absolute_model
from rlgui.protocol.reid.footage import AUTO_DETECTOR


def benchmark(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Leave it out to list them.")
    ] = None,
    data: Annotated[
        str | None,
        typer.Option(metavar="SET|PATH", help="A public set's name, or your own table or folder."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="[default: benchmark-NAME]")
    ] = None,
    repeats: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Each with the next seed and split.")
    ] = None,
    claims: Annotated[
        int | None, typer.Option(min=100, metavar="N", help="Thin each stream to this many.")
    ] = None,
    steps: Annotated[int | None, typer.Option(min=1, metavar="N", help="Of fine-tuning.")] = None,
    encoder: Annotated[str | None, typer.Option(metavar="NAME", help="As for 'reid'.")] = None,
    detector: DetectorOption = AUTO_DETECTOR,
    people: Annotated[
        People, typer.Option(help="The defaults were chosen on the tuning half.")
    ] = People.ALL,
    seed: SeedOption = 0,
    device: DeviceOption = None,
) -> None:
    """Rerun an experiment, and write its table, plots and JSON."""
    if name is None:
        for each, listed in EXPERIMENTS.items():
            typer.echo(f"{each:16}{listed.about} ({listed.data or 'simulated'} × {listed.repeats})")
        return
    if (experiment := EXPERIMENTS.get(name)) is None:
        raise typer.BadParameter(f"'{name}' is none of {', '.join(EXPERIMENTS)}")
    path, out = _find(data or experiment.data or "."), out or Path(f"benchmark-{name}")
    from rlgui.benchmark.runner import run_experiment
    from rlgui.engine.compute import headless_device

    seeds = range(seed, seed + (repeats or experiment.repeats))
    options = {"claims": claims, "steps": steps, "encoder": encoder, "people": people}
    options["detector"] = absolute_model(detector)
    job = run_experiment(name, path, seeds, headless_device(device), out, **options)
    typer.echo(f"{run_with_progress(job).text()}\nWrote {out}")


def _find(data: str) -> Path:
    if public := CATALOGUE.get(data):
        if not public.folder.is_dir():
            raise RlguiError(f"Run 'rlgui data get {data}' first, or give --data a path.")
        return public.folder
    if not Path(data).exists():
        raise InputError(data, f"is neither a path nor one of {', '.join(CATALOGUE)}")
    return Path(data).absolute()
