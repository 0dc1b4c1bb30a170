"""Saves a workspace of simulated people, with its exports and facts.json, for test_formats.py.

It was run once, with release 8c05f76 on the path, and its file is never remade:

    python tests/formats/make_format_2.py tests/formats/simulated-format-2.zip
"""

import base64
import csv
import io
import json
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import warnings
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import numpy as np
from PIL import Image

from rlgui.api import Verifier
from rlgui.cli.running import desk_of
from rlgui.protocol.desk import alerts, people
from rlgui.protocol.exports import LogTable
from rlgui.protocol.reid import site
from rlgui.store.export.tables import export_log
from rlgui.store.workspace import Workspace

WIDTH, ENROLLED, PROBES = 24, 8, 20
FEATURES = [f"f{at}" for at in range(WIDTH)]
# The rest of the crowd are strangers, and the last of it is sim-0 in another manner.
CROWD, OTHER_MANNER = 16, 15

rng = np.random.default_rng(0)
centres = 10 + rng.normal(0, 1.3, (CROWD, WIDTH))


def sample(person):
    return (centres[person] + rng.normal(size=WIDTH)).round(3).tolist()


def stranger():
    return sample(int(rng.integers(ENROLLED, OTHER_MANNER)))


def enrol(verifier, persons):
    verifier.enrol({f"sim-{at}": [sample(at) for _ in range(30)] for at in persons})


def traffic(verifier, persons, count):
    for at in range(count):
        person, genuine = persons[at % len(persons)], at % 5 > 0
        values = sample(person) if genuine else stranger()
        result = verifier.score(f"sim-{person}", values, {"door": "North"})
        if result.asked and at < count - 20:
            verifier.answer(result, genuine, "day desk")


def teach_a_manner(verifier):
    for _ in range(10):
        verifier.score("sim-0", sample(OTHER_MANNER))
    for _ in range(6):
        verifier.answer(verifier.score("sim-0", sample(OTHER_MANNER)), True, "day desk")


def run_episodes(verifier, persons):
    """Returns the one that is left unfinished."""
    for at in range(12):
        person, genuine = persons[at % len(persons)], at % 4 > 0
        while True:
            values = sample(person) if genuine else stranger()
            result = verifier.score(f"sim-{person}", values, episode=f"login {at}")
            if result.decision != "unsure":
                break
        if at % 3 == 0:
            verifier.answer(result, genuine, "night desk")
    for at in range(100):
        person, name = persons[at % len(persons)], f"unfinished {at}"
        between = np.average([sample(person), stranger()], 0, [0.6, 0.4])
        if verifier.score(f"sim-{person}", between, episode=name).decision == "unsure":
            return {"claimed": f"sim-{person}", "episode": name, "samples": 1}
    raise AssertionError("No episode was left unsure.")


def hold(verifier, person):
    while verifier.score(f"sim-{person}", stranger()).flag != "held":
        pass


def facts_of(verifier):
    waiting = [each.id for each in verifier.waiting]
    return {"id": verifier.session, "people": verifier.people, "waiting": waiting}


def verify(folder):
    facts = {}
    with Verifier(FEATURES, folder, name="defaults") as verifier:
        enrol(verifier, range(ENROLLED))
        traffic(verifier, range(ENROLLED), 120)
        teach_a_manner(verifier)
        facts["defaults"] = facts_of(verifier)
    chosen = {"copies": "allow", "hold": (4, 60), "stopping": "dqn"}
    with Verifier(FEATURES, folder, name="chosen", **chosen) as verifier:
        enrol(verifier, range(1, 5))
        unfinished = run_episodes(verifier, range(1, 5))
        facts["chosen"] = facts_of(verifier) | {"chose": chosen, "unfinished": unfinished}
    chosen = {"hold": (3, 0), "budget": 0.5}
    with Verifier(FEATURES, folder, name="gate", people_of=1, **chosen) as verifier:
        unfinished = run_episodes(verifier, range(1, 4))
        for person in (5, 6):
            hold(verifier, person)
        facts["gate"] = facts_of(verifier) | {"chose": chosen, "unfinished": unfinished}
    facts["gate"] |= {"people_of": 1, "held": "sim-5"}
    return facts


def work_the_desk(call):
    Image.new("RGB", (48, 64), "teal").save(file := io.BytesIO(), "PNG")
    photo = base64.b64encode(file.getvalue()).decode()
    entries = {each.name: each.id for each in call(people.FindPeople(1))}
    call(people.EditPerson(entries["sim-1"], None, "ext. 101", "simulated notes", photo))
    call(people.EditPerson(None, "sim-visitor", "ext. 102", "enrolled nowhere", photo, True))
    call(people.Suspend(entries["sim-7"], "simulated leaver"))
    [cleared] = [a for a in call(alerts.ListAlerts()) if a.held and a.name == "sim-6"]
    call(people.ClearHold(cleared.person, "checked by a call", cleared.id))
    call(alerts.NoteAlert(cleared.id, "a simulated drill", close=True))
    records = []
    for row in call(people.FindPeople()):
        page = call(people.ShowPerson(row.id))
        shown = {"id": row.id, "name": row.name, "contact": row.contact, "status": row.status}
        records.append(shown | {"notes": page.notes, "photo": page.photo})
    raised = [
        {"id": each.id, "name": each.name, "alarm": each.alarm, "closed_by": each.closed_by}
        for each in call(alerts.ListAlerts(closed_too=True))
    ]
    return {"people": records, "alerts": raised}


def link(folder):
    """Each person is a stack of coloured bands. The frames move with the workspace."""
    frames, truth = folder / "sets/simulated", [("camera", "tracklet", "person")]
    for person in range(6):
        bands = rng.integers(0, 256, (4, 1, 3)).repeat(8, 0).repeat(16, 1)
        for camera in "ab":
            truth.append((camera, f"p{person}", person))
            (tracklet := frames / camera / f"p{person}").mkdir(parents=True)
            for frame in range(3):
                image = np.uint8((bands + rng.normal(0, 40, bands.shape)).clip(0, 255))
                Image.fromarray(image).save(tracklet / f"{frame}.png")
    scratch = folder.parent.parent
    with (scratch / "truth.csv").open("w", newline="") as file:
        csv.writer(file).writerows(truth)
    command = [sys.executable, "-m", "rlgui", "reid", "link", frames / "a", frames / "b"]
    command += ["--encoder", "colour", "--simulate-operator", scratch / "truth.csv"]
    command += ["--budget", "0.5", "--workspace", folder, "--out", scratch / "linked.csv"]
    subprocess.run(command, check=True)


def name_identities(call):
    first, second, *_ = call(site.ShowCase()).identities
    [visitor] = call(people.FindPeople(words="sim-visitor"))
    call(site.DescribeIdentity(first.id, "sim-courier", "a simulated note"))
    call(site.DescribeIdentity(second.id, "", "", visitor.id))
    view = call(site.ShowCase())
    return {"session": view.session, "identities": list(map(asdict, view.identities))}


def probe(folder, scratch):
    """Each on a copy of its own, since a claim teaches the models."""
    probes = {"other_manner": [], "usual_manner": [], "strangers": []}
    for _ in range(PROBES):
        for kind, values in (
            ("other_manner", sample(OTHER_MANNER)),
            ("usual_manner", sample(0)),
            ("strangers", stranger()),
        ):
            with Verifier(FEATURES, shutil.copytree(folder, scratch), name="defaults") as verifier:
                result = verifier.score("sim-0", values)
            shutil.rmtree(scratch)
            decided = {"decision": result.decision, "score": result.score}
            probes[kind].append({"claimed": "sim-0", "values": values} | decided)
    return probes


def tidy(folder):
    """Marks it as simulated, for which the API has no word, and makes it small and portable."""
    with closing(sqlite3.connect(folder / "log.sqlite", isolation_level=None)) as log:
        log.execute("UPDATE sessions SET simulated = 1")
        log.execute("UPDATE footage SET source = '/simulated/' || camera")
        log.execute("VACUUM")
    for models in (folder / "models").iterdir():
        for older in sorted(models.iterdir(), key=lambda path: int(path.name.split("-")[0]))[:-1]:
            older.unlink()


def export(folder, out):
    with Workspace(folder, writable=False) as workspace:
        for table in LogTable:
            list(export_log(workspace, path := out / f"{table}.jsonl", table))
            path.write_text(path.read_text().replace(str(folder), "WORKSPACE"))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as name:
        saved = Path(name, "saved")
        folder = saved / "workspace"
        facts = {"features": FEATURES, "sessions": verify(folder)}
        link(folder)
        with desk_of(folder) as call:
            facts |= work_the_desk(call)
            facts["site"] = name_identities(call)
        tidy(folder)
        facts["probes"] = probe(folder, Path(name, "copy"))
        export(folder, saved)
        (folder / "writer.lock").unlink(missing_ok=True)
        (saved / "facts.json").write_text(json.dumps(facts))
        shutil.make_archive(sys.argv[1].removesuffix(".zip"), "zip", saved)
