"""Simulated logins at simulated sites, by owners and by attackers who try again when refused."""

from typing import NamedTuple

import numpy as np

from rlgui.arrays import Bools, Floats, Ints
from rlgui.dqn.replay import Transitions
from rlgui.protocol.verify.episodes import EpisodeAction
from rlgui.verify.stopping.agent import MOST, states

# In refusals of an owner: one login in twenty is an attack, and a break-in costs about thirty.
BREAK_IN_COST = 1.5
SAMPLE_COST = 0.0035
_LONGEST, _TRIES = 8, 3


class SimulatedEpisodes(NamedTuple):
    margins: Floats
    limits: Ints
    failures: Ints
    references: Ints
    genuine: Bools


def simulated(rng: np.random.Generator, count: int) -> SimulatedEpisodes:
    """The margins have the shape that real typists' have: each kind is bunched towards the other.

    Attackers are drawn as often as their cost weighs, so that every error costs the same.
    """
    genuine = rng.random(count) < 1 / (1 + BREAK_IN_COST)
    references = np.exp(rng.uniform(np.log(5), np.log(300), count)).astype(int)
    owners, attackers = 1.3 - rng.gamma(9, 0.88, count), rng.gamma(5, 2.5, count) - 2
    # Owners whose habit has changed, and attackers who type like them.
    owners = np.where(rng.random(count) < 0.015, rng.normal(1, 3, count), owners)
    attackers = np.where(rng.random(count) < 0.02, rng.normal(1, 2, count), attackers)
    site = rng.uniform(0.85, 1.3, count) * references / (references + 1)
    centres = site * np.where(genuine, owners, attackers) + rng.normal(0, 0.5, count)
    # An attacker seldom does much better than their usual, and an owner often does much worse.
    scatter = np.where(genuine, 2.4, 1.2 + np.abs(centres) / 10) * rng.lognormal(0, 0.25, count)

    def episode() -> Floats:
        noise = scatter[:, None] * rng.standard_t(8, (count, _LONGEST))
        return np.asarray(centres[:, None] + rng.normal(0, 0.7, (count, 1)) + noise)

    failures, refused = np.zeros(count, int), np.ones(count, bool)
    tries_before = rng.choice(_TRIES, count, p=[0.6, 0.2, 0.2])
    for turn in range(_TRIES - 1):
        refused &= (turn >= tries_before) | (episode()[:, :3].mean(1) > 0)
        failures += turn < tries_before
    # Now and then an owner comes just after an attacker has failed in their name.
    kept = refused | (genuine & (rng.random(count) < 0.03))
    limits = np.where(rng.random(count) < 0.5, 5, rng.choice([1, 2, 3, 4, 6, 8, 20], count))
    # Most attackers who are refused try another rhythm, and the same source is suspected.
    anew = ~genuine & (failures > 0) & (rng.random(count) < 0.7)
    centres = np.where(anew, rng.permutation(site * attackers), centres)
    suspicion = np.where(refused & ~anew & (failures > 0), rng.uniform(0, 4, count), 0)
    margins = (episode() + suspicion[:, None]).clip(-MOST, MOST)
    return SimulatedEpisodes(
        margins[kept], limits[kept], failures[kept], references[kept], genuine[kept]
    )


def transitions(episodes: SimulatedEpisodes) -> Transitions:
    """Returns a transition for every action at every step."""
    margins, limits = episodes.margins, episodes.limits
    now = states(margins, limits, episodes.failures, episodes.references)
    count = np.arange(1, margins.shape[1] + 1)
    within, goes_on = count <= limits[:, None], count < np.minimum(limits, count[-1])[:, None]
    later, right = np.roll(now, -1, 1), np.where(episodes.genuine, 1.0, -1.0)[:, None]
    parts = [
        (
            now[at],
            np.full(at.sum(), verdict.value),
            np.broadcast_to(reward, at.shape)[at],
            later[at],
            np.full(at.sum(), float(verdict != EpisodeAction.UNSURE)),
        )
        for at, verdict, reward in (
            (within, EpisodeAction.ACCEPT, right),
            (within, EpisodeAction.REJECT, -right),
            (goes_on, EpisodeAction.UNSURE, -2 * SAMPLE_COST),
        )
    ]
    return Transitions(*map(np.concatenate, zip(*parts, strict=True)))
