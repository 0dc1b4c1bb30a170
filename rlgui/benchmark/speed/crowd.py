"""Clouds of simulated samples in a session of the engine. No public set is so large."""

import time

import numpy as np

from rlgui.engine.engine import Engine
from rlgui.engine.verify.session import VerificationSession
from rlgui.inputs.samples.stream import Sample
from rlgui.jobs import Job, Progress
from rlgui.protocol.records import SIMULATED_OPERATOR, Answer
from rlgui.protocol.requests.sessions import StartSession
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.settings import Settings

_WIDTH, _ENROLLED = 31, 50
_BUDGET = 0.03
_LONG_AGO, _GAP = 1.6e9, 60.0  # the first claim's own time, and the seconds to the next


class Crowd:
    """A third of the claims are by strangers. Make one with `start`."""

    def __init__(self, engine: Engine, session: VerificationSession, people: int) -> None:
        self.engine, self.session, self._people = engine, session, people
        self._rng = np.random.default_rng(session.settings.seed)
        self._centres = self._rng.normal(0, 0.8, (people * 3 // 2, _WIDTH))

    @classmethod
    def start(cls, engine: Engine, people: int, seed: int) -> Job["Crowd"]:
        origin = SourceSpec("program", "Simulated", features=tuple(map(str, range(_WIDTH))))
        settings = Settings(budget=_BUDGET, seed=seed)
        session, _ = yield from engine.sessions.start(StartSession(origin, settings, fresh=True))
        assert isinstance(session, VerificationSession)
        return cls(engine, session, people)

    def enrol(self) -> Job[None]:
        return self.session.gallery.enrol(
            {
                f"p{at}": self._rng.normal(centre, size=(_ENROLLED, _WIDTH))
                for at, centre in enumerate(self._centres[: self._people])
            }
        )

    def milliseconds_a_claim(self, claims: int) -> Job[float]:
        """Times claims with their answers, the log, and the checkpoints that fall due."""
        session, began = self.session, time.perf_counter()
        for done in range(claims):
            truth = self._rng.integers(len(self._centres))
            claimed = truth if truth < self._people else self._rng.integers(self._people)
            values, row = self._rng.normal(self._centres[truth]), session.tally.seen
            sample = Sample(row, f"p{claimed}", values, {}, time=_LONG_AGO + row * _GAP)
            checked = self.session.check(sample._replace(truth=f"p{truth}"))
            if checked.asked:
                answer = Answer.YES if truth == claimed else Answer.NO
                session.answer_at_once(checked, answer, SIMULATED_OPERATOR)
            self.engine.sessions.save()
            if done % 1000 == 0:
                yield Progress(f"{session.tally.seen:,} samples")
        self.engine.sessions.workspace.commit()
        return 1e3 * (time.perf_counter() - began) / claims
