"""Nonsense in enrolments, and gaps in claims. The people are simulated."""

import numpy as np
import pytest
from helpers import Crowd, start, write_rows

from rlgui.api import RlguiError, Verifier
from rlgui.store.sessions import list_sessions

FEATURES = [f"f{at}" for at in range(24)]


@pytest.fixture
def crowd():
    """Their values are all positive, as durations are."""
    crowd = Crowd(people=20, width=len(FEATURES), drift=0)
    crowd.centres += 10
    return crowd


@pytest.fixture
def verifier(crowd):
    with Verifier(FEATURES, hold=(0, 0)) as verifier:
        verifier.enrol({f"sim-{at}": crowd.samples(at, 20) for at in range(5)})
        yield verifier


def table(path, rows):
    def cells(values):
        return {n: "" if np.isnan(v) else v for n, v in zip(FEATURES, values, strict=True)}

    return write_rows(path, [labels | cells(values) for labels, values in rows])


def test_nonsense_rows_are_left_out_with_a_warning_and_open_no_way_in(verifier, crowd):
    own = crowd.samples(5, 20)
    own[2], own[6] = 1000 * own[2], 0
    with pytest.warns(UserWarning, match=r"enrolment of 'sim-5'.*2 samples of 20, at '3', '7'"):
        verifier.enrol({"sim-5": own})
    assert verifier.score("sim-5", crowd.centres[5]).accepted
    for values in (1000 * crowd.samples(5, 1)[0], np.zeros(len(FEATURES))):
        assert verifier.score("sim-5", values).flag == "nonsense"


@pytest.mark.parametrize(("count", "sound"), [(20, 0), (6, 4)])
def test_an_enrolment_with_under_five_sound_rows_enrols_nobody(verifier, crowd, count, sound):
    own = crowd.samples(5, count)
    own[sound:] *= 1000
    with pytest.raises(RlguiError, match=r"'sim-5' needs 5 sound samples.*Nobody was enrolled"):
        verifier.enrol({"sim-6": crowd.samples(6, 20), "sim-5": own})
    assert len(verifier.people) == 5
    assert verifier.score("sim-0", crowd.centres[0]).accepted


def test_a_file_that_is_refused_as_nonsense_leaves_no_session(workspace, tmp_path, crowd):
    rows = [
        ({"subject": f"sim-{at}"}, values * (1000 if at == 3 else 1))
        for at in range(5)
        for values in crowd.samples(at, 10)
    ]
    stream = table(tmp_path / "stream.csv", [({"claimed": "sim-0"}, crowd.centres[0])])
    with pytest.raises(RlguiError, match="'sim-3' needs 5 sound samples"):
        start(workspace, table(tmp_path / "enrol.csv", rows), stream)
    workspace.commit()
    assert list_sessions(workspace) == []


def test_leaving_out_half_the_values_lets_in_no_more_strangers(workspace, tmp_path, crowd):
    # So alike that some strangers get in.
    crowd.centres = 10 + 0.5 * (crowd.centres - 10)
    own = [({"subject": f"sim-{at}"}, row) for at in range(8) for row in crowd.samples(at, 30)]
    own[0][1][0] = np.nan  # only then may claims have gaps
    enrol = table(tmp_path / "enrol.csv", own)
    strangers = np.concatenate([crowd.samples(8 + at % 12, 1) for at in range(300)])
    left_out = crowd.rng.random(strangers.shape).argsort(1) < len(FEATURES) // 2

    def accepted(samples):
        claims = [({"claimed": f"sim-{at % 8}"}, row) for at, row in enumerate(samples)]
        session = start(workspace, enrol, table(tmp_path / "stream.csv", claims), budget=0)
        decisions = [session.step().decision for _ in claims]
        assert "invalid" not in decisions
        return decisions.count("accept")

    assert accepted(np.where(left_out, np.nan, strangers)) <= accepted(strangers)
