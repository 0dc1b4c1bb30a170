"""Cuts key logs of free text into windows of keys, and gives a row of features for each."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median

from rlgui.errors import InputError
from rlgui.features.free_text import KEYS, text_features, windows
from rlgui.features.keystrokes import Stroke
from rlgui.inputs.columns import SOURCE, START, SUBJECT
from rlgui.inputs.feature_table import FeatureTable, Record
from rlgui.inputs.keys.key_names import keys_of_codes
from rlgui.inputs.keys.plausibility import about_the_keys
from rlgui.inputs.keys.strokes import KeyLog, read_key_log
from rlgui.inputs.tables.text import Text
from rlgui.jobs import Job, Progress
from rlgui.protocol.file_options import SubjectFrom

_Runs = dict[tuple[tuple[str, str], ...], list[Stroke]]


def text_table(
    texts: Sequence[Text],
    keys: int = KEYS,
    hop: int | None = None,
    subject_from: SubjectFrom | None = None,
    roles: Mapping[str, str] | None = None,
    unit: float | None = None,
) -> Job[FeatureTable]:
    """A window may span pauses. Without a `hop`, windows share no key."""
    table, logs = FeatureTable([]), {text.file: read_key_log(text, roles, unit) for text in texts}
    runs = {file: _runs(log, keys) for file, log in logs.items()}
    labels = dict.fromkeys(name for each in runs.values() for whose in each for name, _ in whose)
    for file, log in logs.items():
        if not log.has_releases:
            raise InputError(file, "has no releases, and free text needs how long keys are held")
        if log.coded:
            everything = [stroke for strokes in runs[file].values() for stroke in strokes]
            names = keys_of_codes({stroke.key for stroke in everything})
            for stroke in everything:
                stroke.key = names[stroke.key]
        table.warnings += [f"{file}: {note}" for note in about_the_keys(list(runs[file].values()))]
        for done, (whose, strokes) in enumerate(runs[file].items()):
            yield Progress("Measuring the typing", done / len(runs[file]))
            about: Record = {SOURCE: file} | dict.fromkeys(labels, "") | dict(whose)
            if subject_from:
                about[SUBJECT] = subject_from.name_of(Path(file))
            table.records += [
                {**about, START: part.start, **text_features(strokes[part], log.unit)}
                for part in windows(len(strokes), keys, hop or keys)
            ]
        short = sum(len(strokes) < keys for strokes in runs[file].values())
        table.warnings += log.warnings
        if short:
            table.warnings.append(
                f"{file}: typists or sittings with under {keys} keys, left out: {short:,}"
            )
    if not table.records:
        most = max(len(strokes) for each in runs.values() for strokes in each.values())
        raise InputError(texts[0].file, f"nobody in it typed {keys} keys; the most is {most}")
    return table


def _runs(log: KeyLog, keys: int) -> _Runs:
    """A typist's entries run on into each other, and so do their sittings if those are short."""
    runs = _joined(log.strokes, "entry")
    return runs if median(map(len, runs.values())) >= keys else _joined(runs, "session")


def _joined(runs: _Runs, label: str) -> _Runs:
    joined: _Runs = defaultdict(list)
    for whose, strokes in runs.items():
        joined[tuple(pair for pair in whose if pair[0] != label)] += strokes
    return joined
