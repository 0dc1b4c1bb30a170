"""Whatever is done in whatever order, the models are those that the log alone gives."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
from helpers import CPU, ENROL, STREAM, close, commit, erase_person, fingerprint, resume
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from rlgui.engine.verify.factory import start_session
from rlgui.jobs import finish
from rlgui.protocol.controls import Controls
from rlgui.protocol.records import Answer
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.constants import Constants
from rlgui.protocol.verify.settings import Settings
from rlgui.store.workspace import Workspace

numbers = st.integers(0, 99)


class Shift(RuleBasedStateMachine):
    @initialize(identify=st.booleans())
    def begin(self, identify):
        self.folder = Path(tempfile.mkdtemp())
        self.workspace = Workspace(self.folder)
        origin = SourceSpec.of(ENROL, STREAM, identify=identify)
        small = Settings(budget=0.5, trees=3, max_depth=6, constants=Constants(regrow_every=2))
        self.session = finish(start_session(self.workspace, origin, small, CPU))
        self.seen, self.answers, self.erased, self.newcomers = [], {}, [], 0
        self.sample()

    def new_name(self):
        self.newcomers += 1
        return f"newcomer {self.newcomers:03}"

    @rule()
    def sample(self):
        self.seen += [self.session.step().sample_id for _ in range(4)]

    @rule(number=numbers)
    def enrol(self, number):
        samples = np.random.default_rng(number).random((5, len(self.session.features)))
        finish(self.session.gallery.enrol({self.new_name(): samples}))

    @rule(number=numbers, answer=st.sampled_from(["yes", "no", "skip", "named"]))
    def answer(self, number, answer):
        commit(self.session)
        sample = self.session.log.get(self.seen[number % len(self.seen)])
        if sample.answerable and self.session.gallery.is_enrolled(sample.claimed):
            said = (Answer.NO, self.new_name()) if answer == "named" else (Answer(answer), None)
            finish(self.session.answer(sample.id, said[0], f"operator {number % 2}", said[1]))
            self.answers[sample.id] = said[0]

    @rule()
    def undo(self):
        if sample := finish(self.session.undo("operator 1")):
            del self.answers[sample.id]

    @rule(number=numbers)
    def adjust(self, number):
        self.session.adjust(Controls(budget=number / 99))
        self.session.adjust(Controls(strictness=number / 50 - 1))

    @precondition(lambda self: len(self.session.gallery.enrolled_names()) > 2)
    @rule(number=numbers)
    def erase(self, number):
        names = self.session.gallery.enrolled_names()
        self.erased.append(name := names[number % len(names)])
        erase_person(self.session, self.session.members.find(name))
        assert name.encode() not in b"".join(f.read_bytes() for f in self.folder.glob("log.*"))

    @rule(cleanly=st.booleans())
    def reopen(self, cleanly):
        close(self.session) if cleanly else commit(self.session)
        self.workspace.close()
        self.workspace = Workspace(self.folder)
        self.session = resume(self.workspace)

    @invariant()
    def the_log_has_every_answer_and_the_totals(self):
        commit(self.session)
        log = self.session.log
        assert {s.id: s.answer for s in log.oldest(999, 0) if s.answer} == self.answers
        assert (log.tally(), [sample for sample, _ in log.waiting()]) == (
            self.session.tally,
            list(self.session.waiting),
        )
        assert not any(map(self.session.gallery.is_enrolled, self.erased))

    def teardown(self):
        commit(self.session)
        shutil.rmtree(self.workspace.models_folder(1), ignore_errors=True)
        rebuilt = resume(self.workspace).models
        assert fingerprint(rebuilt.verifier) == fingerprint(self.session.models.verifier)
        assert fingerprint(rebuilt.gate) == fingerprint(self.session.models.gate)
        self.workspace.close()
        shutil.rmtree(self.folder)


TestShift = Shift.TestCase
TestShift.settings = settings(max_examples=15, stateful_step_count=14)
