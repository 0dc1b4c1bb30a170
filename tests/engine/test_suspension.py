"""A suspension, where samples make no claim. The people are simulated."""

import pytest
from helpers import CPU, Crowd

from rlgui.engine.verify.factory import start_session
from rlgui.errors import Conflict
from rlgui.inputs.samples.stream import Sample
from rlgui.jobs import finish
from rlgui.protocol.controls import Controls
from rlgui.protocol.records import Answer, Decision
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.flags import Flag
from rlgui.protocol.verify.settings import Settings
from rlgui.store.directory import Directory


@pytest.fixture
def crowd():
    """The first two can hardly be told apart."""
    crowd = Crowd(drift=0)
    crowd.centres[1] = crowd.centres[0] + 0.1
    return crowd


@pytest.fixture
def session(workspace, crowd):
    features = tuple(f"f{at}" for at in range(crowd.width))
    origin = SourceSpec("program", "hall", features=features, identify=True)
    session = finish(start_session(workspace, origin, Settings(), CPU))
    finish(session.gallery.enrol({f"sim-{at}": crowd.samples(at, 30) for at in range(6)}))
    directory = Directory(workspace)
    for name in ("sim-0", "sim-2"):
        directory.change(directory.of_person(session.members.find(name)).id, suspended=True)
    session.gallery.read_again()
    return session


def test_a_suspended_person_is_not_named_as_their_lookalike(session, crowd):
    # So lenient that both of the two are accepted.
    session.adjust(Controls(strictness=-10))
    suspended, second_best = session.members.find("sim-0"), 0
    for row, values in enumerate((crowd.samples(0, 40) + crowd.centres[0]) / 2):
        best, *others = session.models.verifier.identify(values)
        behind = any(each.person == suspended and each.accepted for each in others)
        checked = session.check(Sample(row, None, values, {}))
        if behind or best.person == suspended:
            assert (checked.decision, checked.flag) == (Decision.REJECT, Flag.SUSPENDED)
        second_best += behind
    assert second_best
    checked = session.check(Sample(40, None, crowd.centres[3] + 0.01, {}))
    assert (checked.decision, checked.person) == (Decision.ACCEPT, session.members.find("sim-3"))


def test_naming_a_suspended_person_does_not_let_them_in(session, crowd):
    checked = session.check(Sample(1, None, crowd.centres[2] + 0.01, {}))
    with pytest.raises(Conflict, match="suspension"):
        finish(session.answer(checked.sample_id, Answer.NO, "test", named="sim-2"))
