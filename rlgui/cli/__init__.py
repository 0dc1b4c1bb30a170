"""The `rlgui` command. Each subcommand imports its heavy libraries only when it runs."""

import io
import sys
from typing import Annotated

import typer

from rlgui import __version__
from rlgui.cli import (
    audit,
    backup,
    benchmark,
    cameras,
    cases,
    check,
    data,
    evidence,
    export,
    features,
    find,
    link,
    models,
    notify,
    people,
    privacy,
    reid,
    service,
    sessions,
    tracklets,
    verify,
    window,
)
from rlgui.cli.options import DeviceOption, WorkspaceOption
from rlgui.errors import in_words

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command("open")(window.open_files)
app.command("verify")(verify.verify)
app.command("identify")(verify.identify)
for command in (link.link, find.find, evidence.report, evidence.pack):
    reid.app.command()(command)
app.add_typer(reid.app, name="reid")
app.add_typer(cases.app, name="cases")
app.add_typer(cases.footage, name="footage")
app.add_typer(cameras.app, name="cameras")
app.add_typer(features.app, name="features")
app.add_typer(tracklets.app, name="tracklets")
app.add_typer(data.app, name="data")
app.add_typer(models.app, name="models")
app.command("serve")(service.serve)
app.add_typer(service.tokens, name="token")
app.add_typer(notify.app, name="notify")
app.add_typer(audit.app, name="audit")
app.command("connect")(service.connect)
app.command("check")(check.check)
app.command("export")(export.export)
app.command("shift")(export.shift)
app.add_typer(people.app, name="people")
app.add_typer(sessions.app, name="sessions")
app.command("backup")(backup.backup)
app.command("restore")(backup.restore)
app.command("erase")(privacy.erase)
app.command("retention")(privacy.retention)
app.command("benchmark")(benchmark.benchmark)


@app.callback(invoke_without_command=True)
def console(
    context: typer.Context,
    workspace: WorkspaceOption = None,
    device: DeviceOption = None,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Supervise person identification. With no command, opens the console."""
    if version:
        typer.echo(f"rlgui {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        window.open_console(workspace, device)
    else:
        # Given before the command, these mean the same as after it.
        given = {"workspace": workspace, "device": device}
        shared = {name: value for name, value in given.items() if value is not None}
        command = getattr(context.command, "commands", {})[context.invoked_subcommand]
        nested = dict.fromkeys(getattr(command, "commands", ()), shared)
        context.default_map = {context.invoked_subcommand: nested or shared}


def main() -> None:
    # Redirected output on Windows has a narrow encoding, and names may hold any character.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="rlgui")
    except Exception as error:
        if (text := in_words(error)) is None:
            raise
        typer.echo(f"error: {text}", err=True)
        raise SystemExit(1) from None
