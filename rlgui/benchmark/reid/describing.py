"""A search by description among WARD's people, whose descriptions are model-labelled."""

from pathlib import Path

import numpy as np

from rlgui.benchmark.reid.footage import read_set
from rlgui.benchmark.reid.ward_descriptions import FITS
from rlgui.benchmark.trial import Trial
from rlgui.engine.cameras.descriptions import open_describer
from rlgui.engine.cameras.factory import start_site
from rlgui.engine.cameras.features import Features
from rlgui.engine.cameras.ingest import Batch, Intake
from rlgui.engine.cameras.site_linker import linker_of
from rlgui.errors import InputError
from rlgui.jobs import Job
from rlgui.protocol.reid.settings import ReidSettings

_FIRST, _PEOPLE = 5, 70


def measure(trial: Trial) -> Job[None]:
    """The case is linked with no answers, so an identity may hold several people."""
    held, tracklets, _ = read_set(trial.data)
    if len(everyone := sorted({clip.person for clip in held.clips})) != _PEOPLE:
        raise InputError(trial.data, "is not WARD, the only set that has descriptions")
    tested = {everyone[at]: at + 1 for at in trial.people.among(_PEOPLE)}
    clips = sorted((each for each in held.clips if each.person in tested), key=lambda c: c.camera)
    batches = []
    for camera in dict.fromkeys(each.camera for each in clips):
        own = [tracklets[each.name] for each in clips if each.camera == camera]
        batches.append(Batch(str(camera), Path(str(camera)), own, [(None, None)] * len(own)))
    seen = [tracklets[each.name] for each in clips]
    features = yield from Features.open(seen, trial.encoder, trial.device, trial.scratch)
    case = linker_of(start_site(trial.scratch, False, ReidSettings(), features, trial.device))
    yield from case.add(Intake(batches, False, []))
    yield from case.link()
    model, sightings = (yield from open_describer(trial.device)), case.site.sightings()
    yield from case.descriptions.rank(model.of_words("a person"), sightings)
    yield from case.descriptions.index_missing(model)
    rows = []
    for words, fitting in FITS.items():
        ranked = yield from case.descriptions.rank(model.of_words(words), sightings)
        right = np.array([tested[clips[each.number].person] in fitting for each, _ in ranked])
        if count := len(fitting & set(tested.values())):
            first = min(count, _FIRST)
            rows.append((right[:first].mean(), right.mean()))
    ours, chance = np.mean(rows, 0).tolist()
    for name, share in (("rlgui", ours), ("Chance", chance)):
        trial.results.add("Search by description", name, {"Right among the first five": share})
