import shutil
from dataclasses import replace

import numpy as np
import pytest
from footage import Footage, draw, matched, reopened
from helpers import ROOT, read_rows
from pydantic import TypeAdapter

from rlgui.engine.cameras.inspection import view_episode, view_match
from rlgui.jobs import finish
from rlgui.protocol.controls import Controls
from rlgui.protocol.exports import LogTable
from rlgui.protocol.records import OPERATOR, Answer
from rlgui.protocol.reid.cameras import label_of
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.protocol.reid.steps import Action
from rlgui.store.export.tables import export_log
from rlgui.store.privacy.erasure import erase
from rlgui.store.privacy.plan import plan_tracklet
from rlgui.store.workspace import Workspace


@pytest.fixture
def session(workspace, tmp_path):
    return matched(workspace, Footage(20, noise=2).save(tmp_path), budget=0.2)


def learned(session):
    matcher = finish(session.method.matcher())
    weights = np.concatenate([each.ravel() for each in matcher.agent.learner.weights().values()])
    return [matcher.whitening.tobytes(), weights.tobytes()]


def test_the_gate_asks_about_the_most_doubtful_within_the_budget(session):
    by_doubt = sorted(session.queries, key=lambda number: -session.queries[number].doubt)
    assert session.waiting == by_doubt[:4]
    session.adjust(Controls(budget=0.3))
    assert session.waiting == by_doubt[:6]


def test_unsure_queries_are_asked_about_first(workspace, tmp_path):
    source = Footage(45, nuisance=0.5).only(range(30), range(15, 45)).save(tmp_path)
    session = matched(workspace, source, budget=1, strictness=2)
    decisions = [session.queries[number].best.decision for number in session.waiting]
    unsure = decisions.count(Action.UNSURE)
    assert 0 < unsure < 30
    assert decisions[:unsure] == [Action.UNSURE] * unsure


def test_more_frames_do_not_make_an_absent_person_the_same(workspace, tmp_path):
    source = Footage(45, nuisance=0.3).only(range(30), range(15, 45)).save(tmp_path)
    session = matched(workspace, source)
    absent = [q.best for q in session.queries.values() if int(q.best.query_name[1:]) < 15]
    unread = [best for best in absent if best.images < 40]
    longer = [session.log.episode(finish(session.more_frames(best))) for best in unread]
    assert sum(episode.decision == Action.SAME for episode in longer) <= 2
    stories = [view_episode(session.log, episode, session.record).story for episode in longer]
    assert sum("made to read on" in story for story in stories) > 4


def test_a_session_of_the_first_format_says_where_its_decisions_change(tmp_path, monkeypatch):
    shutil.unpack_archive(ROOT / "tests/formats/simulated-format-1.zip", tmp_path)
    with Workspace(tmp_path / "workspace") as workspace:
        session = reopened(workspace, 4)
        # The fixture holds no features, so others of their shape stand in.
        width, lengths = (
            session.features.tracklets[0].array_width,
            map(len, session.method.orders()),
        )
        features = np.random.default_rng(0).normal(size=(len(session.cameras), max(lengths), width))
        footage = Footage()
        footage.features = np.float32(features)
        monkeypatch.setattr(session.features, "fetch", footage.fetch)
        then = session.queries[1].best
        assert "began with an earlier agent" in workspace.notices.take()[0]
        finish(session.method.match(1))
        assert session.queries[1].best != then == session.log.episode(then.id)
    with Workspace(tmp_path / "workspace") as workspace:
        assert not workspace.notices.take()


def test_stored_settings_load_without_new_keys_and_with_retired_ones():
    stored = {"profile": "default", "effort": 0.2, "retired": 1}
    assert TypeAdapter(ReidSettings).validate_python(stored) == ReidSettings(effort=0.2)


def test_undo_and_resume_give_exactly_the_same_models(session, workspace):
    states = []
    for number in session.waiting[:2]:
        states.append(learned(session))
        session.answer(session.queries[number].best, Answer.YES, OPERATOR)
    again = reopened(workspace, 1)
    assert (again.queries, learned(again)) == (session.queries, learned(session))
    assert all(a != b for a, b in zip(learned(session), states[1], strict=True))
    while states:
        session.undo(OPERATOR)
        assert learned(session) == states.pop()
    assert len(session.waiting) == 4


def test_no_shows_the_next_candidate_and_none_rules_out_the_page(session):
    number = session.waiting[0]
    session.answer(session.queries[number].best, Answer.NO, OPERATOR)
    card = view_match(session, number, None)
    assert (card.view.episode.rank, card.query.waiting) == (2, True)
    shown = [candidate.episode.gallery for candidate in card.candidates]
    session.answer(card.view.episode, Answer.NONE, OPERATOR)
    assert session.queries[number].verdicts == dict.fromkeys(shown, False)
    assert number not in session.waiting


def test_an_answer_that_contradicts_other_sessions_is_pointed_out(workspace, tmp_path):
    source = draw(tmp_path, cameras="abc")
    for query, gallery, answer in (("a", "b", "yes"), ("b", "c", "yes"), ("a", "c", "no")):
        cameras = replace(source, query=tmp_path / query, gallery=tmp_path / gallery)
        session = matched(workspace, cameras)
        session.answer(session.queries[0].best, Answer(answer), OPERATOR)
        said = session.objection(session.queries[0].best)
        assert bool(said) == (answer == "no")
    assert said == "This overrules an earlier Yes on a/p0 and b/p0."
    [group] = session.constraints().groups()
    assert list(map(label_of, group.members)) == ["b/p0", "c/p0"]
    assert group.contradiction == "an earlier Yes on a/p0 and b/p0"


def test_a_change_of_mind_is_no_contradiction_and_an_erased_group_keeps_its_number(
    session, workspace
):
    def groups():
        return [(g.number, len(g.members), g.contradiction) for g in session.constraints().groups()]

    first, second = (session.queries[at].best for at in (0, 1))
    for episode, answer in ((first, "yes"), (second, "no"), (second, "yes")):
        session.answer(episode, Answer(answer), OPERATOR)
    assert session.objection(second).startswith("This overrules an earlier No on ")
    assert groups() == [(1, 2, None), (2, 2, None)]
    erase(workspace, plan_tracklet(workspace, session.features.tracklets[0].label).erasure)
    assert groups() == [(2, 2, None)]


def test_moved_images_are_named_and_the_episode_still_replays(workspace, tmp_path):
    before = view_match(matched(workspace, draw(tmp_path)), 0, None).view
    shutil.move(tmp_path / "a", tmp_path / "elsewhere")
    after = view_match(reopened(workspace, 1), 0, None).view
    assert after.steps.tobytes() == before.steps.tobytes()
    assert "frame7.png: has been moved or deleted since it was logged" in after.films[0].problem
    assert after.films[1].problem is None


def test_every_table_exports(workspace, tmp_path):
    session = matched(workspace, draw(tmp_path, names="=1+{}"))
    best = session.queries[0].best
    longer = finish(session.more_frames(best))
    session.answer(best, Answer.YES, OPERATOR)
    session.answer(session.queries[1].best, Answer.NO, OPERATOR)
    session.undo(OPERATOR)

    def exported(table):
        list(export_log(workspace, tmp_path / "out.csv", table))
        return read_rows(tmp_path / "out.csv")

    matches = exported(LogTable.MATCHES)
    assert len(matches) == 64
    assert [(r["query"], r["gallery"]) for r in matches if r["answer"]] == [("\t=1+0", "\t=1+0")]
    steps = [row for row in exported(LogTable.EPISODES) if row["episode"] == str(longer)]
    assert [float(row["q_same"]) for row in steps] == session.log.steps(longer)["q"][:, 0].tolist()
    assert (steps[0]["query_frame"], steps[0]["more_frames"]) == ("frame7.png", "1")
    reviews = [(row["answer"], bool(row["undone_time"])) for row in exported(LogTable.REVIEWS)]
    assert reviews == [("yes", False), ("no", True)]
    members = [(row["identity"], row["camera"]) for row in exported(LogTable.IDENTITIES)]
    assert members == [("1", "a"), ("1", "b")]
