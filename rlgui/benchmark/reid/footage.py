"""One split of a camera data set, and the product's matcher on it."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import permutations
from pathlib import Path

import numpy as np

from rlgui.arrays import Floats, Ints
from rlgui.benchmark.catalogue import People
from rlgui.benchmark.trial import Trial
from rlgui.engine.cameras.features import Features
from rlgui.engine.cameras.training import MOST_TRAINED
from rlgui.errors import InputError
from rlgui.inputs.cameras.folders import Scan
from rlgui.inputs.cameras.frames import read_frame
from rlgui.inputs.datasets.camera_sets import CameraSet, Clip, Split, find_camera_set
from rlgui.jobs import Job, Progress, finish
from rlgui.protocol.reid.cameras import Tracklet
from rlgui.protocol.reid.settings import GALLERY, QUERY, ReidSettings
from rlgui.protocol.reid.steps import Action, images_read
from rlgui.reid.calibration import calibrate, first_frames, reading_orders
from rlgui.reid.frame_points import FramePoints, reading_order
from rlgui.reid.matcher import TrackletMatcher
from rlgui.reid.metrics import Label, retrieval
from rlgui.reid.model import Model, new_agent
from rlgui.reid.ranking import Ranking
from rlgui.reid.training.model import LEAST_PEOPLE


class EncodedSet:
    """Tracklets are numbered from the queries, through the gallery, to those for training."""

    def __init__(self, trial: Trial, split: Split | None = None) -> None:
        """Without a split, it tests the trial's half, a random half, or the set's own test part."""
        if not split and trial.people != People.ALL:
            split = split_by_half(trial, trial.people)
        held, tracklets, simulated = read_set(trial.data)
        trial.results.simulated = simulated
        train, query, gallery = split or held.split(0 if held.fixed else trial.seed)
        train = train[:MOST_TRAINED]
        self.people = np.array([clip.person for clip in train], np.intp)
        if not split and np.sum(np.bincount(self.people) > 1) < LEAST_PEOPLE:
            raise _too_few(trial)
        self.trial = trial
        self.tracklets = [tracklets[clip.name] for clip in (*query, *gallery, *train)]
        self.labels = [Label(clip.person, clip.camera) for clip in (*query, *gallery)]
        self.cameras = np.repeat([QUERY, GALLERY], [len(query), len(gallery)])
        self.queries = range(len(query))
        self.lengths = [each.length for each in self.tracklets[: len(self.cameras)]]

    def encode_with(self, encoder: str | None) -> Job[None]:
        trial = self.trial
        features = yield from Features.open(self.tracklets, encoder, trial.device, trial.scratch)
        self.fetch = features.fetch

    def training_features(self) -> Job[list[Floats]]:
        orders = [reading_order(each.length) for each in self.tracklets]
        numbers = np.arange(len(self.cameras), len(self.tracklets))
        return (yield from first_frames(numbers, orders, self.fetch))

    def matcher(
        self, settings: ReidSettings, model: Model | None, orders: list[Ints] | None = None
    ) -> Job[TrackletMatcher]:
        """Returns the steps that a session takes, without its log."""
        orders = orders or reading_orders(self.lengths, settings)
        calibration = yield from calibrate(orders, self.cameras, self.fetch, settings, model)
        space, device = calibration.space, self.trial.device
        agent = new_agent(settings, len(space.within), calibration.weights, device)
        bank = FramePoints(orders, self.cameras, space, self.fetch)
        return TrackletMatcher(bank, space.whitening(), agent)

    def rank(
        self,
        matcher: TrackletMatcher,
        effort: float = 0.5,
        queries: Sequence[int] | None = None,
        strictness: float = 0.0,
    ) -> Job[list[Ranking]]:
        rankings: list[Ranking] = []
        for query in queries or self.queries:
            yield Progress("Matching", len(rankings) / len(self.queries))
            rankings.append(finish(matcher.rank(query, effort, strictness)))
        return rankings

    def retrieval(self, orders: Iterable[tuple[int, Ints]]) -> dict[str, float]:
        labels = self.labels
        found = retrieval((labels[query], [labels[at] for at in order]) for query, order in orders)
        ranks = {f"Rank-{rank}": share for rank, share in found.cmc.items()}
        return ranks | {"mAP": found.mean_average_precision}

    def figures(self, rankings: list[Ranking]) -> dict[str, float]:
        """Rates the rankings. In the balanced accuracy, unsure counts as wrong."""
        right: dict[bool, list[bool]] = {True: [], False: []}
        for ranking in rankings:
            for gallery, decision in zip(ranking.gallery, ranking.decisions, strict=True):
                same = self.labels[gallery].person == self.labels[ranking.query].person
                right[same].append(decision == (Action.DIFFERENT, Action.SAME)[same])
        return self.retrieval((each.query, each.gallery) for each in rankings) | {
            "Images": float(np.mean(images_used(rankings))),
            "Balanced accuracy": float(np.mean([np.mean(each) for each in right.values()])),
        }


def split_by_half(trial: Trial, half: People) -> Split:
    """Tests on that half, and trains on the other. Each seed takes the next pair of cameras."""
    held = read_set(trial.data)[0]
    if held.fixed:
        raise InputError(trial.data, f"{held.name} has one fixed split, and this needs its own")
    pairs = list(permutations(sorted({clip.camera for clip in held.clips}), 2))
    cameras = pairs[trial.seed % len(pairs)] if pairs else ()
    people = sorted({clip.person for clip in held.clips})
    tested = {people[at] for at in half.among(len(people))}
    train = [clip for clip in held.clips if clip.person not in tested]
    sides = [[c for c in held.clips if c.camera == at and c.person in tested] for at in cameras]
    both = set.intersection(*({clip.person for clip in side} for side in sides or [[]]))
    paired = np.bincount([clip.person for clip in train]) > 1
    if min(len(both), paired.sum()) < LEAST_PEOPLE:
        raise _too_few(trial)
    return Split(train, *sides)


def _too_few(trial: Trial) -> InputError:
    return InputError(trial.data, f"needs {2 * LEAST_PEOPLE} people seen by two cameras")


def images_used(rankings: list[Ranking]) -> list[int]:
    return [images_read(steps) for ranking in rankings for steps in ranking.episodes]


@cache
def read_set(folder: Path) -> tuple[CameraSet, dict[str, Tracklet], bool]:
    """A public layout, or <person>/<tracklet>/<frames> with the n-th tracklet as camera n."""
    if reader := find_camera_set(folder):
        held = reader()
        clips = held.clips or [clip for part in held.split() for clip in part]
        return held, {clip.name: _tracklet(clip) for clip in clips}, False
    scan, clips, tracklets = Scan(), [], {}
    for person, seen in enumerate(finish(scan.people(folder))):
        for camera, tracklet in enumerate(seen, 1):
            clips.append(Clip(f"{person}/{camera}", person, camera, ()))
            tracklets[clips[-1].name] = tracklet
    return CameraSet(folder.name, folder, clips), tracklets, scan.simulated


def _tracklet(clip: Clip) -> Tracklet:
    place, names = clip.frames[0].parent, tuple(frame.name for frame in clip.frames)
    digests = tuple(read_frame(frame)[1] for frame in clip.frames)
    return Tracklet(str(place.parent), place.name, len(names), names, digests)
