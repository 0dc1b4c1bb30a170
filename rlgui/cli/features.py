"""`rlgui features`"""

from pathlib import Path
from typing import Annotated

import typer

from rlgui.cli.options import OutOption
from rlgui.cli.terminal import run_with_progress, warn
from rlgui.files import refuse_to_overwrite
from rlgui.sources.choices import SubjectFrom, Units

app = typer.Typer(help="Turn raw recordings into a table of features.", no_args_is_help=True)


@app.command()
def gait(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="MotionSense's columns, or x, y and z.")
    ],
    out: OutOption,
    rate: Annotated[
        float | None,
        typer.Option(min=10, max=10_000, metavar="HZ", help="Readings a second."),
    ] = None,
    subject_from: Annotated[
        SubjectFrom | None, typer.Option(help="Name the person after each file, or its folder.")
    ] = None,
    units: Annotated[Units, typer.Option(help="The units of x, y and z.")] = Units.AUTO,
) -> None:
    """Cut motion recordings into windows, and write a row of gait features for each."""
    from rlgui.session.gait_table import write_gait_table

    refuse_to_overwrite(out, *map(Path, files))
    count, warnings = run_with_progress(write_gait_table(files, out, rate, units, subject_from))
    warn(warnings)
    typer.echo(f"Wrote {count:,} windows to {out}")
