"""Free text by TypeNet's protocol, on a log of 15 sentences from each typist.

Each enrols on five sentences. The first 50 keys of their last five are the genuine claims, and
one sentence from each other typist is a false one. Nothing is learned from the claims.
"""

from collections import defaultdict

import numpy as np

from rlgui.arrays import Floats
from rlgui.benchmark.trial import Trial
from rlgui.errors import InputError
from rlgui.features.free_text import TEXT_FEATURES, text_features, windows
from rlgui.features.keystrokes import Stroke
from rlgui.inputs.columns import SUBJECT
from rlgui.inputs.keys.strokes import read_key_log
from rlgui.inputs.tables.text import read_text
from rlgui.jobs import Job, Progress, labelled
from rlgui.protocol.verify.settings import Settings
from rlgui.verify.curves import equal_error_rate, trade_off
from rlgui.verify.default.verifier import DefaultVerifier

_SENTENCES, _KEYS, _HOP, _MOST_PEOPLE = 5, 50, 10, 300


def eer(trial: Trial) -> Job[None]:
    log, rng = read_key_log(read_text(trial.data)), np.random.default_rng(trial.seed)
    typed = defaultdict(list)
    for labels, strokes in log.strokes.items():
        typed[dict(labels).get(SUBJECT)].append(strokes)

    def rows(runs: list[list[Stroke]]) -> Floats:
        return np.array([list(text_features(run, log.unit).values()) for run in runs])

    enrolment, claims = dict[int, Floats](), dict[int, Floats]()
    for sentences in typed.values():
        first = [stroke for sentence in sentences[:_SENTENCES] for stroke in sentence[:_KEYS]]
        parts = windows(len(first), _KEYS, _HOP)
        if len(sentences) >= 2 * _SENTENCES and len(parts) >= 5 and len(claims) < _MOST_PEOPLE:
            enrolment[len(claims)] = rows([first[part] for part in parts])
            claims[len(claims)] = rows([each[:_KEYS] for each in sentences[-_SENTENCES:]])
    if len(claims) < 2:
        raise InputError(trial.data, "needs two typists, each with ten sentences")
    verifier = DefaultVerifier(len(TEXT_FEATURES), Settings(seed=trial.seed), trial.device)
    yield from labelled("Enrolling", verifier.enrol(enrolment))
    found = []
    for person, own in claims.items():
        verifier.matcher.forests.use(person)  # or it would be grown anew for every claim
        false = [rng.choice(theirs) for other, theirs in claims.items() if other != person]
        scores = np.array([verifier.assess(person, values).margin for values in (*own, *false)])
        found.append(equal_error_rate(*trade_off(scores, np.arange(len(scores)) < len(own))))
        yield Progress("Claims", person / len(claims))
    figures = {"Mean EER": float(np.mean(found)), "People": len(found)}
    trial.results.add("TypeNet's protocol", "rlgui", figures)
