import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir, closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from footage import draw, matched, reopened
from helpers import (
    CPU,
    ENROL,
    STREAM,
    close,
    erase_person,
    read_enrolment,
    read_rows,
    rename,
    renamed,
    resume,
    start,
    write_rows,
)
from privacy import held_in, pass_days, reading
from sqlalchemy import delete, insert, select, update

from rlgui.client.workspace import LocalClient
from rlgui.engine.cameras.inspection import view_match
from rlgui.engine.cameras.preparation import prepare
from rlgui.engine.engine import Engine
from rlgui.engine.verify.factory import start_session
from rlgui.engine.verify.lookup import earlier_session
from rlgui.errors import RlguiError
from rlgui.jobs import finish
from rlgui.protocol.dqn import Device
from rlgui.protocol.records import Answer
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.protocol.sessions import GalleryRecord, SampleSource, VerificationRecord
from rlgui.protocol.sources import SourceSpec, Walk
from rlgui.protocol.verify.settings import Settings
from rlgui.store import schema
from rlgui.store.privacy import erasure, retention
from rlgui.store.privacy.deletion import delete_session
from rlgui.store.privacy.mentions import Names
from rlgui.store.privacy.plan import plan_name, plan_person, plan_tracklet
from rlgui.store.sessions import get_session, list_galleries
from rlgui.store.verify.journal import VerificationJournal
from rlgui.store.workspace import StillOnDisk, Workspace


def all_bytes(workspace):
    return held_in(workspace.path)


def erase(workspace, name, session=None):
    plan = plan_name(workspace, name, session)
    erasure.erase(workspace, plan.erasure)
    workspace.scrub()
    return plan


def test_an_erased_person_leaves_the_other_peoples_memories_too(workspace):
    session = start(workspace, budget=1)
    arrivals = []
    for _ in range(80):
        arrivals.append((checked := session.step()).arrival)
        if checked.arrival.truth == "sim-01" != checked.arrival.claimed:
            # A second look is taken as certain, and so is remembered.
            for answer in (Answer.YES, Answer.NO):
                finish(session.answer(checked.sample_id, answer, "test"))
    close(session)
    theirs = [each.values for each in arrivals if each.truth == "sim-01" != each.claimed]
    records = session.models.verifier.records.values()
    assert any(theirs[0].tobytes() in record.values.tobytes() for record in records)
    erase(workspace, "sim-01")
    close(resume(workspace))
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
    assert len(erase(workspace, "a/walker3").erasure.tracklets) == 2
    assert not any(trace in all_bytes(workspace) for trace in traces)
    assert not workspace.read(select(schema.calibrations))
    assert (tmp_path / "a/walker3/frame1.png").exists()
    session = reopened(workspace, 1)
    assert (sorted(session.queries), session.method.unmatched) == ([0, 1, 2, 4, 5, 6, 7], [])
    assert all(view_match(session, 0, rank) for rank in range(1, 9))
    finish(session.method.match(5))
    best = session.queries[5].best
    assert (best.gallery_name, session.log.size(best.ranking_id)) == ("walker5", 7)


def test_retention_takes_old_samples_and_then_idle_sessions(workspace, tmp_path, monkeypatch):
    session = start(workspace)
    old, new = session.step(), session.step()
    finish(session.answer(new.sample_id, Answer.YES, "night desk"))
    close(session)
    matched(workspace, draw(tmp_path, names="walker{}"))
    long_ago = update(schema.events).values(at="2020-01-01T00:00:00.000+00:00")
    workspace.write(long_ago.where(schema.events.c.id <= old.sample_id))
    assert retention.set_retention(workspace, 30)
    assert not retention.expire(workspace)
    workspace.scrub()
    kept = [each.arrival.values.tobytes() in all_bytes(workspace) for each in (old, new)]
    assert (kept, len(resume(workspace).gallery.enrolled_names())) == ([False, True], 5)
    assert b"walker1" in all_bytes(workspace)
    pass_days(monkeypatch, 32)
    assert retention.expire(workspace) == {1, 2}
    workspace.scrub()
    assert not any(name in all_bytes(workspace) for name in (b"sim-0", b"walker", b"night desk"))
    assert not workspace.read(select(schema.payloads)) + workspace.read(select(schema.features))
    assert resume(workspace).tally.seen == 2
    assert not reopened(workspace, 2).queries


def test_shared_frames_stay_until_their_last_session_goes(workspace):
    laid_out = workspace.path / "sets" / "public"
    source = draw(laid_out, people=4, frames=2, cameras="abc")
    source = replace(source, query=laid_out / "a", gallery=laid_out / "b")
    _, active = matched(workspace, source), matched(workspace, source)
    held = len(workspace.read(select(schema.features)))
    long_ago = update(schema.events).values(at="2020-01-01T00:00:00.000+00:00")
    workspace.write(long_ago.where(schema.events.c.session_id == 1))
    assert retention.set_retention(workspace, 30) == {1}
    assert len(workspace.read(select(schema.features))) == held > 0
    assert len(list(laid_out.glob("a/*/*"))) == 8
    delete_session(workspace, active.record, with_people=False)
    assert (laid_out.exists(), workspace.read(select(schema.features))) == (False, [])


def test_retention_takes_the_features_of_a_start_that_was_cancelled(workspace, tmp_path):
    finish(prepare(workspace, draw(tmp_path, people=4, frames=2), ReidSettings(), CPU))
    assert workspace.read(select(schema.features))
    retention.set_retention(workspace, 30)
    assert (workspace.read(select(schema.features)), workspace.owes_scrub) == ([], True)


def test_a_deleted_session_keeps_what_its_people_need(workspace):
    origin = SourceSpec("typing", "quiet harbour")
    session = finish(start_session(workspace, origin, Settings(trees=3), CPU))
    finish(
        session.gallery.enrol(
            {"sim-01": np.random.default_rng(0).normal(size=(9, len(session.features)))}
        )
    )
    close(session)
    delete_session(workspace, session.record, with_people=False)
    left = get_session(workspace, 1, deleted_too=True)
    assert (left.gallery, left.source.origin.location) == (session.gallery.record, "deleted")
    assert left.gallery.phrase == "quiet harbour"


@pytest.mark.parametrize("how", ["nobody enrolled", "with its people", "erasure", "retention"])
def test_a_deleted_sessions_phrase_goes_once_nobody_needs_it(workspace, monkeypatch, how):
    origin = SourceSpec("typing", "quiet harbour")
    session = finish(start_session(workspace, origin, Settings(trees=3), CPU))
    if how != "nobody enrolled":
        rows = np.random.default_rng(0).random((15, len(session.features)))
        finish(session.gallery.enrol({"sim-01": rows}))
    close(session)
    delete_session(workspace, session.record, with_people=how == "with its people")
    if how == "erasure":
        erase(workspace, "sim-01")
    elif how == "retention":
        pass_days(monkeypatch, 40)
        retention.set_retention(workspace, 30)
    workspace.scrub()
    assert not re.search(rb"quiet harbour|hold 1 q", all_bytes(workspace))
    assert list_galleries(workspace) == {}


def test_a_scrub_leaves_no_copy_of_a_row_that_had_moved_between_pages(workspace):
    rng, names = np.random.default_rng(0), [f"sim-{at:05}" for at in range(3000)]
    rows = [{"id": at, "name": name, "changed_at": ""} for at, name in enumerate(names)]
    workspace.write(insert(schema.directory), rows)
    for at in rng.permutation(3000).tolist():
        theirs = update(schema.directory).where(schema.directory.c.id == at)
        workspace.write(theirs.values(notes="n" * int(rng.integers(300))))
    workspace.write(delete(schema.directory).where(schema.directory.c.id % 3 > 0))
    workspace.commit_deletion()
    workspace.scrub()
    left = set(re.findall(rb"sim-\d{5}", all_bytes(workspace)))
    assert left == set(map(str.encode, names[::3]))


ERASING = """
import sys
from pathlib import Path
from rlgui.store import schema
from rlgui.store.workspace import Workspace
with Workspace(Path(sys.argv[1])) as workspace:
    rows = [{"name": f"sim-{at}", "changed_at": "", "photo": bytes(9000)} for at in range(2000)]
    workspace.write(schema.directory.insert(), rows)
    workspace.commit()
    workspace.write(schema.directory.update().values(photo=bytes(8000)))
    workspace.commit_deletion()
    workspace.scrub()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="takes its temporary folder from elsewhere")
def test_an_erasure_copies_nothing_to_the_temporary_folder(tmp_path):
    """SQLite unlinks such a file at once, so only the folder's time shows it."""
    (temporary := tmp_path / "temporary").mkdir()
    os.utime(temporary, (0, 0))
    environment = os.environ | {"SQLITE_TMPDIR": str(temporary)}
    subprocess.run([sys.executable, "-c", ERASING, tmp_path / "w"], env=environment, check=True)
    assert temporary.stat().st_mtime == 0
    assert not list((tmp_path / "w").rglob("*draft*"))


@pytest.mark.skipif(sys.platform == "win32", reason="has no file modes")
def test_only_the_owner_can_read_a_workspace_made_in_an_open_folder(tmp_path):
    tmp_path.chmod(0o755)
    with Workspace(tmp_path) as workspace:
        close(start(workspace))
        assert {path.stat().st_mode & 0o077 for path in tmp_path.iterdir()} == {0}


def upkeep(workspace):
    finish(Engine(workspace, Device.CPU, False).apply_retention())


def test_a_reader_holds_an_erasure_up_and_the_upkeep_finishes_it(workspace, monkeypatch):
    close(start(workspace, trees=3))
    with reading(workspace.path, monkeypatch):
        with pytest.raises(StillOnDisk, match="such as an export"):
            erase(workspace, "sim-01")
        assert b"sim-01" in all_bytes(workspace)
        upkeep(workspace)
    assert workspace.owes_scrub
    upkeep(workspace)
    assert b"sim-01" not in all_bytes(workspace)
    assert not workspace.owes_scrub


def test_a_crash_between_deleting_and_scrubbing_is_made_good_on_opening(workspace, tmp_path):
    close(start(workspace, trees=3))
    erasure.erase(workspace, plan_name(workspace, "sim-01").erasure)
    crashed = shutil.copytree(workspace.path, tmp_path / "crashed")
    assert b"sim-01" in held_in(crashed)
    with closing(LocalClient(crashed, Device.CPU, False)):
        assert b"sim-01" not in held_in(crashed)


def test_retention_beside_a_reader_says_so_and_is_finished_later(workspace, monkeypatch):
    close(start(workspace, trees=3))
    retention.set_retention(workspace, 1)
    pass_days(monkeypatch, 3)
    with reading(workspace.path, monkeypatch):
        upkeep(workspace)
    went, held_up = workspace.notices.take()
    assert ("lay idle" in went, "still in the files" in held_up) == (True, True)
    upkeep(workspace)
    assert b"sim-0" not in all_bytes(workspace)


def test_a_label_in_two_folders_is_refused_and_a_path_takes_one(workspace, tmp_path):
    for seed, site in enumerate(("north", "south")):
        matched(workspace, draw(tmp_path / site, 3, 2, names="Zoe\u0301{}", seed=seed))
    with pytest.raises(RlguiError, match=r"2 folders(.|\n)*full path(.|\n)*north(.|\n)*south"):
        erase(workspace, "a/Zoé1")
    with pytest.raises(RlguiError, match="named with its camera"):
        erase(workspace, "Zoé1")
    assert erase(workspace, str(tmp_path / "north/a/Zoé1")).erasure.tracklets == [(1, 1)]
    for name in ("a/Zoé1", os.path.relpath(tmp_path / "south/a/Zoé1", tmp_path / "north")):
        with chdir(tmp_path / "north"):
            assert plan_name(workspace, name).erasure.tracklets == [(2, 1)]


def test_a_tracklets_name_leaves_the_sessions_warnings(workspace, tmp_path):
    source = draw(tmp_path, people=3, frames=2, names="walker{}")
    (tmp_path / "a/walker1/broken.png").write_text("no image")
    assert "walker1" in str(matched(workspace, source).record.source.warnings)
    for camera in "ab":
        erase(workspace, f"{camera}/walker1")
    assert b"walker1" not in all_bytes(workspace)


def test_a_person_is_never_taken_for_a_tracklet(workspace, tmp_path):
    close(start(workspace, renamed(ENROL, tmp_path / "e.csv", {"sim-01": "a/p1"}), trees=3))
    matched(workspace, draw(tmp_path, people=3, frames=2))
    with pytest.raises(RlguiError, match=r"both a person and a tracklet.*--session 1.*full path"):
        plan_name(workspace, "a/p1")
    person, tracklet = plan_name(workspace, "a/p1", 1), plan_tracklet(workspace, "a/p1")
    assert (len(person.erasure.people), person.erasure.tracklets) == (1, [])
    assert (tracklet.erasure.people, tracklet.erasure.tracklets) == ([], [(2, 1)])
    with pytest.raises(RlguiError, match="has no tracklet 'sim-02'"):
        plan_tracklet(workspace, "sim-02")


def test_a_rename_pulls_nobody_else_into_an_erasure(workspace, tmp_path):
    first = start(workspace, trees=3)
    entry = rename(first, "sim-01", "guest")
    close(start(workspace, renamed(ENROL, tmp_path / "e.csv", {"sim-02": "guest"}), trees=3))
    for name in ("guest", "sim-01"):
        with pytest.raises(RlguiError, match=r"more than one person.*--session N"):
            plan_name(workspace, name)
    picked = plan_person(workspace, entry)
    assert picked.erasure.people == [first.members.find("guest")]
    assert picked.left == ["person 'sim-01' in session 2", "person 'guest' in session 2"]
    erase(workspace, "guest", 1)
    assert [len(resume(workspace, at).gallery.enrolled_names()) for at in (1, 2)] == [4, 5]


def test_a_name_leaves_titles_paths_notes_and_context_and_the_feed_goes_on(workspace, tmp_path):
    (inbox := tmp_path / "sim-01 inbox").mkdir()
    rows = [row for row in read_rows(STREAM) if "sim-01" not in row.values()][:9]
    rows[0]["hold a"], rows[1]["door"], rows[2]["door"] = "sim-01", "with SIM-01", "sim-012"
    write_rows(inbox / "sim-01.csv", rows[:6])
    origin = SourceSpec.of(
        Path(shutil.copy(ENROL, tmp_path / "sim-01_enrol.csv")), inbox, follow=True
    )
    session = finish(start_session(workspace, origin, Settings(trees=3), CPU))
    while session.tally.seen < 6:
        session.step()
    erase_person(session, session.members.find("sim-01"))
    # A new column has the session write its source again.
    write_rows(inbox / "later.csv", [rows[6] | {"shift": "night"}])
    while not session.step():
        pass
    close(session)
    assert not re.search(rb"(?i)sim-01(?!2)", all_bytes(workspace))
    noted, told, other = session.log.oldest(3, 0)
    assert noted.problem == "'hold a' is '(erased)', not a number"
    assert (told.context["door"], other.context["door"]) == ("with (erased)", "sim-012")
    assert (
        "a name was erased from its path. Follow" in resume(workspace).workspace.notices.take()[-1]
    )

    write_rows(inbox / "sim-01.csv", rows[:6] + rows[7:])
    session = resume(workspace, earlier_session(workspace, origin), origin)
    while not (checked := session.step()):
        pass
    assert (session.record.title, checked.arrival.row) == ("(erased) inbox (live)", 8)


def test_a_name_leaves_the_list_of_walks(workspace):
    walks = Walk("/walks/7/a.csv", "7"), Walk("/walks/8/7.csv", "8")
    journal, origin = VerificationJournal(workspace), SourceSpec("walks", "Phone", walks=walks)
    gallery = GalleryRecord(1, True, Settings(), ("a",))
    journal.start(
        VerificationRecord(1, origin.title, "", "", True, Settings(), SampleSource(origin), gallery)
    )
    journal.person("7", None)
    journal.commit()
    erase(workspace, "7")
    [(source,)] = workspace.read(select(schema.sessions.c.source))
    assert source["origin"]["walks"] == [["(erased)", "(erased)", False], list(walks[1])]


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("7", "/run/7/door 7.csv", None),
        ("7", "/run/7/7.csv", "/run/7/(erased).csv"),
        ("Al", "Also ALL al.csv", None),
        ("Al", "came with Al", "came with (erased)"),
        ("12345", "0.12345 and 12345.6", None),
        ("12345", "badge 12345", "badge (erased)"),
        ("p1", "p1-b, p10 and p1", "p1-b, p10 and (erased)"),
        ("Zoé 2", "zoe\u0301_2_walk.csv", "(erased)_walk.csv"),
    ],
)
def test_only_the_name_is_taken_out_of_text(name, before, after):
    assert Names({name}, others={"p1-b"}).out_of_path(before) == (after or before)


def test_a_note_keeps_its_wording_and_loses_a_name_that_was_cut_off():
    note, long = "'hold a' is '{}', not a number".format, "x" * 30 + " " + "y" * 30
    assert Names({"number", "hold"}).out_of_note(note("oops")) == note("oops")
    assert Names({long}).out_of_note(note(long[:40])) == note("(erased)")


def test_an_erased_operators_answers_stay_with_what_they_taught(workspace):
    session = start(workspace, trees=3, budget=1)
    for operator in ("Gue\u0301rite", "Night desk") * 2:
        finish(session.answer(session.step().sample_id, Answer.YES, operator))
    close(session)
    assert "on 2 answers of session 1, whose models" in erase(workspace, "Guérite").lines[0]
    again = resume(workspace)
    close(again)
    assert not re.search(rb"Gu.{1,7}rite", all_bytes(workspace))
    assert len(set(workspace.read(select(schema.answers.c.operator)))) == 2
    before, after = (each.models.verifier.state()["records"] for each in (session, again))
    np.testing.assert_equal(after, before)
