"""Enrols a simulated crowd and checks claims, in a process whose memory can be measured."""

import json
import sys
from pathlib import Path

from rlgui.benchmark.speed.crowd import Crowd
from rlgui.benchmark.timing import seconds
from rlgui.engine.engine import Engine
from rlgui.jobs import finish
from rlgui.protocol.dqn import Device
from rlgui.store.workspace import Workspace


def figures(folder: Path, device: Device, people: int, claims: int, seed: int) -> dict[str, float]:
    with Workspace(folder) as workspace:
        engine = Engine(workspace, device, one_core=True)
        crowd = finish(Crowd.start(engine, people, seed))
        enrolling = seconds(lambda: finish(crowd.enrol()))
        claiming = finish(crowd.milliseconds_a_claim(claims))
        engine.sessions.close()
    disk = sum(each.stat().st_size for each in folder.rglob("*") if each.is_file()) / 1e6
    return {"Enrolment, s": enrolling, "ms a claim": claiming, "Disk, MB": disk}


if __name__ == "__main__":
    path, wanted, *counts = sys.argv[1:]
    json.dump(figures(Path(path), Device(wanted), *map(int, counts)), sys.stdout)
