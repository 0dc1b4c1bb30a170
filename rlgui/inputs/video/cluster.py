"""Spreads the detector's work over a Dask cluster.

Its workers read videos under the same paths. They are sent the pictures of live cameras.
"""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from time import sleep
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from rlgui.arrays import Bools, Floats, Pixels
from rlgui.errors import RlguiError, first_line
from rlgui.inputs.cameras.frames import as_jpeg
from rlgui.inputs.video.detecting import Find, Stretch, look_at, open_detector
from rlgui.inputs.video.reading import Video
from rlgui.inputs.video.tiles import find_people
from rlgui.jobs import Job, Progress, finish
from rlgui.notices import Warn
from rlgui.protocol.dqn import Device
from rlgui.protocol.reid.footage import DetectorSettings

if TYPE_CHECKING:
    from rlgui.inputs.video.detectors import Detector

_CONNECT_SECONDS, _LOOK_SECONDS, _AHEAD = 15, 30, 1000
_NEEDS = "Its scheduler and each of its workers need the same rlgui."
_KEPT = "What was found is kept, so the same command goes on from there."


def spread(left: list[Stretch], total: int, detection: DetectorSettings, warn: Warn) -> Job[None]:
    yield Progress("Reaching the cluster")
    client, changed_at = _connected(detection), _changed_at(detection)
    with client:
        waiting, running = left[::-1], dict[Any, Stretch]()
        told = False
        while waiting or running:
            while waiting and len(running) < _AHEAD:
                stretch = waiting.pop()
                running[client.submit(_look, stretch, detection, changed_at, pure=False)] = stretch
            for future in [each for each in running if each.done()]:
                found = _result_of(future, _KEPT)
                running.pop(future).save(found)
            idle = not client.nthreads()
            task = (
                "Waiting for the cluster to get a worker"
                if idle
                else "Finding people on the cluster"
            )
            if idle and not told:
                told = True
                warn(
                    f"The cluster at {detection.cluster} has no workers. The search waits for one."
                )
            yield Progress(task, 1 - (len(waiting) + len(running)) / total)
            sleep(0.1)


@contextmanager
def finding_on_cluster(detection: DetectorSettings) -> Iterator[Find]:
    """Gives a function that has a worker search one picture, and waits for that."""

    def find(picture: Pixels, changed: Bools, before: Floats) -> Floats:
        look = as_jpeg(picture), changed, before
        future = client.submit(_find, *look, detection, changed_at, pure=False)
        with suppress(TimeoutError, CancelledError):
            future.exception(_LOOK_SECONDS)
        if not future.done():
            raise RlguiError(f"No worker of the cluster at {detection.cluster} answers.")
        return _result_of(future)

    changed_at = _changed_at(detection)
    with _connected(detection) as client:
        yield find


def _connected(detection: DetectorSettings) -> Any:
    try:
        import distributed
    except ImportError:
        advice = "In rlgui's folder, run: pip install '.[cluster]'"
        raise RlguiError(f"A cluster needs Dask. {advice}") from None
    dask: Any = distributed
    try:
        return dask.Client(detection.cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
    # An address of tls:// with no certificates set up raises a TypeError or a RuntimeError.
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        cause = first_line(error)
        raise RlguiError(f"No Dask scheduler answers at {detection.cluster}: {cause}") from error


def _changed_at(detection: DetectorSettings) -> int:
    return model.stat().st_mtime_ns if (model := Path(detection.detector)).exists() else 0


def _result_of(future: Any, *advice: str) -> Floats:
    try:
        found: Floats | str = future.result()
    # Whatever fails on the scheduler or on a worker is raised here as it was.
    except (Exception, CancelledError) as error:
        cause = f"The cluster failed: {first_line(error).rstrip('.')}."
        raise RlguiError(" ".join((cause, _NEEDS, *advice))) from error
    if isinstance(found, str):
        raise RlguiError(f"On a worker of the cluster, {found}")
    return found


def _find(
    jpeg: bytes, changed: Bools, before: Floats, detection: DetectorSettings, changed_at: int
) -> Floats | str:
    """Searches a picture on a worker. A refusal comes back as its words."""
    try:
        picture = np.asarray(Image.open(BytesIO(jpeg)))
        return find_people(_detector(detection, changed_at), picture, changed, before)
    except RlguiError as error:
        return str(error)


def _look(stretch: Stretch, detection: DetectorSettings, changed_at: int) -> Floats | str:
    """Searches a stretch on a worker. A refusal comes back as its words."""
    try:
        with Video(stretch.video) as video:
            if video.digest() != stretch.digest:
                return f"{stretch.video} is another video than it is here."
            return finish(
                look_at(video, stretch, _detector(detection, changed_at), detection.looks)
            )
    except RlguiError as error:
        return str(error)


@lru_cache(maxsize=4)
def _detector(detection: DetectorSettings, _version: int) -> "Detector":
    """The time is that of the detector's file, so that a replaced one is loaded anew."""
    return finish(open_detector(detection, Device.AUTO))
