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
from rlgui.engine.verify.factory import start_session
from rlgui.inputs.samples.stream import Sample
from rlgui.jobs import finish
from rlgui.protocol.controls import Controls, EpisodeRule, Lockout, Stopping
from rlgui.protocol.records import Answer
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.episodes import Episode, EpisodeAction, evidence
from rlgui.protocol.verify.flags import Alarm
from rlgui.protocol.verify.settings import Copies, Settings
from rlgui.store.schema import payloads
from rlgui.verify.records import Role
from rlgui.verify.stopping.agent import look

FEATURES = tuple(f"f{n}" for n in range(12))


class Door:
    """Nobody is held, unless a test chooses so."""

    def __init__(self, workspace, **rule):
        self.crowd, origin = Crowd(drift=0), SourceSpec("program", "door", features=FEATURES)
        self.session = finish(start_session(workspace, origin, Settings(budget=0.5), CPU))
        people = {f"sim-{at}": self.crowd.samples(at, 30) for at in range(6)}
        finish(self.session.gallery.enrol(people))
        self.session.adjust(Controls(episodes=EpisodeRule(**rule)))
        self.session.adjust(Controls(hold=Lockout()))

    def send(self, values, episode=None):
        row = self.session.tally.seen + 1
        return self.session.check(Sample(row, "sim-0", values, {}, episode=episode))

    def of(self, person):
        return self.crowd.samples(person, 1)[0]

    def close_call(self):
        """A sample on the way to someone else that scores just at the threshold."""
        way = np.linspace(self.of(0), self.of(7), 200)
        person, verifier = self.session.members.find("sim-0"), self.session.models.verifier
        return min(way, key=lambda values: abs(verifier.assess(person, values).margin))


@given(st.lists(st.floats(-9, 9), min_size=6, max_size=6), st.integers(1, 6), st.booleans())
def test_an_episode_ends_by_its_limit_as_the_q_values_or_the_evidence_say(margins, limit, by_dqn):
    episode = Episode(limit=limit, by_dqn=by_dqn, references=30)
    while episode.verdict == EpisodeAction.UNSURE:
        episode = look(episode, 1, 1, margins[len(episode.looks)])
    assert len(episode.looks) <= limit
    if by_dqn:
        assert episode.verdict == np.argmax(episode.looks[-1].q_values)
    else:
        assert (episode.verdict == EpisodeAction.ACCEPT) == (evidence(episode.margins) < 0)


def test_the_dqn_asks_again_only_in_doubt():
    episode = Episode(limit=5, by_dqn=True, references=30)
    said = [look(episode, 1, 1, margin).verdict.label for margin in (-12, -0.5, 0.5, 12)]
    assert said == ["accept", "unsure", "unsure", "reject"]


def test_episodes_interleave_outlive_a_restart_and_leave_later_rows_unused(workspace):
    door = Door(workspace)
    assert door.send(door.close_call(), "a").decision == "unsure"
    assert door.send(door.crowd.centres[1], "b").decision == "reject"
    close(door.session)
    door.session = resume(workspace)
    while (ended := door.send((door.crowd.centres[0] + door.of(0)) / 2, "a")).decision == "unsure":
        pass
    assert (ended.decision, ended.episode.looks[0].row) == ("accept", 1)
    assert ended.score < ended.threshold
    before = fingerprint(door.session.models.verifier)
    assert [door.send(door.of(0), key).decision for key in "ab"] == ["unused"] * 2
    door.session.workspace.commit()
    assert door.session.tally.unused == door.session.log.tally().unused == 2
    assert fingerprint(door.session.models.verifier) == before


def test_doubt_goes_to_the_operator_whose_answer_goes_for_every_sample_until_undone(workspace):
    door = Door(workspace, max_samples=2, stopping=Stopping.DQN)
    door.session.adjust(Controls(budget=1.0))
    first, last = (door.send(door.close_call(), "doubt") for _ in range(2))
    assert (first.decision, first.asked, last.asked) == ("unsure", False, True)
    session = door.session
    with pytest.raises(RlguiError, match="takes no answer"):
        finish(session.answer(first.sample_id, Answer.YES, "day"))
    gate = session.models.gate.state()["seen"]

    def confirmed():
        record = session.models.verifier.records[last.person]
        return record.samples[record.roles == Role.CONFIRMED].tolist()

    finish(session.answer(last.sample_id, Answer.YES, "day"))
    assert confirmed() == [first.sample_id, last.sample_id]
    learned = fingerprint(session.models.verifier)
    finish(session.gallery.relearn())
    assert fingerprint(session.models.verifier) == learned
    finish(session.undo("day"))
    assert confirmed() == []
    assert session.models.gate.state()["seen"] == gate


def test_a_replayed_sample_does_not_pile_up_to_an_accept(workspace):
    door = Door(workspace)
    door.send(stolen := door.of(0))
    assert door.send(stolen, "refused").decision == "reject"
    door.session.adjust(Controls(copies=Copies.FLAG))
    while (replayed := door.send(stolen, "flagged")).decision == "unsure":
        pass
    assert replayed.decision == "reject"


def test_abandoning_episodes_gives_no_free_tries(workspace):
    door = Door(workspace, max_samples=2)
    door.session.adjust(Controls(hold=Lockout(2)))
    said = [door.send(door.close_call(), f"try {at}").decision for at in range(4)]
    assert said == ["unsure"] * 4
    assert door.send(door.of(0), "owner").flag == "held"


def test_continuous_mode_alerts_on_a_change_of_hands_and_erasure_reaches_it(workspace):
    door = Door(workspace, continuous=True)
    person = door.session.members.find("sim-0")
    assert "reject" not in {door.send(door.of(0)).decision for _ in range(15)}
    assert not door.session.alerts.about(person)
    for _ in range(7):  # the episode in which they take over may end in doubt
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
    door.session.adjust(Controls(copies=Copies.FLAG))
    nearly = 0.9 * door.close_call() + 0.1 * door.crowd.centres[0]
    said = [door.send(nearly, "a") for _ in range(3)]
    assert said[0].episode.margins[0] < 0
    assert [each.decision for each in said] == ["unsure", "unsure", "reject"]


def test_accepts_that_wait_for_an_answer_hold_nobody(workspace):
    door = Door(workspace, max_samples=2)
    door.session.adjust(Controls(budget=1.0))
    door.session.adjust(Controls(hold=Lockout(1)))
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
