import json
import shutil

import pytest
from footage import Footage, draw, reopened
from helpers import read_rows, write_rows
from privacy import held_in, look_often, pass_days

from rlgui.engine.cameras.session import CameraSession
from rlgui.protocol.reid.settings import ERASED
from rlgui.store.privacy import retention
from rlgui.store.workspace import Workspace


def match(rlgui, tmp_path, *options):
    code, printed = rlgui(
        "reid", "match", "a", "b", "--out", "out.csv", "--device", "cpu", *options
    )
    assert code == 0, printed
    return read_rows(tmp_path / "out.csv")


@pytest.fixture
def model(rlgui, tmp_path):
    draw(tmp_path)
    for tracklet in tmp_path.glob("[ab]/*"):
        shutil.copytree(tracklet, tmp_path / "people" / tracklet.name / tracklet.parent.name)
    code, printed = rlgui("reid", "train", "people", "--out", "model", "--encoder", "colour")
    assert (code, printed.splitlines()[0]) == (0, "Trained on 16 tracklets of 8 people.")
    return tmp_path / "model"


def test_match_needs_no_labels_and_repeats_exactly(rlgui, tmp_path):
    draw(tmp_path, names="00{}")
    rows = match(rlgui, tmp_path, "--encoder", "colour")
    assert list(rows[0]) == ["query", "gallery", "rank", "score", "decision", "images"]
    assert [row["rank"] for row in rows] == list("12345678") * 8
    assert [(r["query"], r["gallery"]) for r in rows[::8]] == [(f"00{n}",) * 2 for n in range(8)]
    assert match(rlgui, tmp_path, "--encoder", "colour") == rows
    every = match(rlgui, tmp_path, "--encoder", "colour", "--all-frames")
    assert {row["images"] for row in every} == {"24"}


def test_strictness_turns_same_into_unsure_and_says_what_was_not_asked(rlgui, tmp_path):
    Footage(45, nuisance=0.3).only(range(30), range(15, 45)).save(tmp_path)
    lax, strict = (
        [row["decision"] for row in match(rlgui, tmp_path, "--strictness", strictness)[::30]]
        for strictness in (-4, 4)
    )
    assert lax.count("same") > strict.count("same")
    printed = rlgui("reid", "match", "a", "b", "--out", "o.csv", "--strictness", 4, "--budget", 0)[
        1
    ]
    assert f"{strict.count('unsure')} unsure, 0 for review" in printed
    assert f"no room to ask about: {strict.count('unsure')}" in printed
    assert rlgui("reid", "match", "a", "b", "--out", "o.csv", "--strictness", "nan")[0] != 0


def test_a_resumed_follow_keeps_its_controls_unless_they_are_given(rlgui, tmp_path, monkeypatch):
    draw(tmp_path, frames=2)
    monkeypatch.setattr("rlgui.inputs.quiet_period.SETTLE_SECONDS", 0)
    # With nothing to watch, the run ends once it has matched what is there.
    monkeypatch.setattr(CameraSession, "follows", False)

    def controls_after(*options):
        match(rlgui, tmp_path, "--follow", "--encoder", "colour", "--workspace", "w", *options)
        with Workspace(tmp_path / "w") as workspace:
            session = reopened(workspace, 1)
            return session.settings.strictness, session.settings.budget, session.settings.effort

    assert controls_after("--strictness", 3, "--budget", 0.5, "--effort", 0.2) == (3, 0.5, 0.2)
    assert controls_after() == (3, 0.5, 0.2)
    assert controls_after("--strictness", 0, "--effort", 1) == (0, 0.5, 1)
    assert controls_after("--budget", 0) == (0, 0, 1)


def test_retention_runs_while_a_follow_waits(rlgui, tmp_path, monkeypatch):
    draw(tmp_path, people=2, frames=2, names="secret{}")
    monkeypatch.setattr("rlgui.inputs.quiet_period.SETTLE_SECONDS", 0)
    look_often(monkeypatch)
    with Workspace(tmp_path / "w") as workspace:
        retention.set_retention(workspace, 1)

    def nothing_comes(_):
        if retention.today() == started:
            pass_days(monkeypatch, 3)

    until_erased = property(lambda session: bool((session.cameras != ERASED).any()))
    started = retention.today()
    monkeypatch.setattr("rlgui.engine.cameras.ranker.FolderWatcher.due", nothing_comes)
    monkeypatch.setattr(CameraSession, "follows", until_erased)
    options = "--follow", "--encoder", "colour", "--workspace", "w", "--out", "out.csv"
    code, printed = rlgui("reid", "match", "a", "b", *options)
    assert (code, "lay idle" in printed, b"secret" in held_in(tmp_path / "w")) == (0, True, False)


def test_score_gives_open_set_rates_worked_by_hand(rlgui, tmp_path):
    firsts = {"a": "a same", "b": "a same", "c": "c unsure", "x": "a same", "y": "b different"}
    rows = [
        {"query": f"q{query}", "gallery": person, "rank": rank, "decision": decision}
        for query, (first, said) in zip(firsts, map(str.split, firsts.values()), strict=True)
        for rank, person in enumerate([first, *sorted({*"abc"} - {first})], 1)
        for decision in [said if rank == 1 else "different"]
    ]
    truth = [{"tracklet": f"q{person}", "person": person, "camera": 1} for person in firsts]
    truth += [{"tracklet": person, "person": person, "camera": 2} for person in "abc"]

    def scored(rows):
        files = write_rows(tmp_path / "m.csv", rows), write_rows(tmp_path / "truth.csv", truth)
        code, printed = rlgui("reid", "score", *files)
        assert code == 0, printed
        return printed

    assert (
        "absent people called same 0.500 (1 of 2), true matches called same 0.333 (1 of 3), "
        "unsure 0.200 (1 of 5)"
    ) in scored(rows)
    assert scored(rows[9:]).startswith(
        "At rank 1: absent people called same 0.500 (1 of 2), unsure"
    )
    ranks_alone = scored([{k: v for k, v in row.items() if k != "decision"} for row in rows])
    assert "3 queries: rank-1 0.667" in ranks_alone
    assert "called same" not in ranks_alone


def test_a_model_is_safetensors_and_json_and_names_its_encoder(rlgui, tmp_path, model):
    assert sorted(path.suffix for path in model.iterdir()) == [".json", ".safetensors"]
    rows = match(rlgui, tmp_path, "--model", model)
    assert all((row["query"] == row["gallery"]) == (row["rank"] == "1") for row in rows)

    def refusal(*cameras):
        code, printed = rlgui("reid", "match", *cameras, "--model", model, "--out", "out.csv")
        assert (code, read_rows(tmp_path / "out.csv")) == (1, rows)
        return printed

    Footage(8).save(tmp_path / "arrays")
    assert "model: was made with the encoder colour" in refusal("arrays/a", "arrays/b")
    next(model.glob("*.safetensors")).write_bytes(b"cut short")
    assert ".safetensors: is damaged" in refusal("a", "b")
    description = json.loads((model / "model.json").read_text())
    (model / "model.json").write_text(json.dumps(description | {"format": 99}))
    assert "newer rlgui" in refusal("a", "b")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("match", "a", "a"), "is both the query and the gallery"),
        (("match", "a", "b", "--profile", "paper"), "The paper profile needs a model"),
        (("match", "a", "b", "--model", "a"), "a: is not a model"),
        (("train", "a"), "It needs <person>/<tracklet>/<frames>"),
    ],
)
def test_refusals(rlgui, tmp_path, arguments, message):
    draw(tmp_path, frames=1)
    code, printed = rlgui("reid", *arguments, "--out", "out")
    assert code == 1
    assert message in printed
    assert not (tmp_path / "out").exists()


def test_score_tells_equal_names_apart_and_gives_the_trapezoid_figure(rlgui, tmp_path):
    people = {"door": "AB", "hall": "BA"}
    truth = [
        {"tracklet": at, "person": person, "camera": camera}
        for camera, seen in people.items()
        for at, person in enumerate(seen)
    ]
    rows = [{"query": 0, "gallery": at, "rank": at + 1} for at in (0, 1)]
    files = write_rows(tmp_path / "m.csv", rows), write_rows(tmp_path / "t.csv", truth)
    said = rlgui("reid", "score", *files)[1]
    # The one right match is second: a precision of ½ there, and of 0 just before.
    for part in ("rank-1 0.000", "mAP 0.500", "precision: 0.250", "taken to be from 'door'"):
        assert part in said
    assert "taken to be" not in rlgui("reid", "score", *files, "--query-camera", "hall")[1]
    assert "no camera 'yard'" in rlgui("reid", "score", *files, "--query-camera", "yard")[1]
