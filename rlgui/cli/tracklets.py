"""`rlgui tracklets`"""

from pathlib import Path
from typing import Annotated

import typer

from rlgui.cli.options import FolderOption
from rlgui.cli.terminal import run_with_progress, warn

app = typer.Typer(help="Turn footage into folders of tracklets.", no_args_is_help=True)


@app.command()
def video(
    video: Annotated[
        Path, typer.Argument(metavar="VIDEO", help="A video, or a folder of its frames.")
    ],
    tracks: Annotated[
        Path, typer.Argument(metavar="TRACKS", help="Its boxes, as in MOTChallenge.")
    ],
    out: FolderOption,
) -> None:
    """Cut a tracklet for each track out of one camera's video."""
    from rlgui.inputs.video.cutting import cut_video

    count, warnings = run_with_progress(cut_video(video, tracks, out))
    warn(*warnings)
    typer.echo(f"Wrote {count:,} tracklets to {out}")


@app.command()
def dataset(
    folder: Annotated[
        Path,
        typer.Argument(metavar="FOLDER", help="WARD, PRID2011, iLIDS-VID, MARS or Market-1501."),
    ],
    out: FolderOption,
    split: Annotated[int, typer.Option(min=0, metavar="N", help="Which random split.")] = 0,
    cameras: Annotated[
        tuple[int, int], typer.Option(metavar="A B", help="The query's and the gallery's.")
    ] = (1, 2),
) -> None:
    """Lay out one split of a public data set as train, query, gallery and truth.csv."""
    from rlgui.inputs.datasets.camera_sets import read_camera_set
    from rlgui.inputs.datasets.split_folder import lay_out

    held = read_camera_set(folder)
    parts = held.split(split, cameras)
    run_with_progress(lay_out(parts, out))
    counts = (f"{len(clips):,} {name}" for name, clips in parts._asdict().items())
    typer.echo(f"{held.name} tracklets: {', '.join(counts)}.\nWrote {out}")
