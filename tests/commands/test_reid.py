import json
import shutil

import pytest
from footage import Footage, draw
from helpers import read_rows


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
