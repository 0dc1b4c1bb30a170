"""Finds names in the log's free text, and takes them out: titles, paths, notes and context."""

import json
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict, replace

from sqlalchemy import Column, ColumnElement, Executable, Text, cast, or_, select, true, update

from rlgui.names import tidy_name
from rlgui.protocol.records import ERASED_NAME, NAMELESS_OPERATORS
from rlgui.protocol.sessions import CameraRecord, SessionRecord
from rlgui.protocol.sources import SourceSpec, Walk
from rlgui.store.audit.trail import SEARCHES
from rlgui.store.journal import revision_of
from rlgui.store.schema import (
    actions,
    directory,
    footage,
    identities,
    payloads,
    regroupings,
    samples,
    trail,
)
from rlgui.store.workspace import Workspace

_LONG_NUMBER = 5
# A bad row's note quotes this much of the cell.
_QUOTED, _QUOTED_LENGTH = re.compile(r"(?<=' is ').*(?=', )", re.DOTALL), 40
_FILE_COLUMNS = "file", "source"


class Names:
    """A name counts as a whole word. One such as 7 or A says too little to be sought in text."""

    def __init__(self, names: Collection[str], others: Iterable[str] = ()) -> None:
        """`others` are left whole, even where one holds a name, as 'p1-b' holds 'p1'."""
        self.names = names
        self._stems = re.compile(rf"(?<![^/\\])(?:{_any(map(re.escape, names))})(?=(\.\w+)?\Z)")
        words = _words(filter(_is_telling, names))
        holds_one = re.compile(words).search
        longer = (each for each in others if holds_one(each) and not re.fullmatch(words, each))
        self._words = re.compile(f"(?P<kept>{_words(longer)})|{words}")

    def out_of_text(self, text: str) -> str:
        composed = unicodedata.normalize("NFC", text)
        blanked = self._words.sub(lambda found: found["kept"] or ERASED_NAME, composed)
        return text if blanked == composed else blanked

    def out_of_path(self, path: str) -> str:
        """Any name counts where it is all of a file's name."""
        blanked, found = self._stems.subn(ERASED_NAME, tidy_name(path))
        return self.out_of_text(blanked if found else path)

    def out_of_note(self, note: str) -> str:
        """Only the quoted cell is the user's; the rest is our wording."""

        def blank(quoted: re.Match[str]) -> str:
            cell = quoted[0]
            cut_off = len(cell) == _QUOTED_LENGTH and any(map(tidy_name(cell).endswith, starts))
            return ERASED_NAME if cut_off else self.out_of_text(cell)

        starts = (name[:end] for name in self.names for end in range(3, len(name)))
        return _QUOTED.sub(blank, note)

    def might_be_in(self, column: Column[object]) -> ColumnElement[bool]:
        """Spares Python most rows. JSON escapes all but ASCII, so it goes by that alone."""
        runs = (re.findall("[A-Za-z0-9]+", name) for name in self.names)
        return or_(
            *(cast(column, Text).contains(max(run, key=len)) if run else true() for run in runs)
        )


def origin_digest(workspace: Workspace, origin: SourceSpec) -> str:
    """By it a restart finds its session, though the stored origin has lost a name."""
    return workspace.digest(json.dumps(asdict(origin.tidied()), sort_keys=True))


def blank_description(
    workspace: Workspace, session: SessionRecord, names: Names
) -> Iterator[Executable]:
    """Yields a statement, if the session's title or the paths of its files hold a name."""
    if (blanked := _without_names(workspace, session, names)) != session:
        yield revision_of(blanked)


def _without_names(workspace: Workspace, session: SessionRecord, names: Names) -> SessionRecord:
    if isinstance(session, CameraRecord):
        warnings = tuple(map(names.out_of_text, session.source.warnings))
        reference = names.out_of_text(session.source.reference)
        cameras = replace(session.source, warnings=warnings, reference=reference)
        return replace(session, title=names.out_of_text(session.title), source=cameras)
    source, origin = session.source, session.source.origin
    renamed = session.title != origin.title
    title = names.out_of_text(session.title) if renamed else session.title
    if origin.kind in ("demo", "typing"):
        return replace(session, title=title)
    blanked = replace(
        origin,
        location=names.out_of_path(origin.location),
        enrolment=origin.enrolment and names.out_of_path(origin.enrolment),
        walks=tuple(
            Walk(ERASED_NAME, ERASED_NAME, walk.is_claim)
            if tidy_name(walk.person) in names.names
            else walk._replace(path=names.out_of_text(walk.path))
            for walk in origin.walks
        ),
    )
    if blanked == origin:
        return replace(session, title=title)
    digest = source.origin_digest or origin_digest(workspace, origin)
    source = replace(source, origin=blanked, origin_digest=digest)
    return replace(session, title=title if renamed else blanked.title, source=source)


def blank_rows(workspace: Workspace, session_id: int, names: Names) -> Iterator[Executable]:
    """Yields a statement for each note, and each sample's context, that holds a name."""
    mine = samples.c.session_id == session_id
    notes = select(*samples.c["id", "problem"]).where(mine, samples.c.problem.is_not(None))
    for sample, note in workspace.read(notes):
        if (blanked := names.out_of_note(note)) != note:
            yield update(samples).where(samples.c.id == sample).values(problem=blanked)
    contexts = (
        select(*payloads.c["id", "context"])
        .join(samples, samples.c.id == payloads.c.event_id)
        .where(mine, payloads.c.context.is_not(None), names.might_be_in(payloads.c.context))
    )
    for payload, context in workspace.read(contexts):
        cells = {
            column: (names.out_of_path if column in _FILE_COLUMNS else names.out_of_text)(cell)
            for column, cell in context.items()
        }
        if cells != context:
            yield update(payloads).where(payloads.c.id == payload).values(context=cells)


def blank_notes(workspace: Workspace, names: Names, entries: set[int]) -> Iterator[Executable]:
    """Yields a statement for each action, and each entry but these, that holds a name."""

    def without(column: str, text: str) -> str:
        if column not in ("operator", "successor"):
            return names.out_of_text(text)
        return ERASED_NAME if text in names.names and text not in NAMELESS_OPERATORS else text

    for table, columns, which in (
        (actions, ("operator", "successor", "text"), true()),
        (directory, ("contact", "notes"), directory.c.id.not_in(entries)),
        (identities, ("note",), true()),
        (regroupings, ("name", "note"), true()),
        (footage, ("camera",), true()),
    ):
        for number, *texts in workspace.read(select(table.c.id, *table.c[columns]).where(which)):
            held = {column: text for column, text in zip(columns, texts, strict=True) if text}
            if (
                blanked := {column: without(column, text) for column, text in held.items()}
            ) != held:
                yield update(table).where(table.c.id == number).values(blanked)
    for number, sought in workspace.read(select(*trail.c["id", "subject"]).where(SEARCHES)):
        if names.out_of_text(sought) != sought:
            yield update(trail).where(trail.c.id == number).values(subject=None, salt=None)


def _is_telling(name: str) -> bool:
    return len(name) >= (2 if any(map(str.isalpha, name)) else _LONG_NUMBER)


def _words(names: Iterable[str]) -> str:
    """File names change a name's case and its spaces. Two letters count only as written."""
    patterns = (
        f"(?i:{'[ _.-]+'.join(map(re.escape, name.split()))})" if len(name) > 2 else re.escape(name)
        for name in sorted(names, key=len, reverse=True)
    )
    # Neither part of a word, nor of a fraction.
    return rf"(?<![^\W_])(?!(?<=\d[.,])\d)(?:{_any(patterns)})(?![^\W_])(?!(?<=\d)[.,]\d)"


def _any(patterns: Iterable[str]) -> str:
    return "|".join(patterns) or "(?!)"
