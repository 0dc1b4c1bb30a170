"""Linking a site at which not everyone passes every camera, beside average linkage."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from rlgui.arrays import Floats, Ints
from rlgui.benchmark.reid.footage import read_set
from rlgui.benchmark.trial import Trial
from rlgui.engine.cameras.features import Features
from rlgui.errors import InputError
from rlgui.jobs import Job
from rlgui.reid.calibration import FRAMES
from rlgui.reid.episode import unit
from rlgui.reid.frame_points import reading_order
from rlgui.reid.linking.affinity import measure_affinities
from rlgui.reid.linking.constraints import Constraint
from rlgui.reid.linking.linker import Linker
from rlgui.reid.space import fit_space

# The share of sightings that are left out, and the numbers of pieces that a track breaks into.
_SITES = {
    "Three in ten missing": (0.3, (1, 1, 2)),
    "Six in ten missing": (0.6, (1, 1, 2)),
    "Tracks in many pieces": (0.3, (1, 2, 3, 4, 6)),
}
_BUDGET, _AT_A_TIME, _LEAST_FRAMES = 0.2, 3, 3


def link(trial: Trial) -> Job[None]:
    held, tracklets, trial.results.simulated = read_set(trial.data)
    everyone = sorted({clip.person for clip in held.clips})
    tested = {everyone[at] for at in trial.people.among(len(everyone))}
    if len(clips := [clip for clip in held.clips if clip.person in tested]) < 12:
        raise InputError(trial.data, "needs a dozen tracklets whose people and cameras are known")
    features = yield from Features.open(
        [tracklets[c.name] for c in clips], trial.encoder, trial.device, trial.scratch
    )
    for name, (missing, pieces) in _SITES.items():
        rng, seen, labels = np.random.default_rng(trial.seed), [], []
        for at in np.flatnonzero(rng.random(len(clips)) >= missing):
            length = features.tracklets[at].length
            count = max(min(rng.choice(pieces), length // _LEAST_FRAMES), 1)
            for part in np.array_split(np.arange(length), count):
                frames = part[reading_order(len(part))[:FRAMES]]
                seen.append((yield from features.fetch(np.full_like(frames, at), frames)))
                labels.append((clips[at].person, clips[at].camera))
        people, cameras = np.transpose(labels)
        cameras = np.unique(cameras, return_inverse=True)[1]
        space = fit_space(seen, cameras, None)
        means = np.array(
            [space.reduce(rows, at).mean(0) for rows, at in zip(seen, cameras, strict=True)]
        )
        yield from _compare(trial, name, unit(means @ space.whitening()), people, cameras)


def pair_f1(groups: Ints, people: Ints, cameras: Ints) -> float:
    """Over the pairs of tracklets that are from different cameras."""
    across = cameras[:, None] < cameras
    linked, same = (across & (each[:, None] == each) for each in (groups, people))
    return float(2 * (linked & same).sum() / max(linked.sum() + same.sum(), 1))


def _compare(trial: Trial, name: str, points: Floats, people: Ints, cameras: Ints) -> Job[None]:
    linker = Linker((yield from measure_affinities(points, cameras, np.zeros((0, 2), np.intp))))
    linking, answers = (yield from linker.link([])), list[tuple[int, int, bool]]()
    alone, left = pair_f1(linking.groups, people, cameras), int(_BUDGET * len(people))
    while asked := linking.questions(min(left - len(answers), _AT_A_TIME)):
        answers += [(q.first, q.second, people[q.first] == people[q.second]) for q in asked]
        linking = yield from linker.link([Constraint.on_pair(*each) for each in answers])
    figures = {"rlgui": alone, "rlgui, with answers": pair_f1(linking.groups, people, cameras)}
    for label, given in (("Peer", []), ("Peer, with those answers", answers)):
        figures[label] = _best_linkage(points, people, cameras, given)
    trial.results.add("Pair F1", name, figures)


def _best_linkage(
    points: Floats, people: Ints, cameras: Ints, answers: list[tuple[int, int, bool]]
) -> float:
    """Average linkage on similarities less their neighbourhoods', cut with hindsight."""
    alike = points @ points.T
    np.fill_diagonal(alike, -1)
    near = [-np.sort(-alike[:, cameras == at])[:, 1:6].mean(1) for at in range(cameras.max() + 1)]
    usual = np.transpose(near)[:, cameras]
    alike = (alike - (usual + usual.T) / 2) * np.where(cameras[:, None] == cameras, 0.6, 1)
    for first, second, same in answers:
        alike[first, second] = alike[second, first] = 2 if same else -50
    tree = linkage(squareform(2 - alike, checks=False), "average")
    cuts = (fcluster(tree, 2 - level, "distance") for level in np.arange(-0.2, 0.5, 0.02))
    return max(pair_f1(groups, people, cameras) for groups in cuts)
