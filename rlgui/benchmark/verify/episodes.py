"""Episodes: errors against the samples that were asked for, and changes of hands."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from rlgui.arrays import Bools, Floats, Ints
from rlgui.benchmark.trial import Trial
from rlgui.benchmark.verify import protocols, rates
from rlgui.benchmark.verify.contenders import answer_to
from rlgui.benchmark.verify.run import samples_of
from rlgui.benchmark.verify.samples import Samples
from rlgui.charts import Chart
from rlgui.engine.verify.pipeline import Pipeline
from rlgui.errors import InputError
from rlgui.jobs import Job, Progress, labelled
from rlgui.protocol.verify.episodes import BOUND, Episode, EpisodeAction
from rlgui.protocol.verify.settings import Settings
from rlgui.verify.outcomes import Claim
from rlgui.verify.stopping.agent import MOST

_LENGTH, _RUN = 5, 40  # samples in an episode, and at most in one person's turn at the device
_BOUNDS = np.arange(0, 81) / 10
_CURVE = Chart("Errors against samples", "Samples an episode", "Share decided wrongly")


def curve(trial: Trial) -> Job[None]:
    """The models learn as in a session with the DQN. The others are judged on the same margins."""
    samples, rng = samples_of(trial), np.random.default_rng(trial.seed)
    models, enrolled = yield from _enrolled(trial, samples, rng)
    episodes = list(_episodes(samples, enrolled, rng))[: trial.claims]
    if not episodes:
        raise InputError(trial.data, f"needs {_LENGTH} samples of a person in a later visit")
    margins, used = np.zeros((len(episodes), _LENGTH)), np.zeros(len(episodes), int)
    genuine = np.array([samples.person[rows[0]] == claimed for claimed, rows in episodes])
    for at, (claimed, rows) in enumerate(episodes):
        episode, values = Episode(limit=_LENGTH, by_dqn=True), samples.values[rows]
        margins[at] = [models.verifier.assess(claimed, each).margin for each in values]
        while episode.verdict == EpisodeAction.UNSURE:
            claim = Claim(claimed, values[len(episode.looks)])
            found, asked, episode = models.check_in(episode, claim, at)
        used[at] = len(episode.looks)
        margins[at, : used[at]] = episode.margins
        if asked:
            models.verifier.learn(answer_to(found, bool(genuine[at]))._replace(episode=episode))
        yield Progress("Episodes", at / len(episodes))
    weights = margins.clip(-MOST, MOST).cumsum(1)
    ways = {f"Always {count}": np.full(len(used), count) for count in range(1, _LENGTH + 1)}
    ways |= {"The rule": _by_rule(weights, BOUND), "The DQN": used}
    for name, counts in ways.items():
        figures = _figures(weights, counts, genuine)
        trial.results.add("Episodes", name, figures)
        line = "Fixed counts" if name.startswith("Always") else name
        trial.results.point(_CURVE, line, figures["Samples"], figures["Errors"], name)
    swept = [_figures(weights, _by_rule(weights, bound), genuine) for bound in _BOUNDS]
    for bound, figures in zip(_BOUNDS[::5], swept[::5], strict=True):
        trial.results.point(_CURVE, "Every bound", figures["Samples"], figures["Errors"], bound)
    errors = _figures(weights, used, genuine)["Errors"]
    tuned = next((each for each in swept if each["Errors"] <= errors), swept[-1])
    trial.results.add("Episodes", "The rule, tuned to the DQN's errors", tuned)


def hands(trial: Trial) -> Job[None]:
    """Each owner uses the device for a while. Then a stranger does. Nobody answers."""
    samples, rng = samples_of(trial), np.random.default_rng(trial.seed)
    models, enrolled = yield from _enrolled(trial, samples, rng)
    runs = _runs(samples, _RUN, 1)
    theirs = [rows for rows in runs if samples.person[rows[0]] in enrolled][: trial.claims]
    strangers = [rows for rows in runs if samples.person[rows[0]] not in enrolled]
    delays, false_alarms, own = [], 0, 0
    for done, (rows, other) in enumerate(
        zip(theirs, rng.permutation(len(strangers)), strict=False)
    ):
        owner, episode, delay = int(samples.person[rows[0]]), Episode(), np.inf
        for at, row in enumerate(np.r_[rows, strangers[other]], 1 - len(rows)):
            episode = episode if episode.verdict == EpisodeAction.UNSURE else episode.following()
            claim = Claim(owner, samples.values[row])
            episode = models.check_in(episode._replace(limit=_LENGTH, by_dqn=True), claim, at)[2]
            if episode.changed_hands:
                if at > 0:
                    delay = at
                    break
                false_alarms += 1
        delays.append(delay)
        own += len(rows)
        yield Progress("Changes of hands", done / len(theirs))
    caught = np.array([delay for delay in delays if np.isfinite(delay)] or [np.nan])
    figures = {"Noticed": np.isfinite(delays).mean(), "Median samples": np.median(caught)}
    figures |= {"Mean samples": caught.mean(), "False alarms in 1,000": 1000 * false_alarms / own}
    trial.results.add("A change of hands", "The DQN", figures)


def _enrolled(trial: Trial, samples: Samples, rng: Generator) -> Job[tuple[Pipeline, Ints]]:
    enrolled = protocols.enrolled_people(samples, rng)
    models = Pipeline.new(samples.values.shape[1], Settings(seed=trial.seed), trial.device)
    first = samples.visit == 0
    people = {each: samples.values[first & (samples.person == each)] for each in enrolled.tolist()}
    yield from labelled("Enrolling", models.verifier.enrol(people))
    return models, enrolled


def _runs(samples: Samples, most: int, least: int) -> list[Ints]:
    """Consecutive samples of one person's later visit, earlier visits first."""
    runs = []
    for visit in np.unique(samples.visit)[1:]:
        own = [rows[samples.visit[rows] == visit] for rows in samples.people]
        cut = [(at, rows[at : at + most]) for rows in own for at in range(0, len(rows), most)]
        runs += [rows for _, rows in sorted(cut, key=lambda run: run[0]) if len(rows) >= least]
    return runs


def _episodes(samples: Samples, enrolled: Ints, rng: Generator) -> Iterator[tuple[int, Ints]]:
    """Strangers claim anyone. One in five of the others' claims is false too."""
    for rows in _runs(samples, _LENGTH, _LENGTH):
        person = int(samples.person[rows[0]])
        honest = person in enrolled and rng.random() < 0.8
        yield person if honest else int(rng.choice(enrolled[enrolled != person])), rows


def _by_rule(weights: Floats, bound: float) -> Ints:
    ends = np.abs(weights) >= bound
    ends[:, -1] = True
    return np.asarray(ends.argmax(1) + 1)


def _figures(weights: Floats, counts: Ints, genuine: Bools) -> dict[str, float]:
    accepted = weights[np.arange(len(counts)), counts - 1] < 0
    errors = float((accepted != genuine).mean())
    return {"Samples": float(counts.mean()), "Errors": errors, "F1": rates.f1(genuine, accepted)}
