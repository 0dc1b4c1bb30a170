"""Episodes of verification, on simulated people."""

import numpy as np
import pytest
from helpers import (
    CPU,
    ENROL,
    STREAM,
    Crowd,
    close,
    erase_person,
    fingerprint,
    read_rows,
    resume,
    write_rows,
)
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import func, select

from rlgui.api import RlguiError, Verifier
from rlgui.engine.verify.starting import start_session
from rlgui.inputs.samples.stream import Sample
from rlgui.jobs import finish
from rlgui.protocol.controls import EpisodeRule, Hold, Stopping
from rlgui.protocol.records import Answer
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.episodes import Course, Verdict, evidence
from rlgui.protocol.verify.flags import Alarm
from rlgui.protocol.verify.settings import Settings
from rlgui.store.schema import payloads
from rlgui.verify.stopping.agent import Stopper

FEATURES = tuple(f"f{n}" for n in range(12))
STOPPER = Stopper(CPU, 0)


class Door:
    def __init__(self, workspace, **rule):
        self.crowd, origin = Crowd(drift=0), SourceSpec("program", "door", features=FEATURES)
        self.session = finish(start_session(workspace, origin, Settings(budget=0.5), CPU))
        people = {f"sim-{at}": self.crowd.samples(at, 30) for at in range(6)}
        finish(self.session.shared.enrol(people))
        self.session.episodes.set_rule(EpisodeRule(**rule))

    def send(self, values, episode=None):
        row = self.session.tally.seen + 1
        return self.session.check(Sample(row, "sim-0", values, {}, episode=episode))

    def of(self, person):
        return self.crowd.samples(person, 1)[0]

    def close_call(self):
        """A sample on the way to someone else that scores just at the threshold."""
        way = np.linspace(self.of(0), self.of(7), 60)
        person, models = self.session.roster.find("sim-0"), self.session.models
        return min(
            way,
            key=lambda values: abs(models.episodic.margin(models.verifier.assess(person, values))),
        )


@given(st.lists(st.floats(-9, 9), min_size=6, max_size=6), st.integers(1, 6), st.booleans())
def test_an_episode_ends_by_its_limit_on_the_side_of_its_evidence(margins, limit, by_dqn):
    course = Course(limit=limit, by_dqn=by_dqn)
    while course.verdict == Verdict.UNSURE:
        course = STOPPER.look(course, 1, margins[len(course.looks)])
    assert len(course.looks) <= limit
    assert (course.verdict == Verdict.ACCEPT) == (evidence(course.margins) < 0)


def test_the_dqn_asks_again_only_in_doubt():
    course = Course(limit=5, by_dqn=True)
    said = [STOPPER.look(course, 1, margin).verdict.label for margin in (-5, -0.5, 0.5, 5)]
    assert said == ["accept", "unsure", "unsure", "reject"]


def test_the_dqn_learns_from_answers_that_a_margin_is_not_to_be_trusted():
    stopper, begun = Stopper(CPU, 0), Course(limit=5, by_dqn=True)
    ended = stopper.look(begun, 1, -3.0)
    assert ended.verdict == Verdict.ACCEPT
    for _ in range(400):
        stopper.learn(ended, genuine=False)
    assert stopper.look(begun, 1, -3.0).looks[0].q_values[0] < ended.looks[0].q_values[0] - 0.05


def test_episodes_interleave_outlive_a_restart_and_leave_later_rows_unused(workspace):
    door = Door(workspace)
    assert door.send(door.close_call(), "a").decision == "unsure"
    assert door.send(door.crowd.centres[1], "b").decision == "reject"
    close(door.session)
    door.session = resume(workspace)
    while (ended := door.send((door.crowd.centres[0] + door.of(0)) / 2, "a")).decision == "unsure":
        pass
    assert (ended.decision, ended.course.looks[0].row) == ("accept", 1)
    assert ended.score < ended.threshold
    before = fingerprint(door.session.models.verifier)
    assert [door.send(door.of(0), key).decision for key in "ab"] == ["unused"] * 2
    door.session.commit()
    assert door.session.tally.unused == door.session.log.tally().unused == 2
    assert fingerprint(door.session.models.verifier) == before


def test_doubt_goes_to_the_operator_whose_answer_teaches_the_dqn_until_undone(workspace):
    door = Door(workspace, max_samples=2, stopping=Stopping.DQN)
    door.session.set_budget(1.0)
    first, last = (door.send(door.close_call(), "doubt") for _ in range(2))
    assert (first.decision, first.asked, last.asked) == ("unsure", False, True)
    session = door.session
    with pytest.raises(RlguiError, match="takes no answer"):
        finish(session.answer(first.sample_id, Answer.YES, "day"))
    gate = session.models.gate.state()["seen"]
    finish(
        session.answer(
            last.sample_id, Answer.YES if last.decision == "accept" else Answer.NO, "day"
        )
    )
    assert session.models.episodic.stopper.learner.updates == 1
    learned = fingerprint(session.models.verifier)
    finish(session.shared.relearn())
    assert fingerprint(session.models.verifier) == learned
    finish(session.undo("day"))
    assert session.models.episodic.stopper.learner.updates == 0
    assert session.models.gate.state()["seen"] == gate


def test_a_replayed_sample_does_not_pile_up_to_an_accept(workspace):
    door = Door(workspace)
    door.send(stolen := door.of(0))
    assert [door.send(stolen, "replay").decision for _ in range(5)] == ["unsure"] * 4 + ["reject"]


def test_abandoning_episodes_gives_no_free_tries(workspace):
    door = Door(workspace, max_samples=2)
    door.session.holds.set_rule(Hold(2))
    said = [door.send(door.close_call(), f"try {at}").decision for at in range(4)]
    assert said == ["unsure"] * 4
    assert door.send(door.of(0), "owner").flag == "held"


def test_continuous_mode_alerts_on_a_change_of_hands_and_erasure_reaches_it(workspace):
    door = Door(workspace, continuous=True)
    person = door.session.roster.find("sim-0")
    assert "reject" not in {door.send(door.of(0)).decision for _ in range(15)}
    assert not door.session.alerts.about(person)
    for _ in range(3):
        door.send(door.of(7))
    assert door.session.alerts.about(person) == (Alarm.HANDS,)
    erase_person(door.session, person)
    held = select(func.count(payloads.c.course) + func.count(payloads.c.episode))
    assert workspace.read(held)[0][0] == 0


def test_the_command_decides_in_episodes_and_names_a_missing_column(rlgui, tmp_path):
    rows = sorted(read_rows(STREAM)[:300], key=lambda row: (row["claimed"], row["subject"]))
    stream = write_rows(tmp_path / "s.csv", [{"Login": row["subject"], **row} for row in rows])
    run = "verify", ENROL, stream, "--workspace", "w", "--out", "out.csv"
    assert rlgui(*run, "--episode", "login", "--max-samples", 3)[0] == 0
    assert {row["decision"] for row in read_rows(tmp_path / "out.csv")} == {
        "accept",
        "reject",
        "unsure",
        "unused",
    }
    assert "'visit'" in rlgui(*run, "--episode", "visit")[1]
    assert "need --episode" in rlgui(*run, "--max-samples", 3)[1]
    assert "default profile" in rlgui(*run, "--continuous", "--profile", "paper")[1]


def test_the_api_takes_episodes():
    crowd = Crowd(drift=0)
    with Verifier(FEATURES, max_samples=1) as verifier:
        verifier.enrol({f"sim-{at}": crowd.samples(at, 20) for at in range(5)})
        said = [verifier.score("sim-0", crowd.centres[0] + at / 3, episode=7) for at in range(2)]
    assert [each.decision for each in said] == ["accept", "unused"]
    with pytest.raises(RlguiError, match="whole number"):
        Verifier(FEATURES, max_samples=2.5)


def test_copies_of_a_doubtful_sample_do_not_end_in_an_accept(workspace):
    door = Door(workspace, max_samples=3)
    nearly = 0.9 * door.close_call() + 0.1 * door.crowd.centres[0]
    said = [door.send(nearly, "a") for _ in range(3)]
    assert said[0].course.margins[0] < 0
    assert [each.decision for each in said] == ["unsure", "unsure", "reject"]


def test_accepts_that_wait_for_an_answer_hold_nobody(workspace):
    door = Door(workspace, max_samples=2)
    door.session.set_budget(1.0)
    door.session.holds.set_rule(Hold(1))
    for at in range(4):
        assert door.send(door.close_call(), str(at)).decision == "unsure"
        assert door.send((door.of(0) + 3 * door.crowd.centres[0]) / 4, str(at)).decision == "accept"


def test_a_glitch_is_no_change_of_hands_and_does_not_hide_one(workspace):
    door = Door(workspace, continuous=True)
    while door.send(door.of(0)).decision != "accept":
        pass
    assert door.send(np.full(12, 1e9)).decision == "reject"
    assert not door.session.alerts.people
    for _ in range(5):
        door.send(door.of(1))
    assert door.session.alerts.people
