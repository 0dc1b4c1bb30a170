import doctest
import gc
import importlib
import sqlite3
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from footage import draw
from helpers import ROOT, Crowd
from privacy import held_in, look_often, pass_days

from rlgui.api import RlguiError, Verifier, match
from rlgui.engine.verify import recovery
from rlgui.errors import WorkspaceError
from rlgui.store.checkpoints import Checkpoints
from rlgui.store.privacy import erasure, retention
from rlgui.store.privacy.plan import plan_name
from rlgui.store.verify.journal import VerificationJournal
from rlgui.store.workspace import Workspace

FEATURES = [f"f{n}" for n in range(12)]
PEOPLE = {f"sim-{at}": Crowd().samples(at, 20) for at in range(3)}
SAMPLES = Crowd(seed=0).samples(0, 60)[20:]


def enrolled(*workspace, features=FEATURES, people=PEOPLE, **options):
    verifier = Verifier(features, *workspace, **options)
    verifier.enrol(people)
    return verifier


def logged(folder, query):
    with closing(sqlite3.connect(folder / "log.sqlite")) as database:
        return database.execute(query).fetchall()


def fail(*_):
    raise WorkspaceError("The disk is full.")


def test_the_documented_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    draw(tmp_path, cameras=("entrance", "corridor"))
    page = (ROOT / "docs/api.md").read_text("utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(page, {}, "api.md", None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert (failed, attempted > 10) == (0, True)


def test_answers_teach_and_outlast_the_program(tmp_path):
    crowd = Crowd()
    sample = crowd.samples(0, 1, time=2)[0]
    with Verifier(FEATURES, tmp_path / "w", budget=1) as verifier:
        verifier.enrol({name: crowd.samples(at, 30) for at, name in enumerate("abcd")})
        first = verifier.score("a", sample)
    with Verifier(FEATURES, tmp_path / "w", budget=1) as verifier:
        assert (verifier.people, verifier.waiting) == (list("abcd"), [first])
        verifier.answer(first, True)
        alike = sample + crowd.rng.normal(0, 0.5, len(sample))
        assert verifier.score("a", alike).score < first.score / 2
        assert verifier.score("nobody", sample).decision == "not_enrolled"


def test_bad_arguments_are_refused_and_change_nothing():
    with Verifier(FEATURES) as verifier, Verifier(FEATURES) as other:
        for each, person in ((verifier, 0), (other, 1)):
            each.enrol({"a": Crowd().samples(person, 20)})
        mine, theirs = (each.score("a", SAMPLES[0]) for each in (verifier, other))
        for call, message in (
            (lambda: verifier.enrol({"b": np.ones((4, 12))}), "needs 5 samples"),
            (lambda: verifier.enrol({"a": np.ones((9, 12))}), "enrolled already"),
            (lambda: verifier.score("a", [1, 2]), r"must be \(12,\)"),
            (lambda: verifier.score("a", [np.nan] * 12), "NaN"),
            (lambda: verifier.answer(mine, "no"), "True or False"),
            (lambda: verifier.answer(theirs, True), "another Verifier"),
        ):
            with pytest.raises(RlguiError, match=message):
                call()
        assert verifier.people == ["a"]


def test_every_mistake_is_an_rlgui_error_that_old_handlers_catch_too(tmp_path):
    row, rows = SAMPLES[0], SAMPLES[:9]
    with enrolled() as verifier:
        result = verifier.score("sim-0", row)
        mistakes = [
            *(lambda f=f: Verifier(f) for f in (None, 5, "ab", b"ab", ["a", " a"], [None], [])),
            *(lambda w=w: Verifier(FEATURES, w) for w in (5, b"w", "a\0b", "\ud800")),
            *(lambda b=b: Verifier(FEATURES, budget=b) for b in ("0.1", 2, np.nan, 1j, [0.1])),
            *(lambda s=s: Verifier(FEATURES, seed=s) for s in (None, -1, 1.5, "1", 2**70)),
            *(lambda n=n: Verifier(FEATURES, name=n) for n in (None, b"a", "\ud800")),
            lambda: Verifier(FEATURES, profile="best"),
            lambda: Verifier(FEATURES, device="gpu"),
            *(lambda n=n: verifier.score(n, row) for n in (None, b"a", "\ud800", " ", np.nan)),
            *(
                lambda s=s: verifier.score("sim-0", s)
                for s in (None, "x", row + 1j, [10**400] * 12, np.ma.masked_less(row, 99), {})
            ),
            *(
                lambda p=p: verifier.enrol(p)
                for p in (None, [rows], {None: rows}, {"a": rows, "a ": rows}, {7: rows, "7": rows})
            ),
            *(lambda r=r: verifier.answer(r, True) for r in (None, result.id)),
            lambda: verifier.answer(replace(result, id=2**70), True),
            *(lambda g=g: verifier.answer(result, g) for g in (None, 2, row, pd.NA)),
            lambda: verifier.answer(result, True, "\udc80"),
            *(lambda q=q: match(q, tmp_path) for q in (None, b"a", "a\0b")),
            *(lambda o=o: match(tmp_path, tmp_path, **{o: b"x"}) for o in ("model", "encoder")),
            *(lambda o=o: match(tmp_path, tmp_path, **{o: "x"}) for o in ("effort", "device")),
            *(lambda s=s: match(tmp_path, tmp_path, strictness=s) for s in ("1", 5, np.nan)),
        ]
        for mistake in mistakes:
            with pytest.raises(RlguiError) as caught:
                mistake()
            assert isinstance(caught.value, ValueError) and isinstance(caught.value, TypeError)
        assert verifier.score("sim-0", SAMPLES[1]).id == result.id + 1
    for call in (
        lambda: verifier.score("sim-0", row),
        lambda: verifier.waiting,
        lambda: Verifier(FEATURES, tmp_path / ("x" * 300)),
        lambda: match(tmp_path / ("x" * 300), tmp_path),
    ):
        with pytest.raises(RlguiError, match=r"closed|too long"):
            call()
    verifier.close()
    assert verifier.people == list(PEOPLE)


def test_numpy_scalars_are_numbers(tmp_path):
    people = {np.int64(7): SAMPLES[:20], np.str_("b"): PEOPLE["sim-1"]}
    with enrolled(tmp_path / "w", people=people, budget=np.float32(1), seed=np.int8(3)) as verifier:
        verifier.answer(verifier.score(7, SAMPLES[21]), np.True_, np.int32(4))
        assert (verifier.people, verifier.waiting) == (["7", "b"], [])
    source = draw(tmp_path, people=2, frames=2)
    with pytest.warns(UserWarning):
        assert match(source.query, source.gallery, encoder="colour", effort=np.float32(0.5))


@pytest.mark.parametrize(
    "labelled",
    [
        lambda frame: frame,
        lambda frame: frame.to_dict("list"),
        lambda frame: frame.to_dict("records"),
        lambda frame: frame.to_records(),
        lambda frame: [row for _, row in frame.iterrows()],
        lambda frame: list(frame.itertuples()),
        lambda frame: frame.rename(columns=str.upper),
        lambda frame: list(frame.rename(columns=str.upper).itertuples()),
        lambda frame: pd.DataFrame(frame[FEATURES].to_numpy()),
    ],
)
def test_labelled_samples_are_read_by_label(labelled, tmp_path):
    frame = pd.DataFrame(SAMPLES[:6], columns=FEATURES)[FEATURES[::-1]].assign(door="B2")
    enrolled(tmp_path, people={"a": labelled(frame)}).close()
    assert logged(tmp_path, "select features from payloads") == [(SAMPLES[:6].tobytes(),)]


def test_one_sample_is_read_by_label_and_a_missing_label_is_named(tmp_path):
    frame = pd.DataFrame(SAMPLES[:1], columns=FEATURES)[FEATURES[::-1]]
    row, unnamed = frame.iloc[0], pd.Series(SAMPLES[0])
    with Verifier(FEATURES, tmp_path) as verifier:
        for sample in (frame, row, dict(row), frame.to_records()[0], unnamed):
            verifier.score("a", sample)
        with pytest.warns(UserWarning, match="read in order"):
            verifier.score("a", unnamed.add_prefix("column "))
        misnamed = row.rename({"f3": "other"})
        for sample in (row.drop("f3"), misnamed, misnamed.rename(str.upper), dict(row.drop("f3"))):
            with pytest.raises(RlguiError, match="lacks 'f3'"):
                verifier.score("a", sample)
        with pytest.raises(RlguiError, match="more than once: 'f3'"):
            verifier.score("a", pd.concat([row, row[["f3"]]]))
    assert logged(tmp_path, "select features from payloads") == [(SAMPLES[0].tobytes(),)] * 6


def test_reopening_goes_on_in_any_order_of_features_and_keeps_the_budget(tmp_path):
    enrolled(tmp_path, budget=1, name="Café").close()
    with Verifier(FEATURES[::-1], tmp_path, name="Cafe\u0301") as verifier:
        assert verifier.people == list(PEOPLE)
        assert verifier.score("sim-0", SAMPLES[0][::-1]).asked
        verifier.score("nobody", dict(zip(FEATURES, SAMPLES[0], strict=True)))
    assert logged(tmp_path, "select features from payloads")[3:] == [(SAMPLES[0].tobytes(),)] * 2
    with pytest.raises(RlguiError, match="these lack 'f0' and add 'new'"):
        Verifier([*FEATURES[1:], "new"], tmp_path, name="Café")
    with Verifier(FEATURES, tmp_path, name="Café", budget=0) as verifier:
        assert not verifier.score("sim-0", SAMPLES[1]).asked
    assert logged(tmp_path, "select count(*) from sessions") == [(1,)]


def test_sessions_that_an_earlier_version_made_under_one_name_all_open(tmp_path, monkeypatch):
    lists = {"a": FEATURES, "b": FEATURES[::-1], "c": [*FEATURES[1:], "new"]}
    with monkeypatch.context() as earlier:
        earlier.setattr("rlgui.engine.sessions.earlier_session", lambda *_: None)
        for person, features in lists.items():
            enrolled(tmp_path, features=features, people={person: SAMPLES[:6]}).close()
    for person, features in lists.items():
        with Verifier(features, tmp_path) as verifier:
            assert verifier.people == [person]


def test_a_verifier_named_after_an_erased_person_is_found_again(tmp_path):
    enrolled(tmp_path, name="Desk of sim-1").close()
    with Workspace(tmp_path) as workspace:
        erasure.erase(workspace, plan_name(workspace, "sim-1").erasure)
    with Verifier(FEATURES[::-1], tmp_path, name="Desk of sim-1") as verifier:
        assert verifier.people == ["sim-0", "sim-2"]
    assert b"sim-1" not in held_in(tmp_path)


def test_a_full_disk_costs_only_the_calls_that_failed(tmp_path):
    with enrolled(tmp_path / "w") as verifier, enrolled() as spared:
        connection = verifier._client.engine.host.worker.engine.workspace._connection
        connection.exec_driver_sql("PRAGMA max_page_count = 1")
        with pytest.raises(RlguiError, match="disk is full"):
            verifier.enrol({"new": Crowd().samples(4, 150)})
        connection.exec_driver_sql("PRAGMA max_page_count = 100000")
        assert verifier.people == list(PEOPLE)
        assert verifier.score("sim-0", SAMPLES[0]).score == spared.score("sim-0", SAMPLES[0]).score


def test_a_second_answer_that_fails_leaves_the_first(tmp_path, monkeypatch):
    monkeypatch.setattr(recovery, "_REDO_SECONDS", 0)
    monkeypatch.setattr(recovery, "_REDO_TO_SAVE_RATIO", 0)
    verifier, spared = enrolled(tmp_path), enrolled()
    with verifier:
        for each in (spared, verifier):
            each.answer(result := each.score("sim-0", SAMPLES[0]), False)
            each.score("sim-0", SAMPLES[1])
        with monkeypatch.context() as broken, pytest.raises(RlguiError):
            broken.setattr(VerificationJournal, "answer", fail)
            verifier.answer(result, True)
    assert logged(tmp_path, "select count(*) from undos") == [(0,)]
    with Verifier(FEATURES, tmp_path) as verifier, spared:
        assert verifier.score("sim-0", SAMPLES[2]).score == spared.score("sim-0", SAMPLES[2]).score


def test_models_that_cannot_be_saved_are_a_warning(tmp_path, monkeypatch):
    monkeypatch.setattr(Checkpoints, "save", fail)
    with pytest.warns(UserWarning, match="disk is full") as caught:
        enrolled(tmp_path).close()
    assert {warning.filename for warning in caught} == {__file__}
    monkeypatch.undo()
    with Verifier(FEATURES, tmp_path) as verifier:
        assert verifier.people == list(PEOPLE)


@pytest.mark.parametrize("on_disk", [False, True])
def test_threads_share_a_verifier(tmp_path, on_disk):
    def claim(sample):
        verifier.answer(result := verifier.score("sim-0", sample), True)
        return result.id

    verifier = enrolled(tmp_path if on_disk else None, budget=1)
    with ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(claim, SAMPLES[:16]))) == 16
        assert threads.submit(lambda: verifier.waiting).result() == []
        threads.submit(verifier.close).result()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_without_a_workspace_no_file_is_ever_made(tmp_path, monkeypatch):
    source = draw(tmp_path, people=2, frames=2)
    enrolled().close()  # torch makes a folder of its own when it is first used
    monkeypatch.setattr(tempfile, "mkdtemp", fail)
    monkeypatch.setattr(Checkpoints, "save", lambda *_: pytest.fail("saved"))
    monkeypatch.setattr(recovery, "_REDO_SECONDS", 0)
    with enrolled() as verifier:
        result = verifier.score("sim-0", SAMPLES[0])
        for genuine in (True, False):
            verifier.answer(result, genuine)
    assert len(match(source.query, source.gallery, encoder="colour")) == 4


def test_an_idle_verifier_applies_retention_and_warns_at_the_next_call(tmp_path, monkeypatch):
    look_often(monkeypatch)
    with Workspace(tmp_path) as workspace:
        retention.set_retention(workspace, 1)
    with enrolled(tmp_path) as verifier:
        pass_days(monkeypatch, 3)
        while logged(tmp_path, "select * from payloads"):
            time.sleep(0.01)
        with pytest.warns(UserWarning, match="lay idle"):
            assert verifier.score("other", SAMPLES[0]).decision == "not_enrolled"
    assert b"sim-" not in held_in(tmp_path)


def test_a_verifier_that_is_dropped_frees_its_workspace(tmp_path):
    enrolled(tmp_path)
    gc.collect()
    with Verifier(FEATURES, tmp_path) as verifier:
        assert verifier.people == list(PEOPLE)


@pytest.mark.filterwarnings("ignore:The enrolment")
def test_the_examples_in_the_docstrings():
    failed, attempted = doctest.testmod(importlib.import_module("rlgui.api"))
    assert (failed, attempted > 3) == (0, True)
