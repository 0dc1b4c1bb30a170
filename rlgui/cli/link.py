"""`rlgui reid link`"""

import threading
import time
from pathlib import Path
from typing import Annotated

import typer

from rlgui.cli import options
from rlgui.cli.case_options import CaseName, CaseReference, moment_in
from rlgui.cli.options import SESSION, DeviceOption, OutOption, WorkspaceOption
from rlgui.cli.reid import EncoderOption, StrictnessOption
from rlgui.protocol.file_options import column_roles
from rlgui.protocol.reid.footage import DetectorSettings
from rlgui.protocol.reid.settings import ReidSettings


def link(
    cameras: Annotated[
        list[Path], typer.Argument(metavar="CAMERA...", help="Videos, or folders of tracklets.")
    ],
    out: OutOption,
    camera: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Give it once for each, in order. [default: its name]"),
    ] = None,
    began: Annotated[
        list[str] | None,
        typer.Option(metavar="ISO-8601", help="Likewise, when each began. [default: its metadata]"),
    ] = None,
    simulate_operator: Annotated[
        Path | None,
        typer.Option(metavar="TRUTH", help="Answer from the columns camera, tracklet and person."),
    ] = None,
    column: options.ColumnOption = None,
    budget: Annotated[
        float | None,
        typer.Option(
            min=0, max=1, metavar="SHARE", help="Prompts for each tracklet. [default: 0.1]"
        ),
    ] = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Start a new case, without the earlier footage.")
    ] = False,
    session: Annotated[
        int | None, SESSION(help="The case to add to. [default: the latest]")
    ] = None,
    name: CaseName = None,
    reference: CaseReference = None,
    strictness: StrictnessOption = None,
    encoder: EncoderOption = None,
    detector: options.DetectorOption = DetectorSettings.detector,
    looks: options.LooksOption = DetectorSettings.looks,
    height: options.HeightOption = DetectorSettings.height,
    cluster: options.ClusterOption = None,
    workspace: WorkspaceOption = None,
    seed: options.SeedOption = 0,
    device: DeviceOption = None,
) -> None:
    """Add footage to a case, link it into identities, and write a row a tracklet."""
    started = time.monotonic()
    from rlgui.cli.engine import engine_of, run_to_file
    from rlgui.files import refuse_to_overwrite
    from rlgui.protocol.controls import Controls
    from rlgui.protocol.reid.footage import Footage, Source
    from rlgui.protocol.requests.identities import LINK_COLUMNS
    from rlgui.protocol.requests.sessions import StartCameras

    if any(given and len(given) != len(cameras) for given in (camera, began)):
        raise typer.BadParameter("give --camera and --began once for each CAMERA, or not at all")
    refuse_to_overwrite(out, *cameras, *filter(None, [simulate_operator]))
    sources = tuple(
        Source(path, camera[at] if camera else None, moment_in(began[at]) if began else None)
        for at, path in enumerate(cameras)
    )
    footage = Footage(
        sources,
        DetectorSettings(detector, looks, height, cluster),
        encoder,
        truth=simulate_operator,
        truth_roles=column_roles(column),
        session=session,
        name=name,
        reference=reference,
    )
    controls = Controls(budget, strictness=strictness)
    start = StartCameras(footage.absolute(), ReidSettings(seed=seed), fresh, controls)
    with engine_of(workspace, device) as client:
        end = run_to_file(client, start, (out, LINK_COLUMNS), False, threading.Event())
    record, tally = end.summary.session, end.status.tally
    typer.echo(
        f"Session {record.id}{' (simulated data)' if record.simulated else ''}: {end.identities:,} "
        f"identities in {record.source.total:,} tracklets, {tally.asked:,} asked about, "
        f"{tally.waiting:,} for review.\nTook {time.monotonic() - started:.0f} s.\nWrote {out}",
        err=str(out) == "-",
    )
