"""Cameras on the loopback address, and ways to give a live camera simulated footage."""

import base64
import threading
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from fractions import Fraction
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import av
import numpy as np
from helpers import CPU

from rlgui.engine.cameras.features import Features
from rlgui.engine.live.cutter import LiveCutter
from rlgui.engine.tasks import Task
from rlgui.inputs.live.source import Break, Look
from rlgui.inputs.video.detectors import load_detector
from rlgui.inputs.video.reading import Video
from rlgui.inputs.video.tiles import find_people
from rlgui.jobs import Waiting, finish

PASSWORD = "marm@lade/7"
IN_A_URL = "marm%40lade%2F7"
UNBROKEN = Break(0, "it was not being watched")


def until(condition, seconds=300):
    end = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < end, "it never came about"
        time.sleep(0.1)
    return found


@contextmanager
def camera(send):
    """Gives its address. `send` is called with each viewer's socket, and how many came before."""
    viewers = []

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self):
            right = "Basic " + base64.b64encode(f"viewer:{PASSWORD}".encode()).decode()
            self.send_response_only(200 if self.headers["Authorization"] == right else 401)
            self.send_header("WWW-Authenticate", 'Basic realm="camera"')
            self.end_headers()
            if self.headers["Authorization"] == right:
                viewers.append(self)
                with suppress(OSError, av.FFmpegError):
                    send(self.wfile, len(viewers) - 1)

    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://viewer:{IN_A_URL}@127.0.0.1:{server.server_port}/stream"
        finally:
            server.shutdown()


def send_grey(socket, stamps, size=(64, 96), form="mpegts"):
    """Sends ten frames a second, which bear these stamps."""
    with av.open(socket, "w", form, {"flush_packets": "1"}) as out:
        is_jpeg = form == "mpjpeg"
        options = {} if is_jpeg else {"tune": "zerolatency", "g": "5"}
        stream = out.add_stream("mjpeg" if is_jpeg else "h264", 10, options)
        stream.height, stream.width = size
        stream.pix_fmt = "yuvj420p" if is_jpeg else "yuv420p"
        for stamp in stamps:
            frame = av.VideoFrame.from_ndarray(np.full((*size, 3), 128, np.uint8), "rgb24")
            frame.time_base, frame.pts = Fraction(1, 10), round(10 * stamp)
            out.mux(stream.encode(frame))
            time.sleep(0.1)


class Feeder:
    """It does the watcher's work for one camera at once, so that no look is ever dropped."""

    def __init__(self, live_camera, case_folder, detector):
        self.features = finish(Features.open([], "colour", CPU))
        self.cutter = LiveCutter(live_camera, case_folder, "this machine's clock", self.hand_in)
        self.find = partial(find_people, load_detector(detector, 480, CPU))

    def hand_in(self, spooled):
        spooled.make_ready(self.features)

    def see(self, at, picture, after=UNBROKEN):
        self.cutter.see(Look(at, picture, after), self.find, "blobs", "it sends nothing")

    def play(self, video, began, seconds=1e9, ends=True):
        """A sensor's noise makes each playing differ."""
        rng = np.random.default_rng(round(began))
        with Video(video) as opened:
            for number, frame in enumerate(opened.frames()):
                if number % 5 == 0 and frame.seconds < seconds:
                    picture = frame.picture()
                    noisy = (picture + rng.integers(-3, 4, picture.shape)).clip(0, 255)
                    self.see(began + frame.seconds, partial(np.uint8, noisy))
        if ends:
            self.cutter.end_tracks()


def epoch(text):
    return datetime.fromisoformat(text).astimezone(UTC).timestamp()


def wait_until_asked(worker, case=1):
    """Looks from the engine's own thread, since from another a job in mid-slice is not seen."""

    def waiting():
        while worker.engine.sessions.open[case].method.pending:
            yield Waiting("")

    worker._inbox.put(task := Task(waiting()))
    task.future.result(120)
