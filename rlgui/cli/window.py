"""`rlgui` and `rlgui open`: the commands that show the console."""

import os
from pathlib import Path
from typing import Annotated

import typer

from rlgui.cli import options
from rlgui.cli.options import BudgetOption, DeviceOption, ProfileOption, SeedOption, WorkspaceOption
from rlgui.protocol.dqn import Device
from rlgui.protocol.sources import SourceSpec
from rlgui.ui.display import checking_display
from rlgui.ui.launch import PROBE_VARIABLE, Launch


def open_files(
    first: Annotated[
        Path, typer.Argument(metavar="ENROL|TABLE", help="Columns: subject, features.")
    ],
    stream: Annotated[
        Path | None, typer.Argument(metavar="[STREAM]", help="Columns: claimed, features.")
    ] = None,
    identify: options.IdentifyOption = False,
    budget: BudgetOption = None,
    profile: ProfileOption = None,
    follow: options.FollowOption = False,
    fresh: options.FreshOption = False,
    person: options.PersonOption = None,
    claim: options.ClaimOption = None,
    time: options.TimeOption = None,
    feature: options.FeatureOption = None,
    context: options.ContextOption = None,
    ignore: options.IgnoreOption = None,
    workspace: WorkspaceOption = None,
    seed: SeedOption = 0,
    device: DeviceOption = None,
) -> None:
    """Open the console on two files, or on one table: enrol on its first part, replay the rest."""
    if follow and stream is None:
        raise typer.BadParameter("--follow needs an enrolment and a stream")
    roles = options.chosen_roles(person, claim, time, feature, context, ignore)
    origin = SourceSpec.of(first, stream, roles, follow, identify)
    show(Launch(workspace, device, origin, profile, budget, seed, fresh=fresh))


def open_console(workspace: Path | None, device: Device | None) -> None:
    show(Launch(workspace, device))


def show(launch: Launch) -> None:
    with checking_display():
        from rlgui.ui.app import run
    if os.environ.get(PROBE_VARIABLE):
        from rlgui.ui.probe import watch

        return watch(launch)

    raise typer.Exit(run(launch))
