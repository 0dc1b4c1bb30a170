import os
import shutil
import subprocess
import sys
import threading
from contextlib import nullcontext

import pytest
from helpers import ENROL, ROOT, STREAM, read_rows, renamed, write_rows


def verify(rlgui, tmp_path, *options, enrol=ENROL, stream=STREAM):
    code, printed = rlgui("verify", enrol, stream, "--out", "out.csv", "--device", "cpu", *options)
    assert code == 0, printed
    return read_rows(tmp_path / "out.csv"), printed


@pytest.mark.parametrize("profile", ["default", "paper"])
def test_verify_writes_a_decision_for_each_row_and_repeats_exactly(rlgui, tmp_path, profile):
    options = "--simulate-operator", "--profile", profile, "--budget", 0.05
    rows, printed = verify(rlgui, tmp_path, *options)
    assert "Session 1 (simulated data)" in printed
    assert list(rows[0])[:6] == ["claimed", "score", "decision", "asked", "answer", "final"]
    assert 0 < sum(row["asked"] == "1" for row in rows) <= 3 + 0.05 * 240  # it starts with 3
    for row, source in zip(rows, read_rows(STREAM), strict=True):
        truth = ("yes", "accept") if source["subject"] == source["claimed"] else ("no", "reject")
        assert row["claimed"] == source["claimed"]
        assert (row["answer"], row["final"]) == (
            truth if row["asked"] == "1" else ("", row["decision"])
        )
    assert verify(rlgui, tmp_path, *options)[0] == rows
    assert verify(rlgui, tmp_path, *options, "--seed", 1)[0] != rows


def test_later_rows_change_no_outcome(rlgui, tmp_path):
    short = write_rows(tmp_path / "short.csv", read_rows(STREAM)[:100])
    whole, _ = verify(rlgui, tmp_path, "--simulate-operator")
    assert verify(rlgui, tmp_path, "--simulate-operator", stream=short)[0] == whole[:100]


def test_with_no_policy_and_edits_only_answers_teach_nothing(rlgui, tmp_path):
    def scores(*options):
        return [row["score"] for row in verify(rlgui, tmp_path, "--edits-only", *options)[0]]

    assert (
        scores()
        == scores("--simulate-operator", "--policy", "none")
        != scores("--simulate-operator")
    )


def test_bad_rows_and_strangers_are_flagged_and_the_stream_goes_on(rlgui, tmp_path):
    rows = read_rows(STREAM)[:4]
    rows[1]["hold a"], rows[2]["claimed"] = "NaN", "nobody"
    out, printed = verify(rlgui, tmp_path, stream=write_rows(tmp_path / "bad.csv", rows))
    assert [(row["decision"], row["score"]) for row in out[1:3]] == [
        ("invalid", ""),
        ("not_enrolled", ""),
    ]
    assert out[3]["score"]
    assert "bad.csv, row 3: 'hold a' is 'NaN', not a finite number" in printed
    assert "'nobody' (1)" in printed


def test_decisions_keep_ids_and_disarm_formulas(rlgui, tmp_path):
    names = {"sim-01": "007", "sim-02": "=1+1"}
    enrol, stream = (renamed(source, tmp_path / source.name, names) for source in (ENROL, STREAM))
    rows, _ = verify(rlgui, tmp_path, enrol=enrol, stream=stream)
    assert {"007", "\t=1+1"} < {row["claimed"] for row in rows}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("absent.csv", STREAM), "absent.csv: cannot be read"),
        ((ENROL, ENROL), "there is no column 'claimed'"),
        ((ENROL, "out.csv"), "is also an input"),
        ((ENROL, STREAM, "--workspace", "out.csv/inside"), "cannot be written"),
        ((ENROL, "blind.csv", "--simulate-operator"), "no column 'subject'"),
        ((ENROL, STREAM, "--budget", "nan"), "Invalid value for '--budget'"),
        ((ENROL, STREAM, "--budget", "10"), "Invalid value for '--budget'"),
    ],
)
def test_a_refusal_is_a_message_and_keeps_the_old_output(rlgui, tmp_path, arguments, message):
    (tmp_path / "out.csv").write_text("old")
    (tmp_path / "blind.csv").write_text(
        STREAM.read_text("utf-8").replace("subject", "note"), "utf-8"
    )
    code, printed = rlgui("verify", *arguments, "--out", "out.csv")
    assert code != 0
    assert message in printed
    assert (tmp_path / "out.csv").read_text() == "old"


def test_export_takes_all_sessions_or_one(rlgui, tmp_path):
    assert "not a workspace" in rlgui("export", "--out", "log.csv", "--workspace", "w")[1]
    for _ in range(2):
        verify(rlgui, tmp_path, "--workspace", "w")
    assert rlgui("--workspace", "w", "export", "--out", "log.csv")[0] == 0
    assert [row["session"] for row in read_rows(tmp_path / "log.csv")] == ["1"] * 240 + ["2"] * 240
    rlgui("export", "--out", "log.csv", "--workspace", "w", "--session", 2)
    assert {row["session"] for row in read_rows(tmp_path / "log.csv")} == {"2"}


def test_features_gait_keeps_the_path_as_given(rlgui, tmp_path):
    shutil.copy(ROOT / "data/simulated-walk.csv", tmp_path / "walk.csv")
    assert rlgui("features", "gait", "./walk.csv", "--rate", 50, "--out", "gait.csv")[0] == 0
    rows = read_rows(tmp_path / "gait.csv")
    assert ({row["source"] for row in rows}, "subject" in rows[0]) == ({"./walk.csv"}, False)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({}, "There is no display"),
        ({"DISPLAY": "/no/such/display:0"}, "There is no display at"),
        ({"QT_QPA_PLATFORM": "absent"}, "apt-get install"),
    ],
)
def test_without_a_display_it_names_the_headless_commands(rlgui, monkeypatch, variables, message):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    code, printed = rlgui()
    assert code == 1
    assert message in printed
    assert "rlgui verify" in printed


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("rlgui.cli", {"torch", "numpy", "PySide6", "sqlalchemy"}),
        ("rlgui.ui.app", {"torch", "sqlalchemy"}),
    ],
)
def test_help_and_the_first_window_wait_for_no_heavy_library(module, unwanted):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not unwanted & set(loaded.stdout.split())


ON_A_SCREEN = """
import os, pathlib, signal, sys, threading, time
from rlgui.cli import main
def close_once_enrolled():
    while not logged():
        time.sleep(0.1)
    os.kill(os.getpid(), signal.SIGTERM)
def logged():
    return any(b"sim-05" in path.read_bytes() for path in pathlib.Path("w").glob("*-wal"))
threading.Thread(target=close_once_enrolled, daemon=True).start()
main()
"""


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="Xvfb is not installed")
def test_the_console_opens_on_a_real_x_server_and_closes_cleanly(tmp_path):
    """Offscreen tests would miss a system library that only the X11 plugin needs."""
    environment = os.environ | {"QT_QPA_PLATFORM": "xcb"}
    command = [
        "xvfb-run",
        "-a",
        sys.executable,
        "-c",
        ON_A_SCREEN,
        "open",
        ENROL,
        STREAM,
        "--workspace",
        "w",
    ]
    done = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Traceback" not in done.stdout + done.stderr
    assert (tmp_path / "w/log.sqlite").stat().st_size > 10_000


@pytest.mark.parametrize("command", ["verify", "identify"])
def test_a_resumed_feed_keeps_what_no_flag_changes(rlgui, monkeypatch, command):
    stopped = threading.Event()
    stopped.set()
    monkeypatch.setattr("rlgui.cli.verify.stoppable", lambda _: nullcontext(stopped))

    def follow(*flags):
        return rlgui(command, ENROL, STREAM, "--follow", "--out", "o.csv", *flags)[1]

    follow("--strictness", 3, "--budget", 0.3)
    assert "at strictness 3 and budget 0.3" in follow()
    assert "at strictness 0 and budget 0.3" in follow("--strictness", 0)
    assert "at strictness 0 and budget 0;" in follow("--budget", 0)


def test_extreme_numbers_and_dates_and_a_wrong_folder_are_no_fault(rlgui, tmp_path):
    rlgui("verify", ENROL, STREAM, "--out", "out.csv", "--workspace", "w")
    span = "--since", "0001-01-01", "--until", "9999-12-31"
    assert rlgui("export", "--out", "all.csv", *span, "--workspace", "w")[0] == 0
    assert len(read_rows(tmp_path / "all.csv")) == len(read_rows(STREAM))
    code, said = rlgui("erase", "x", "--session", 10**20, "--workspace", "w")
    assert (code, "Invalid value for '--session'" in said) == (2, True)
    (tmp_path / "photos").mkdir()
    assert "no workspace" in rlgui("people", "list", "--workspace", "photos")[1]
    assert not any((tmp_path / "photos").iterdir())
