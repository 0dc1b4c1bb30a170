"""`rlgui cameras`"""

from typing import Annotated

import typer

from rlgui.cli import options
from rlgui.cli.case_options import corners_in
from rlgui.cli.options import SESSION, DeviceOption, WorkspaceOption, existing
from rlgui.cli.reid import EncoderOption
from rlgui.cli.terminal import print_table
from rlgui.protocol.reid.cameras import absolute_model
from rlgui.protocol.reid.live import MOST_MASKS, DetectorChoices, Mask, absolute_address

app = typer.Typer(help="Add, list, mask and remove live cameras.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME", help="Your own name for the camera.")]
_ASKING = "Address (nothing keeps the one that it has)"
_MASK_HELP = "Left, top, right and bottom, as shares of the picture: 0,0,0.5,1 is its left half."


@app.command()
def add(
    name: Name,
    url: Annotated[
        str | None,
        typer.Argument(
            metavar="[URL]",
            help="An RTSP or HTTP stream, webcam:0, or a recorder's folder. Leave it out to be "
            "asked, which keeps a password out of your shell's history.",
        ),
    ] = None,
    mask: Annotated[list[str] | None, typer.Option(metavar="L,T,R,B", help=_MASK_HELP)] = None,
    session: Annotated[
        int | None, SESSION(help="The case for its sightings. [default: that of the live cameras]")
    ] = None,
    encoder: EncoderOption = None,
    detector: Annotated[str | None, options.DETECTOR] = None,
    looks: Annotated[float | None, options.LOOKS] = None,
    height: Annotated[int | None, options.HEIGHT] = None,
    cluster: options.ClusterOption = None,
    workspace: WorkspaceOption = None,
    device: DeviceOption = None,
) -> None:
    """Have a camera watched from now on. Add it again to change its address or its detector."""
    from rlgui.cli.engine import engine_of, say_done
    from rlgui.protocol.requests.live import AddCamera

    request = AddCamera(
        name,
        absolute_address(url or typer.prompt(_ASKING, "", hide_input=True, show_default=False)),
        DetectorChoices(detector and absolute_model(detector), looks, height, cluster),
        _masks_in(mask) if mask else None,
        session,
        encoder and absolute_model(encoder),
    )
    with engine_of(workspace, device) as engine:
        say_done(engine.call(request))


@app.command("list")
def list_cameras(workspace: WorkspaceOption = None) -> None:
    """Show each camera, and how it is doing."""
    from rlgui.cli.engine import engine_of
    from rlgui.protocol.requests.live import ListCameras

    with engine_of(existing(workspace)) as engine:
        states = engine.call(ListCameras()).cameras
    rows = (
        (s.camera.name, s.camera.address, s.camera.session, len(s.camera.masks), s.words)
        for s in states
    )
    print_table(("Name", "Address", "Case", "Masks", "Health"), rows)


@app.command()
def mask(
    name: Name,
    zones: Annotated[
        list[str] | None, typer.Argument(metavar="[L,T,R,B]...", help=_MASK_HELP)
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Black out these zones, in place of its earlier masks. With none, all of it is seen again."""
    from rlgui.cli.engine import engine_of
    from rlgui.names import counted
    from rlgui.protocol.requests.live import MaskCamera

    masks = _masks_in(zones or [])
    with engine_of(existing(workspace)) as engine:
        engine.call(MaskCamera(name, masks))
    typer.echo(f"'{name}' has {counted(len(masks), 'mask')} from now on.")


@app.command()
def remove(name: Name, workspace: WorkspaceOption = None) -> None:
    """Stop watching a camera, and forget its address. Its sightings stay."""
    from rlgui.cli.engine import engine_of, say_done
    from rlgui.protocol.requests.live import RemoveCamera

    with engine_of(existing(workspace)) as engine:
        say_done(engine.call(RemoveCamera(name)))


def _masks_in(texts: list[str]) -> tuple[Mask, ...]:
    masks = tuple(map(corners_in, texts))
    for text, (left, top, right, bottom) in zip(texts, masks, strict=True):
        if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
            raise typer.BadParameter(f"'{text}' is not a mask. {_MASK_HELP}")
    if len(masks) > MOST_MASKS:
        raise typer.BadParameter(f"a camera has at most {MOST_MASKS} masks")
    return masks
