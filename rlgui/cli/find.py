"""`rlgui reid find`"""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from rlgui.cli.case_options import corners_in, moment_in, sightings_called
from rlgui.cli.options import SESSION, WorkspaceOption, existing
from rlgui.cli.terminal import print_table, warn
from rlgui.protocol.message import MOST_ID

_POINTS = "X,Y,X,Y"


def find(
    photo: Annotated[
        Path | None,
        typer.Argument(metavar="[PHOTO]", help="Of the whole person, as they were dressed."),
    ] = None,
    text: Annotated[
        str | None, typer.Option(metavar="WORDS", help="A description, in English.")
    ] = None,
    sighting: Annotated[
        str | None, typer.Option(metavar="CAMERA/TRACKLET", help="Look for more of this person.")
    ] = None,
    companion: Annotated[
        int | None,
        typer.Option("--with", min=1, max=MOST_ID, metavar="IDENTITY", help="Who was with them."),
    ] = None,
    since: Annotated[str, typer.Option(metavar="ISO-8601", help="Only from then.")] = "",
    until: Annotated[str, typer.Option(metavar="ISO-8601", help="Only up to then.")] = "",
    camera: Annotated[str | None, typer.Option(metavar="NAME", help="Only this one.")] = None,
    zone: Annotated[str, typer.Option(metavar=_POINTS, help="Only in this rectangle.")] = "",
    line: Annotated[str, typer.Option(metavar=_POINTS, help="Only across this line.")] = "",
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a CSV file.")] = None,
    session: Annotated[int | None, SESSION(help="The case. [default: the latest]")] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Search a case by a photo, a description, a companion, a time or a place."""
    from rlgui.cli.engine import engine_of
    from rlgui.files import refuse_to_overwrite
    from rlgui.inputs.photos import as_text, read_photo
    from rlgui.protocol.requests.identities import ShowIdentity
    from rlgui.protocol.requests.searches import HIT_COLUMNS, UNLIKELY, Scope, SearchCase
    from rlgui.store.export.writers import writing_data

    folder = existing(workspace)
    scope = Scope(
        since=moment_in(since),
        until=moment_in(until),
        camera=camera,
        zone=corners_in(zone) if zone else None,
        line=corners_in(line) if line else None,
    )
    if (photo, text, sighting, companion, scope) == (None, None, None, None, Scope()):
        raise typer.BadParameter("give a PHOTO, --text, --sighting, --with, a time or a place")
    if out and photo:
        refuse_to_overwrite(out, photo)
    number = sightings_called([sighting], folder, session)[0] if sighting else None
    sought = as_text(read_photo(photo)) if photo else None
    with (
        writing_data(out, HIT_COLUMNS) if out else nullcontext(len) as write,
        engine_of(folder) as engine,
    ):
        found = engine.call(SearchCase(session, sought, number, text, companion, scope))
        for rank, hit in enumerate(found.best, 1):
            who, seen = hit.identity, hit.sighting
            write(
                [
                    rank,
                    who.id,
                    seen.camera,
                    seen.tracklet,
                    hit.score,
                    who.name,
                    seen.when,
                    hit.match,
                ]
            )
        shown = [(hit, hit.sighting) for hit in found.best if hit.match != UNLIKELY]
        if (photo or sighting) and scope == Scope():
            pages = ((hit, engine.call(ShowIdentity(hit.identity.id))) for hit, _ in shown)
            shown = [(hit, seen) for hit, page in pages if page for seen in page.sightings]
    warn(*found.warnings)
    typer.echo(found.summary, err=str(out) == "-")
    if shown and str(out) != "-":
        print_table(
            ("Identity", "Name", "Camera", "Tracklet", "When", "Match"),
            (
                (h.identity.id, h.identity.title, s.camera, s.tracklet, s.when, h.match)
                for h, s in shown
            ),
        )
