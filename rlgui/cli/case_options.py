"""The options and values that the commands on cases share."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from rlgui.errors import NotFound
from rlgui.protocol.reid.case import Corners

CaseName = Annotated[str | None, typer.Option(metavar="TEXT", help="A name for the case.")]
CaseReference = Annotated[
    str | None, typer.Option(metavar="TEXT", help="The case's number in your own records.")
]


def moment_in(text: str) -> datetime | None:
    """A time with no zone is this machine's."""
    try:
        return datetime.fromisoformat(text.strip()).astimezone() if text else None
    except (ValueError, OverflowError):
        raise typer.BadParameter(f"'{text}' is not a time such as 2026-03-01T09:30") from None


def corners_in(text: str) -> Corners:
    try:
        x, y, other_x, other_y = map(float, text.split(","))
    except ValueError:
        raise typer.BadParameter(f"'{text}' is not two points such as 10,20,110,220") from None
    if not all(abs(each) <= 1e5 for each in (x, y, other_x, other_y)):
        raise typer.BadParameter(f"'{text}' lies outside any picture")
    return x, y, other_x, other_y


def sightings_called(
    labels: list[str], workspace: Path, session: int | None = None, identity: int | None = None
) -> list[int]:
    """They are sought in the identity's case, or else in that session or the latest."""
    from rlgui.store.reid.site_log import SiteLog, site_of, the_case
    from rlgui.store.workspace import Workspace

    with Workspace(workspace, writable=False) as opened:
        case = the_case(opened, session if identity is None else site_of(opened, identity))
        seen = SiteLog(opened, case.id).sightings()
    numbers = []
    for label in labels:
        found = [s for s in seen if label in (s.label, f"{Path(s.source).name}/{s.tracklet}")]
        if len(found) != 1:
            several = "Several sightings are" if found else "No sighting is"
            raise NotFound(f"{several} called '{label}'. Give CAMERA/TRACKLET, or VIDEO/TRACKLET.")
        numbers.append(found[0].number)
    return numbers
