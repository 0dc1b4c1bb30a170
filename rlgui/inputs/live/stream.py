"""Reads a camera's stream or a webcam, and connects again whenever that fails."""

import errno
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import cast

import av

from rlgui.errors import Unavailable
from rlgui.inputs.cameras.frames import MAX_PIXELS
from rlgui.inputs.live.clock import StreamClock
from rlgui.inputs.live.source import LiveSource, Look
from rlgui.inputs.video.packets import LEAST_STEP, Packet
from rlgui.inputs.video.reading import picture_of
from rlgui.protocol.reid.live import AddressKind, kind_of

SILENT_SECONDS = 10.0  # FFmpeg can wait twice this long
_FIRST_PAUSE, _LONGEST_PAUSE, _SOUND_SECONDS = 0.25, 10.0, 5.0
# Cameras lock an account after a few wrong passwords in a row.
_REFUSED_PAUSE = 60.0
# Their stamps only count frames, at a rate that FFmpeg assumes.
_UNTIMED = "mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc"
_OPTIONS = {
    "rtsp_transport": "tcp",
    "allowed_media_types": "video",
    "analyzeduration": "500000",  # microseconds
    # A playlist or a description could otherwise have FFmpeg open any file or address.
    "protocol_whitelist": "rtsp,rtsps,rtp,tcp,tls,http,https",
    "format_whitelist": "rtsp,mpegts,flv,live_flv,matroska,mov,asf," + ",".join(_UNTIMED),
}
_REFUSED, _SILENT, _HUNG_UP = "it refused the name or password", "it sends nothing", "it hung up"
_CAUSES: dict[type[Exception], str] = {
    av.HTTPUnauthorizedError: _REFUSED,
    av.HTTPForbiddenError: _REFUSED,
    av.HTTPNotFoundError: "it has no stream at that path",
    av.ExitError: _SILENT,
    av.InvalidDataError: "what it sends is not a live video that rlgui can read",
    av.ArgumentError: "what it sends is not a live video that rlgui can read",
    TimeoutError: _SILENT,
    ConnectionRefusedError: "nothing answers at its address",
    ConnectionError: _HUNG_UP,
    EOFError: _HUNG_UP,
    FileNotFoundError: "there is no such device",
}


class CameraStream(LiveSource):
    def __init__(self, address: str, looks: float) -> None:
        super().__init__(looks)
        self._address, self._latest = address, 0.0

    def looks(self) -> Iterator[Look]:
        pause = _FIRST_PAUSE
        while not self.stopping.is_set():
            began, cause = time.time(), _HUNG_UP
            try:
                with _opened(self._address) as stream:
                    yield from self._read(stream)
            # None may go further, since FFmpeg's errors quote the address with its password.
            except Exception as error:
                # When FFmpeg gives up waiting for an RTSP reply, it calls that invalid data.
                waited = time.time() - max(began, self._latest) >= SILENT_SECONDS
                cause = (
                    _SILENT if waited and not isinstance(error, Unavailable) else _in_words(error)
                )
            if self.problem is None:
                self._note_break(cause)
            self.problem = cause
            was_sound = self._latest > began + _SOUND_SECONDS
            pause = _FIRST_PAUSE if was_sound else min(2 * pause, _LONGEST_PAUSE)
            self.stopping.wait(_REFUSED_PAUSE if cause == _REFUSED else pause)

    def _read(self, stream: "av.container.InputContainer") -> Iterator[Look]:
        if not (video := next(filter(lambda each: each.codec_context, stream.streams.video), None)):
            raise Unavailable("it sends no video that rlgui can read")
        clock, is_timed = StreamClock(), stream.format.name not in _UNTIMED
        skipping, pictured = False, time.monotonic()
        # Sound is read too, or a stream of nothing else would never be noticed.
        for packet in stream.demux():
            if self.stopping.is_set() or time.monotonic() > pictured + 2 * SILENT_SECONDS:
                raise Unavailable(_SILENT)
            if packet.stream is not video or not packet.size:
                continue
            now = taken = time.time()
            if has_stamp := is_timed and packet.dts is not None:
                stamp = float(packet.dts * packet.time_base)
                if clock.note(stamp, now):
                    self._note_break("its clock jumped")
                taken, skipping = clock.time_of(stamp), skipping or clock.is_late(stamp, now)
            # Only a key frame can be decoded without those before it.
            skipping &= not packet.is_keyframe
            if skipping:
                self.skipped += self._is_due(taken)
            # Each JPEG picture stands alone, so one that is not looked at need not be decoded.
            is_spare = video.codec_context.name == "mjpeg" and not self._would_be_due(taken)
            for frame in () if skipping or is_spare else _decoded(cast(Packet, packet)):
                if frame.width * frame.height > MAX_PIXELS:
                    raise Unavailable(f"its pictures have over {MAX_PIXELS // 10**6} megapixels")
                at = clock.time_of(frame.time) if has_stamp and frame.pts is not None else now
                self._latest = min(max(at, self._latest + LEAST_STEP), now)
                self.problem, pictured = None, time.monotonic()
                if self._is_due(self._latest):
                    aspect = float(video.sample_aspect_ratio or 1)
                    yield Look(self._latest, partial(picture_of, frame, aspect), self._break)


def _opened(address: str) -> "av.container.InputContainer":
    if kind_of(address) == AddressKind.WEBCAM:
        device, driver = webcam_device(address, sys.platform)
        rate = {"framerate": "30"} if driver == "avfoundation" else {}
        return av.open(device, "r", driver, container_options=rate, timeout=SILENT_SECONDS)
    scheme, _, rest = address.partition("://")
    return av.open(
        f"{scheme.lower()}://{rest}",
        "r",
        container_options=_OPTIONS,
        metadata_errors="replace",
        timeout=SILENT_SECONDS,
    )


def webcam_device(address: str, platform: str) -> tuple[str, str]:
    """Returns its name and its driver, as FFmpeg knows them on that system."""
    name = address.partition(":")[2] if address.lower().startswith("webcam:") else address
    if platform == "win32":
        return f"video={name}", "dshow"
    if platform == "darwin":
        return name, "avfoundation"
    return f"/dev/video{name}" if name.isdigit() else name, "v4l2"


def _decoded(packet: Packet) -> list[av.VideoFrame]:
    """A damaged packet is passed over. The next key frame mends the picture."""
    with suppress(av.FFmpegError):
        return packet.stream.codec_context.decode(packet)
    return []


def _in_words(error: Exception) -> str:
    if isinstance(error, Unavailable):
        return str(error)
    if getattr(error, "errno", None) == errno.EIO:  # as when a reply of no stated length ends
        return _HUNG_UP
    known = (cause for kind, cause in _CAUSES.items() if isinstance(error, kind))
    return next(known, f"it cannot be read ({getattr(error, 'strerror', type(error).__name__)})")
