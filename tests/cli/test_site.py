"""From plain video to identities, by commands. The people are simulated."""

import shutil
import sqlite3
from contextlib import closing

import av
import numpy as np
import pytest
from footage import PEOPLE, SIZE, Footage, draw, save_onnx, write_video
from helpers import read_rows, write_rows
from privacy import held_in, pass_days

from rlgui.cli.engine import engine_of
from rlgui.errors import Conflict
from rlgui.protocol.records import Answer
from rlgui.protocol.reid.footage import Footage as NewFootage
from rlgui.protocol.reid.footage import Source
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.protocol.requests.cameras import AnswerMatch, ShowMatch, UndoMatch
from rlgui.protocol.requests.cases import ShowCase, ShowPictures, ShowVideo
from rlgui.protocol.requests.consoles import Join
from rlgui.protocol.requests.evidence import SaveClip
from rlgui.protocol.requests.identities import (
    DescribeIdentity,
    DismissIdentity,
    MergeIdentities,
    ShowIdentity,
    SplitIdentity,
    UndoEdit,
)
from rlgui.protocol.requests.people import EditPerson
from rlgui.protocol.requests.searches import SearchCase
from rlgui.protocol.requests.sessions import StartCameras, WatchSession


def members(call):
    pages = (call(ShowIdentity(each.id)) for each in call(ShowCase()).identities)
    return {p.identity.id: (p.identity.name, [s.number for s in p.sightings]) for p in pages}


@pytest.mark.xfail(strict=True, reason="Someone who is seen once joins a lookalike, until a No.")
def test_two_videos_give_the_right_identities_with_no_answer(link, videos):
    found = link(*videos[:2], "--detector", videos[2], "--encoder", "colour").values()
    assert len(set(zip(found, PEOPLE, strict=True))) == len(set(found)) == 5


def test_two_videos_give_identities_with_their_times(filmed, tmp_path):
    assert len(set(zip(filmed.values(), PEOPLE, strict=True))) == len(set(filmed.values())) == 5
    rows = read_rows(tmp_path / "out.csv")
    assert (rows[1]["start"], rows[1]["began"]) == ("2.0", "2026-03-01T09:00:00.000+00:00")
    assert rows[-1]["began"] == ""


def test_new_footage_joins_the_identities_and_they_keep_their_numbers(link, call, tmp_path):
    draw(tmp_path, people=8, frames=4, cameras="abc")
    shutil.rmtree(tmp_path / "a/p7"), shutil.rmtree(tmp_path / "b/p7")
    first = link("a", "b", "--encoder", "colour")
    call(DescribeIdentity(first["a/p3"], "visitor in red"))
    later = link("c")
    unnamed = 0, 1, 2, 4, 5, 6
    assert [later[f"c/p{at}"] for at in unnamed] == [first[f"a/p{at}"] for at in unnamed]
    assert not {later["c/p3"], later["c/p7"]} & {*first.values()}
    row = read_rows(tmp_path / "out.csv")[3]
    assert (row["name"], row["suggested"]) == ("", "visitor in red")
    (tmp_path / "a").rename(tmp_path / "moved")
    assert link("moved", "--camera", "a") == {k: v for k, v in first.items() if k[0] == "a"}
    assert call(ShowCase()).sightings == 22


@pytest.fixture
def suggested(link, call, tmp_path):
    """A named identity, and the one of a later camera that is suggested for it."""
    draw(tmp_path, people=8, frames=8, cameras="abc")
    named = link("a", "b", "--encoder", "colour", "--budget", 0)["a/p3"]
    call(DescribeIdentity(named, "sim-red"))
    return named, link("c", "--budget", 0.1)["c/p3"]


def test_a_name_takes_a_sighting_only_with_a_yes_which_is_asked_first(
    suggested, run, call, tmp_path
):
    named, other = suggested
    run("reid", "report", named, "--out", "named.html")
    assert "suggests 1 further sighting" in (tmp_path / "named.html").read_text()
    run("export", "--table", "identities", "--out", "all.csv")
    rows = [(row["name"], row["suggested"]) for row in read_rows(tmp_path / "all.csv")]
    assert (rows.count(("sim-red", "")), rows.count(("", "sim-red"))) == (2, 1)
    card = call(ShowMatch(1))
    assert [(side.title, len(side.pictures)) for side in card.sides] == [
        ("sim-red? (suggested)", 1),
        ("sim-red", 2),
    ]
    for request, count in (
        (AnswerMatch(1, card.view.episode.id, Answer.YES), 3),
        (UndoMatch(1), 2),
    ):
        with engine_of(tmp_path / "w") as engine:
            engine.call(request)
            engine.call(SearchCase(1, sighting=0))  # which waits for the linking
        assert len(members(call)[named][1]) == count
    assert call(ShowIdentity(other)).identity.suggested == "sim-red"


@pytest.mark.parametrize("anchor", [0, 1])
def test_a_yes_confirms_whichever_sighting_has_the_identitys_number(
    suggested, call, tmp_path, anchor
):
    named, other = suggested
    [new], episode = members(call)[other][1], call(ShowMatch(1)).view.episode
    with closing(sqlite3.connect(tmp_path / "w/log.sqlite")) as log, log:
        moved = members(call)[named][1][anchor], named
        log.execute("UPDATE identities SET anchor = ? WHERE id = ?", moved)
    with engine_of(tmp_path / "w") as engine:
        engine.call(AnswerMatch(1, episode.id, Answer.YES))
        engine.call(SearchCase(1, sighting=0))  # which waits for the linking
    said = call(ShowIdentity(named)).confirmations
    assert {at for at, each in said.items() if each.first} == {new, episode.gallery}


def test_erasing_a_name_takes_what_is_suggested_for_it(suggested, run):
    printed = run("erase", "sim-red", "--yes")
    assert "which is suggested for them" in printed and "Tracklets: 3." in printed


def test_merging_two_who_are_in_one_picture_is_warned_of(filmed, tmp_path, capsys):
    with engine_of(tmp_path / "w") as engine:
        engine.call(MergeIdentities(filmed["lobby/0001"], (filmed["lobby/0002"],)))
    assert "are in one picture at once" in capsys.readouterr().err


def test_a_copy_of_a_video_keeps_its_camera_and_an_empty_one_is_no_error(
    filmed, link, videos, tmp_path
):
    copy = shutil.copy(videos[0], tmp_path / "copy.mp4")
    again = link(copy, "--detector", videos[2])
    assert again == {name: number for name, number in filmed.items() if name.startswith("lobby/")}
    empty = write_video(tmp_path / "empty.mp4", [np.full((*SIZE, 3), 90, np.uint8)] * 50)
    for more in ((), ("--fresh", "--encoder", "colour")):
        assert link(empty, "--detector", videos[2], *more) == {}


def test_footage_goes_into_the_site_that_is_open(link, call, tmp_path):
    draw(tmp_path, people=4, frames=2, cameras="abc")
    for camera in "ab":
        link(camera, "--encoder", "colour", "--fresh")
    with engine_of(tmp_path / "w") as engine:
        console = engine.call(Join()).console
        engine.call(WatchSession(1), console)
        engine.call(StartCameras(NewFootage((Source(tmp_path / "c"),)), ReidSettings()), console)
        engine.call(SearchCase(1, sighting=0))
    assert [call(ShowCase(site)).cameras for site in (1, 2)] == [("a", "c"), ("b",)]


def test_every_edit_holds_and_is_undone_exactly(filmed, call, run):
    states, red, green = [members(call)], filmed["lobby/0001"], filmed["lobby/0002"]
    person = call(EditPerson(None, "enrolled 1"))
    for edit in (
        DescribeIdentity(green, "", "a note", person),
        MergeIdentities(red, (green,)),
        SplitIdentity(green, (1, 10)),
        DismissIdentity(filmed["lobby/0005"]),
    ):
        call(edit)
        states.append(members(call))
    assert states[1][green][0] == "enrolled 1"
    assert (red in states[2], len(states[2][green][1])) == (False, 6)
    assert sorted(map(sorted, (m for _, m in states[3].values() if 1 in m))) == [[1, 10]]
    assert (states[3][green][0], len(states[4])) == ("enrolled 1", 4)
    for before in states[-2::-1]:
        call(UndoEdit(1))
        assert members(call) == before
    run("audit", "verify")
    with pytest.raises(Conflict, match="no edit to undo"):
        call(UndoEdit(1))


def test_answers_hold_in_other_sessions_and_go_by_content(run, link, tmp_path):
    Footage(20, noise=2.5, seed=1).save(tmp_path)
    rows = [{"camera": c, "tracklet": f"p{p}", "person": p} for c in "ab" for p in range(20)]
    truth = write_rows(tmp_path / "truth.csv", rows)

    def asked():
        run("export", "--table", "reviews", "--out", "reviews.csv")
        return [frozenset((r["query"], r["gallery"])) for r in read_rows(tmp_path / "reviews.csv")]

    for _ in range(2):
        link("a", "b", "--simulate-operator", truth, "--budget", 0.1, "--fresh")
    assert 4 < len(asked()) == len(set(asked()))
    for one, other in (("p0", "x"), ("p1", "p0"), ("x", "p1")):
        (tmp_path / f"a/{one}.npy").rename(tmp_path / f"a/{other}.npy")
    found = link("a", "b")
    assert (found["a/p1"], found["a/p0"]) == (found["b/p0"], found["b/p1"])


def test_a_photo_finds_its_person_and_a_stranger_is_not_found(run, link, tmp_path):
    draw(tmp_path, people=14, frames=4, cameras="abc")
    for camera in "ab":
        shutil.rmtree(tmp_path / camera / "p13")
    found = link("a", "b", "--encoder", "colour")
    assert f"Found: Identity {found['a/p2']}." in run("reid", "find", "c/p2/frame1.png")
    assert "Not found" in run("reid", "find", "c/p13/frame1.png")
    assert "Not found" in run("reid", "find", "--sighting", "a/p2")


def test_a_report_and_its_clips_blur_the_others(filmed, run, call, tmp_path):
    call(DescribeIdentity(green := filmed["lobby/0002"], "<b>green"))
    for name, more in (("plain", ("--no-blur",)), ("blurred", ())):
        run("reid", "report", green, "--out", f"{name}.html", "--clips", *more)
        with av.open(tmp_path / f"{name} clips/002.mp4") as clip:
            frame = [each.to_ndarray(format="rgb24") for each in clip.decode(video=0)][35]
        edges = np.abs(np.diff(frame.astype(int), axis=0)).max(2)
        assert edges[50:70, 68:84].max() > 100, "the green person is sharp"
        assert (edges[:120, 150:].max() > 100) == (name == "plain")
    page = (tmp_path / "blurred.html").read_text()
    assert "Case report: &lt;b&gt;green" in page and page.count('class="sighting"') == 3


@pytest.mark.parametrize("how", ["name", "tied person", "retention", "deletion"])
def test_erasure_takes_pictures_names_and_notes(
    filmed, run, call, link, videos, monkeypatch, tmp_path, how
):
    red, person = filmed["lobby/0001"], call(EditPerson(None, "enrolled 1"))
    call(DescribeIdentity(red, "first guess", "wore a red coat"))
    call(DescribeIdentity(red, "the courier", "", person if how == "tied person" else None))
    crop = next(tmp_path.glob("w/footage/*/lobby/0001/*.jpg")).read_bytes()
    if how == "retention":
        pass_days(monkeypatch, 40)
        run("retention", 30)
    elif how == "deletion":
        run("sessions", "delete", 1, "--yes")
    else:
        run("erase", "the courier" if how == "name" else "enrolled 1", "--yes")
    held = held_in(tmp_path / "w")
    assert not [each for each in (crop, b"courier", b"first guess", b"red coat") if each in held]
    if how in ("name", "tied person"):
        again = link(*videos[:2], "--detector", videos[2])
        assert again == {name: number for name, number in filmed.items() if number != red}


def test_erasure_takes_the_pictures_of_an_earlier_cut_too(
    filmed, link, run, call, videos, tmp_path
):
    call(DescribeIdentity(filmed["lobby/0001"], "the courier"))
    crops = [
        next(tmp_path.glob(f"w/footage/*/lobby/{at}/*.jpg")) for at in ("0001", "0006", "0002")
    ]
    link(*videos[:2], "--detector", videos[2], "--looks", 3)
    run("erase", "the courier", "--yes")
    assert [crop.exists() for crop in crops] == [False, False, True]


@pytest.fixture
def confirmed(link, call, tmp_path):
    """An identity whose two sightings got a Yes, and their numbers."""
    draw(tmp_path, people=6, frames=4)
    identity = link("a", "b", "--encoder", "colour", "--budget", 0)["a/p0"]
    episode = call(ShowMatch(1, 0)).view.episode
    assert members(call)[identity][1] == [episode.query, episode.gallery]
    call(AnswerMatch(1, episode.id, Answer.YES))
    return identity, members(call)[identity][1]


@pytest.mark.parametrize("by", ["name", "tracklet"])
def test_a_split_overrules_a_yes_in_an_erasure(confirmed, run, call, by):
    identity, (first, second) = confirmed
    call(SplitIdentity(identity, (second,)))
    [other] = [number for number, (_, seen) in members(call).items() if seen == [second]]
    call(DescribeIdentity(identity, "sim-first"))
    call(DescribeIdentity(other, "sim-second"))
    [seen] = call(ShowIdentity(identity)).sightings
    assert seen.number == first
    name = "sim-first" if by == "name" else f"{seen.camera}/{seen.tracklet}"
    printed = run("erase", name, "--yes")
    assert "Tracklets: 1." in printed and "confirmed match" not in printed
    assert members(call)[other] == ("sim-second", [second])


def test_an_erasure_lists_the_copies_that_go_with_an_identity(confirmed, link, run, call):
    call(DescribeIdentity(confirmed[0], "sim-first"))
    link("a", "b", "--encoder", "colour", "--fresh")
    printed = run("erase", "sim-first", "--yes")
    assert "with 2 sightings" in printed and "Tracklets: 4." in printed
    assert printed.count("Its copy or confirmed match") == printed.count("in session 2") == 2


def test_a_name_that_stays_in_a_videos_path_is_told(filmed, run, call, videos):
    call(DescribeIdentity(filmed["lobby/0001"], "lobby"))
    assert f"'{videos[0]}'" in run("erase", "lobby", "--yes").partition("Not erased")[2]


def test_footage_that_retention_took_can_be_added_again(filmed, link, run, videos, monkeypatch):
    pass_days(monkeypatch, 40)
    run("retention", 30)
    run("retention", 0)
    assert link(*videos[:2], "--detector", videos[2]).keys() == filmed.keys()


def test_a_camera_keeps_one_number_when_another_is_renamed(link, tmp_path):
    draw(tmp_path, people=4, frames=2, cameras="abcd")
    link("a", "b", "--encoder", "colour")
    link("a", "--camera", "front")
    link("c", "d", "--camera", "front", "--camera", "back")
    with closing(sqlite3.connect(tmp_path / "w/log.sqlite")) as log:
        a, b, c, d = (n for (n,) in log.execute("select camera from tracklets where name = 'p0'"))
    assert (a == c, len({a, b, d})) == (True, 3)


def test_a_restored_backup_has_its_pictures(filmed, run, rlgui, call, tmp_path):
    run("backup", "copy.zip")
    shutil.rmtree(tmp_path / "w")
    assert rlgui("restore", "copy.zip", "--workspace", "there")[0] == 0
    with engine_of(tmp_path / "there") as engine:
        made = engine.call
        assert len(made(ShowPictures(1, (0, 12)))) == 2
        assert made(ShowVideo(1, 0.0))
        made(SaveClip(1, 0, tmp_path / "clip.mp4"))
    assert (tmp_path / "clip.mp4").stat().st_size


def test_an_onnx_file_is_an_encoder_and_another_encoder_is_refused(link, rlgui, tmp_path):
    draw(tmp_path, people=8, frames=4)
    nodes = [("AveragePool", "x", "y", {"kernel_shape": [32, 128], "strides": [32, 128]})]
    found = link("a", "b", "--encoder", save_onnx(tmp_path / "e.onnx", nodes, {}, [3, 3, 256, 128]))
    assert [found[f"a/p{at}"] for at in range(8)] == [found[f"b/p{at}"] for at in range(8)]
    assert len(set(found.values())) == 8
    code, printed = rlgui(
        "reid", "link", "a", "--encoder", "colour", "--out", "o", "--workspace", "w"
    )
    assert code and "--fresh" in printed
