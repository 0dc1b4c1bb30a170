"""How a site's errors fall with answers, beside random questions and beside average linkage."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import squareform

from rlgui.arrays import Bools, Floats, Ints
from rlgui.benchmark.reid.footage import read_set
from rlgui.benchmark.reid.tracking import people_of_tracks
from rlgui.benchmark.trial import Trial
from rlgui.charts import Chart
from rlgui.engine.cameras.features import Features
from rlgui.engine.cameras.site_gate import choose
from rlgui.errors import InputError
from rlgui.inputs.cameras.folders import Scan
from rlgui.inputs.video.cutting import Cutting, cut_videos
from rlgui.inputs.video.scenes import read_cut
from rlgui.inputs.video.tracks import read_tracks
from rlgui.jobs import Job
from rlgui.protocol.dqn import Device
from rlgui.protocol.reid.footage import DetectorSettings
from rlgui.protocol.reid.settings import FRAMES, ReidSettings
from rlgui.reid import feedback
from rlgui.reid.constraints import Constraint, Constraints
from rlgui.reid.default_agent import pretrained_agent
from rlgui.reid.frame_points import reading_order
from rlgui.reid.lineup import Crowd
from rlgui.reid.linking.linker import Linking
from rlgui.reid.space import fit_space

# The share of sightings that are left out, and the numbers of pieces that a track breaks into.
_SITES = {
    "Three in ten missing": (0.3, (1, 1, 2)),
    "Six in ten missing": (0.6, (1, 1, 2)),
    "Tracks in many pieces": (0.3, (1, 2, 3, 4, 6)),
}
_BUDGET, _AT_A_TIME, _LEAST_FRAMES = 0.2, 3, 3


class _Site(NamedTuple):
    crowd: Crowd
    people: Ints
    known: Bools  # whether each shows someone of the truth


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
                labels.append((clips[at].person, clips[at].camera, len(part)))
        people, cameras, lengths = np.transpose(labels)
        crowd = crowd_of(seen, lengths, np.unique(cameras, return_inverse=True)[1])
        yield from _compare(trial, name, _Site(crowd, people, np.ones(len(people), bool)))


def link_videos(trial: Trial) -> Job[None]:
    """Each video of the folder is a camera. Its true boxes lie beside it, with shared ids."""
    truths = sorted(trial.data.glob("*.txt")) if trial.data.is_dir() else []
    videos = [next((f for f in trial.data.glob(f"{t.stem}.*") if f != t), t) for t in truths]
    if not videos:
        raise InputError(trial.data, "needs videos, each with its true boxes in a .txt file")
    tracklets, people, cameras = [], [], []
    for camera, (video, truth) in enumerate(zip(videos, truths, strict=True)):
        out = trial.scratch.path / f"site-{camera}"
        if not out.is_dir():
            cutting = Cutting(video, out, save_tracks=out.with_suffix(".txt"))
            yield from cut_videos(
                [cutting], DetectorSettings(trial.detector), Device(trial.device.type), print
            )
        shown = people_of_tracks(
            read_tracks(out.with_suffix(".txt")).tracks, read_tracks(truth).tracks
        )
        for each in (yield from Scan().camera(out)):
            tracklets.append(each)
            people.append(next(iter(shown.get(int(each.name), Counter()).most_common(1)), [-1])[0])
            cameras.append(camera)
    features, seen = (
        (yield from Features.open(tracklets, trial.encoder, trial.device, trial.scratch)),
        [],
    )
    for at, each in enumerate(tracklets):
        frames = reading_order(each.length)[:FRAMES]
        seen.append((yield from features.fetch(np.full_like(frames, at), frames)))
    spans = np.array(
        [(cut.path[0][0], cut.path[-1][0]) for each in tracklets if (cut := read_cut(each.path))]
    )
    crowd = crowd_of(seen, np.array([each.length for each in tracklets]), np.array(cameras))
    known = np.array(people) >= 0
    everyone = np.where(known, people, max(people) + 1 + np.arange(len(people)))
    timed = replace(crowd, videos=crowd.cameras, spans=spans)
    yield from _compare(trial, trial.data.name, _Site(timed, everyone, known))


def crowd_of(tracklets: list[Floats], lengths: Ints, cameras: Ints) -> Crowd:
    space = fit_space(tracklets, cameras, None)
    means = space.reduce(np.array([rows.mean(0) for rows in tracklets]), cameras)
    return Crowd.of(means, lengths, cameras, space, space.whitening())


def pair_f1(groups: Ints, people: Ints, cameras: Ints) -> float:
    """Rates the pairs of tracklets that are from different cameras."""
    across = cameras[:, None] < cameras
    linked, same = (across & (each[:, None] == each) for each in (groups, people))
    return float(2 * (linked & same).sum() / max(linked.sum() + same.sum(), 1))


def misplaced(groups: Ints, people: Ints) -> int:
    """Counts the tracklets that are not in their person's identity, where each may have one."""
    rows, columns = (np.unique(each, return_inverse=True)[1] for each in (groups, people))
    table = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(table, (rows, columns), 1)
    return len(groups) - int(table[linear_sum_assignment(-table)].sum())


def by_the_gate(linking: Linking, count: int) -> list[tuple[int, int]]:
    nothing = np.zeros(len(linking.groups), bool)
    chosen = islice(choose(linking, nothing, nothing, (), (), first_ever=False), count)
    return [(int(question.first[0]), int(question.second[0])) for question, _ in chosen]


def at_random(seed: int) -> Callable[[Linking, int], list[tuple[int, int]]]:
    """Asks about random tracklets, each with one of its likeliest others."""
    rng = np.random.default_rng(seed)

    def ask(linking: Linking, count: int) -> list[tuple[int, int]]:
        drawn = rng.permutation(list(linking.shortlists)).tolist()
        pairs = ((at, int(rng.choice(linking.shortlists[at][0]))) for at in drawn)
        return list(islice((pair for pair in pairs if linking.is_open(*pair)), count))

    return ask


def answered(
    crowd: Crowd, people: Ints, ask: Callable[[Linking, int], list[tuple[int, int]]], most: int
) -> Job[list[tuple[list[Constraint], Ints]]]:
    """Returns after each round of questions the answers so far, and the groups."""
    agent, answers, rounds = pretrained_agent(ReidSettings()), list[Constraint](), []
    while True:
        linker = yield from feedback.taught_linker(
            crowd, agent, answers, Constraints(len(people), answers)
        )
        linking = yield from linker.link()
        rounds.append((answers, linking.groups))
        if not (asked := ask(linking, min(most - len(answers), _AT_A_TIME))):
            return rounds
        answers = answers + [Constraint.on_pair(a, b, people[a] == people[b]) for a, b in asked]


def _compare(trial: Trial, name: str, site: _Site) -> Job[None]:
    crowd, people, known = site
    most = int(_BUDGET * len(people))
    ours = yield from answered(crowd, people, by_the_gate, most)
    random = yield from answered(crowd, people, at_random(trial.seed), most)
    peer = [(answers, _best_linkage(site, answers)) for answers, _ in ours]
    chart = Chart(f"{name}: errors by answers", "Answers", "Misplaced sightings")
    counts = list(range(0, most + 1, _AT_A_TIME))
    for row, rounds in (("rlgui", ours), ("Random questions", random), ("Average linkage", peer)):
        errors = [misplaced(groups[known], people[known]) for _, groups in rounds]
        trial.results.curve(
            chart, row, counts, np.interp(counts, [len(a) for a, _ in rounds], errors)
        )
        before, after = (
            pair_f1(rounds[at][1][known], people[known], crowd.cameras[known]) for at in (0, -1)
        )
        figures = {"Pair F1": before, "With answers": after}
        figures |= {"Misplaced": errors[0], "Then misplaced": errors[-1], "Of": int(known.sum())}
        trial.results.add(name, row, figures | {"Answers": len(rounds[-1][0])})


def _best_linkage(site: _Site, answers: list[Constraint]) -> Ints:
    """Does average linkage on similarities less their neighbourhoods', cut with hindsight."""
    crowd, people, known = site
    alike, cameras, everyone = (
        crowd.directions @ crowd.directions.T,
        crowd.cameras,
        np.arange(len(people)),
    )
    np.fill_diagonal(alike, -1)
    near = [-np.sort(-alike[:, cameras == at])[:, 1:6].mean(1) for at in range(cameras.max() + 1)]
    usual = np.transpose(near)[:, cameras]
    alike = (alike - (usual + usual.T) / 2) * np.where(cameras[:, None] == cameras, 0.6, 1)
    same, apart = Constraints(len(people), answers).among(everyone)
    alike[crowd.at_once(everyone[:, None], everyone)] = -1
    alike[apart], alike[same] = -50, 2
    tree = linkage(squareform(2 - alike, checks=False), "average")
    cuts = (fcluster(tree, 2 - level, "distance") for level in np.arange(-0.5, 0.5, 0.02))
    return np.asarray(
        max(cuts, key=lambda groups: pair_f1(groups[known], people[known], cameras[known]))
    )
