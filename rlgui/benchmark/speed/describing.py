"""Times a search by description in a large case that is indexed, on simulated vectors."""

from pathlib import Path
from time import perf_counter

import numpy as np

from rlgui.benchmark.timing import seconds
from rlgui.benchmark.trial import Trial
from rlgui.engine.cameras.descriptions import PICTURES, DescriptionIndex
from rlgui.engine.cameras.factory import start_site
from rlgui.engine.cameras.features import Features
from rlgui.engine.cameras.ingest import Batch, Intake
from rlgui.engine.cameras.site_linker import linker_of
from rlgui.engine.cases.search import search
from rlgui.inputs.cameras.weights import DESCRIBER
from rlgui.jobs import Job
from rlgui.protocol.reid.cameras import Tracklet
from rlgui.protocol.reid.settings import COLOUR_ENCODER, ReidSettings
from rlgui.protocol.requests.searches import SearchCase
from rlgui.store.reid.cache import PRECISION, FeatureCache

_IDENTITIES, _WIDTH = 10_000, 768


def measure(trial: Trial) -> Job[None]:
    """Each identity passes three cameras. The peer only multiplies vectors that are in memory."""
    trial.results.simulated, count, workspace = True, trial.claims or _IDENTITIES, trial.scratch
    batches = []
    for camera in map(str, range(PICTURES)):
        own = [Tracklet(camera, str(at), 1, ("1.jpg",), (f"{camera}-{at}",)) for at in range(count)]
        batches.append(Batch(camera, Path(camera), own, [(None, None)] * count))
    seen = [each for batch in batches for each in batch.tracklets]
    features = yield from Features.open(seen, COLOUR_ENCODER, trial.device, workspace)
    case = linker_of(start_site(workspace, True, ReidSettings(), features, trial.device))
    yield from case.add(Intake(batches, True, []))
    journal = case.session.journal
    identities = [journal.identity(at) for at in range(count)]
    journal.change({at: {"identity_id": identities[at % count]} for at in range(len(seen))})
    vectors = np.random.default_rng(trial.seed).normal(size=(len(seen), _WIDTH)).astype(np.float32)
    stored = zip(seen, vectors.astype(PRECISION), strict=True)
    FeatureCache(workspace, DESCRIBER).put({each.digests[0]: vector for each, vector in stored})
    case.descriptions, figures = DescriptionIndex(case.session), {}
    for name in ("First since opening, seconds", "Later, seconds"):
        began = perf_counter()
        yield from search(case, SearchCase(words="anyone"), vectors[0])
        figures[name] = perf_counter() - began
    figures["The bare product, seconds"] = seconds(lambda: np.argsort(vectors @ vectors[0]))
    trial.results.add("Search by description", f"{count:,} identities", figures)
