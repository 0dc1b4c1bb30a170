"""`rlgui serve`, `rlgui token` and `rlgui connect`"""

import logging
from pathlib import Path
from typing import Annotated

import typer

from rlgui import __version__
from rlgui.cli.options import SESSION, DeviceOption, WorkspaceOption
from rlgui.cli.terminal import stoppable, warn
from rlgui.cli.window import show
from rlgui.files import default_workspace
from rlgui.protocol.access import DEFAULT_PORT, LOOPBACK, TokenRole, is_loopback
from rlgui.protocol.dqn import Device
from rlgui.ui.launch import Launch, Remote

tokens = typer.Typer(help="Add, list and revoke the service's tokens.", no_args_is_help=True)

TokenName = Annotated[
    str, typer.Argument(metavar="NAME", help="What the log records as the source or the operator.")
]


def serve(
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = LOOPBACK,
    port: Annotated[
        int, typer.Option(min=0, max=65_535, metavar="N", help="0 takes any free one.")
    ] = DEFAULT_PORT,
    certificate: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For TLS, in PEM form, with --key.")
    ] = None,
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="Its private key.")] = None,
    behind_proxy: Annotated[
        bool, typer.Option("--behind-proxy", help="A proxy in front of it does the TLS.")
    ] = False,
    workspace: WorkspaceOption = None,
    device: DeviceOption = None,
) -> None:
    """Run the engine for doors, login forms, cameras and consoles, until Ctrl+C."""
    if (certificate is None) != (key is None):
        raise typer.BadParameter("--certificate and --key go together")
    if not (certificate or behind_proxy or is_loopback(host)):
        raise typer.BadParameter(f"{host} needs --certificate and --key, or else --behind-proxy")
    from rlgui.server.host import Host
    from rlgui.server.listener import Tls
    from rlgui.server.tokens import Tokens

    path = workspace or default_workspace()
    if tls := Tls(certificate, key) if certificate and key else None:
        tls.check()
    if not Tokens(path).callers():
        warn("there is no token yet, so nobody can come in; see 'rlgui token add --help'")
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    (log := logging.getLogger("rlgui")).setLevel(logging.INFO)
    running = Host(path)
    try:
        url = running.serve(host, port, tls)
        running.start(device or Device.AUTO, serving=True)
        with stoppable(live=True) as stop:
            typer.echo(f"Serving {path} at {url}")
            log.info("rlgui %s has started.", __version__)
            while not stop.wait(0.5):
                pass
    finally:
        warn(*running.close())
        log.info("The service has stopped.")


def connect(
    url: Annotated[str, typer.Argument(metavar="URL", help="Such as https://host:8420.")],
    token: Annotated[
        str,
        typer.Option(
            envvar="RLGUI_TOKEN", prompt=True, hide_input=True, help="An operator's or an admin's."
        ),
    ],
    certificate: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Trust this in place of the system's.")
    ] = None,
) -> None:
    """Open a console on a running service."""
    show(Launch(remote=Remote(url, token, certificate)))


@tokens.command()
def add(
    name: TokenName,
    role: Annotated[TokenRole, typer.Option(help="What it may do.")],
    session: Annotated[
        list[int] | None, SESSION(help="Limit it to this session. Repeat it for several.")
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Print a new token. It cannot be shown again."""
    from rlgui.server.tokens import Tokens

    typer.echo(Tokens(workspace or default_workspace()).add(name, role, session or ()))


@tokens.command("list")
def list_tokens(workspace: WorkspaceOption = None) -> None:
    """Show each token's role and name."""
    from rlgui.server.tokens import Tokens

    for caller in Tokens(workspace or default_workspace()).callers().values():
        limit = ", ".join(map(str, caller.sessions))
        typer.echo(f"{caller.role:10}{caller.name}" + (f" (session {limit})" if limit else ""))


@tokens.command()
def revoke(name: TokenName, workspace: WorkspaceOption = None) -> None:
    """Refuse a token from its next request on."""
    from rlgui.server.tokens import Tokens

    Tokens(workspace or default_workspace()).revoke(name)
    typer.echo(f"Revoked '{name}'.")
