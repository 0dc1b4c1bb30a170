"""What live cameras cost, beside bare decoding and detection; and what they cost a door."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

from rlgui.api import Verifier
from rlgui.arrays import Floats, Ints
from rlgui.benchmark.speed.service import send_as_doors, served
from rlgui.benchmark.speed.streams import as_a_camera_sends, serving
from rlgui.benchmark.trial import Trial
from rlgui.client import Client
from rlgui.client.workspace import WorkspaceClient
from rlgui.errors import InputError, RlguiError
from rlgui.jobs import Job, Progress
from rlgui.protocol.access import TokenRole
from rlgui.protocol.dqn import Device
from rlgui.protocol.file_options import VIDEO_SUFFIXES
from rlgui.protocol.reid.case import moment_of
from rlgui.protocol.reid.live import CameraHealth, DetectorChoices
from rlgui.protocol.requests.live import AddCamera, ListCameras
from rlgui.server.tokens import Tokens
from rlgui.store.reid.log import ReidLog
from rlgui.store.reid.site_log import SiteLog, the_case
from rlgui.store.workspace import Workspace

_CLAIMS, _CLAIM_SECONDS, _SETTLING_SECONDS = 2000, 0.05, 20
_PEOPLE, _FEATURES, _HOUR, _PARTS = 50, 31, 3600, 6


class Site(NamedTuple):
    """It is a service with one door, and perhaps cameras."""

    folder: Path
    process: psutil.Process
    engine: Client
    port: int
    token: str


def measure(trial: Trial) -> Job[None]:
    busy, table = (yield from _prepared(trial)), "Live cameras (simulated claims)"
    empty = [as_a_camera_sends(busy[0], busy[0].with_name("empty.mp4"), False, empty=True)]
    for name, videos, cameras in (
        ("No cameras", busy, 0),
        ("4 empty cameras", empty, 4),
        ("4 busy cameras", busy, 4),
        ("8 busy cameras", busy, 8),
    ):
        yield Progress(name)
        with serving(videos, cameras) as addresses:
            bare = {"Bare cores": _bare_cores(trial, addresses)} if cameras else {}
            with _site(trial, name, addresses) as site:
                trial.results.add(table, name, _watched(site, trial.claims or _CLAIMS) | bare)


def measure_an_hour(trial: Trial) -> Job[None]:
    with (
        serving((yield from _prepared(trial)), 4) as addresses,
        _site(trial, "hour", addresses) as site,
    ):
        for part in range(1, _PARTS + 1):
            yield Progress("Watching", part / _PARTS)
            figures = _watched(site, trial.claims or round(_HOUR / _PARTS / _CLAIM_SECONDS))
            trial.results.add("4 busy cameras (simulated claims)", f"Part {part}", figures)


def _prepared(trial: Trial) -> Job[list[Path]]:
    yield Progress("Encoding the streams")
    given = [trial.data] if trial.data.is_file() else sorted(trial.data.iterdir())
    if not (videos := [each for each in given if each.suffix.lower() in VIDEO_SUFFIXES]):
        raise InputError(trial.data, "has no video; give one, or a folder of them, as --data")
    sent = [(video, mirrored) for mirrored in (False, True) for video in videos[:2]]
    return [
        as_a_camera_sends(video, trial.scratch.path / f"{at}.mp4", mirrored)
        for at, (video, mirrored) in enumerate(sent)
    ]


def _bare_cores(trial: Trial, addresses: list[str]) -> float:
    command = [sys.executable, "-m", "rlgui.benchmark.speed.streams", trial.detector, *addresses]
    one_thread = os.environ | {"OMP_NUM_THREADS": "1"}
    with psutil.Popen(command, stdout=subprocess.PIPE, env=one_thread) as bare:
        try:
            bare.stdout.readline()
            time.sleep(_SETTLING_SECONDS)
            return float(bare.cpu_percent(_SETTLING_SECONDS) / 100)
        finally:
            bare.kill()


@contextmanager
def _site(trial: Trial, name: str, addresses: list[str]) -> Iterator[Site]:
    folder = trial.scratch.path / f"{name} {trial.seed}"
    with Verifier(list(map(str, range(_FEATURES))), folder, device=trial.device.type) as verifier:
        verifier.enrol({str(person): _samples(np.full(20, person)) for person in range(_PEOPLE)})
    token = Tokens(folder).add("door", TokenRole.DOOR)
    with (
        served(folder, trial.device.type) as (pid, port),
        closing(WorkspaceClient(folder, Device.CPU)) as engine,
    ):
        for at, address in enumerate(addresses):
            engine.call(
                AddCamera(str(at), address, DetectorChoices(trial.detector), encoder=trial.encoder)
            )
        site = Site(folder, psutil.Process(pid), engine, port, token)
        _claim(site, round(2 * _SETTLING_SECONDS / _CLAIM_SECONDS))
        for state in engine.call(ListCameras()).cameras:
            if state.health != CameraHealth.LIVE:
                raise RlguiError(f"A camera of the benchmark is not live. {state.words}")
        yield site


def _samples(people: Ints) -> Floats:
    centres = np.random.default_rng(0).normal(size=(_PEOPLE, _FEATURES))
    return np.asarray(np.random.default_rng().normal(centres[people], 0.3))


def _claim(site: Site, claims: int) -> list[float]:
    people = np.arange(claims) % _PEOPLE
    pairs = zip(people.tolist(), _samples(people).tolist(), strict=True)
    bodies = [json.dumps({"claimed": str(person), "values": values}) for person, values in pairs]
    return send_as_doors(site.port, [site.token], "/v1/sessions/1/claims", bodies, _CLAIM_SECONDS)[
        1
    ]


def _watched(site: Site, claims: int) -> dict[str, float]:
    def counts() -> Ints:
        pulses = [each.pulse for each in site.engine.call(ListCameras()).cameras]
        return np.array([sum(each.looks for each in pulses), sum(e.dropped for e in pulses)])

    watchers = [each for each in site.process.children() if "watcher" in " ".join(each.cmdline())]
    processes, before, began = [site.process, *watchers], counts(), time.time()
    for process in processes:
        process.cpu_percent()
    median, high = 1e3 * np.percentile(_claim(site, claims), [50, 99])
    cores = [process.cpu_percent() / 100 for process in processes]
    megabytes = [process.memory_info().rss / 1e6 for process in processes]
    figures = {"A door's median, ms": median, "A door's p99, ms": high}
    figures |= {"Engine, cores": cores[0], "Engine, MB": megabytes[0]}
    if watchers:
        looks, dropped = counts() - before
        figures |= {"Watcher, cores": cores[1], "Watcher, MB": megabytes[1]}
        figures["Share of looks dropped"] = dropped / max(looks + dropped, 1)
        if delays := _delays(site, began):
            figures |= {"Sightings": len(delays), "Latest to appear, s": max(delays)}
    return figures


def _delays(site: Site, since: float) -> list[float]:
    """Returns the seconds from each sighting's end until its episodes were in the log."""
    with Workspace(site.folder, writable=False) as workspace:
        case = the_case(workspace, None).id
        seen = {each.number: each for each in SiteLog(workspace, case).sightings()}
        firsts = {each.query: each.at for each in ReidLog(workspace, case).rankings()[::-1]}
    ends = {
        at: moment_of(s.began, s.end).timestamp() for at, s in seen.items() if s.began and s.end
    }
    shown = {at: datetime.fromisoformat(logged).timestamp() for at, logged in firsts.items()}
    return [shown[at] - end for at, end in ends.items() if end > since and at in shown]
