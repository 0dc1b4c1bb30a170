"""Gathers what the operator is shown about samples and people. Nothing here changes a model."""

from rlgui.engine.verify.session import VerificationSession
from rlgui.errors import NotFound
from rlgui.inputs.photos import as_text
from rlgui.protocol.inspection import Inspection, OutsideEvidence, PathStep, Reasoning, TreeView
from rlgui.protocol.records import Decision, SampleRecord
from rlgui.store.directory import Directory
from rlgui.verify.evidence import compare

_ATTEMPTS = 12
_CLOSEST = 3


def inspect(session: VerificationSession, sample_id: int) -> Inspection:
    sample = session.log.get(sample_id)
    update = session.log.update_by(sample.answer_id) if sample.answer_id else None
    outside = _outside(session, sample)
    usual = (each.id for each in (outside.attempts if outside else ()) if _let_in(each))
    reasoning = _reasoning(session, sample, next(usual, None))
    episode, awaited = (
        session.log.episode(sample_id),
        sample.waiting and session.is_awaited(sample_id),
    )
    return Inspection(sample, reasoning, update, outside, episode, awaited=awaited)


def inspect_tree(session: VerificationSession, sample_id: int, tree: int) -> TreeView | None:
    if tree >= session.settings.trees:
        raise NotFound(f"There is no tree {tree}.")
    inspection = inspect(session, sample_id)
    person = inspection.sample.claimed_id
    if inspection.reasoning is None or person is None:
        return None
    verifier = session.models.verifier
    assessment = verifier.assess(person, inspection.reasoning.evidence.values)
    forest, outputs = verifier.forest(person), verifier.node_outputs(person, tree)
    path = []
    for node in forest.paths(assessment.leaves)[tree]:
        test = ""
        if node < forest.leaf_count:
            feature, split = forest.feature[tree, node], forest.split[tree, node]
            value = assessment.point[feature]
            sign = ">" if value > split else "≤"
            test = f"{session.gallery.labels[feature]}: {value:.2f} {sign} {split:.2f}"
        genuine, impostor = forest.mass[tree, node].tolist()
        path.append(PathStep(test, genuine, impostor, float(outputs[node])))
    depths = forest.terminal_depth[tree].copy()
    return TreeView(inspection, tree, outputs, depths, int(assessment.leaves[tree]), tuple(path))


def _outside(session: VerificationSession, sample: SampleRecord) -> OutsideEvidence | None:
    if (person := sample.claimed_id) is None or person not in session.members.names:
        return None
    entry = Directory(session.workspace).behind(person)
    return OutsideEvidence(
        entry.id if entry else None,
        as_text(session.log.photo(sample.id)),
        as_text(entry.photo) if entry else None,
        entry.contact if entry else "",
        entry.notes if entry else "",
        session.barred_now(person),
        session.alerts.about(person),
        tuple(session.log.attempts([person], _ATTEMPTS, sample.id - 1)),
    )


def _let_in(sample: SampleRecord) -> bool:
    return sample.answerable and sample.final == Decision.ACCEPT


def _reasoning(
    session: VerificationSession, sample: SampleRecord, accepted: int | None
) -> Reasoning | None:
    """`accepted` is the person's last claim that was."""
    person = sample.claimed_id
    if not sample.answerable or person is None or person not in session.gallery.enrolled:
        return None
    verifier, values = session.models.verifier, session.log.values(sample.id)
    assessment = verifier.assess(person, values)
    evidence = compare(verifier.records[person], values, session.gallery.labels)
    names, signal = session.members.names, session.log.signal(sample.id)
    rivals = [each for each in verifier.identify(values, _CLOSEST + 1) if each.person != person]
    others = [(names[each.person], each.score) for each in rivals if each.person in names]
    return Reasoning(
        assessment.score,
        assessment.threshold,
        evidence,
        tuple(sorted(others, key=lambda other: other[1])[:_CLOSEST]),
        tuple((assessment.tree_outputs < verifier.tree_threshold(person)).tolist()),
        verifier.preview(assessment, genuine=True),
        verifier.preview(assessment, genuine=False),
        signal,
        session.log.signal(accepted) if accepted and signal is not None else None,
    )
