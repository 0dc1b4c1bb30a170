"""Ranks identities by a description. Their pictures are indexed only once someone asks."""

from collections import defaultdict
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from rlgui.arrays import Floats
from rlgui.engine.cameras.session import CameraSession
from rlgui.engine.compute import all_cores
from rlgui.errors import InputError, RlguiError
from rlgui.inputs.cameras.frames import read_frame, resized
from rlgui.inputs.cameras.weights import DESCRIBER, find_describer
from rlgui.jobs import Job, Progress, Waiting, in_thread
from rlgui.protocol.reid.case import Sighting
from rlgui.reid.siglip import Siglip
from rlgui.store.reid.cache import PRECISION, FeatureCache

PICTURES = 3  # of each identity
_BATCH, _LOOKED_UP_AT_ONCE = 4, 2000


class Picture(NamedTuple):
    seen: Sighting
    frame: int
    digest: str


class DescriptionIndex:
    """Its vectors are kept like other features, so erasure, retention and backups reach them."""

    def __init__(self, session: CameraSession) -> None:
        self._session, self._features = session, session.features
        self._cache = FeatureCache(session.workspace, DESCRIBER)
        self._vectors: dict[str, Floats] = {}  # by the digest of each picture
        self.missing: list[Picture] = []  # from the latest ranking

    def rank(self, query: Floats, seen: list[Sighting]) -> Job[list[tuple[Sighting, float]]]:
        """Returns each identity's best fitting sighting with its score, the best first."""
        if not (wanted := self._pictures(seen)) and seen:
            raise RlguiError("These tracklets came as your own features, and have no pictures.")
        unknown = [each.digest for each in wanted if each.digest not in self._vectors]
        for start in range(0, len(unknown), _LOOKED_UP_AT_ONCE):
            yield Progress("Reading the index", start / len(unknown))
            self._vectors |= self._cache.get(unknown[start : start + _LOOKED_UP_AT_ONCE])
        self.missing = [each for each in wanted if each.digest not in self._vectors]
        if not (pictures := [each for each in wanted if each.digest in self._vectors]):
            return []
        vectors = torch.from_numpy(np.array([self._vectors[each.digest] for each in pictures]))
        fits = (vectors.float() @ torch.tensor(query)).numpy()
        places = np.unique([each.seen.identity for each in pictures], return_inverse=True)[1]
        scores, order = np.bincount(places, fits) / np.bincount(places), np.lexsort((-fits, places))
        best = order[np.unique(places[order], return_index=True)[1]]
        ranked = np.argsort(-scores, kind="stable").tolist()
        return [(pictures[best[at]].seen, float(scores[at])) for at in ranked]

    def index_missing(self, model: Siglip) -> Job[None]:
        """It may take hours, and holds nothing up. Each batch is stored as soon as it is done."""
        session, missing = self._session, self.missing
        for start in range(0, len(missing), _BATCH):
            files = {}
            for seen, frame, digest in missing[start : start + _BATCH]:
                tracklet = self._features.tracklets[seen.number]
                files[digest] = tracklet.path / tracklet.files[frame]
            progress = partial(Waiting, "Indexing pictures for descriptions", start / len(missing))
            vectors = yield from in_thread(partial(_encoded, model, files), progress)
            # An erasure or a deletion may have taken these pictures meanwhile.
            if session.dropped or session.features is not self._features:
                return
            if vectors:
                self._cache.put(vectors)
                self._vectors |= vectors

    def _pictures(self, seen: list[Sighting]) -> list[Picture]:
        """Returns a few of each identity: from its longest sightings, in different cameras."""
        tracklets, members, found = self._features.tracklets, defaultdict(list), []
        for each in sorted(seen, key=lambda each: -tracklets[each.number].length):
            if tracklets[each.number].files:
                members[each.identity].append(each)
        for theirs in members.values():
            if len(theirs) > PICTURES:
                longest = {each.camera: each for each in theirs[::-1]}
                theirs = sorted(theirs, key=lambda each: longest[each.camera] is not each)
            shares = (0.5,) if len(theirs) > 1 else (0.25, 0.5, 0.75)
            for each in theirs[:PICTURES]:
                digests = tracklets[each.number].digests
                frames = sorted({int(share * len(digests)) for share in shares})
                found += [Picture(each, frame, digests[frame]) for frame in frames]
        return found


def open_describer(device: torch.device) -> Job[Siglip]:
    loading = partial(_loaded, (yield from find_describer()), device)
    return (yield from in_thread(loading, partial(Waiting, "Loading the model for descriptions")))


@lru_cache(maxsize=1)
def _loaded(folder: Path, device: torch.device) -> Siglip:
    return Siglip(folder, device)


def _encoded(model: Siglip, files: dict[str, Path]) -> dict[str, Floats]:
    """A picture whose file has gone is left out."""
    images = {}
    for digest, path in files.items():
        with suppress(InputError):
            images[digest] = resized(read_frame(path, digest)[0], *model.size)
    if not images:
        return {}
    with all_cores():
        vectors = model.of_pictures(np.array(list(images.values()))).astype(PRECISION)
    return dict(zip(images, vectors, strict=True))
