"""`rlgui` and `rlgui open`: the commands that show the console."""

import os
from dataclasses import replace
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
    column: options.ColumnOption = None,
    workspace: WorkspaceOption = None,
    seed: SeedOption = 0,
    device: DeviceOption = None,
    enrolled: Annotated[
        bool,
        typer.Option("--enrolled", help="The one table is a stream for the workspace's people."),
    ] = False,
    people_of: options.PeopleOfOption = None,
    hold_after: options.HoldAfterOption = None,
    hold_seconds: options.HoldSecondsOption = None,
    episode: options.EpisodeOption = None,
    max_samples: options.MaxSamplesOption = None,
    continuous: options.ContinuousOption = False,
    stopping: options.StoppingOption = None,
) -> None:
    """Open the console on two files, or on one table: enrol on its first part, replay the rest."""
    if (enrolled or people_of) and stream:
        raise typer.BadParameter("--enrolled and --people-of take a stream alone")
    enrolment, stream = (None, first) if enrolled or people_of else (first, stream)
    if follow and stream is None:
        raise typer.BadParameter("--follow needs an enrolment and a stream, or --enrolled")
    roles = options.chosen_roles(column, person, claim, time, feature, context, ignore, episode)
    origin = SourceSpec.of(enrolment, stream, roles, follow, identify, people_of)
    hold = options.chosen_hold(hold_after, hold_seconds)
    episodes = options.chosen_episodes(episode, max_samples, continuous, stopping)
    launch = Launch(workspace, device, origin, profile, budget, seed, fresh=fresh)
    show(replace(launch, hold=hold, episodes=episodes))


def open_console(workspace: Path | None, device: Device | None) -> None:
    show(Launch(workspace, device))


def show(launch: Launch) -> None:
    with checking_display():
        from rlgui.ui.app import run
    if os.environ.get(PROBE_VARIABLE):
        from rlgui.ui.probe import watch

        return watch(launch)

    raise typer.Exit(run(launch))
