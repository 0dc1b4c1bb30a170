"""Serves videos as endless cameras on the loopback address, and reads those for comparison."""

import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count, islice
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from rlgui.inputs.video.detecting import open_detector, slot_of
from rlgui.inputs.video.excerpts import ClipWriter
from rlgui.inputs.video.reading import Video
from rlgui.jobs import finish
from rlgui.protocol.access import LOOPBACK
from rlgui.protocol.dqn import Device
from rlgui.protocol.reid.footage import DetectorSettings

_KEY_EVERY = 25
# A little over 25 a second, so that each round of a video has other frames looked at.
_STEP = Fraction(1, 26)


def as_a_camera_sends(video: Path, out: Path, mirrored: bool, empty: bool = False) -> Path:
    """An `empty` scene is the video's median picture, with a sensor's noise."""
    with Video(video) as source, av.open(str(out), "w", "mp4") as file:
        writer = ClipWriter(file, preset="veryfast", g=str(_KEY_EVERY), bf="0", sc_threshold="0")
        pictures = (frame.picture() for frame in source.frames())
        if empty:
            scene, rng = np.median(list(islice(pictures, 0, None, 50)), 0), np.random.default_rng(0)
            noisy = (rng.normal(scene, 2).clip(0, 255) for _ in range(4 * _KEY_EVERY))
            pictures = (each.astype(np.uint8) for each in noisy)
        for at, picture in enumerate(pictures):
            writer.add(at / 25, picture[:, :: -1 if mirrored else 1])
        writer.finish()
    return out


@contextmanager
def serving(videos: Sequence[Path], cameras: int) -> Iterator[list[str]]:
    """Gives their addresses. Cameras that share a video begin at different places in it."""

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response_only(200)
            self.end_headers()
            later, which = divmod(int(self.path[1:]), len(videos))
            with suppress(OSError, av.FFmpegError):
                _send(videos[which], self.wfile, later / (1 + (cameras - 1) // len(videos)))

    with ThreadingHTTPServer((LOOPBACK, 0), Camera) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield [f"http://{LOOPBACK}:{server.server_port}/{at}" for at in range(cameras)]
        finally:
            server.shutdown()


def _send(video: Path, to: Any, from_share: float) -> None:
    with av.open(str(video)) as file, av.open(to, "w", "mpegts", {"flush_packets": "1"}) as out:
        stream = out.add_stream_from_template(file.streams.video[0])
        held = [(bytes(each), each.is_keyframe) for each in file.demux(video=0) if each.size]
        first, began = int(from_share * len(held)) // _KEY_EVERY * _KEY_EVERY, time.monotonic()
        for at in count():
            data, is_key = held[(first + at) % len(held)]
            packet: Any = av.Packet(data)
            packet.stream, packet.time_base, packet.is_keyframe = stream, _STEP, is_key
            packet.pts = packet.dts = at
            time.sleep(max(began + float(at * _STEP) - time.monotonic(), 0))
            out.mux(packet)


def read_barely(detector: str, addresses: list[str]) -> None:
    """Decodes each stream, and shows the detector its looks. It prints a line once it has begun."""
    settings = DetectorSettings(detector)
    model = finish(open_detector(settings, Device.CPU))

    def read(address: str) -> None:
        slot = -1
        with av.open(address) as stream:
            for frame in stream.decode(video=0):
                if (now := slot_of(frame.time, settings.looks)) > slot:
                    slot, _ = (
                        now,
                        model.find(np.asarray(frame.to_ndarray(format="rgb24"), np.uint8)),
                    )

    cv2.setNumThreads(1)
    for address in addresses:
        threading.Thread(target=read, args=[address]).start()
    print("Reading", flush=True)


if __name__ == "__main__":
    read_barely(sys.argv[1], sys.argv[2:])
