"""Runs a whole stream without a window."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import torch

from rlgui.jobs import Job, Progress
from rlgui.session.verification import Checked, VerificationSession
from rlgui.sources.origin import Origin
from rlgui.store.records import SIMULATED_OPERATOR, Answer, Decision, SessionSummary
from rlgui.store.reports import summarise
from rlgui.store.verification_export import DECISION_COLUMNS, decision_rows
from rlgui.store.workspace import Workspace
from rlgui.store.writers import DATA_CSV, writing
from rlgui.verify.settings import Settings

_BAD_ROWS_SHOWN = 10


@dataclass
class _Problems:
    bad_rows: list[str] = field(default_factory=list)
    bad_count: int = 0
    strangers: Counter[str] = field(default_factory=Counter)

    def note(self, file: str, checked: Checked) -> None:
        arrival = checked.arrival
        if checked.decision == Decision.NOT_ENROLLED:
            self.strangers[arrival.claimed] += 1
        elif checked.decision == Decision.INVALID:
            self.bad_count += 1
            if self.bad_count <= _BAD_ROWS_SHOWN:
                self.bad_rows.append(f"{file}, row {arrival.row}: {arrival.problem}; not scored")

    def warnings(self) -> list[str]:
        warnings = list(self.bad_rows)
        if (more := self.bad_count - len(self.bad_rows)) > 0:
            warnings.append(f"{more:,} more bad rows; the 'note' column gives each cause")
        if self.strangers:
            names = ", ".join(
                f"'{name}' ({count})" for name, count in self.strangers.most_common(6)
            )
            warnings.append(f"claims for people who are not enrolled were not scored: {names}")
        return warnings


def simulated_answer(checked: Checked) -> Answer | None:
    """What an operator who knows the truth would say. This is truth's only way toward a model."""
    arrival = checked.arrival
    if arrival.truth is None:
        return None
    return Answer.YES if arrival.truth == arrival.claimed else Answer.NO


def verify_stream(
    workspace: Workspace,
    origin: Origin,
    out: Path,
    settings: Settings,
    device: torch.device,
    simulate_operator: bool,
) -> Job[tuple[SessionSummary, list[str]]]:
    """Returns the session's summary, and warnings about its files."""
    problems = _Problems()
    # Opened first, so that an output that cannot be written costs no run.
    with writing(out, DECISION_COLUMNS, DATA_CSV) as write:
        session = yield from VerificationSession.start(
            workspace, origin, settings, device, needs_truth=simulate_operator
        )
        while not session.exhausted:
            checked = session.step()
            problems.note(origin.location, checked)
            if checked.asked and simulate_operator and (answer := simulated_answer(checked)):
                yield from session.answer(checked.sample_id, answer, SIMULATED_OPERATOR)
                session.commit()
            yield Progress("Verifying", session.tally.seen / session.record.source["total"])
        session.close()
        for row in decision_rows(session.log):
            write(row)
    return summarise(workspace, session.record), [*session.warnings, *problems.warnings()]
