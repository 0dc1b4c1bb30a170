"""`rlgui reid pack` and `report`"""

import getpass
from pathlib import Path
from typing import Annotated

import typer

from rlgui.cli.case_options import corners_in, sightings_called
from rlgui.cli.options import WorkspaceOption, existing
from rlgui.protocol.message import MOST_ID

BlurOption = Annotated[bool, typer.Option("--blur/--no-blur", help="Hide every other person.")]


def pack(
    identities: Annotated[
        list[int], typer.Argument(min=1, max=MOST_ID, metavar="IDENTITY...", help="Their numbers.")
    ],
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="A new or empty one.")],
    author: Annotated[
        str | None, typer.Option(metavar="NAME", help="[default: your login name]")
    ] = None,
    leave_out: Annotated[
        list[str] | None, typer.Option(metavar="CAMERA/TRACKLET", help="A sighting not to list.")
    ] = None,
    blur: BlurOption = True,
    mask: Annotated[
        list[str] | None,
        typer.Option(metavar="FOOTAGE:X,Y,X,Y", help="Also hide this rectangle in that footage."),
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Write an evidence pack: a report, stills, clips, and a manifest of their digests."""
    from rlgui.cli.engine import engine_of, say_done
    from rlgui.protocol.requests.evidence import Mask, Redaction, SavePack

    masks, folder = [], existing(workspace)
    for footage, _, corners in (each.partition(":") for each in mask or ()):
        if not footage.isdecimal():
            raise typer.BadParameter("write a mask like 2:10,20,110,220, with the footage's number")
        masks.append(Mask(int(footage), corners_in(corners)))
    left_out = sightings_called(leave_out, folder, identity=identities[0]) if leave_out else ()
    request = SavePack(
        identities=tuple(identities),
        path=out.absolute(),
        redaction=Redaction(blur, tuple(masks)),
        left_out=tuple(left_out),
        author=author or getpass.getuser(),
    )
    with engine_of(folder) as engine:
        say_done(engine.call(request))


def report(
    identity: Annotated[
        int, typer.Argument(min=1, max=MOST_ID, metavar="IDENTITY", help="Its number.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The file to write or replace.")],
    clips: Annotated[
        bool, typer.Option("--clips", help="Also save a clip of each sighting.")
    ] = False,
    blur: BlurOption = True,
    workspace: WorkspaceOption = None,
) -> None:
    """Write a pack's report alone: where and when one identity was seen, with pictures."""
    from rlgui.cli.engine import engine_of, say_done
    from rlgui.protocol.requests.evidence import Redaction, SaveReport

    with engine_of(existing(workspace)) as engine:
        say_done(engine.call(SaveReport(identity, out.absolute(), Redaction(blur), clips)))
