"""A package adds a kind of sample through an entry point. Its mouse users here are simulated."""

import shutil
import subprocess
import sys
import zipfile
from contextlib import closing

import numpy as np
import pytest
from helpers import ROOT, read_rows, write_rows
from service import Service

from rlgui.inputs.modality import modalities, modality_of

_PIP = sys.executable, "-m", "pip", "--quiet"
_OFFLINE = "--no-deps", "--no-build-isolation", "--no-index"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pointer")
    source = shutil.copytree(ROOT / "examples/pointer", folder / "source")
    subprocess.run([*_PIP, "install", *_OFFLINE, "--target", folder / "site", source], check=True)
    return folder / "site"


@pytest.fixture
def pointer(installed, monkeypatch):
    monkeypatch.syspath_prepend(installed)
    modalities.cache_clear()
    yield
    modalities.cache_clear()


def stroke(person, rng):
    headings = np.cumsum(rng.normal(0, 0.05 * 2 ** (person % 3), 60))
    steps = rng.normal(5 * 2 ** (person // 3), 0.4, 60) * np.exp(1j * headings)
    return [[at / 100, place.real, place.imag] for at, place in enumerate(np.cumsum(steps))]


def test_its_files_are_verified(pointer, rlgui, tmp_path):
    rng = np.random.default_rng(0)

    def table(name, strokes):
        return write_rows(
            tmp_path / name,
            [
                {"subject": f"sim-{actual}", **more, "stroke": at, "seconds": t, "px": x, "py": y}
                for at, (actual, more) in enumerate(strokes)
                for t, x, y in stroke(actual, rng)
            ],
        )

    enrol = table("enrol.csv", [(at % 6, {}) for at in range(120)])
    stream = table("stream.csv", [(at % 6, {"claimed": "sim-0"}) for at in [0, 4, 0, 5] * 10])
    assert rlgui("verify", enrol, stream, "--hold-after", 0, "--out", "out.csv")[0] == 0
    accepted = np.array([row["decision"] == "accept" for row in read_rows(tmp_path / "out.csv")])
    assert (accepted[::2].mean() > 0.7, accepted[1::2].any()) == (True, False)
    assert "pointer in session 1" in rlgui("people", "list")[1]
    assert rlgui("features", "other", enrol, "--out", "f.csv") == (
        0,
        "Wrote 120 samples to f.csv\n",
    )


def test_its_files_are_read_as_users_save_them(pointer, rlgui, tmp_path):
    points = stroke(0, np.random.default_rng(0))
    lines = [f"{who};1;{t};{x};{y}".replace(".", ",") for who in ("a", "b") for t, x, y in points]
    lines[3] = "a;1;0,03;lost;2"
    (tmp_path / "mice.csv").write_text("\n".join(["Mice", "User;Stroke;Seconds;P_x;P_y", *lines]))
    status, said = rlgui("features", "other", "mice.csv", "--out", "f.csv")
    assert (status, "row 6: 'P_x' is 'lost'" in said) == (0, True)
    assert [row["subject"] for row in read_rows(tmp_path / "f.csv")] == ["a", "b"]
    (tmp_path / "empty.csv").write_text("subject,stroke,seconds,px,py\n")
    status, said = rlgui("features", "other", "empty.csv", "--out", "g.csv")
    assert (status != 0, "holds no whole sample" in said) == (True, True)


def test_a_door_sends_it_raw_and_the_card_has_its_labels(pointer, tmp_path):
    rng = np.random.default_rng(0)
    with closing(Service(tmp_path)) as service:
        service.must("chief", "POST /sessions", name="mice", raw="pointer")
        raw = {f"sim-{at}": [stroke(at, rng) for _ in range(20)] for at in range(6)}
        service.must("chief", "POST /sessions/1/people", raw=raw)
        replies = [
            service.ask("door", "POST /sessions/1/claims", claimed="sim-0", raw=given).json()
            for given in (stroke(0, rng), stroke(5, rng), [[1, 2]], "text")
        ]
        assert [each.get("decision") for each in replies] == ["accept", "reject", None, None]
        assert "four points or more" in replies[2]["cause"]
        card = service.must("day", "POST /consoles/show-claim", session=1, claim=replies[0]["id"])
        assert card["reasoning"]["evidence"]["labels"][0] == "Usual speed"
        assert (
            service.must("day", "POST /consoles/show-trade-off", session=1)["hold"]["rejects"] == 10
        )


def test_without_its_package_a_kind_is_refused_by_name(service):
    cause = service.ask("chief", "POST /sessions", name="mice", raw="pointer").json()["cause"]
    assert cause.endswith("'pointer' is installed. There are 'typing', 'text', 'password', 'gait'.")


@pytest.mark.parametrize(
    ("feature", "label"),
    [("UD.five.Shift.r", "Gap from “5” to “R”"), ("hold 3 i", "Holding “i” (key 3)")],
)
def test_features_are_put_into_words(feature, label):
    assert modality_of([feature]).label(feature) == label
    assert modalities()["gait"].label("acc_vertical_jerk") == "Vertical movement: jerkiness"


def test_the_wheel_has_the_resources_and_the_types(tmp_path):
    for name in ("rlgui", "resources"):
        shutil.copytree(ROOT / name, tmp_path / name)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, tmp_path)
    subprocess.run([*_PIP, "wheel", *_OFFLINE, "--wheel-dir", tmp_path, tmp_path], check=True)
    shipped = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())
    resources = (path for path in (ROOT / "resources").rglob("*.*") if path.suffix != ".pyc")
    wanted = {f"rlgui_{path.relative_to(ROOT).as_posix()}" for path in resources}
    assert shipped > wanted | {
        "rlgui/py.typed",
        "rlgui/verify/pretrained.npz",
        "rlgui/engine/handlers/claims.py",
    }
