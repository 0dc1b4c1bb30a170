"""The experiments by name, and whom they take. It is light, so that `--help` is quick."""

from enum import StrEnum
from typing import NamedTuple


class People(StrEnum):
    ALL = "all"
    TUNING = "tuning"  # the first, the third and so on, on whom the defaults were chosen
    HELD_OUT = "held-out"

    def among(self, count: int) -> range:
        return range(self == People.HELD_OUT, count, 1 if self == People.ALL else 2)


class Experiment(NamedTuple):
    about: str
    function: str  # in this package
    data: str | None  # the public set that it takes by default
    repeats: int = 3


def _verify(about: str, function: str) -> Experiment:
    return Experiment(about, f"verify.{function}", "cmu")


EXPERIMENTS = {
    "logins": _verify("Whole logins: refusals, break-ins and cost", "logins.experiment.logins"),
    "paper": _verify("RLTIR's protocol, beside thirteen peers", "comparisons.paper"),
    "drift": _verify("Time order with unenrolled impostors, beside the same", "comparisons.drift"),
    "cmu": _verify("CMU's own protocol, beside the same", "comparisons.cmu"),
    "ablation": _verify("Each mechanism left out in turn", "ablation.ablation"),
    "policies": _verify("The DQN against the rule, by tree edits alone", "studies.policies"),
    "asking": _verify("Accuracy by share asked: the gate against chance", "studies.asking"),
    "depth": _verify("Depth of the trees", "studies.depth"),
    "trees": _verify("Number of trees", "studies.trees"),
    "enrolment": _verify("Samples enrolled a person", "studies.enrolment"),
    "impostors": _verify("Share of false claims", "studies.impostors"),
    "dqn": _verify("The DQN's γ, α, C, width and σ", "studies.dqn"),
    "identify": _verify("Samples with no claim", "open_world.identify"),
    "operator-error": _verify(
        "An operator who errs, guesses or rubber-stamps", "desk.operator_error"
    ),
    "desk": _verify("Attended, unattended and quiet, beside the strongest peers", "desk.desk"),
    "alone": _verify("One person enrolled, on a few samples", "desk.alone"),
    "forecast": _verify("Expected error rates against those that follow", "desk.forecast"),
    "slide": _verify("Claims that slide towards a stranger", "slide.slide"),
    "episodes": _verify("Errors against samples: counts, the rule, the DQN", "episodes.curve"),
    "hands": _verify("How soon a change of hands is noticed", "episodes.hands"),
    "corrected": Experiment(
        "Yes answers after everyone changes; give recordings", "verify.corrected.corrected", None
    ),
    "typenet": Experiment(
        "Free text by TypeNet's protocol; give a key log", "verify.typenet.eer", None, 1
    ),
    "reid": Experiment("Both agents against pooling", "reid.agents.compare", "ward", 10),
    "reid-absent": Experiment("Queries with no match", "reid.open_set.absent", "ward", 6),
    "reid-sweep": Experiment("r_p, t_max and the ablations", "reid.agents.sweep", "ward", 10),
    "reid-answers": Experiment("What answers teach about others", "reid.answers.answers", "ward"),
    "link": Experiment("Errors by answers, beside peers", "reid.linking.link", "ward", 10),
    "link-video": Experiment(
        "The same; give a folder of videos", "reid.linking.link_videos", None, 1
    ),
    "find": Experiment("A search by one photo", "reid.searching.search", "ward", 6),
    "describe": Experiment("A search by description", "reid.describing.measure", "ward", 1),
    "redaction": Experiment("Heads hidden; give a video", "reid.redaction.measure", None, 1),
    "video": Experiment(
        "Tracks, and speed; give a video as --data", "reid.tracking.measure", None, 1
    ),
    "fine-tune": Experiment("Image and video fine-tuning", "reid.features.tuning", "ward", 10),
    "end-to-end": Experiment("Fixed features or end to end", "reid.features.end_to_end", "ward"),
    "speed": Experiment("Scoring and the replay", "speed.verifying.measure", "cmu"),
    "speed-growth": Experiment(
        "Erasure, expiry, undo; 10,000 people", "speed.growth.measure", None, 1
    ),
    "speed-window": Experiment("Start-up, answers and stalls", "speed.window.measure", "cmu"),
    "speed-service": Experiment("Durable claims from 8 doors", "speed.service.measure", "cmu"),
    "speed-link": Experiment("5,000 and 50,000 tracklets", "speed.linking.measure", None, 1),
    "speed-describe": Experiment("10,000 identities", "speed.describing.measure", None, 1),
    "speed-live": Experiment("Live cameras and a door; give videos", "speed.live.measure", None, 1),
    "speed-live-hour": Experiment("The same for an hour", "speed.live.measure_an_hour", None, 1),
    "speed-reid": Experiment("Encoding, and a large gallery", "speed.matching.measure", "ward"),
}
