"""Streams that are still being written lose and repeat nothing, wherever they are cut."""

import shutil
import time

import pytest
from footage import draw, reopened
from forms import FORMS, resaved
from helpers import CPU, ENROL, STREAM, commit, read_rows, resume
from hypothesis import given
from hypothesis import strategies as st

from rlgui.engine.cameras.factory import start_ranking
from rlgui.engine.cameras.preparation import prepare
from rlgui.engine.cameras.ranker import FolderWatcher
from rlgui.engine.verify.factory import start_session
from rlgui.engine.verify.lookup import earlier_session
from rlgui.inputs.samples.feed import Feed
from rlgui.inputs.samples.preview import preview
from rlgui.jobs import finish
from rlgui.protocol.reid.cameras import Cameras
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.settings import Settings

HEADER, *LINES = STREAM.read_text("utf-8").splitlines(keepends=True)
SMALL = "Gate 2\r\nclaimed;a;b\r\n" + "".join(f"Zoë;{n};0,{n}5\r\n" for n in range(6))


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr("rlgui.inputs.samples.feed._LOOK_SECONDS", 0)


@pytest.fixture
def settle(monkeypatch):
    return lambda seconds=0: monkeypatch.setattr(
        "rlgui.inputs.quiet_period.SETTLE_SECONDS", seconds
    )


def drained(poll):
    found = []
    for _ in range(3):
        time.sleep(0.002)
        found += iter(poll, None)
    return found


def append(path, content):
    with path.open("ab") as file:
        file.write(content.encode() if isinstance(content, str) else content)


def feed_on(path, features=("a", "b")):
    return Feed(SourceSpec("feed", str(path), follow=True), features)


@given(
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.lists(st.tuples(st.integers(1, 40), st.booleans()), max_size=12),
)
def test_any_cuts_and_restarts_give_each_row_once(tmp_path_factory, encoding, cuts):
    path, content = tmp_path_factory.mktemp("feed") / "log.csv", SMALL.encode(encoding)
    feed, found = feed_on(path), []
    for size, restart in [*cuts, (len(content), False)]:
        append(path, content[:size])
        content = content[size:]
        if restart:
            feed = feed_on(path)
            feed.resume(len(found), [arrival.cursor for arrival in found])
        found += drained(feed.poll)
    assert [(a.claimed, *a.values) for a in found] == [
        ("Zoë", n, float(f"0.{n}5")) for n in range(6)
    ]


def test_a_replaced_file_is_read_anew_and_a_rewritten_one_is_not(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text("claimed,a,b\nx,1,1\nx,2,2\n")
    feed = feed_on(path)
    assert len(drained(feed.poll)) == 2
    for text, rows in (
        ("claimed,a,b\r\nx,1,1\r\nx,2,2\r\nx,3,3\r\n", [3]),
        ("b,a,claimed\n" + "0,4,x\n" * 9, [4] * 9),
    ):
        path.write_bytes(text.encode())
        assert [arrival.values[0] for arrival in drained(feed.poll)] == rows
    assert not feed.warnings


def test_a_folders_half_written_files_wait(tmp_path, settle):
    feed = feed_on(tmp_path)
    (tmp_path / "10.csv").write_text("claimed,a,b\nx,10,0.1")
    (tmp_path / "9.csv").write_text("claimed,a,b\nx,9,")
    (tmp_path / "8.csv.part").write_text("claimed,a,b\nx,8,1\n")
    (tmp_path / "7.csv").write_text("claimed,a\nx,7\n")
    assert drained(feed.poll) == feed.warnings == []
    append(tmp_path / "10.csv", "25")
    settle()
    (arrival,) = drained(feed.poll)
    assert (arrival.values.tolist(), arrival.context) == ([10, 0.125], {"file": "10.csv"})
    assert "7.csv: its columns do not match" in feed.warnings[0]
    assert "9.csv, row 2: is half written" in feed.warnings[1]
    append(tmp_path / "9.csv", "1\n")
    append(tmp_path / "10.csv", "\nx,11,1\n")
    assert [arrival.values[0] for arrival in drained(feed.poll)] == [9, 11]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_from_a_folder(tmp_path, form, settle):
    settle()
    (tmp_path / "a.csv").write_text("claimed,a,b\n007,1,2\nJosé,0.25,-3.5\n", "utf-8")
    found = drained(feed_on(resaved(tmp_path / "a.csv", form, tmp_path).parent).poll)
    assert [(a.claimed, *a.values) for a in found] == [("007", 1, 2), ("José", 0.25, -3.5)]


def test_what_a_crash_lost_is_read_again_and_nothing_else(workspace, tmp_path):
    path = tmp_path / "log.csv"
    origin = SourceSpec.of(ENROL, path, follow=True)
    session = finish(start_session(workspace, origin, Settings(), CPU))
    assert "does not exist yet" in session.workspace.notices.take()[0]
    append(path, "".join([HEADER, *LINES[:10]]))
    assert len(drained(session.step)) == 10
    commit(session)
    append(path, "".join(LINES[10:20]))
    assert len(drained(session.step)) == 10
    workspace.flush()
    workspace.roll_back()
    append(path, "".join(LINES[20:30]))
    session = resume(workspace, earlier_session(workspace, origin))
    assert len(drained(session.step)) == 20
    commit(session)
    logged = [(sample.row, sample.claimed) for sample in session.log.oldest(99, 0)]
    assert logged == [(at, row["claimed"]) for at, row in enumerate(read_rows(STREAM)[:30], 2)]
    assert (session.record.source.context, session.record.source.has_truth) == (
        ("session", "door"),
        True,
    )


def test_watched_cameras_take_in_whole_tracklets_once(workspace, tmp_path, settle):
    settle()
    draw(tmp_path / "all", people=10)
    for camera in "ab":
        for person in range(7):
            shutil.copytree(tmp_path / f"all/{camera}/p{person}", tmp_path / f"{camera}/p{person}")
    source = Cameras(tmp_path / "a", tmp_path / "b", encoder="colour", follow=True)
    session = start_ranking(workspace, finish(prepare(workspace, source, ReidSettings(), CPU)), CPU)
    finish(session.method.match(0))
    workspace.notices.take()
    watcher = FolderWatcher(session)
    settle(1000)
    shutil.copytree(
        tmp_path / "all",
        tmp_path,
        dirs_exist_ok=True,
        ignore=lambda _, names: {f"p{n}" for n in range(7)} & {*names},
    )
    frame = tmp_path / "a/p9/frame12.png"
    whole = frame.read_bytes()
    frame.write_bytes(whole[:100])
    finish(watcher.take_in())
    assert len(session.cameras) == 14
    settle()
    finish(watcher.take_in())
    assert len(session.cameras) == 19
    frame.write_bytes(whole)
    session = reopened(workspace, 1)
    finish(session.method.match(1))
    finish(FolderWatcher(session).take_in())
    for query in session.method.unmatched:
        finish(session.method.match(query))
    names = [(query.best.query_name, query.best.gallery_name) for query in session.queries.values()]
    assert (sorted(names), workspace.notices.take()) == ([(f"p{n}",) * 2 for n in range(10)], [])
    assert session.features.tracklets[-1].length == 12


@pytest.mark.parametrize("followed", ["door.csv", ""])
def test_a_feeds_own_columns_are_previewed_and_can_be_given_roles(tmp_path, followed):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/door.csv").write_text(STREAM.read_text().replace("claimed", "says", 1))

    def previewed(**roles):
        return finish(preview(SourceSpec.of(ENROL, tmp_path / "in" / followed, roles, follow=True)))

    assert "no column 'claimed'" in previewed().error
    assert "says" in [column.name for column in previewed().columns[:5]]
    assert previewed(says="claim").error is None


def test_a_later_row_in_another_encoding_is_a_bad_row(tmp_path):
    append(path := tmp_path / "door.csv", "claimed,a,b\nAnn,1,2\n")
    feed = feed_on(path)
    assert [each.problem for each in drained(feed.poll)] == [None]
    append(path, "José,1,2\n".encode("cp1252"))
    [late] = drained(feed.poll)
    assert (late.values, "use UTF-8" in late.problem) == (None, True)
