"""`rlgui tracklets`"""

from pathlib import Path
from typing import Annotated

import typer

from rlgui.cli import options
from rlgui.cli.options import FolderOption
from rlgui.cli.terminal import run_with_progress, warn
from rlgui.protocol.dqn import Device
from rlgui.protocol.file_options import column_roles
from rlgui.protocol.reid.cameras import absolute_model
from rlgui.protocol.reid.footage import DetectorSettings, TracksForm

app = typer.Typer(help="Turn footage into folders of tracklets.", no_args_is_help=True)


@app.command()
def video(
    video: Annotated[
        Path, typer.Argument(metavar="VIDEO", help="A video, or a folder of its frames.")
    ],
    out: FolderOption,
    tracks: Annotated[
        Path | None,
        typer.Argument(
            metavar="[TRACKS]", help="A tracker's or a detector's boxes, if you have any."
        ),
    ] = None,
    save_tracks: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the tracks, in the MOT form.")
    ] = None,
    detector: options.DetectorOption = DetectorSettings.detector,
    looks: options.LooksOption = DetectorSettings.looks,
    height: options.HeightOption = DetectorSettings.height,
    cluster: options.ClusterOption = None,
    column: options.ColumnOption = None,
    first_frame: Annotated[
        int | None,
        typer.Option(min=0, max=1, metavar="0|1", help="From which TRACKS counts frames."),
    ] = None,
    device: options.DeviceOption = None,
) -> None:
    """Find the people in one camera's video, and cut out a tracklet for each track.

    A run that was stopped goes on where it was.
    """
    from rlgui.inputs.video.cutting import Cutting, cut_videos

    form = TracksForm(column_roles(column), first_frame)
    detection = DetectorSettings(absolute_model(detector), looks, height, cluster)
    cutting = Cutting(video, out, tracks, form, save_tracks)
    [count], warnings = run_with_progress(
        cut_videos([cutting], detection, device or Device.AUTO, warn)
    )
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
    from rlgui.inputs.datasets.camera_sets import lay_out, read_camera_set

    held = read_camera_set(folder)
    parts = held.split(split, cameras)
    run_with_progress(lay_out(parts, out))
    counts = (f"{len(clips):,} {name}" for name, clips in parts._asdict().items())
    typer.echo(f"{held.name} tracklets: {', '.join(counts)}.\nWrote {out}")
