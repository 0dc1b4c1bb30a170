"""Video as recorders and phones save it. Each simulated frame shows its own number."""

import struct
from datetime import UTC, datetime
from fractions import Fraction

import av
import numpy as np
import pytest

from rlgui.inputs.video.reading import Video

RATE = 10
CODECS = {".mpg": "mpeg2video", ".mpeg4.avi": "mpeg4"}


def picture(number):
    image = np.random.default_rng(number).integers(100, 150, (64, 160, 3), np.uint8)
    image[:32] = np.repeat([255 * (number >> bit & 1) for bit in range(10)], 16)[:, None]
    return image


def number_in(frame):
    return sum(int(grey > 127) << bit for bit, grey in enumerate(frame.picture()[16, 8::16, 0]))


def record(path, numbers=range(200), stamp=None, rate=RATE, metadata=(), aspect=None, streams=1):
    """It has B-frames. `stamp` changes each packet before it is written."""
    codec = next((c for ending, c in CODECS.items() if path.name.endswith(ending)), "h264")
    with av.open(str(path), "w", options={"movflags": "use_metadata_tags"}) as file:
        file.metadata.update(metadata)
        options = {"g": "20", "bf": "2", "qmax": "8"}
        made = [file.add_stream(codec, rate, options=options) for _ in range(streams)]
        for stream in made:
            stream.height, stream.width = 64, 160
            if aspect:
                stream.codec_context.sample_aspect_ratio = aspect
        for stream in made:
            frames = [av.VideoFrame.from_ndarray(picture(n), "rgb24") for n in numbers]
            packets = [packet for frame in [*frames, None] for packet in stream.encode(frame)]
            for at, packet in enumerate(packets):
                if stamp:
                    stamp(at, packet)
                file.mux(packet)
    return path


def read_both_ways(path):
    """Returns each frame's time and number, having checked that seeking finds the same."""
    with Video(path) as video:
        read = [(frame.seconds, number_in(frame)) for frame in video.frames()]
        problems = " ".join(video.problems())
    for seconds, number in read[::-7]:
        with Video(path) as video:
            frame = next(video.frames(seconds))
            assert (frame.seconds, number_in(frame)) == (seconds, number)
    return read, problems


@pytest.mark.parametrize("ending", [".mp4", ".mkv", ".ts", ".avi", ".mpeg4.avi", ".mpg", ".h264"])
def test_a_frame_is_the_same_however_it_is_reached(tmp_path, ending):
    rate = 25 if ending == ".mpg" else RATE
    read, problems = read_both_ways(record(tmp_path / f"a{ending}", rate=rate))
    assert (read, problems) == ([(at / rate, at) for at in range(200)], "")


def test_joined_parts_run_on_though_their_clock_jumps_back(tmp_path):
    parts = [record(tmp_path / f"{at}.ts", range(at, at + 100)).read_bytes() for at in (0, 100)]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    read, problems = read_both_ways(tmp_path / "joined.ts")
    assert read == [(at / RATE, at) for at in range(200)]
    assert "jumps back at 0:10" in problems


@pytest.mark.parametrize("ending", [".mkv", ".ts"])
def test_one_packet_an_hour_ahead_delays_nothing(tmp_path, ending):
    def stamp(at, packet):
        packet.pts += 3600 * RATE * (at == 50)

    read, _ = read_both_ways(record(tmp_path / f"a{ending}", stamp=stamp))
    assert max(abs(seconds - number / RATE) for seconds, number in read) < 0.35


def test_a_pause_in_recording_is_kept_and_told(tmp_path):
    def stamp(at, packet):
        if at >= 100:
            packet.pts, packet.dts = packet.pts + 60 * RATE, packet.dts + 60 * RATE

    read, problems = read_both_ways(record(tmp_path / "a.mkv", stamp=stamp))
    assert (read[-1], "no pictures from 0:10 to 1:10" in problems) == ((79.9, 199), True)


@pytest.mark.parametrize("ending", [".mkv", ".ts", ".avi"])
def test_a_file_that_is_cut_short_says_where(tmp_path, ending):
    path = record(tmp_path / f"a{ending}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 1])
    problems = read_both_ways(path)[1]
    assert "cut short" in problems and "0:10" in problems


@pytest.mark.parametrize("ending", [".mkv", ".ts", ".avi", ".mp4"])
def test_a_zeroed_part_is_told_with_its_times(tmp_path, ending):
    path = record(tmp_path / f"a{ending}")
    content, fifth = bytearray(path.read_bytes()), path.stat().st_size // 5
    content[2 * fifth : 3 * fifth] = bytes(fifth)
    path.write_bytes(content)
    read, problems = read_both_ways(path)
    assert ("damaged" in problems, "from 0:08 to 0:1" in problems) == (True, True), problems
    assert read[-1] == (19.9, 199)


@pytest.mark.parametrize(
    ("matrix", "shown"),
    [
        ((-1, 0, 0, 1), np.fliplr),
        ((0, 1, -1, 0), lambda image: np.rot90(image, -1)),
        ((0, -1, 1, 0), np.rot90),
        ((-1, 0, 0, -1), lambda image: np.rot90(image, 2)),
    ],
)
def test_a_turned_or_mirrored_video_is_shown_as_meant(tmp_path, matrix, shown):
    path = record(tmp_path / "a.mp4", [3])
    with Video(path) as video:
        stored = next(video.frames()).picture()
    content = bytearray(path.read_bytes())
    a, b, c, d = (each << 16 for each in matrix)
    struct.pack_into(">5i", content, content.index(b"tkhd") + 44, a, b, 0, c, d)
    path.write_bytes(content)
    with Video(path) as video:
        assert (next(video.frames()).picture() == shown(stored)).all()


def test_wide_pixels_are_made_square_and_a_second_stream_is_told(tmp_path):
    with Video(record(tmp_path / "a.mp4", range(5), aspect=Fraction(2), streams=2)) as video:
        assert next(video.frames()).picture().shape == (64, 320, 3)
        assert "has 2 video streams" in video.problems()[0]


@pytest.mark.parametrize(
    ("name", "metadata", "began"),
    [
        ("a.mp4", {"creation_time": "2026-03-01T09:30:00Z"}, "09:30:00Z"),
        (
            "a.mp4",
            {"creation_time": "2026-03-01T09:30:02Z", "com.android.version": "14"},
            "09:30:00Z",
        ),
        (
            "a.mov",
            {
                "creation_time": "2026-04-01T00:00:00Z",
                "com.apple.quicktime.creationdate": "2026-03-01T10:30:00+0100",
            },
            "09:30:00Z",
        ),
        ("a.mp4", {"creation_time": "2000-01-01T00:00:07Z"}, None),
        ("ch1_20260301_093000.mp4", {}, "09:30:00"),
        ("2026-03-01 09-30-00.mkv", {}, "09:30:00"),
    ],
)
def test_the_start_is_taken_from_what_the_recorder_wrote(tmp_path, name, metadata, began):
    with Video(record(tmp_path / name, range(20), metadata=metadata)) as video:
        wanted = began and datetime.fromisoformat(f"2026-03-01T{began}").astimezone(UTC)
        assert video.began == wanted
