"""Searches a case's identities for the person in a photo, or in one of its sightings."""

import io

import numpy as np
from PIL import Image

from rlgui.arrays import Pixels
from rlgui.engine.cameras.site_linker import SiteLinker
from rlgui.engine.compute import all_cores
from rlgui.errors import RlguiError
from rlgui.inputs.photos import sent_photo
from rlgui.inputs.video.boxes import areas, crop
from rlgui.inputs.video.detecting import open_detector
from rlgui.inputs.video.tracking import SURE
from rlgui.jobs import Job, aside
from rlgui.names import counted_people
from rlgui.protocol.dqn import Device
from rlgui.protocol.reid.case import Sighting
from rlgui.protocol.reid.footage import DetectorSettings
from rlgui.protocol.requests.searches import POSSIBLE, STANDS_OUT, UNLIKELY, Hit, Hits, SearchCase
from rlgui.reid.linking.lookup import Lookup, chances, leads

_LISTED, _STRANGERS = 8, 200
_RARELY, _SOMETIMES = 0.05, 0.3
_NOT_FOUND = "Not found. Nobody here looks more alike than a stranger would."
_UPRIGHT = 1.6  # a picture that is so much higher than wide is taken to be of one person


def by_likeness(linker: SiteLinker, request: SearchCase, among: list[Sighting]) -> Job[Hits]:
    """How far someone stands out is measured in the whole case, however narrow the search is."""
    known = {at: each for at, each in linker.site.identities().items() if not each.dismissed}
    if not (metric := linker.metric) or not known:
        return Hits(_NOT_FOUND)
    owners = np.array([owner or 0 for owner in linker.site.owners()])[metric.numbers]
    people = np.flatnonzero(np.isin(owners, list(known)))
    sample, note = people[:: len(people) // _STRANGERS + 1], ""
    if request.photo is not None:
        picture, note = yield from _person_in(request.photo, Device(linker.session.device.type))
        points = metric.from_anywhere()
        [query] = metric.from_anywhere((yield from linker.session.features.of_picture(picture)))
        others = metric.from_anywhere((yield from metric.frames(sample)))
    else:
        seen, points = linker.site.sighting(request.sighting or 0), metric.crowd.directions
        query, others = points[np.searchsorted(metric.numbers, seen.number)], points[sample]
        people = people[owners[people] != seen.identity]
    if not len(people):
        return Hits(_NOT_FOUND)
    lookup = Lookup(points[people], owners[people])
    numbers, scores = lookup.scores(query)
    by_chance = chances(leads(scores), lookup.strangers(others, owners[sample]))
    alike = dict(zip(metric.numbers.tolist(), (points @ query).tolist(), strict=True))
    likest = {s.identity: s for s in sorted(among, key=lambda s: alike.get(s.number, -1))}
    hits = [
        Hit(known[at], likest[at], _in_words(chance), round(1 - chance, 4))
        for at, chance in zip(numbers.tolist(), by_chance.tolist(), strict=True)
        if at in likest
    ]
    summary = _NOT_FOUND
    if hits and hits[0].match != UNLIKELY:
        title = hits[0].identity.title
        summary = f"Not found for sure. {title} is possible, and so is a stranger."
        summary = f"Found: {title}." if hits[0].match == STANDS_OUT else summary
    return Hits(summary, tuple(hits[:_LISTED]), (note,) if note else ())


def _in_words(chance: float) -> str:
    """`chance` is that someone who was never seen would stand out as much."""
    return STANDS_OUT if chance <= _RARELY else POSSIBLE if chance <= _SOMETIMES else UNLIKELY


def _person_in(photo: str, device: Device) -> Job[tuple[Pixels, str]]:
    picture = np.asarray(Image.open(io.BytesIO(sent_photo(photo))))
    if len(picture) >= _UPRIGHT * picture.shape[1]:
        return picture, ""

    def look() -> Job[tuple[Pixels, str]]:
        detector = yield from open_detector(DetectorSettings(), device)
        with all_cores():
            boxes = detector.find(picture)
        boxes = boxes[boxes[:, 4] >= SURE]
        if not len(boxes) or (person := crop(picture, boxes[areas(boxes).argmax()])) is None:
            # The detector misses someone who fills a small picture, as in a wide stride.
            if len(picture) > picture.shape[1]:
                return picture, "The detector saw nobody in the photo, so all of it was sought."
            raise RlguiError("Nobody was found in the photo. Crop it to one person, head to foot.")
        several = f"The photo shows {counted_people(len(boxes))}, and the largest was sought."
        return person, several if len(boxes) > 1 else ""

    return (yield from aside(look()))
