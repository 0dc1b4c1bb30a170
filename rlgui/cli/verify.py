"""`rlgui verify`"""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from rlgui.cli import options
from rlgui.cli.options import (
    BudgetOption,
    DeviceOption,
    OutOption,
    ProfileOption,
    SeedOption,
    WorkspaceOption,
)
from rlgui.cli.terminal import run_with_progress, stoppable, warn
from rlgui.files import default_workspace, refuse_to_overwrite
from rlgui.profile import Profile
from rlgui.sources.origin import Origin
from rlgui.verify.settings import Policy, Settings


def verify(
    enrol: Annotated[Path, typer.Argument(metavar="ENROL", help="Columns: subject, features.")],
    stream: Annotated[
        Path,
        typer.Argument(
            metavar="STREAM",
            help="Columns: claimed, features. A file, a folder, or - for standard input.",
        ),
    ],
    out: OutOption,
    simulate_operator: Annotated[
        bool, typer.Option("--simulate-operator", help="Answer from the stream's subject column.")
    ] = False,
    budget: BudgetOption = None,
    profile: ProfileOption = None,
    policy: Annotated[Policy, typer.Option(help="What picks each tree's edit.")] = Policy.DQN,
    edits_only: Annotated[
        bool, typer.Option("--edits-only", help="Learn by tree edits alone, to compare policies.")
    ] = False,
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
    """Check a stream of claims without a window, and write a decision for each row."""
    from rlgui.session.compute import headless_device
    from rlgui.session.headless import Run, verify_stream
    from rlgui.store.workspace import Workspace

    refuse_to_overwrite(out, enrol, stream)
    budget = Settings.budget if budget is None else budget
    settings = Settings(profile or Profile.DEFAULT, policy, edits_only, budget, seed)
    roles = options.chosen_roles(person, claim, time, feature, context, ignore)
    origin = Origin.of(enrol, stream, roles, follow)
    with (
        Workspace(workspace or default_workspace()) as opened,
        stoppable(origin.kind == "feed") as stop,
    ):
        run = Run(out, headless_device(device), warn, stop, fresh)
        summary = run_with_progress(verify_stream(opened, origin, settings, run, simulate_operator))
    say = partial(typer.echo, err=str(out) == "-")
    tally, session = summary.tally, summary.session
    say(
        f"Session {session.id}{' (simulated data)' if session.simulated else ''}: "
        f"{tally.seen:,} samples, {tally.asked:,} asked, {tally.corrected:,} corrected, "
        f"{tally.unscored:,} not scored."
    )
    if summary.judged:
        right = 1 - summary.errors / summary.judged
        say(f"{right:.1%} were decided right before any answer, by the stream's truth.")
    say(f"Wrote {out}")
