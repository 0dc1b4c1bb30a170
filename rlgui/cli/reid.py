"""`rlgui reid`"""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from rlgui.cli import options
from rlgui.cli.options import (
    BudgetOption,
    ColumnOption,
    DeviceOption,
    OutOption,
    ProfileOption,
    SeedOption,
    WorkspaceOption,
)
from rlgui.cli.terminal import run_with_progress, stoppable, warn
from rlgui.cli.window import show
from rlgui.protocol.controls import MOST_STRICTNESS
from rlgui.protocol.file_options import column_roles
from rlgui.protocol.profile import Profile
from rlgui.protocol.reid.cameras import Cameras
from rlgui.protocol.reid.settings import (
    DEFAULT_ENCODER,
    ReidSettings,
)
from rlgui.ui.launch import Launch

if TYPE_CHECKING:
    from rlgui.protocol.sessions import CameraRecord

app = typer.Typer(help="Match tracklets across cameras.", no_args_is_help=True)

_CAMERA = "One camera's folder: <tracklet>/<frames>."
Query = Annotated[Path, typer.Argument(metavar="QUERY", help=_CAMERA)]
Gallery = Annotated[Path, typer.Argument(metavar="GALLERY", help="The other camera's.")]
ModelOption = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="From 'reid train'. [default: calibrate on the footage]"),
]
EncoderOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="A timm name or folder, an .onnx file, colour, or arrays. "
        f"[default: the model's; {DEFAULT_ENCODER}]",
    ),
]
EffortOption = Annotated[
    float | None,
    typer.Option(
        min=0,
        max=1,
        metavar="0..1",
        help=f"More frames, for more accuracy. [default: {ReidSettings.effort}]",
    ),
]
StrictnessOption = Annotated[
    float | None,
    typer.Option(
        min=-MOST_STRICTNESS,
        max=MOST_STRICTNESS,
        metavar=f"-{MOST_STRICTNESS}..{MOST_STRICTNESS}",
        help="Higher calls fewer strangers same, and more matches unsure. [default: 0]",
    ),
]


@app.command()
def match(
    query: Query,
    gallery: Gallery,
    out: OutOption,
    model: ModelOption = None,
    encoder: EncoderOption = None,
    effort: EffortOption = None,
    strictness: StrictnessOption = None,
    all_frames: Annotated[
        bool, typer.Option("--all-frames", help="Read every frame of every pair: the baseline.")
    ] = False,
    follow: options.FollowOption = False,
    fresh: options.FreshOption = False,
    budget: BudgetOption = None,
    profile: ProfileOption = None,
    workspace: WorkspaceOption = None,
    seed: SeedOption = 0,
    device: DeviceOption = None,
) -> None:
    """Rank the gallery for each query without a window, and write a row for each pair."""
    began = time.monotonic()
    from rlgui.cli.engine import engine_of, run_to_file
    from rlgui.protocol.controls import Controls
    from rlgui.protocol.requests.sessions import StartCameras
    from rlgui.store.export.camera_rows import MATCH_COLUMNS

    settings = ReidSettings(profile or Profile.DEFAULT, seed=seed, all_frames=all_frames)
    source = Cameras(query, gallery, model, encoder, follow).absolute()
    start = StartCameras(source, settings, fresh, Controls(budget, effort, strictness))
    with engine_of(workspace, device) as client, stoppable(follow) as stop:
        end = run_to_file(client, start, (out, MATCH_COLUMNS), follow, stop)
    record, status = cast("CameraRecord", end.summary.session), end.status
    if profile not in (None, used := record.settings.profile):
        warn(f"{model}: is of the {used} profile, so that was used")
    if end.unasked:
        warn(f"unsure queries that the budget left no room to ask about: {end.unasked:,}")
    typer.echo(
        f"Session {record.id}{' (simulated data)' if record.simulated else ''}: "
        f"{record.source.total:,} queries, {record.source.gallery:,} gallery tracklets, "
        f"{status.images_per_pair:.1f} images a pair, "
        f"{end.unsure:,} unsure, {status.tally.waiting:,} for review.\n"
        f"Encoded {status.encoded:,} of {end.frames:,} "
        f"frames. Took {time.monotonic() - began:.0f} s.\nWrote {out}",
        err=str(out) == "-",
    )


@app.command()
def train(
    tracklets: Annotated[
        Path, typer.Argument(metavar="TRACKLETS", help="A folder: <person>/<tracklet>/<frames>.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The model's folder.")],
    encoder: EncoderOption = None,
    profile: ProfileOption = None,
    fine_tune: Annotated[
        int, typer.Option(min=0, metavar="STEPS", help="First tune the encoder on the frames.")
    ] = 0,
    end_to_end: Annotated[
        int,
        typer.Option(min=0, metavar="STEPS", help="Then train it with the paper profile's agent."),
    ] = 0,
    seed: SeedOption = 0,
    device: DeviceOption = None,
) -> None:
    """Learn a metric and an agent from labelled tracklets."""
    if end_to_end and profile != Profile.PAPER:
        raise typer.BadParameter("--end-to-end needs --profile paper")
    from rlgui.engine.cameras.training import Tuning, train_model
    from rlgui.engine.compute import headless_device

    settings = ReidSettings(profile or Profile.DEFAULT, seed=seed)
    tuning = Tuning(fine_tune, end_to_end) if fine_tune or end_to_end else None
    job = train_model(tracklets, out, encoder, settings, headless_device(device), tuning)
    made, warnings = run_with_progress(job)
    warn(*warnings)
    people = f"{made.people:,} {'simulated ' if made.simulated else ''}people"
    typer.echo(f"Trained on {made.tracklets:,} tracklets of {people}.\nWrote {out}")


@app.command("open")
def open_cameras(
    query: Query,
    gallery: Gallery,
    model: ModelOption = None,
    encoder: EncoderOption = None,
    effort: EffortOption = None,
    strictness: StrictnessOption = None,
    follow: options.FollowOption = False,
    fresh: options.FreshOption = False,
    budget: BudgetOption = None,
    workspace: WorkspaceOption = None,
    seed: SeedOption = 0,
    device: DeviceOption = None,
) -> None:
    """Open the console on two cameras."""
    source = Cameras(query, gallery, model, encoder, follow)
    show(Launch(workspace, device, source, None, budget, seed, effort, fresh, strictness))


@app.command()
def score(
    matches: Annotated[Path, typer.Argument(metavar="MATCHES", help="From 'reid match'.")],
    truth: Annotated[
        Path, typer.Argument(metavar="TRUTH", help="Columns: tracklet, person, camera.")
    ],
    query_camera: Annotated[
        str | None, typer.Option(metavar="NAME", help="Where two cameras use the same names.")
    ] = None,
    column: ColumnOption = None,
) -> None:
    """Give CMC, mAP and open-set rates. A query's own person in its own camera is passed over."""
    from rlgui.engine.cameras.scoring import score_matches

    result, rates, warnings = run_with_progress(
        score_matches(matches, truth, query_camera, column_roles(column))
    )
    warn(*warnings)
    if result.queries:
        if result.without_match:
            warn(f"queries with no match in the gallery, and so left out: {result.without_match:,}")
        ranks = ", ".join(f"rank-{rank} {share:.3f}" for rank, share in result.cmc.items())
        typer.echo(f"{result.queries:,} queries: {ranks}, mAP {result.mean_average_precision:.3f}")
        typer.echo(f"Trapezoid mean average precision: {result.trapezoid_precision:.3f}")
    if rates:
        shares = {
            "absent people called same": rates.absent_same,
            "true matches called same": rates.match_same,
            "unsure": rates.unsure,
        }
        told = (
            f"{name} {share.value:.3f} ({share.part:,} of {share.total:,})"
            for name, share in shares.items()
            if share.total
        )
        typer.echo(f"At rank 1: {', '.join(told)}")
