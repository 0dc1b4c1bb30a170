import csv
import hashlib
import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
import torch

from rlgui.engine.verify.factory import resume_session, start_session
from rlgui.engine.verify.gallery import Gallery
from rlgui.inputs.samples import enrolment, origins
from rlgui.jobs import finish
from rlgui.protocol.records import Answer
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.settings import Settings
from rlgui.store.directory import Directory
from rlgui.store.privacy.erasure import erase
from rlgui.store.privacy.plan import plan_person
from rlgui.store.sessions import get_session
from rlgui.verify.profiles import new_verifier

ROOT = Path(__file__).parent.parent
ENROL, STREAM = ROOT / "data/simulated-enrol.csv", ROOT / "data/simulated-stream.csv"
REAL = ROOT.parent / "shared/data"
CMU = REAL / "cmu/DSL-StrongPasswordData.csv"
CPU = torch.device("cpu")
_IDS = "people", "confirmed", "samples", "last_sample", "stranger_samples", "stranger_claims"

needs_real_data = pytest.mark.skipif(not REAL.is_dir(), reason="../shared/data is absent")


def read_rows(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def write_rows(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def renamed(source, path, names):
    """A copy of an example file with some people under other names."""
    rows = read_rows(source)
    return write_rows(path, [{key: names.get(cell, cell) for key, cell in r.items()} for r in rows])


def fingerprint(model):
    """Equal only for models whose every array, counter and generator is equal."""

    def digest(array):
        return [array.shape, hashlib.sha256(array.tobytes()).hexdigest()]

    def without_ids(node):
        """Ids run through the whole workspace, so two sessions never share them."""
        if isinstance(node, dict):
            return [without_ids(value) for key, value in node.items() if key not in _IDS]
        if isinstance(node, list):
            return [without_ids(each[1] if isinstance(each, tuple) else each) for each in node]
        return node

    state = json.dumps(without_ids(model.state()), default=digest)
    return hashlib.sha256(state.encode()).hexdigest()


def read_enrolment(path, **roles):
    return finish(enrolment.read_enrolment(origins.read_layout(path, roles)[0]))


def open_origin(origin, seed=0):
    return finish(origins.open_origin(origin, seed))


def start(workspace, enrol=ENROL, stream=STREAM, **settings):
    origin = SourceSpec.of(enrol, stream)
    return finish(start_session(workspace, origin, Settings(**settings), CPU))


def true_answer(checked):
    return Answer.YES if checked.arrival.truth == checked.arrival.claimed else Answer.NO


def resume(workspace, session_id=1, origin=None):
    record = get_session(workspace, session_id)
    models = finish(Gallery.open(workspace, record.gallery_id, CPU))
    return finish(resume_session(workspace, record, models, origin))


def close(session):
    session.workspace.commit()
    session.gallery.save(closing=True)


class Crowd:
    """Simulated people as clouds that drift."""

    def __init__(self, people=8, width=12, drift=1.0, seed=0):
        self.rng = np.random.default_rng(seed)
        self.width = width
        self.centres = self.rng.normal(0, 1.3, (people, width))
        self.drift = self.rng.normal(0, drift, (people, width))

    def samples(self, person, count, time=0.0):
        noise = self.rng.normal(size=(count, self.width))
        return self.centres[person] + time * self.drift[person] + noise

    def verifier(self, enrolled, device=CPU, **settings):
        verifier = new_verifier(self.width, Settings(**settings), device)
        list(verifier.enrol({person: self.samples(person, 40) for person in range(enrolled)}))
        return verifier

    def claims(self, enrolled, count, false_share=0.5):
        for index in range(count):
            claimed = actual = int(self.rng.integers(enrolled))
            if self.rng.random() < false_share:
                actual = (claimed + self.rng.integers(1, len(self.centres))) % len(self.centres)
            yield claimed, self.samples(actual, 1, index / count)[0], actual == claimed


def erase_person(session, person):
    workspace = session.workspace
    close(session)  # as the engine does, since the others' records are kept from a checkpoint
    erase(workspace, plan_person(workspace, Directory(workspace).of_person(person).id).erasure)
    session.gallery.read_again()
    session.read_again()
    finish(session.gallery.relearn())
    workspace.scrub()


def commit(session):
    """With a checkpoint, if one is due."""
    session.workspace.commit()
    session.gallery.save()


def rename(session, name, new):
    session.workspace.commit()
    directory = Directory(session.workspace)
    directory.change(entry := directory.of_person(session.members.find(name)).id, name=new)
    session.gallery.read_again()
    return entry


class AsMps(torch.overrides.TorchFunctionMode):
    """Refuses on the CPU what Apple's GPUs refuse."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        if "adaptive_avg_pool1d" in function.__name__:
            assert args[0].shape[-1] % args[1] == 0, "MPS pools only sizes that divide"
        result = function(*args, **kwargs or {})
        if (kwargs or {}).get("device") and isinstance(result, torch.Tensor):
            assert result.dtype != torch.float64, "MPS has no float64"
        return result


def commands(page):
    """Returns the arguments of each `rlgui` command that a page of the manual prints."""
    text = (ROOT / f"docs/{page}.md").read_text("utf-8")
    lines = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).splitlines()
    split = (shlex.split(line, comments=True) for line in lines)
    return [words[1:] for words in split if words[0] == "rlgui"]
