"""Gathers what the operator is shown about a sample. Nothing here changes a model."""

from rlgui.session.verification import VerificationSession
from rlgui.session.views import Inspection, PathStep, Reasoning, TreeView
from rlgui.store.records import Decision, SampleRecord
from rlgui.verify.evidence import compare, lookalikes

_HISTORY = 120
_SHORTLIST, _CLOSEST = 6, 3


def inspect(session: VerificationSession, sample_id: int) -> Inspection:
    sample = session.log.get(sample_id)
    lesson = session.log.lesson(sample.answer_id) if sample.answer_id else None
    is_next_prompt = sample_id == next(iter(session.waiting), None)
    return Inspection(sample, _reasoning(session, sample), lesson, is_next_prompt)


def inspect_tree(session: VerificationSession, sample_id: int, tree: int) -> TreeView | None:
    inspection = inspect(session, sample_id)
    person = inspection.sample.claimed_id
    if inspection.reasoning is None or person is None:
        return None
    verifier = session.models.verifier
    assessment = verifier.assess(person, inspection.reasoning.evidence.values)
    forest, outputs = verifier.forests[person], verifier.node_outputs(person, tree)
    path = []
    for node in forest.paths(assessment.leaves)[tree]:
        test = ""
        if node < forest.leaf_count:
            feature, split = forest.feature[tree, node], forest.split[tree, node]
            value = assessment.point[feature]
            sign = ">" if value > split else "≤"
            test = f"{session.features[feature]}: {value:.2f} {sign} {split:.2f}"
        genuine, impostor = forest.mass[tree, node].tolist()
        path.append(PathStep(test, genuine, impostor, float(outputs[node])))
    depths = forest.terminal_depth[tree].copy()
    return TreeView(inspection, tree, outputs, depths, int(assessment.leaves[tree]), tuple(path))


def _reasoning(session: VerificationSession, sample: SampleRecord) -> Reasoning | None:
    person = sample.claimed_id
    if not sample.answerable or person is None:
        return None
    verifier, values = session.models.verifier, session.log.values(sample.id)
    assessment = verifier.assess(person, values)
    evidence = compare(verifier.memory, person, values)
    names, history = session.names(), session.log.scored_for(person, _HISTORY)
    signal = session.log.signal(sample.id)
    accepted = [s.id for s in history if s.final == Decision.ACCEPT and s.id < sample.id]
    others = [
        (names[other], verifier.assess(other, values).score)
        for other in lookalikes(verifier.memory, person, evidence, _SHORTLIST)
    ]
    return Reasoning(
        assessment.score,
        assessment.threshold,
        evidence,
        tuple(sorted(others, key=lambda other: other[1])[:_CLOSEST]),
        tuple((assessment.tree_outputs < verifier.tree_threshold(person)).tolist()),
        verifier.preview(assessment, genuine=True),
        verifier.preview(assessment, genuine=False),
        tuple(history),
        signal,
        session.log.signal(accepted[-1]) if accepted and signal is not None else None,
    )
