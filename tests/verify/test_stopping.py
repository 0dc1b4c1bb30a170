"""The DQN that ends episodes."""

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from rlgui.protocol.verify.episodes import Episode, EpisodeAction
from rlgui.verify.stopping import agent
from rlgui.verify.stopping.agent import StoppingNetwork, states
from rlgui.verify.stopping.pretraining import pretrain
from rlgui.verify.stopping.simulated_logins import SAMPLE_COST, simulated

DRAWN = simulated(np.random.default_rng(1), 60_000)
EPISODES = DRAWN._make(part[DRAWN.limits <= 8] for part in DRAWN)


def play(margins, **background):
    episode = Episode(by_dqn=True, **{"limit": 5, "references": 40} | background)
    for row, margin in enumerate(margins):
        if episode.verdict == EpisodeAction.UNSURE:
            episode = agent.look(episode, row, row, margin)
    return episode


def cost(verdicts):
    """`verdicts` has one for each step of each simulated episode."""
    ends = verdicts != EpisodeAction.UNSURE
    ends[:, -1] = True
    last = ends.argmax(1)
    accepted = verdicts[np.arange(len(last)), last] == EpisodeAction.ACCEPT
    return np.mean((accepted != EPISODES.genuine) + SAMPLE_COST * last)


def by_network(network):
    seen = states(EPISODES.margins, EPISODES.limits, EPISODES.failures, EPISODES.references)
    with torch.no_grad():
        q_values = network(torch.from_numpy(seen.reshape(-1, seen.shape[-1])))
    return q_values.argmax(1).numpy().reshape(seen.shape[:2])


def by_rule(bound, offset):
    weights = (EPISODES.margins + offset).cumsum(1)
    goes_on = (np.abs(weights) < bound) & (np.arange(1, 9) < EPISODES.limits[:, None])
    return np.where(
        goes_on,
        EpisodeAction.UNSURE,
        np.where(weights < 0, EpisodeAction.ACCEPT, EpisodeAction.REJECT),
    )


@given(st.lists(st.floats(-30, 30), min_size=8, max_size=8), st.integers(1, 8), st.integers(0, 2))
def test_the_highest_q_value_is_the_verdict_and_the_limit_holds(margins, limit, failures):
    episode = play(margins, limit=limit, failures=failures)
    assert all(look.verdict == np.argmax(look.q_values) for look in episode.looks)
    assert episode.verdict != EpisodeAction.UNSURE
    assert len(episode.looks) <= limit


def test_plain_samples_decide_at_once_and_a_close_call_does_not():
    verdicts = [play([margin]).verdict for margin in (-9, 0, 11)]
    assert verdicts == [EpisodeAction.ACCEPT, EpisodeAction.UNSURE, EpisodeAction.REJECT]


def test_after_a_failure_it_takes_more_to_get_in():
    episodes = np.random.default_rng(0).normal(-1.5, 2.5, (200, 5)).tolist()
    first, again = (
        np.mean(
            [
                play(margins, failures=failures).verdict == EpisodeAction.ACCEPT
                for margins in episodes
            ]
        )
        for failures in (0, 1)
    )
    assert again < first - 0.1


def test_on_simulated_logins_the_shipped_dqn_costs_less_than_any_rule():
    rules = [by_rule(bound, offset) for bound in range(2, 12) for offset in np.arange(-1, 2, 0.25)]
    assert cost(by_network(agent.shipped_network())) < min(map(cost, rules))


def test_training_teaches_it_to_stop():
    learned = cost(by_network(pretrain(updates=400, episodes=2000).network))
    with torch.random.fork_rng():
        torch.manual_seed(0)
        assert learned < min(0.05, cost(by_network(StoppingNetwork())) / 4)
