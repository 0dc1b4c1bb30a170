"""Saves simulated sessions, and what their models make of some samples, for test_upgrades.py.

Run it once for each model version, with that version's rlgui on the path:

    python tests/formats/models/make.py tests/formats/models/simulated-VERSION.zip
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch

from rlgui.engine.verify.factory import start_session
from rlgui.jobs import finish
from rlgui.protocol.profile import Profile
from rlgui.protocol.records import Answer
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.settings import Settings
from rlgui.store.workspace import Workspace

WIDTH, PEOPLE, PROBES = 12, 12, 200
# The people enrolled, the claims, and the settings.
SESSIONS = {
    "default": (6, 900, Settings(strictness=0.25)),
    "identify": (5, 200, Settings(trees=8, identify=True)),
    "alone": (1, 100, Settings(trees=8)),
    "paper": (3, 240, Settings(Profile.PAPER, trees=8, budget=0.05)),
}

rng = np.random.default_rng(0)
centres, drifts = rng.normal(0, 1.1, (PEOPLE, WIDTH)), rng.normal(0, 0.7, (PEOPLE, WIDTH))


def sample(person, time):
    return (10 + centres[person] + time * drifts[person] + rng.normal(size=WIDTH)).round(3).tolist()


def claim(enrolled, time):
    claimed = int(rng.integers(enrolled))
    actual = claimed if rng.random() < 0.6 else int(rng.integers(PEOPLE))
    return f"sim-{claimed}", f"sim-{actual}", sample(actual, time)


def table(path, labels, rows):
    lines = [[*labels, *(f"f{at}" for at in range(WIDTH)), "simulated"]]
    lines += [[*row[:-1], *row[-1], "yes"] for row in rows]
    path.write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
    return path


def run(workspace, folder, name, enrolled, claims, settings):
    own = [(f"sim-{person}", sample(person, 0)) for person in range(enrolled) for _ in range(30)]
    stream = [claim(enrolled, at / claims) for at in range(claims)]
    origin = SourceSpec.of(
        table(folder / f"{name}-enrol.csv", ["subject"], own),
        table(folder / f"{name}.csv", ["claimed", "subject"], stream),
        identify=settings.identify,
    )
    session = finish(start_session(workspace, origin, settings, torch.device("cpu")))
    while checked := session.step():
        if checked.asked and session.tally.asked % 4:
            genuine = session.members.names[checked.person] == checked.arrival.truth
            session.answer_at_once(checked, Answer.YES if genuine else Answer.NO, "simulated")
    session.workspace.commit()
    session.gallery.save(closing=True)
    probes = []
    for claimed, actual, values in (claim(enrolled, 1) for _ in range(PROBES)):
        found = session.models.verifier.assess(session.members.find(claimed), np.array(values))
        probes.append([claimed, actual, values, found.score, found.accepted])
    return {"id": session.record.id, "waiting": list(session.waiting), "probes": probes}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        saved = Path(name, "saved")
        with Workspace(saved / "workspace") as workspace:
            facts = {key: run(workspace, Path(name), key, *each) for key, each in SESSIONS.items()}
        (saved / "facts.json").write_text(json.dumps(facts))
        shutil.make_archive(sys.argv[1].removesuffix(".zip"), "zip", saved)
