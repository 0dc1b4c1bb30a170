"""`rlgui features`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rlgui.cli.options import ColumnOption, OutOption
from rlgui.cli.terminal import run_with_progress, warn
from rlgui.errors import InputError
from rlgui.files import refuse_to_overwrite
from rlgui.protocol.file_options import SubjectFrom, TimeUnit, Units, column_roles
from rlgui.protocol.sources import Walk

if TYPE_CHECKING:
    from rlgui.inputs.feature_table import FeatureTable

app = typer.Typer(help="Turn raw recordings into a table of features.", no_args_is_help=True)


TimeUnitOption = Annotated[
    TimeUnit | None, typer.Option(help="Of times that are numbers. [default: what is plausible]")
]
SubjectOption = Annotated[
    SubjectFrom | None, typer.Option(help="Name the person after each file, or its folder.")
]


@app.command()
def gait(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE...", help="A phone app's export, or a table of x, y and z."),
    ],
    out: OutOption,
    rate: Annotated[
        float | None,
        typer.Option(
            min=10, max=10_000, metavar="HZ", help="Readings a second, for files with no times."
        ),
    ] = None,
    subject_from: SubjectOption = None,
    units: Annotated[Units, typer.Option(help="For files whose header gives none.")] = Units.AUTO,
    column: ColumnOption = None,
    time_unit: TimeUnitOption = None,
) -> None:
    """Cut motion recordings into windows, and write a row of gait features for each."""
    from rlgui.inputs.gait.walks import gait_table
    from rlgui.inputs.signals import save_signals

    refuse_to_overwrite(out, *map(Path, files))
    walks = [Walk(f, subject_from.name_of(Path(f)) if subject_from else "") for f in files]
    table = run_with_progress(
        gait_table(walks, rate, units, column_roles(column), _seconds(time_unit))
    )
    _write(table, out, "windows")
    save_signals(out, table.signals)


@app.command()
def keys(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="A row for each key, or for each event.")
    ],
    out: OutOption,
    phrase: Annotated[
        str | None, typer.Option(help="What was to be typed. [default: the commonest entry]")
    ] = None,
    subject_from: SubjectOption = None,
    column: ColumnOption = None,
    time_unit: TimeUnitOption = None,
) -> None:
    """Cut key logs into entries, and write a row of hold and flight times for each clean one."""
    from rlgui.inputs.keys.logs import key_table
    from rlgui.inputs.tables.text import read_text

    refuse_to_overwrite(out, *files)
    _write(
        key_table(
            list(map(read_text, files)),
            phrase,
            subject_from,
            column_roles(column),
            _seconds(time_unit),
        ),
        out,
        "entries",
    )


@app.command()
def text(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Key logs of any text, with releases.")
    ],
    out: OutOption,
    keys: Annotated[int, typer.Option(min=20, max=5000, metavar="N", help="In a window.")] = 100,
    hop: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Keys from a window to the next. [default: --keys]"),
    ] = None,
    subject_from: SubjectOption = None,
    column: ColumnOption = None,
    time_unit: TimeUnitOption = None,
) -> None:
    """Write a row of features for each window of keys. The text itself is not in them."""
    from rlgui.inputs.keys.text import text_table
    from rlgui.inputs.tables.text import read_text

    refuse_to_overwrite(out, *files)
    job = text_table(
        list(map(read_text, files)),
        keys,
        hop,
        subject_from,
        column_roles(column),
        _seconds(time_unit),
    )
    _write(run_with_progress(job), out, "windows")


@app.command()
def other(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A table of raw recordings.")],
    out: OutOption,
    column: ColumnOption = None,
) -> None:
    """Write the features of a kind of sample that another package has added."""
    from rlgui.inputs.modality import RawFile, modalities, read_raw
    from rlgui.inputs.tables.text import read_text

    refuse_to_overwrite(out, file)
    if (table := read_raw(RawFile(read_text(file), column_roles(column), enrols=False))) is None:
        raise InputError(file, f"is of none of the installed kinds: {', '.join(modalities())}")
    _write(table, out, "samples")


def _seconds(unit: TimeUnit | None) -> float | None:
    return unit.seconds if unit else None


def _write(table: "FeatureTable", out: Path, what: str) -> None:
    from rlgui.store.export.writers import DATA_CSV, writing

    warn(*table.warnings)
    with writing(out, table.columns, DATA_CSV) as write:
        for record in table.records:
            write(list(record.values()))
    typer.echo(f"Wrote {len(table.records):,} {what} to {out}")
