"""What the operator is shown about one sample."""

from dataclasses import dataclass

from rlgui.arrays import Floats, Ints
from rlgui.protocol.records import SampleRecord, UpdateRecord
from rlgui.protocol.verify.episodes import Episode
from rlgui.protocol.verify.flags import Alarm, Flag


@dataclass(frozen=True)
class Evidence:
    """Each array has an entry for each feature."""

    labels: tuple[str, ...]
    values: Floats
    low: Floats  # the person's 10th percentile
    usual: Floats
    high: Floats  # and 90th
    spread: Floats

    @property
    def deviations(self) -> Floats:
        return (self.values - self.usual) / self.spread


@dataclass(frozen=True)
class EditPlan:
    """This is the action that each tree takes for an answer. Only the DQN has Q-values."""

    actions: Ints
    q_values: Floats | None


@dataclass(frozen=True)
class ScoreHistory:
    """It holds one person's latest scored claims, oldest first."""

    name: str
    positions: Floats
    scores: Floats
    thresholds: Floats
    answers: Floats  # 1 for Yes, −1 for No, and otherwise 0


@dataclass(frozen=True)
class Reasoning:
    """This is the model's view of a sample now, which may have moved since the logged decision."""

    score: float
    threshold: float
    evidence: Evidence
    closest: tuple[tuple[str, float], ...]  # other people, and the score as a claim to be them
    trees_accepting: tuple[bool, ...]
    if_yes: EditPlan
    if_no: EditPlan
    signal: Floats | None  # what a gait sample's features were taken from
    usual_signal: Floats | None  # that of the person's last accepted claim


@dataclass(frozen=True)
class OutsideEvidence:
    """What an operator can check and the model cannot. Photos are JPEG files in base 64."""

    entry: int | None  # the claimed person's in the workspace's directory, if they have one
    photo: str | None  # that came with the claim
    reference: str | None
    contact: str
    notes: str
    barred: Flag | None  # now
    alerts: tuple[Alarm, ...]  # that are open
    attempts: tuple[SampleRecord, ...]  # their claims before this one, newest first


@dataclass(frozen=True)
class Inspection:
    sample: SampleRecord
    reasoning: Reasoning | None  # None for a sample that cannot be scored
    update: UpdateRecord | None  # that its answer made
    outside: OutsideEvidence | None = None
    episode: Episode | None = None  # of its episode, up to this sample
    is_next_prompt: bool = False
    lent: bool = False  # it is an open prompt, and no other operator is given it
    awaited: bool = False  # someone stands at a door until it is answered

    @property
    def item(self) -> int:
        return self.sample.id

    @property
    def rank(self) -> None:
        return None


@dataclass(frozen=True)
class PathStep:
    test: str
    genuine_mass: float
    impostor_mass: float
    output: float


@dataclass(frozen=True)
class TreeView:
    inspection: Inspection
    tree: int
    outputs: Floats  # of every node
    terminal_depths: Ints  # of every leaf
    leaf: int
    path: tuple[PathStep, ...]
