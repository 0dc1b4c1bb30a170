"""Undo, resume and recovery: the models always agree with the log."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from helpers import (
    CPU,
    ENROL,
    STREAM,
    close,
    commit,
    erase_person,
    fingerprint,
    read_enrolment,
    read_rows,
    rename,
    resume,
    start,
    true_answer,
    write_rows,
)
from hypothesis import strategies as st

from rlgui.engine.verify import recovery
from rlgui.engine.verify.factory import start_session
from rlgui.errors import InputError, RlguiError
from rlgui.inputs.samples.stream import Sample
from rlgui.jobs import finish
from rlgui.protocol.records import Answer, Decision
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.settings import Settings
from rlgui.store.sessions import list_sessions
from rlgui.store.summaries import read_trends, summarise
from rlgui.store.verify.people import list_people

both_profiles = pytest.mark.parametrize("profile", ["default", "paper"])


@pytest.fixture(params=["often", "never"])
def checkpoints(request, monkeypatch):
    monkeypatch.setattr(recovery, "_REDO_SECONDS", 0.02 if request.param == "often" else 1e9)
    monkeypatch.setattr(recovery, "_REDO_TO_SAVE_RATIO", 0)


def run(session, samples, answers=10**6):
    """Step, and answer the first few prompts truly. Returns what was checked."""
    checked = []
    for _ in range(samples):
        checked.append(session.step())
        if checked[-1].asked and answers:
            answers -= 1
            finish(session.answer(checked[-1].sample_id, true_answer(checked[-1]), "test"))
        commit(session)
    return checked


def model(session):
    return fingerprint(session.models.verifier)


def person(session, name):
    return next(number for number, known in session.members.names.items() if known == name)


@both_profiles
def test_undo_leaves_the_model_that_never_had_the_answers(workspace, profile, checkpoints):
    twin = start(workspace, profile=profile, budget=1, trees=5)
    run(twin, 26, answers=4)
    session = start(workspace, profile=profile, budget=1, trees=5)
    checked = run(session, 26)
    assert model(session) != model(twin)
    undone = [finish(session.undo("test")).id for _ in range(22)]
    assert undone == [sample.sample_id for sample in checked[:3:-1]]
    assert model(session) == model(twin) == model(resume(workspace, 2))
    assert list(session.waiting) == undone[::-1]
    assert session.tally == twin.tally


@both_profiles
@pytest.mark.parametrize("ending", ["closed", "crashed", "damaged"])
def test_a_resumed_session_goes_on_as_if_never_stopped(workspace, profile, ending, checkpoints):
    whole = start(workspace, profile=profile, budget=0.2, trees=5)
    run(whole, 80, answers=5)
    run(whole, 60)
    first = start(workspace, profile=profile, budget=0.2, trees=5)
    run(first, 80, answers=5)
    if ending != "crashed":
        close(first)
    if ending == "damaged":
        for path in workspace.models_folder(2).iterdir():
            path.write_bytes(path.read_bytes()[:1000])
    second = resume(workspace, 2)
    assert list(second.waiting) == list(first.waiting) != []
    run(second, 60)
    assert model(second) == model(whole)
    outcomes = [
        [(s.row, s.score, s.asked) for s in one.log.oldest(999, 0)] for one in (whole, second)
    ]
    assert outcomes[0] == outcomes[1]


def test_a_checkpoint_from_before_an_undo_is_not_trusted(workspace, tmp_path):
    session = start(workspace, budget=1)
    run(session, 5)
    close(session)
    shutil.copytree(workspace.models_folder(1), tmp_path / "stale")
    finish(session.undo("test"))
    # As if the process had died between logging the undo and deleting the checkpoint.
    shutil.copytree(tmp_path / "stale", workspace.models_folder(1), dirs_exist_ok=True)
    assert model(resume(workspace)) == model(session)


ACTIONS = st.sampled_from(
    ["step", "step", "yes", "no", "skip", "undo", "budget", "enrol", "reopen"]
)


def test_an_answer_is_on_disk_with_its_edits_when_it_returns(workspace):
    session = start(workspace, budget=1)
    checked = session.step()
    wrong = Answer.NO if checked.decision == Decision.ACCEPT else Answer.YES
    finish(session.answer(checked.sample_id, wrong, "test"))
    with closing(sqlite3.connect(workspace.path / "log.sqlite")) as other:
        assert other.execute("select answer, model_was_right from answers").fetchall() == [
            (wrong, 0)
        ]
        assert other.execute("select count(q_expand) from edits").fetchone() == (30,)
    assert session.tally.corrected == 1


def test_a_skip_teaches_nothing_and_can_be_undone(workspace):
    session = start(workspace, budget=1)
    checked, before = session.step(), model(session)
    finish(session.answer(checked.sample_id, Answer.SKIP, "test"))
    assert (model(session), list(session.waiting)) == (before, [])
    assert finish(session.undo("test")).waiting
    assert finish(session.undo("test")) is None


def test_truth_reaches_no_model(workspace, tmp_path):
    lies = write_rows(
        tmp_path / "lies.csv", [row | {"subject": "sim-01"} for row in read_rows(STREAM)]
    )
    models = []
    for stream in (STREAM, lies):
        session = start(workspace, stream=stream)
        run(session, 100, answers=0)
        models.append(model(session))
    assert models[0] == models[1]


def test_a_claim_is_not_scored_until_its_person_is_enrolled(workspace, tmp_path):
    enrol = write_rows(
        tmp_path / "enrol.csv", [r for r in read_rows(ENROL) if r["subject"] != "sim-03"]
    )
    session = start(workspace, enrol)
    early = [checked for checked in run(session, 100) if checked.arrival.claimed == "sim-03"]
    assert {checked.decision for checked in early} == {Decision.NOT_ENROLLED}
    assert session.log.get(early[0].sample_id).score is None
    with pytest.raises(RlguiError, match="takes no answer"):
        finish(session.answer(early[0].sample_id, Answer.YES, "test"))
    finish(session.gallery.enrol({"sim-03": read_enrolment(ENROL).people["sim-03"]}))
    late = [c for c in run(session, 140) if c.arrival.claimed == c.arrival.truth == "sim-03"]
    assert np.mean([checked.decision == Decision.ACCEPT for checked in late]) > 0.7


def test_a_renamed_person_keeps_their_claims(workspace):
    session = start(workspace)
    rename(session, "sim-01", "Front desk")
    with pytest.raises(RlguiError, match="taken"):
        rename(session, "sim-02", "sim-01")
    checked = next(c for c in run(session, 40) if c.arrival.claimed == "sim-01")
    sample = session.log.get(checked.sample_id)
    assert (sample.claimed, sample.answerable) == ("Front desk", True)


def test_erasing_leaves_no_byte_of_the_person_in_any_session(workspace):
    for _ in range(2):
        session = start(workspace)
        theirs = [c.arrival.values for c in run(session, 100) if c.arrival.truth == "sim-02"]
        close(session)
    traces = [b"sim-02", *(values.tobytes() for values in theirs)]
    traces += [values.tobytes() for values in read_enrolment(ENROL).people["sim-02"]]

    def found():
        held = b"".join(path.read_bytes() for path in workspace.path.rglob("*") if path.is_file())
        return sum(trace in held for trace in traces)

    assert found() == len(traces)
    erase_person(session, person(session, "sim-02"))
    assert "sim-02" in resume(workspace, 1).gallery.enrolled_names(), "a namesake is someone else"
    erase_person(earlier := resume(workspace, 1), person(earlier, "sim-02"))
    close(session)
    close(earlier)
    assert found() == 0
    assert len(session.models.verifier.records) == len(list_people(workspace, 1)) == 4
    assert len(resume(workspace, 1).models.verifier.records) == 4


@pytest.mark.parametrize(
    ("fate", "message"), [("gone", "cannot be read"), ("changed", "has changed")]
)
def test_prompts_outlive_the_streams_file(workspace, tmp_path, fate, message):
    stream = write_rows(tmp_path / "stream.csv", read_rows(STREAM))
    run(start(workspace, stream=stream, budget=1), 3, answers=0)
    if fate == "gone":
        stream.unlink()
    else:
        write_rows(stream, read_rows(STREAM)[1:])
    session = resume(workspace)
    assert session.stream.ended
    assert message in session.workspace.notices.take()[0]
    finish(session.answer(next(iter(session.waiting)), Answer.YES, "test"))
    assert session.tally.waiting == 2


def test_unusable_files_leave_no_session(workspace):
    with pytest.raises(InputError):
        start(workspace, stream=ENROL)
    assert list_sessions(workspace) == []


def test_reports_count_errors_by_truth_or_else_by_answers(workspace, tmp_path):
    session = start(workspace, budget=0.3)
    checked = run(session, 50)
    genuine = np.array([c.arrival.truth == c.arrival.claimed for c in checked])
    wrong = np.array([c.decision == Decision.ACCEPT for c in checked]) != genuine
    summary, trends = summarise(workspace, session.record), read_trends(workspace, session.record)
    assert (summary.judged, summary.errors, summary.judged_by_truth) == (50, wrong.sum(), True)
    assert trends.false_rejects == pytest.approx([wrong[genuine].mean()])
    assert trends.false_accepts == pytest.approx([wrong[~genuine].mean()])

    rows = [{k: v for k, v in row.items() if k != "subject"} for row in read_rows(STREAM)]
    blind = start(workspace, stream=write_rows(tmp_path / "blind.csv", rows))
    first = run(blind, 5, answers=0)[0]
    finish(blind.answer(first.sample_id, Answer.NO, "test"))
    summary = summarise(workspace, blind.record)
    assert (summary.judged, summary.judged_by_truth) == (1, False)
    assert summary.errors == (first.decision == Decision.ACCEPT)


@both_profiles
def test_a_prompt_about_someone_whose_enrolment_was_undone_can_be_skipped(workspace, profile):
    origin, small = (
        SourceSpec.of(ENROL, STREAM, identify=True),
        Settings(profile, budget=1, trees=5),
    )
    session = finish(start_session(workspace, origin, small, CPU))
    odd = Sample(1, "", 2 * read_enrolment(ENROL).people["sim-01"][0], {})
    finish(session.answer(session.check(odd).sample_id, Answer.NO, "test", "newcomer"))
    again = session.check(Sample(2, "", 1.05 * odd.values, {}))
    assert session.members.names[again.person] == "newcomer"
    finish(session.undo("test"))
    with pytest.raises(RlguiError, match="takes no answer"):
        finish(session.answer(again.sample_id, Answer.YES, "test"))
    finish(session.answer(again.sample_id, Answer.SKIP, "test"))
    assert again.sample_id not in session.waiting
