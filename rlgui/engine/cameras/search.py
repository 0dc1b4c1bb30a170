"""Searches a site's identities for the person in a photo, or in one of its sightings."""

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
from rlgui.protocol.reid.footage import DetectorSettings
from rlgui.protocol.requests.identities import FindIdentity, Lookalike, Lookalikes
from rlgui.reid.linking.lookup import Lookup, chances, leads

_LISTED, _STRANGERS = 8, 200
_UPRIGHT = 1.6  # a picture that is so much higher than wide is taken to be of one person


def find(linker: SiteLinker, request: FindIdentity) -> Job[Lookalikes]:
    if (request.photo is None) == (request.sighting is None):
        raise RlguiError("Give either a photo or a sighting.")
    known = {at: each for at, each in linker.site.identities().items() if not each.dismissed}
    if not (metric := linker.metric) or not known:
        return Lookalikes(())
    owners = np.array([row[0] or 0 for row in linker.site.rows("identity_id")])[metric.numbers]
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
        known.pop(seen.identity, None)
        people = people[owners[people] != seen.identity]
    if not len(people):
        return Lookalikes(())
    lookup = Lookup(points[people], owners[people])
    numbers, scores = lookup.scores(query)
    found = zip(
        numbers.tolist(),
        chances(leads(scores), lookup.strangers(others, owners[sample])).tolist(),
        strict=True,
    )
    return Lookalikes(tuple(Lookalike(known[at], chance) for at, chance in found)[:_LISTED], note)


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
