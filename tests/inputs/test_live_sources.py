"""Addresses, clocks, streams and recorders' folders."""

import os
import shutil
import threading
import time
from contextlib import contextmanager
from itertools import count, islice

import numpy as np
import pytest
from footage import passing
from hypothesis import given
from hypothesis import strategies as st
from live import IN_A_URL, camera, epoch, send_grey, until

from rlgui.errors import RlguiError
from rlgui.inputs.live import stream as streams
from rlgui.inputs.live.address import shown_part
from rlgui.inputs.live.clock import StreamClock
from rlgui.inputs.live.recorder_folder import RecorderFolder
from rlgui.inputs.live.stream import CameraStream, webcam_device


@contextmanager
def reading(source):
    looks = []
    reader = threading.Thread(target=lambda: [looks.append(each) for each in source.looks()])
    reader.start()
    try:
        yield looks
    finally:
        source.stopping.set()
        reader.join()


def endless():
    return (at / 10 for at in count())


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("rtsp://admin:secret@10.0.0.5:554/live", "rtsp://10.0.0.5:554/…"),
        ("RTSP://admin:sec@ret@cam/live", "rtsp://cam/…"),
        ("http://cam/flv?user=admin&password=secret", "http://cam/…"),
        ("rtsps://[::1]:7441/secret", "rtsps://[::1]:7441/…"),
        ("webcam:0", "webcam:0"),
        ("/dev/video2", "/dev/video2"),
    ],
)
def test_only_the_host_of_an_address_is_shown(address, shown):
    assert shown_part(address) == shown


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("rtsp://admin:secret/x@cam/live", "%2F"),
        ("rtsp://admin:12#secret@cam/live", "%23"),
        ("admin:secret@cam/live", "rtsp://"),
        ("file:///secret", "rtsp://"),
        ("rtsp://admin:secret@/live", "rtsp://"),
        ("http://cam/secret\r\nHost: other", "line break"),
    ],
)
def test_a_bad_address_is_refused_and_not_quoted(address, cause):
    with pytest.raises(RlguiError, match=cause) as refusal:
        shown_part(address)
    assert "secret" not in str(refusal.value)


def test_a_webcam_has_each_systems_own_name():
    assert webcam_device("webcam:1", "linux") == ("/dev/video1", "v4l2")
    assert webcam_device("/dev/video3", "linux") == ("/dev/video3", "v4l2")
    assert webcam_device("webcam:0", "darwin") == ("0", "avfoundation")
    assert webcam_device("webcam:HD Camera", "win32") == ("video=HD Camera", "dshow")


@given(st.floats(-1e6, 1e9), st.lists(st.floats(0, 3), min_size=1, max_size=100))
def test_a_frame_that_was_held_up_keeps_its_true_time(zero, delays):
    clock, arrival = StreamClock(), 0
    for at, delay in enumerate([0, *delays]):
        taken = 1e9 + at / 25
        arrival = max(arrival, taken + delay)
        assert not clock.note(zero + at / 25, arrival)
        assert clock.time_of(zero + at / 25) == pytest.approx(taken, abs=0.02, rel=0)


@pytest.mark.parametrize(("pace", "leap"), [(0.999, -5000), (1.001, 5000)])
def test_a_cameras_drift_and_its_jumps_do_not_move_the_times(pace, leap):
    clock, jumps = StreamClock(), []
    for second in range(3600):
        stamp = pace * second + leap * (second >= 100)
        jumps += [second] * clock.note(stamp, second)
        assert clock.time_of(stamp) == pytest.approx(second, abs=0.02)
    assert jumps == [100]


def test_a_reader_that_slowly_falls_behind_is_told_so_and_keeps_true_times():
    clock = StreamClock()
    for second in range(20):
        assert not clock.note(second, 1.15 * second)
    assert (clock.is_late(19, 1.15 * 19), clock.time_of(19)) == (True, pytest.approx(19, abs=0.1))


@pytest.mark.parametrize("form", ["mpegts", "mpjpeg"])
def test_a_stream_is_read_with_this_machines_times(form):
    began = time.time()
    send = lambda socket, _: send_grey(socket, endless(), form=form)  # noqa: E731
    with camera(send) as address, reading(CameraStream(address, 5)) as looks:
        until(lambda: len(looks) >= 5)
    times = [each.at for each in looks]
    assert times == sorted(times)
    assert began - 1 < times[0] < times[-1] <= time.time()
    assert looks[-1].picture().shape == (64, 96, 3)


def test_a_camera_that_hangs_up_jumps_and_stalls_is_read_again(monkeypatch):
    def send(socket, earlier):
        if earlier == 0:
            send_grey(socket, islice(endless(), 15))
        elif earlier == 1:
            send_grey(socket, (at + 500 * (at > 1.5) for at in islice(endless(), 30)))
            stalling.wait()
        else:
            send_grey(socket, endless(), size=(48, 64))

    monkeypatch.setattr(streams, "SILENT_SECONDS", 3)
    stalling = threading.Event()
    with camera(send) as address, reading(CameraStream(address, 5)) as looks:
        until(lambda: looks and looks[-1].picture().shape == (48, 64, 3))
        stalling.set()
    causes = [cause for number, cause in dict.fromkeys(each.after for each in looks) if number]
    assert causes == ["it hung up", "its clock jumped", "it sends nothing"]


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda address: address.replace(IN_A_URL, "wrong"), "it refused the name or password"),
        (lambda address: address, "what it sends is not a live video that rlgui can read"),
        (lambda _: "webcam:99", "there is no such device"),
    ],
)
def test_a_failure_is_put_into_words_without_the_address(change, problem, capfd):
    playlist = b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.ts\n"
    with (
        camera(lambda socket, _: socket.write(playlist.ljust(2**21))) as address,
        reading(source := CameraStream(change(address), 5)),
    ):
        assert until(lambda: source.problem) == problem
    assert "viewer" not in "".join(capfd.readouterr())


def test_a_recorders_files_are_read_once_in_order_and_with_their_own_times(tmp_path):
    def record(name, age):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(video, folder / name)
        os.utime(folder / name, (time.time() - age,) * 2)

    video, folder = passing(tmp_path / "v.mp4", [0]), tmp_path / "recorder"
    for name, age in (
        ("old.mp4", 3600),
        ("b/20260301-090000.mp4", 60),
        ("a/20260301-090003.mp4", 50),
    ):
        record(name, age)
    (folder / "broken.mp4").write_bytes(b"not a video")
    os.utime(folder / "broken.mp4", (time.time() - 40,) * 2)
    with reading(first := RecorderFolder(folder, 5, tmp_path / "cursor")) as looks:
        until(lambda: len(looks) == 32)
    expected = epoch("2026-03-01T09:00:00") + np.arange(32) / 5
    assert np.array([each.at for each in looks]) - expected == pytest.approx(0, abs=1e-3)
    first.note_searched(looks[29].at)
    record("later.mp4", 30)
    with reading(RecorderFolder(folder, 5, tmp_path / "cursor")) as again:
        until(lambda: len(again) >= 18)
    assert [each.at for each in again[:2]] == [each.at for each in looks[30:]]
    ended = (folder / "later.mp4").stat().st_mtime
    assert again[2].at + 3.2 == pytest.approx(ended, abs=0.01, rel=0)
    assert "cannot be read" in again[2].after.cause
