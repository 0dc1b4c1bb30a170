"""`rlgui reid link`, `find` and `report`"""

import threading
import time
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from rlgui.cli import options
from rlgui.cli.options import SESSION, DeviceOption, OutOption, WorkspaceOption, existing
from rlgui.cli.reid import EncoderOption, StrictnessOption
from rlgui.cli.terminal import print_table, warn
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
    budget: Annotated[
        float | None,
        typer.Option(
            min=0, max=1, metavar="SHARE", help="Prompts for each tracklet. [default: 0.1]"
        ),
    ] = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Start a new site, without the earlier footage.")
    ] = False,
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
    """Add footage to the workspace's site, link it into identities, and write a row a tracklet."""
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
        Source(path, camera[at] if camera else None, _moment(began[at]) if began else None)
        for at, path in enumerate(cameras)
    )
    footage = Footage(
        sources, DetectorSettings(detector, looks, height, cluster), encoder, simulate_operator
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


def find(
    photo: Annotated[
        Path | None,
        typer.Argument(metavar="[PHOTO]", help="Of the whole person, as they were dressed."),
    ] = None,
    sighting: Annotated[
        str | None, typer.Option(metavar="CAMERA/TRACKLET", help="Look for more of this person.")
    ] = None,
    session: Annotated[int | None, SESSION(help="[default: the latest]")] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Say who a photo shows, and where and when they were seen; or that nobody is likely."""
    from rlgui.cli.engine import engine_of
    from rlgui.inputs.photos import as_text, read_photo
    from rlgui.protocol.requests.identities import POSSIBLE, FindIdentity, ShowIdentity

    if (photo is None) == (sighting is None):
        raise typer.BadParameter("give either a PHOTO or --sighting")
    number = _sighting_called(sighting, session, existing(workspace)) if sighting else None
    sought = FindIdentity(session, as_text(read_photo(photo)) if photo else None, number)
    with engine_of(existing(workspace)) as engine:
        found = engine.call(sought)
        likely = [each for each in found.best if each.chance <= POSSIBLE]
        pages = [(each, engine.call(ShowIdentity(each.identity.id))) for each in likely]
    warn(*filter(None, [found.note]))
    typer.echo(found.summary)
    rows = [
        (
            each.identity.id,
            each.identity.title,
            each.verdict,
            f"{each.chance:.0%}",
            s.camera,
            s.tracklet,
            s.when,
        )
        for each, page in pages
        for s in (page.sightings if page else ())
    ]
    if rows:
        print_table(("Identity", "Name", "Match", "By chance", "Camera", "Tracklet", "When"), rows)


def report(
    identity: Annotated[
        int, typer.Argument(min=1, max=2**53, metavar="IDENTITY", help="Its number.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The file to write or replace.")],
    clips: Annotated[
        bool, typer.Option("--clips", help="Also save a clip of each sighting.")
    ] = False,
    blur: Annotated[bool, typer.Option("--blur", help="Blur everything but this person.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Write a case report: where and when one identity was seen, with pictures."""
    from rlgui.cli.engine import engine_of, say_done
    from rlgui.protocol.requests.identities import SaveReport

    with engine_of(existing(workspace)) as engine:
        say_done(engine.call(SaveReport(identity, out.absolute(), blur, clips)))


def _moment(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text).astimezone() if text else None
    except (ValueError, OverflowError):
        raise typer.BadParameter(f"'{text}' is not a time such as 2026-03-01T09:30") from None


def _sighting_called(label: str, session: int | None, workspace: Path) -> int:
    from rlgui.errors import NotFound
    from rlgui.store.reid.site_log import SiteLog, find_site
    from rlgui.store.workspace import Workspace

    with Workspace(workspace, writable=False) as opened:
        site = find_site(opened, session)
        seen = SiteLog(opened, site.id).sightings() if site else []
    found = [
        each
        for each in seen
        if label in (f"{each.camera}/{each.tracklet}", f"{Path(each.source).name}/{each.tracklet}")
    ]
    if len(found) != 1:
        several = "Several sightings are" if found else "No sighting is"
        raise NotFound(f"{several} called '{label}'. Give CAMERA/TRACKLET, or VIDEO/TRACKLET.")
    return found[0].number
