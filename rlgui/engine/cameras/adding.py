"""Adds footage to a site. A tracklet that it has already is known by its content."""

from collections.abc import Iterator

import numpy as np

from rlgui.engine.cameras.features import Features
from rlgui.engine.cameras.ingest import Batch
from rlgui.errors import RlguiError
from rlgui.protocol.reid.cameras import Tracklet
from rlgui.store.site.journal import SiteJournal
from rlgui.store.site.reading import SiteLog

MAX_SIGHTINGS = 100_000
MAX_CAMERAS = 200


def add_batches(
    batches: list[Batch], features: Features, site: SiteLog, journal: SiteJournal
) -> list[list[int]]:
    """Returns the numbers of each one's tracklets. A refusal adds nothing."""
    known = {each.key: at for at, each in enumerate(features.tracklets) if each.folder != "."}
    earlier, cameras = site.footage(), site.camera_numbers()
    for batch in batches:
        cameras.setdefault(batch.camera, max(cameras.values(), default=-1) + 1)
    new = [each for batch in batches for each in batch.tracklets if each.key not in known]
    for refusal in _refusals(new, len(known), len(cameras), features):
        raise RlguiError(refusal)
    owners, numbers = [owner for (owner,) in site.rows("footage_id")], []
    for batch in batches:
        same = (f for f in earlier if (f.digest or f.source) == (batch.digest or str(batch.source)))
        before = next(same, None)
        began = batch.began or (before.began_at if before else None)
        about = {"camera": batch.camera, "source": str(batch.source), "digest": batch.digest}
        footage = journal.footage(before.id if before else None, began_at=began, **about)
        camera, moves, theirs = cameras[batch.camera], {}, []
        for tracklet, span in zip(batch.tracklets, batch.spans, strict=True):
            if (number := known.setdefault(tracklet.key, len(features.tracklets))) < len(owners):
                moves[number], features.tracklets[number] = (tracklet, camera), tracklet
            elif number == len(features.tracklets):
                journal.tracklets([tracklet], np.array([camera]), number)
                journal.sighting(number, footage, *span)
                features.tracklets.append(tracklet)
            theirs.append(number)
        journal.moved(moves)
        journal.change({at: {"footage_id": footage, "replaced": None} for at in moves})
        gone = (at for at, owner in enumerate(owners) if owner == footage and at not in moves)
        journal.change({at: {"replaced": True} for at in gone})
        for at in moves:
            owners[at] = footage
        numbers.append(theirs)
    journal.commit()
    return numbers


def _refusals(new: list[Tracklet], known: int, cameras: int, features: Features) -> Iterator[str]:
    yield from filter(None, map(features.refusal, new))
    if known + len(new) > MAX_SIGHTINGS or cameras > MAX_CAMERAS:
        yield (
            f"A site holds at most {MAX_SIGHTINGS:,} tracklets, from {MAX_CAMERAS} cameras. "
            "Start another with --fresh."
        )
