import sys
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from footage import draw, matched
from helpers import CPU, ENROL, read_enrolment, resume, start
from sqlalchemy import select, update

from rlgui.jobs import finish
from rlgui.session.reid.inspection import view_match
from rlgui.session.reid.review import ReviewSession
from rlgui.store import erasure, retention, schema
from rlgui.store.records import Answer
from rlgui.store.workspace import Workspace


def all_bytes(workspace):
    return b"".join(path.read_bytes() for path in workspace.path.rglob("*") if path.is_file())


def test_an_erased_person_leaves_the_other_peoples_memories_too(workspace):
    session = start(workspace, budget=1)
    arrivals = []
    for _ in range(80):
        arrivals.append((checked := session.step()).arrival)
        if checked.arrival.truth == "sim-01" != checked.arrival.claimed:
            finish(session.answer(checked.sample_id, Answer.NO, "test"))
    session.close()
    theirs = [each.values for each in arrivals if each.truth == "sim-01" != each.claimed]
    assert theirs[0].tobytes() in session.models.verifier.memory.values.tobytes()
    erasure.erase(workspace, "sim-01")
    resume(workspace).close()
    held = all_bytes(workspace)
    assert not any(v.tobytes() in held for v in [*theirs, *read_enrolment(ENROL).people["sim-01"]])


def test_erasing_a_tracklet_takes_its_identity_and_the_session_goes_on(workspace, tmp_path):
    session = matched(workspace, draw(tmp_path, names="walker{}"))
    session.answer(session.queries[3].best, Answer.YES, "test")
    session.answer(session.log.episodes(session.queries[0].best.ranking_id)[1], Answer.NO, "test")
    digests = [session.features.tracklets[at].digests[0] for at in (3, 11)]
    vectors = finish(session.features.fetch(np.array([3, 11]), np.zeros(2, int))).astype("<f2")
    traces = [b"walker3", *map(str.encode, digests), *(vector.tobytes() for vector in vectors)]
    assert all(trace in all_bytes(workspace) for trace in traces)
    assert erasure.erase(workspace, "a/walker3") == (0, 2)
    assert not any(trace in all_bytes(workspace) for trace in traces)
    assert not workspace.read(select(schema.calibrations))
    assert (tmp_path / "a/walker3/frame1.png").exists()
    session = ReviewSession.resume(workspace, 1, CPU)
    assert (sorted(session.queries), session.unmatched) == ([0, 1, 2, 4, 5, 6, 7], [])
    assert all(view_match(session, 0, rank) for rank in range(1, 9))
    finish(session.match(5))
    best = session.queries[5].best
    assert (best.gallery_name, session.log.size(best.ranking_id)) == ("walker5", 7)


def test_retention_takes_old_samples_and_then_idle_sessions(workspace, tmp_path):
    session = start(workspace)
    old, new = session.step(), session.step()
    session.close()
    matched(workspace, draw(tmp_path, names="walker{}"))
    long_ago = update(schema.events).values(at="2020-01-01T00:00:00.000+00:00")
    workspace.write(long_ago.where(schema.events.c.id <= old.sample_id))
    assert retention.set_retention(workspace, 30)
    assert not retention.expire(workspace)
    kept = [each.arrival.values.tobytes() in all_bytes(workspace) for each in (old, new)]
    assert (kept, len(resume(workspace).enrolled_names())) == ([False, True], 5)
    assert b"walker1" in all_bytes(workspace)
    assert retention.expire(workspace, datetime.now(UTC) + timedelta(31))
    assert not any(name in all_bytes(workspace) for name in (b"sim-0", b"walker"))
    assert not workspace.read(select(schema.payloads)) + workspace.read(select(schema.features))
    assert resume(workspace).tally.seen == 2
    assert not ReviewSession.resume(workspace, 2, CPU).queries


@pytest.mark.skipif(sys.platform == "win32", reason="has no file modes")
def test_only_the_owner_can_read_a_workspace_made_in_an_open_folder(tmp_path):
    tmp_path.chmod(0o755)
    with Workspace(tmp_path) as workspace:
        start(workspace).close()
        assert {path.stat().st_mode & 0o077 for path in tmp_path.iterdir()} == {0}
