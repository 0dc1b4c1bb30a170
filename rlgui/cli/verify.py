"""`rlgui verify` and `rlgui identify`"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
from rlgui.cli.terminal import stoppable
from rlgui.errors import InputError
from rlgui.files import refuse_to_overwrite
from rlgui.protocol.controls import MOST_STRICTNESS, Controls
from rlgui.protocol.profile import Profile
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.settings import Copies, EditPolicy, Settings

if TYPE_CHECKING:
    from rlgui.protocol.sessions import SessionSummary


def _command(identify: bool, columns: str, about: str) -> Callable[..., None]:
    """The two commands take the same options."""

    def command(
        tables: Annotated[
            list[Path],
            typer.Argument(
                metavar="[ENROL] STREAM",
                help="ENROL has the columns subject and features. Without it, the workspace's "
                f"people are used. STREAM has {columns}, and is a file, a folder, or - for "
                "standard input.",
            ),
        ],
        out: OutOption,
        simulate_operator: Annotated[
            bool, typer.Option("--simulate-operator", help="Answer from the subject column.")
        ] = False,
        operator_error: Annotated[
            float, typer.Option(min=0, max=1, metavar="P", help="How often that operator errs.")
        ] = 0.0,
        budget: BudgetOption = None,
        strictness: Annotated[
            float | None,
            typer.Option(
                min=-MOST_STRICTNESS,
                max=MOST_STRICTNESS,
                metavar="-4..4",
                help="Higher means fewer false accepts. [default: 0]",
            ),
        ] = None,
        copies: Annotated[
            Copies | None,
            typer.Option(help="What becomes of a sample that repeats another. [default: reject]"),
        ] = None,
        profile: ProfileOption = None,
        policy: Annotated[
            EditPolicy, typer.Option(help="What picks each tree's edit.")
        ] = EditPolicy.DQN,
        edits_only: Annotated[
            bool, typer.Option("--edits-only", help="Learn by tree edits alone.")
        ] = False,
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
        people_of: options.PeopleOfOption = None,
        hold_after: options.HoldAfterOption = None,
        hold_seconds: options.HoldSecondsOption = None,
        episode: options.EpisodeOption = None,
        max_samples: options.MaxSamplesOption = None,
        continuous: options.ContinuousOption = False,
        stopping: options.StoppingOption = None,
    ) -> None:
        if len(tables) > (1 if people_of else 2):
            raise typer.BadParameter("give a stream, after an enrolment or with --people-of")
        enrol, stream = tables[0] if len(tables) == 2 else None, tables[-1]
        if operator_error and not simulate_operator:
            raise typer.BadParameter("--operator-error needs --simulate-operator")
        if strictness and (edits_only or profile == Profile.PAPER):
            raise typer.BadParameter("--strictness needs the whole default profile")
        from rlgui.cli.engine import engine_of, run_to_file
        from rlgui.protocol.requests.sessions import StartSession
        from rlgui.store.export.claim_rows import DECISION_COLUMNS, NAME_COLUMNS

        refuse_to_overwrite(out, *tables)
        roles = options.chosen_roles(column, person, claim, time, feature, context, ignore, episode)
        origin = SourceSpec.of(enrol, stream, roles, follow, identify, people_of)
        if (live := origin.kind == "feed") and stream.resolve() == out.resolve().parent:
            raise InputError(out, "is in the stream's folder; choose another place for --out")
        start = StartSession(
            origin,
            Settings(profile or Profile.DEFAULT, policy, edits_only, seed=seed),
            fresh,
            Controls(
                budget,
                strictness=strictness,
                copies=copies,
                hold=options.chosen_hold(hold_after, hold_seconds),
                episodes=options.chosen_episodes(episode, max_samples, continuous, stopping),
            ),
            operator_error if simulate_operator else None,
        )
        columns = NAME_COLUMNS if identify else DECISION_COLUMNS
        with engine_of(workspace, device) as client, stoppable(live) as stop:
            summary = run_to_file(client, start, (out, columns), live, stop).summary
        _sum_up(summary, out)

    command.__doc__ = about
    return command


def _sum_up(summary: "SessionSummary", out: Path) -> None:
    say = partial(typer.echo, err=str(out) == "-")
    tally, session = summary.tally, summary.session
    say(
        f"Session {session.id}{' (simulated data)' if session.simulated else ''}: "
        f"{tally.seen:,} samples, {tally.asked:,} asked, {tally.corrected:,} corrected, "
        f"{tally.unscored:,} not scored"
        + (f", {tally.unused:,} not needed by their episodes" if tally.unused else "")
        + "."
    )
    if summary.judged and isinstance(session.settings, Settings) and not session.settings.identify:
        right = 1 - summary.errors / summary.judged
        say(f"{right:.1%} were decided right before any answer, going by the stream's true names.")
    say(f"Wrote {out}")


verify = _command(
    False,
    "claimed and features",
    "Check a stream of claims without a window, and write a decision for each row.",
)
identify = _command(
    True, "features", "Name the person in each row of a stream, or nobody, without a window."
)
