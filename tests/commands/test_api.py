import doctest

import numpy as np
import pytest
from footage import draw
from helpers import ROOT, Crowd

from rlgui.api import RlguiError, Verifier

FEATURES = [f"f{n}" for n in range(12)]


def test_the_documented_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    draw(tmp_path, cameras=("entrance", "corridor"))
    page = (ROOT / "docs/api.md").read_text("utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(page, {}, "api.md", None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert (failed, attempted > 10) == (0, True)


def test_answers_teach_and_outlast_the_program(tmp_path):
    crowd = Crowd()
    sample = crowd.samples(0, 1, time=2)[0]
    with Verifier(FEATURES, tmp_path / "w", budget=1) as verifier:
        verifier.enrol({name: crowd.samples(at, 30) for at, name in enumerate("abcd")})
        first = verifier.score("a", sample)
    with Verifier(FEATURES, tmp_path / "w", budget=1) as verifier:
        assert (verifier.people, verifier.waiting) == (list("abcd"), [first])
        verifier.answer(first, True)
        assert verifier.score("a", sample).score < first.score / 2
        assert verifier.score("nobody", sample).decision == "not_enrolled"


def test_bad_arguments_are_refused_and_change_nothing():
    with Verifier(FEATURES) as verifier, Verifier(FEATURES) as other:
        for each, person in ((verifier, 0), (other, 1)):
            each.enrol({"a": Crowd().samples(person, 20)})
        mine, theirs = (each.score("a", np.zeros(12)) for each in (verifier, other))
        for call, message in (
            (lambda: verifier.enrol({"b": np.ones((4, 12))}), "needs 5 samples"),
            (lambda: verifier.enrol({"a": np.ones((9, 12))}), "enrolled already"),
            (lambda: verifier.score("a", [1, 2]), r"must be \(12,\)"),
            (lambda: verifier.score("a", [np.nan] * 12), "NaN"),
            (lambda: verifier.answer(mine, "no"), "True or False"),
            (lambda: verifier.answer(theirs, True), "another Verifier"),
        ):
            with pytest.raises(RlguiError, match=message):
                call()
        assert verifier.people == ["a"]
