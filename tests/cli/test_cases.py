"""A case from its footage to a pack, by commands and requests. The people are simulated."""

import hashlib
import shutil
import sqlite3
import subprocess
from contextlib import closing
from datetime import datetime

import av
import numpy as np
import pytest
import torch
from footage import draw, passing
from helpers import read_rows
from PIL import Image
from privacy import held_in, pass_days

from rlgui.cli.engine import engine_of
from rlgui.errors import Conflict, RlguiError
from rlgui.inputs.cameras import weights
from rlgui.protocol.access import Caller, TokenRole
from rlgui.protocol.requests.cases import ShowCase, ShowFrame, ShowTimeline, ShowVideo
from rlgui.protocol.requests.consoles import Join, SetOperator
from rlgui.protocol.requests.evidence import SaveStill
from rlgui.protocol.requests.identities import (
    ChooseCover,
    ConfirmSightings,
    DescribeIdentity,
    DismissIdentity,
    GiveSecondLook,
    MergeIdentities,
    ShowIdentity,
    ShowSecondLook,
    UndoEdit,
)
from rlgui.protocol.requests.searches import Scope, SearchCase
from rlgui.reid.siglip import Siglip

NINE = "2026-03-01T09:00"


@pytest.fixture
def by(tmp_path):
    def as_operator(name, request):
        with engine_of(tmp_path / "w") as engine:
            console = engine.call(Join()).console
            engine.call(SetOperator(name), console)
            return engine.call(request, console)

    return as_operator


@pytest.fixture
def found(run, tmp_path):
    def rows(*arguments):
        printed = run("reid", "find", *arguments, "--out", "found.csv")
        return read_rows(tmp_path / "found.csv"), printed

    return rows


def seen_by(call, identity):
    return [each.number for each in call(ShowIdentity(identity)).sightings]


def test_footage_is_listed_with_its_digest_and_the_origin_of_its_time(filmed, run, videos):
    lobby, yard = run("footage", "list").splitlines()[1:]
    assert hashlib.sha256(videos[0].read_bytes()).hexdigest() in lobby
    assert "the file's metadata" in lobby and "Not known" in yard
    run("cases", "edit", 1, "--name", "Break-in", "--reference", "26/17")
    assert run("cases", "list").splitlines()[1].split() == ["1", "Break-in", "26/17", "2", "13"]


def test_a_new_start_and_camera_reach_the_sightings_and_outlast_adding_again(
    filmed, run, link, call, videos
):
    run("footage", "edit", 1, "--camera", "hall", "--began", "2026-03-02T10:00+00:00")
    link(videos[0], "--detector", videos[2])
    seen = call(ShowIdentity(filmed["lobby/0002"])).sightings
    [first] = [each for each in seen if each.label == "hall/0002"]
    assert first.moment == datetime.fromisoformat("2026-03-02T10:00:02+00:00")
    view = call(ShowCase())
    assert (view.name, view.footage[0].began_from) == ("hall, yard", "an operator")


def test_footage_that_was_added_by_mistake_leaves_nothing(
    filmed, run, link, call, videos, tmp_path
):
    call(DescribeIdentity(red := filmed["lobby/0001"], "the courier"))
    before = seen_by(call, red)
    link(wrong := passing(tmp_path / "holiday.mp4", [5, 0]), "--detector", videos[2])
    crop = next(tmp_path.glob("w/footage/*/holiday/0001/*.jpg")).read_bytes()
    assert "with its 2 sightings" in run("footage", "remove", 3, "--yes")
    held, digest = held_in(tmp_path / "w"), hashlib.sha256(wrong.read_bytes()).hexdigest()
    assert not [each for each in (crop, b"holiday", digest.encode()) if each in held]
    assert (call(ShowCase()).sightings, seen_by(call, red)) == (13, before)
    run("audit", "verify")
    assert len(link(wrong, "--detector", videos[2])) == 2


def test_footage_goes_into_the_case_that_is_named(link, call, rlgui, tmp_path):
    draw(tmp_path, people=4, frames=2, cameras="abc")
    for camera in "ab":
        link(camera, "--encoder", "colour", "--fresh", "--name", f"case {camera}")
    link("c", "--session", 1)
    assert (call(ShowCase(1)).name, call(ShowCase(1)).cameras) == ("case a", ("a", "c"))
    code, printed = rlgui("reid", "link", "c", "--session", 9, "--out", "o", "--workspace", "w")
    assert code == 1 and "There is no case 9" in printed


@pytest.mark.parametrize("how", ["deletion", "retention", "removal, and then retention"])
def test_a_case_goes_with_its_name_footage_and_searches(
    filmed, run, found, link, videos, monkeypatch, tmp_path, how
):
    link(passing(tmp_path / "nobody.mp4", []), "--detector", videos[2])
    run("cases", "edit", 1, "--name", "Break-in", "--reference", "26/17")
    found("--camera", "lobby")
    if how == "deletion":
        run("cases", "delete", 1, "--yes")
    else:
        for number in (1, 2, 3) if how != "retention" else ():
            run("footage", "remove", number, "--yes")
        pass_days(monkeypatch, 40)
        run("retention", 30)
    held = held_in(tmp_path / "w")
    assert not [each for each in (b"Break-in", b"26/17", b"lobby", b"nobody") if each in held]
    assert not list(tmp_path.glob("w/footage/*"))
    run("audit", "verify")


def test_a_move_holds_and_is_undone_and_redone(filmed, call):
    red, blue = filmed["lobby/0001"], filmed["lobby/0003"]
    before = seen_by(call, red), seen_by(call, blue)
    moved = call(ShowIdentity(red)).identity.cover
    call(ConfirmSightings(blue, (moved,)))
    after = seen_by(call, red), seen_by(call, blue)
    assert set(after[0]) == set(before[0]) - {moved} and set(after[1]) == {*before[1], moved}
    assert call(ShowCase()).undo == f"moving 1 sighting to Identity {blue}"
    call(UndoEdit(1))
    assert (seen_by(call, red), seen_by(call, blue), call(ShowCase()).undo) == (*before, "")
    assert call(ShowIdentity(red)).identity.cover == moved
    call(UndoEdit(1, redo=True))
    assert (seen_by(call, red), seen_by(call, blue)) == after


def test_redo_brings_back_a_name_and_a_cover_until_there_is_a_new_edit(filmed, call):
    def state():
        identity = call(ShowIdentity(red)).identity
        return identity.name, identity.cover

    red = filmed["lobby/0001"]
    states = [state()]
    other = next(at for at in seen_by(call, red) if at != states[0][1])
    for edit in (DescribeIdentity(red, "the courier"), ChooseCover(red, other)):
        call(edit)
        states.append(state())
    assert states[2] == ("the courier", other)
    for redo, wanted in ((False, 1), (False, 0), (True, 1), (True, 2), (False, 1)):
        call(UndoEdit(1, redo))
        assert state() == states[wanted]
    call(DescribeIdentity(red, "someone"))
    with pytest.raises(Conflict, match="no edit to redo"):
        call(UndoEdit(1, redo=True))


def test_a_confirmation_is_its_own_operators_alone(filmed, call, by):
    def confirmers(identity):
        return {at: each.first for at, each in call(ShowIdentity(identity)).confirmations.items()}

    red, blue = filmed["lobby/0001"], filmed["lobby/0003"]
    first = call(ShowIdentity(red)).identity.cover
    second, third = (at for at in seen_by(call, red) if at != first)
    assert not any(confirmers(red).values()), "a simulated operator confirms nothing"
    by("analyst 1", ConfirmSightings(red, (second, third)))
    assert confirmers(red) == {first: None, second: "analyst 1", third: "analyst 1"}
    by("analyst 2", ConfirmSightings(blue, (second,)))
    assert confirmers(blue)[second] == "analyst 2"
    call(DescribeIdentity(blue, "the courier"))
    by("analyst 2", MergeIdentities(blue, (red,)))
    assert (confirmers(blue)[second], confirmers(blue)[third]) == ("analyst 2", None)


def test_confirming_a_suggestion_puts_it_under_the_name(link, call, tmp_path):
    draw(tmp_path, people=8, frames=8, cameras="abc")
    call(DescribeIdentity(named := link("a", "b", "--encoder", "colour")["a/p3"], "sim-red"))
    link("c")
    [suggested] = call(ShowIdentity(named)).suggestions
    call(ConfirmSightings(named, (suggested.number,)))
    page = call(ShowIdentity(named))
    assert (len(page.sightings), page.suggestions) == (3, ())


def test_the_player_gets_each_frame_and_everyones_box(filmed, call):
    still = call(ShowFrame(1, 2.5))
    assert (still.seconds, [box.sighting for box in still.boxes]) == (2.48, [0, 1])
    assert [call(ShowFrame(1, 2.48, step)).seconds for step in (-1, 1)] == [2.44, 2.52]
    slow, fast = (call(ShowVideo(1, 0.0, speed)) for speed in (0.5, 4))
    assert (slow[1].seconds, fast[1].seconds) == (0.04, 0.32)
    assert len(call(ShowTimeline(1))) == 13


def test_a_search_by_time_and_line_says_who_crossed_then(filmed, found):
    window = "--since", f"{NINE}:03+00:00", "--until", f"{NINE}:06+00:00"
    rows, printed = found(*window)
    assert [row["tracklet"] for row in rows] == ["0002", "0003", "0004"]
    assert "6 sightings whose time is not known" in printed
    # Each one's middle is at 46 when they come, and moves 75 pixels a second.
    rows, _ = found(*window, "--camera", "lobby", "--line", "160,0,160,128")
    assert [(row["tracklet"], row["when"][-2:]) for row in rows] == [("0002", "03"), ("0003", "05")]
    assert not found("--camera", "lobby", "--line", "160,0,160,20")[0]
    assert not found("--camera", "yard", "--zone", "290,0,320,128")[0]
    assert len(found("--camera", "yard", "--zone", "210,128,200,0")[0]) == 6


def test_a_search_says_who_was_with_someone(filmed, found):
    rows, _ = found("--with", filmed["lobby/0005"])
    assert {int(row["identity"]) for row in rows} == {filmed["lobby/0004"], filmed["lobby/0006"]}


@pytest.mark.parametrize(
    ("scope", "cause"),
    [
        (Scope(camera="roof"), "has no camera 'roof'"),
        (Scope(zone=(0, 0, 9, 9)), "Say which camera"),
        (Scope(*(datetime(2026, 3, day).astimezone() for day in (2, 1))), "ends before it begins"),
    ],
)
def test_a_search_that_cannot_be_made_says_why(filmed, call, scope, cause):
    with pytest.raises(RlguiError, match=cause):
        call(SearchCase(scope=scope))


def test_a_description_ranks_identities_and_is_indexed_once(filmed, by_colour, found, run):
    assert not by_colour.seen
    found("--text", "in red")
    indexed = by_colour.seen
    for words, label in (("in red", "lobby/0001"), ("in green", "lobby/0002")):
        rows, printed = found("--text", words)
        assert (int(rows[0]["identity"]), len(rows), by_colour.seen) == (filmed[label], 5, indexed)
    assert "shortlist" in printed and list(rows[0])[:5] == [
        "rank",
        "identity",
        "camera",
        "tracklet",
        "score",
    ]
    [*_, line] = (each for each in run("audit", "list").splitlines() if "search case" in each)
    assert "in green" in line and "session 1" in line


def test_an_erasure_reaches_the_index_and_the_searches(
    filmed, by_colour, found, run, call, tmp_path
):
    def indexed():
        with closing(sqlite3.connect(tmp_path / "w/log.sqlite")) as log:
            return len(
                log.execute("select 1 from features where encoder like '%siglip%'").fetchall()
            )

    call(DescribeIdentity(filmed["lobby/0001"], "the courier"))
    found("--text", "the courier in red")
    before = indexed()
    run("erase", "the courier", "--yes")
    assert b"courier" not in held_in(tmp_path / "w")
    assert 0 < indexed() < before and "seals hold" in run("audit", "verify")


def test_without_the_model_a_description_says_how_to_get_it(filmed, rlgui, monkeypatch):
    def offline(*_, **__):
        raise OSError

    monkeypatch.setattr(weights, "try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr(weights, "hf_hub_download", offline)
    code, printed = rlgui("reid", "find", "--text", "in red", "--workspace", "w")
    assert code == 1 and "huggingface.co/google/siglip" in printed and "the folder" in printed


def test_a_siglip_folder_gives_vectors_for_pictures_and_long_words(tmp_path):
    import tokenizers
    import transformers

    small = {
        "hidden_size": 8,
        "intermediate_size": 8,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
    }
    config = transformers.SiglipConfig(
        text_config=small | {"vocab_size": 4, "max_position_embeddings": 12},
        vision_config=small | {"image_size": 32, "patch_size": 16},
    )
    transformers.SiglipModel(config).save_pretrained(tmp_path)
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel({"?": 0, "red": 2, "blue": 3}, "?"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    words.save(str(tmp_path / "tokenizer.json"))
    model = Siglip(tmp_path, torch.device("cpu"))
    vectors = model.of_pictures(np.zeros((2, *model.size, 3), np.uint8))
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 1], abs=1e-5)
    assert np.abs(model.of_words("red " * 40) - model.of_words("blue")).max() > 1e-4


def test_a_pack_proves_its_sources_and_its_own_files(filmed, run, by, call, videos, tmp_path):
    green = filmed["lobby/0002"]
    by("analyst 1", ConfirmSightings(green, (1,)))
    run("cases", "edit", 1, "--reference", "<26/17>")
    more = "--author", "analyst 3", "--leave-out", "lobby/0007", "--mask", "1:0,96,320,128"
    run("reid", "pack", green, "--out", "pack", *more)
    pack, page = tmp_path / "pack", (tmp_path / "pack/report.html").read_text()
    listed = dict(line.split("  ")[::-1] for line in (pack / "SHA256SUMS").read_text().splitlines())
    assert len(listed) == 5 == sum(each.is_file() for each in pack.rglob("*")) - 1
    assert listed == {at: hashlib.sha256((pack / at).read_bytes()).hexdigest() for at in listed}
    if shutil.which("sha256sum"):
        subprocess.run(["sha256sum", "-c", "SHA256SUMS"], cwd=pack, check=True)
    for words in (
        *("analyst 3", "&lt;26/17&gt;", "Confirmed by analyst 1", "left out 1 of its 3"),
        *("One person has confirmed this identity, in 1 of 2", "according to the file&#39;s meta"),
        *(hashlib.sha256(each.read_bytes()).hexdigest() for each in videos),
    ):
        assert words in page
    ground = []
    for name in ("001", "002"):
        with av.open(pack / f"clips/{name}.mp4") as clip:
            frame = next(clip.decode(video=0)).to_ndarray(format="gray").astype(int)
        assert frame[130:].max() > 200, "it has a caption"
        ground.append(np.abs(np.diff(frame[104:124], axis=1)).max() > 25)
    assert ground == [True, False], "the scene is sharp, but under the mask in the lobby"


def test_nothing_is_cut_from_a_video_that_has_changed(link, run, videos, tmp_path):
    video = passing(tmp_path / "hall.mp4", [0])
    [identity] = link(video, "--detector", videos[2], "--encoder", "colour").values()
    passing(video, [1])
    assert "has changed since it was added" in run("reid", "pack", identity, "--out", "pack")
    assert sorted(each.name for each in (tmp_path / "pack").iterdir()) == [
        "SHA256SUMS",
        "report.html",
    ]
    assert "CHANGED" in (tmp_path / "pack/report.html").read_text()


@pytest.mark.parametrize("agrees", [True, False])
def test_a_second_look_is_blind_and_by_someone_else(filmed, by, call, run, tmp_path, agrees):
    own = seen_by(call, red := filmed["lobby/0001"])
    with pytest.raises(Conflict, match="Nobody has confirmed"):
        by("analyst 2", ShowSecondLook(red))
    by("analyst 1", ConfirmSightings(red, tuple(own)))
    with pytest.raises(Conflict, match="needs another operator"):
        by("Analyst 1", GiveSecondLook(red, tuple(own), tuple(own)))
    lineup = by("analyst 2", ShowSecondLook(red))
    theirs = [at for at in lineup.sightings if at in own]
    assert (len(theirs), len(lineup.sightings)) == (2, 6)
    by("analyst 2", GiveSecondLook(red, lineup.sightings, tuple(theirs[not agrees :])))
    run("reid", "report", red, "--out", "red.html")
    page = (tmp_path / "red.html").read_text()
    assert ("Two people have confirmed" in page, "analyst 2 DISAGREED" in page) == (
        agrees,
        not agrees,
    )


def test_a_still_has_a_caption_and_can_hide_the_others(filmed, call, tmp_path):
    colourful = []
    for subject in (None, 1):
        call(SaveStill(1, 2.5, path := tmp_path / "still.jpg", subject))
        picture = np.asarray(Image.open(path)).astype(int)
        assert len(picture) > 128
        colourful.append(np.abs(np.diff(picture[35:90, 200:], axis=0)).max() > 60)
    assert colourful == [True, False]


def test_a_second_look_that_picks_everyone_confirms_nothing_and_a_dispute_outlasts_a_merge(
    filmed, by, call, run, tmp_path
):
    def report(identity):
        run("reid", "report", identity, "--out", "page.html")
        return (tmp_path / "page.html").read_text()

    red, blue = filmed["lobby/0001"], filmed["lobby/0003"]
    by("analyst 1", ConfirmSightings(red, tuple(seen_by(call, red))))
    shown = by("analyst 2", ShowSecondLook(red)).sightings
    by("analyst 2", GiveSecondLook(red, shown, shown))
    assert "Two people" not in report(red) and "also chose 4 sightings" in report(red)
    by("analyst 3", GiveSecondLook(red, shown, ()))
    call(DescribeIdentity(blue, "the courier"))
    assert report(call(MergeIdentities(blue, (red,)))).count("analyst 3 DISAGREED") == 3


def test_undo_spares_anothers_later_name_and_takes_back_a_restoring(filmed, by, call):
    red = filmed["lobby/0001"]
    by("analyst 1", DescribeIdentity(red, "first guess"))
    by("analyst 2", DescribeIdentity(red, "the courier"))
    with pytest.raises(Conflict, match="analyst 2 has changed"):
        by("analyst 1", UndoEdit(1))
    for edit, dismissed in (
        (DismissIdentity(red), True),
        (DismissIdentity(red, False), False),
        (UndoEdit(1), True),
    ):
        call(edit)
        assert call(ShowIdentity(red)).identity.dismissed == dismissed


def test_a_console_elsewhere_is_told_no_folder(filmed, tmp_path, videos):
    with engine_of(tmp_path / "w") as client:
        submit, caller = client.engine.host.submit, Caller("day", TokenRole.OPERATOR)
        for request in (ShowCase(), ShowIdentity(filmed["lobby/0001"]), SearchCase()):
            told = str(submit(request, caller, None).result())
            assert "lobby.mp4" in told and str(videos[0].parent) not in told


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (
            "reid pack 1 --out pack --mask 1:400,0,500,50",
            "outside the picture, which is 320 by 128",
        ),
        ("reid pack 1 --out pack --mask 7:0,0,50,50", "footage 7"),
        ("reid pack 1 --out pack --mask 0,0,50,50", "write a mask like"),
        ("footage edit 1 --began 9999-01-01", "between the years"),
        ("footage remove 7 --yes", "no footage 7"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(filmed, rlgui, tmp_path, command, cause):
    code, printed = rlgui(*command.split(), "--workspace", "w")
    assert code and cause in printed and not (tmp_path / "pack").exists()
