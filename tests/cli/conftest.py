"""Commands and requests on a case of simulated people, in the workspace `w`."""

from types import SimpleNamespace

import numpy as np
import pytest
from footage import COLOURS, PEOPLE
from helpers import read_rows, write_rows

from rlgui.cli.engine import engine_of
from rlgui.engine.cameras import descriptions


@pytest.fixture
def run(rlgui):
    def must(*arguments):
        code, printed = rlgui(*arguments, "--workspace", "w")
        assert code == 0, printed
        return printed

    return must


@pytest.fixture
def link(run, tmp_path):
    """Returns each tracklet's identity."""

    def identities(*arguments):
        run("reid", "link", *arguments, "--out", "out.csv")
        rows = read_rows(tmp_path / "out.csv")
        return {f"{row['camera']}/{row['tracklet']}": int(row["identity"]) for row in rows}

    return identities


@pytest.fixture
def filmed(link, videos, tmp_path):
    """Two prompts have been answered, each about two people who wear the same trousers."""
    names = [("lobby", at) for at in range(1, 8)] + [("yard", at) for at in range(1, 7)]
    rows = [
        {"camera": camera, "tracklet": f"{at:04}", "person": person}
        for (camera, at), person in zip(names, PEOPLE, strict=True)
    ]
    answers = "--simulate-operator", write_rows(tmp_path / "truth.csv", rows), "--budget", 0.2
    return link(*videos[:2], "--detector", videos[2], "--encoder", "colour", *answers)


@pytest.fixture
def call(tmp_path):
    def once(request):
        with engine_of(tmp_path / "w") as engine:
            return engine.call(request)

    return once


@pytest.fixture
def by_colour(monkeypatch, tmp_path):
    """In SigLIP's place, a model that knows the colour of someone's top. It notes what it sees."""

    def of_pictures(pictures):
        model.seen += len(pictures)
        tops = pictures[:, 2:6, 2:6].mean((1, 2))
        return tops / np.linalg.norm(tops, axis=1, keepdims=True)

    def find():
        yield from ()
        return tmp_path

    words = {"red": COLOURS[0], "green": COLOURS[1]}
    model = SimpleNamespace(size=(16, 8), seen=0, of_pictures=of_pictures)
    model.of_words = lambda text: np.float32(words[text.split()[-1]]) / 255
    monkeypatch.setattr(descriptions, "find_describer", find)
    monkeypatch.setattr(descriptions, "_loaded", lambda *_: model)
    return model
