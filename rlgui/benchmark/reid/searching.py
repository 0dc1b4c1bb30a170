"""A search by one photo from a camera that the site does not have. Half the people are absent."""

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from rlgui.benchmark.reid.footage import read_set
from rlgui.benchmark.trial import Trial
from rlgui.engine.cameras.factory import start_site
from rlgui.engine.cameras.features import Features
from rlgui.engine.cameras.ingest import Batch, Intake
from rlgui.engine.cameras.site_linker import linker_of
from rlgui.engine.cases.likeness import by_likeness
from rlgui.errors import InputError
from rlgui.inputs.photos import as_text, read_photo
from rlgui.jobs import Job
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.protocol.requests.searches import STANDS_OUT, SearchCase


def search(trial: Trial) -> Job[None]:
    held, tracklets, simulated = read_set(trial.data)
    everyone = sorted({clip.person for clip in held.clips})
    cameras = sorted({clip.camera for clip in held.clips})
    tested = [everyone[at] for at in trial.people.among(len(everyone))]
    if len(cameras) < 3 or len(tested) < 8 or not all(each.files for each in tracklets.values()):
        raise InputError(trial.data, "needs pictures of eight people in three cameras")
    trial.results.simulated, outside = simulated, cameras[trial.seed % len(cameras)]
    present = np.random.default_rng(trial.seed).permutation(tested)[: len(tested) // 2]
    clips = [each for each in held.clips if each.person in present and each.camera != outside]
    clips.sort(key=lambda clip: clip.camera)
    seen = [tracklets[each.name] for each in clips]
    batches = []
    for camera in dict.fromkeys(each.camera for each in clips):
        own = [tracklets[each.name] for each in clips if each.camera == camera]
        batches.append(Batch(str(camera), Path(str(camera)), own, [(None, None)] * len(own)))
    features = yield from Features.open(seen, trial.encoder, trial.device, trial.scratch)
    settings = ReidSettings(seed=trial.seed)
    site = linker_of(start_site(trial.scratch, simulated, settings, features, trial.device))
    yield from site.add(Intake(batches, simulated, []))
    yield from site.link()
    members: dict[int, Counter[int]] = defaultdict(Counter)
    for (identity,), clip in zip(site.site.rows("identity_id"), clips, strict=True):
        members[identity][clip.person] += 1
    outcomes = defaultdict(list)
    for clip in (each for each in held.clips if each.person in tested and each.camera == outside):
        tracklet = tracklets[clip.name]
        photo = as_text(read_photo(tracklet.path / tracklet.files[tracklet.length // 2]))
        best = (yield from by_likeness(site, SearchCase(photo=photo), site.site.sightings())).best[
            0
        ]
        right = members[best.identity.id].most_common(1)[0][0] == clip.person
        if clip.person in present:
            outcomes["Right person first"].append(right)
            outcomes["Right person found"].append(right and best.match == STANDS_OUT)
        else:
            outcomes["Absent person found"].append(best.match == STANDS_OUT)
    figures = {name: float(np.mean(outcomes[name])) for name in sorted(outcomes)}
    trial.results.add("Search by photo", "rlgui", figures)
