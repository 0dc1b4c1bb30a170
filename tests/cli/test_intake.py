"""The commands that bring the user's own data, and the public sets, in."""

import hashlib
import http.server
import signal
import subprocess
import sys
import threading
import time
import zipfile
from dataclasses import replace
from functools import partial

import pytest
from footage import film
from forms import FORMS, resaved
from helpers import ENROL, REAL, ROOT, STREAM, needs_real_data, read_rows, write_rows

from rlgui.protocol.datasets import CATALOGUE

COMMAND = [sys.executable, "-m", "rlgui", "verify", str(ENROL)]


def scores(rlgui, tmp_path, enrol, stream, *options):
    code, printed = rlgui("verify", enrol, stream, "--out", "out.csv", *options)
    assert code == 0, printed
    return [row["score"] for row in read_rows(tmp_path / "out.csv")]


def test_every_form_gives_exactly_the_clean_scores(rlgui, tmp_path):
    short = write_rows(tmp_path / "short.csv", read_rows(STREAM)[:30])
    clean = scores(rlgui, tmp_path, ENROL, short)
    for form in FORMS:
        files = [resaved(path, form, tmp_path) for path in (ENROL, short)]
        assert scores(rlgui, tmp_path, *files) == clean, form


def test_columns_can_be_chosen_and_checked(rlgui, tmp_path):
    names = {"subject": "badge", "claimed": "says"}
    files = [
        write_rows(
            tmp_path / path.name,
            [{names.get(k, k): v for k, v in row.items()} for row in read_rows(path)],
        )
        for path in (ENROL, STREAM)
    ]
    code, printed = rlgui("check", *files)
    assert (code, "(--person)" in printed) == (1, True)
    roles = "--person", "badge", "--claim", "says"
    code, printed = rlgui("check", *files, *roles, "--ignore", "flight*")
    assert (code, "claim: 'says'" in printed) == (0, True)
    assert "People: 5. Features: 10. Samples to enrol on: 100. Claims to check: 240." in printed
    assert scores(rlgui, tmp_path, *files, *roles) == scores(rlgui, tmp_path, ENROL, STREAM)


def test_standard_input_to_standard_output(rlgui, tmp_path):
    # A pipe is live, and so has holds that a finished file has not.
    command = [*COMMAND, "-", "--out", "-", "--workspace", tmp_path / "piped", "--hold-after", "0"]
    done = subprocess.run(
        command, input=STREAM.read_bytes().rstrip(), capture_output=True, timeout=120
    )
    (tmp_path / "piped.csv").write_bytes(done.stdout)
    piped = [row["score"] for row in read_rows(tmp_path / "piped.csv")]
    assert piped == scores(rlgui, tmp_path, ENROL, STREAM), done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="it has no signals to send")
def test_a_followed_file_survives_a_kill_and_a_stop(rlgui, tmp_path):
    content, feed, out = STREAM.read_bytes(), tmp_path / "feed.csv", tmp_path / "live.csv"
    command = [*COMMAND, feed, "--follow", "--out", out, "--workspace", tmp_path / "live"]
    command += ["--hold-after", "0"]
    for end, ending in ((len(content) // 2, signal.SIGKILL), (len(content), signal.SIGINT)):
        feed.write_bytes(content[:end])
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            try:
                deadline = time.monotonic() + 120
                while not out.exists() or out.read_bytes().count(b"\n") < content[:end].count(
                    b"\n"
                ):
                    assert process.poll() is None and time.monotonic() < deadline
                    time.sleep(0.05)
            finally:
                process.send_signal(ending)
    assert process.returncode == 0
    assert [row["score"] for row in read_rows(out)] == scores(rlgui, tmp_path, ENROL, STREAM)


def test_the_example_key_log_becomes_features(rlgui, tmp_path):
    code, printed = rlgui("features", "keys", ROOT / "data/simulated-keys.csv", "--out", "a.csv")
    assert (code, "1 of 41 entries have typos" in printed) == (0, True)
    assert list(read_rows(tmp_path / "a.csv")[0])[:6] == [
        "source",
        "subject",
        "simulated",
        "session",
        "rep",
        "hold 1 l",
    ]


def test_videos_are_cut_matched_and_scored(rlgui, tmp_path):
    for name in "ab":
        assert rlgui("tracklets", "video", *film(tmp_path / f"{name}.avi"), "--out", name)[0] == 0
    rlgui("reid", "match", "a", "b", "--encoder", "colour", "--out", "m.csv")
    rows = read_rows(tmp_path / "m.csv")
    assert [row["gallery"] for row in rows[::6]] == [f"000{n}" for n in range(1, 7)]
    write_rows(tmp_path / "m.csv", [row | {"query": "q" + row["query"]} for row in rows])
    truth = [
        {"tracklet": f"{q}000{n}", "person": n, "camera": q} for q in ("q", "") for n in range(1, 7)
    ]
    printed = rlgui("reid", "score", "m.csv", write_rows(tmp_path / "truth.csv", truth))[1]
    assert "6 queries: rank-1 1.000" in printed


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    """Serves a made-up set from loopback, in the place of MotionSense."""
    served, digest = tmp_path / "served", hashlib.sha256()
    served.mkdir()
    with zipfile.ZipFile(served / "set.zip", "w") as archive:
        for name in ("wlk_1/sub_1.csv", "wlk_1/sub_2.csv"):
            archive.writestr(f"../top/{name}", name)
            digest.update(name.encode() + hashlib.sha256(name.encode()).digest())
        archive.writestr("top/jog_1/sub_1.csv", "not wanted")
    with zipfile.ZipFile(served / "changed.zip", "w") as archive:
        for name in ("wlk_1/sub_1.csv", "wlk_1/sub_2.csv"):
            archive.writestr(name, "other")
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=served)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        address = f"http://127.0.0.1:{server.server_port}"
        made_up = replace(
            CATALOGUE["motionsense"], url=f"{address}/set.zip", count=2, digest=digest.hexdigest()
        )
        monkeypatch.setitem(CATALOGUE, "motionsense", made_up)
        yield address
        server.shutdown()


def test_a_set_is_downloaded_checked_and_listed(rlgui, publisher):
    folder = CATALOGUE["motionsense"].folder
    for name, message in (
        ("changed.zip", "is not the published"),
        ("gone.zip", "downloaded (404)"),
    ):
        code, printed = rlgui("data", "get", "motionsense", "--from", f"{publisher}/{name}")
        assert (code, message in printed, list(folder.parent.iterdir())) == (1, True, [])
    for _ in range(2):
        code, printed = rlgui("data", "get", "motionsense")
        assert (code, "Terms: MIT" in printed, "Credit: Malekzadeh" in printed) == (0, True, True)
    assert sorted(path.name for path in folder.rglob("*")) == ["sub_1.csv", "sub_2.csv", "wlk_1"]
    assert str(folder) in rlgui("data", "list")[1]


@needs_real_data
@pytest.mark.parametrize("name", CATALOGUE)
def test_real_copies_pass_their_checks(rlgui, name):
    code, printed = rlgui("data", "get", name, "--from", REAL / name)
    assert code == 0, printed
