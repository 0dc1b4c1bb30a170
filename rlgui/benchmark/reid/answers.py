"""Whether answers about some people help with the people whom nobody was asked about."""

import numpy as np

from rlgui.benchmark.reid.footage import EncodedSet
from rlgui.benchmark.trial import Trial
from rlgui.jobs import Job
from rlgui.protocol.reid.settings import COLOUR_ENCODER, DEFAULT_ENCODER, ReidSettings
from rlgui.reid import feedback

_CANDIDATES_SHOWN = 5


def answers(trial: Trial) -> Job[None]:
    """Measures what answers add when there is no trained model.

    A simulated operator reviews every other query, down to the right match.
    """
    footage = EncodedSet(trial)
    asked, others, labels = footage.queries[::2], footage.queries[1::2], footage.labels
    for encoder in [trial.encoder] if trial.encoder else [DEFAULT_ENCODER, COLOUR_ENCODER]:
        yield from footage.encode_with(encoder)
        before = yield from footage.matcher(ReidSettings(seed=trial.seed), None)
        verdicts = {}
        for ranking in (yield from footage.rank(before, queries=asked)):
            for gallery in np.asarray(ranking.gallery[:_CANDIDATES_SHOWN]).tolist():
                same = labels[gallery].person == labels[ranking.query].person
                verdicts[ranking.query, gallery] = same
                if same:
                    break
        after = yield from feedback.learn(before, verdicts)
        for when, matcher in (("before", before), ("after", after)):
            figures = footage.figures((yield from footage.rank(matcher, queries=others)))
            trial.results.add("People not asked about", f"{encoder}, {when}", figures)
