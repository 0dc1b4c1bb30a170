"""Spreads the search of videos over a Dask cluster. Its workers read them under the same paths."""

from concurrent.futures import CancelledError
from functools import lru_cache
from time import sleep
from typing import TYPE_CHECKING, Any

from rlgui.arrays import Floats
from rlgui.errors import RlguiError
from rlgui.inputs.video.detecting import Stretch, look_at, open_detector
from rlgui.inputs.video.reading import Video
from rlgui.jobs import Job, Progress, finish
from rlgui.protocol.dqn import Device
from rlgui.protocol.reid.footage import DetectorSettings

if TYPE_CHECKING:
    from rlgui.inputs.video.detectors import Detector

_CONNECT_SECONDS, _AHEAD = 15, 1000
_KEPT = "What was found is kept, so the same command goes on from there."


def spread(
    left: list[Stretch], total: int, detection: DetectorSettings, device: Device
) -> Job[None]:
    try:
        import distributed
    except ImportError:
        advice = "In rlgui's folder, run: pip install '.[cluster]'"
        raise RlguiError(f"A cluster needs Dask. {advice}") from None
    yield Progress("Reaching the cluster")
    dask: Any = distributed
    try:
        client = dask.Client(detection.cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RlguiError(f"No Dask scheduler answers at {detection.cluster}: {error}") from error
    with client:
        waiting, running = left[::-1], dict[Any, Stretch]()
        while waiting or running:
            while waiting and len(running) < _AHEAD:
                stretch = waiting.pop()
                running[client.submit(_look, stretch, detection, device, pure=False)] = stretch
            for future in [each for each in running if each.done()]:
                try:
                    found = future.result()
                except (OSError, ImportError, CancelledError, dask.KilledWorker) as error:
                    raise RlguiError(f"The cluster failed: {error!r}. {_KEPT}") from error
                if isinstance(found, str):
                    raise RlguiError(f"On a worker of the cluster, {found}")
                running.pop(future).save(found)
            yield Progress(
                "Finding people on the cluster", 1 - (len(waiting) + len(running)) / total
            )
            sleep(0.05)


def _look(stretch: Stretch, detection: DetectorSettings, device: Device) -> Floats | str:
    """Searches a stretch on a worker. A refusal comes back as its words."""
    try:
        with Video(stretch.video) as video:
            if video.digest() != stretch.digest:
                return f"{stretch.video} is another video than it is here."
            return finish(look_at(video, stretch, _detector(detection, device), detection.looks))
    except RlguiError as error:
        return str(error)


@lru_cache(maxsize=1)
def _detector(detection: DetectorSettings, device: Device) -> "Detector":
    return finish(open_detector(detection, device))
