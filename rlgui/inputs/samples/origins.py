"""Opens the enrolment and the stream that an origin names."""

from contextlib import suppress
from pathlib import Path

from rlgui.errors import InputError
from rlgui.features.free_text import typed_features
from rlgui.inputs.columns import Chosen, Layout, check_all_used
from rlgui.inputs.gait.walks import walk_tables
from rlgui.inputs.modality import RawFile, read_raw
from rlgui.inputs.samples.enrolment import Enrolment, read_enrolment
from rlgui.inputs.samples.feed import Feed, tables_in
from rlgui.inputs.samples.labelled_table import split_table
from rlgui.inputs.samples.login_demo import login_tables
from rlgui.inputs.samples.simulated import demo_table
from rlgui.inputs.samples.stream import ClaimReader, Cursor, Stream, TableStream
from rlgui.inputs.signals import Signals, signals_in
from rlgui.inputs.tables.header import column_key, find_header
from rlgui.inputs.tables.text import read_text
from rlgui.jobs import Job, Progress
from rlgui.protocol.file_options import ColumnRole
from rlgui.protocol.records import ERASED_NAME
from rlgui.protocol.sessions import GalleryRecord, VerificationRecord
from rlgui.protocol.sources import FILE_KINDS, LOGIN_DEMO, STANDARD_INPUT, SourceSpec


def read_more_people(path: Path, roles: Chosen, gallery: GalleryRecord) -> Job[Enrolment]:
    """The file must have the gallery's features."""
    yield Progress(f"Reading {path.name}")
    layout, _ = read_layout(path, roles)
    enrolment = yield from read_enrolment(layout, features=gallery.features)
    if enrolment.simulated and not gallery.simulated:
        raise InputError(path, "is simulated, and the people who are enrolled are real")
    return enrolment


def read_layout(path: Path, roles: Chosen, enrols: bool = True) -> tuple[Layout, list[str]]:
    """Reads a table of samples, or makes one of raw recordings. Also returns the warnings."""
    text = read_text(path)
    if (samples := read_raw(RawFile(text, roles, enrols))) is None:
        return Layout(text, roles), []
    own = find_header(text, lambda names: len(names) > 1).names
    spent = {name for name in roles if name.isdecimal() or column_key(name) in map(column_key, own)}
    spent -= {name for name in roles if roles[name] == ColumnRole.EPISODE}
    layout = Layout(
        samples.as_text(text.file), {name: roles[name] for name in roles.keys() - spent}
    )
    layout.spent = spent
    return layout, samples.warnings


def open_origin(
    origin: SourceSpec, seed: int, enrolled: tuple[str, ...] = ()
) -> Job[tuple[Enrolment, Stream]]:
    """`enrolled` has the features of people who need no enrolment."""
    yield Progress(f"Reading {origin.title}")
    if origin.handed_in:
        return Enrolment(enrolled or handed_in_features(origin), {}), Stream()
    if enrolled:
        return Enrolment(enrolled, {}), (yield from reopen_stream(origin, seed, enrolled))
    layouts, signals, warnings = yield from _tables(origin)
    if origin.kind == "feed":
        enrolment = yield from read_enrolment(layouts[0])
        stream: Stream = Feed(origin, enrolment.features)
    else:
        check_all_used(origin.roles, layouts)
        if len(layouts) == 1:
            enrolment, stream = yield from split_table(layouts[0], signals, seed, origin.identify)
        else:
            enrolment = yield from read_enrolment(layouts[0])
            stream = yield from _whole(
                ClaimReader(layouts[1], enrolment.features, signals, origin.identify)
            )
    stream.warnings[:0] = [*warnings, *enrolment.warnings]
    return enrolment, stream


def reopen_stream(origin: SourceSpec, seed: int, features: tuple[str, ...]) -> Job[Stream]:
    """Returns the stream alone: the enrolment is in the log by now, and its file may be gone."""
    if origin.kind == "feed":
        return Feed(origin, features)
    if origin.kind == "files":
        path = Path(origin.location)
        layout, _ = read_layout(path, origin.roles, enrols=False)
        reader = ClaimReader(layout, features, signals_in(path.parent), origin.identify)
        return (yield from _whole(reader))
    return (yield from open_origin(origin, seed))[1]


def resumed_stream(
    record: VerificationRecord, seen: int, cursors: list[Cursor], given: SourceSpec | None
) -> Job[Stream]:
    """Standard input, or a file whose name was erased, goes on only if it is `given` anew."""
    source, origin = record.source, given or record.source.origin
    ended = Stream()
    ended.ended = True
    piped = origin.kind == "feed" and origin.location == STANDARD_INPUT
    if seen == source.total or (piped and not given):
        return ended
    paths = [origin.location, *(walk.path for walk in origin.walks)]
    blanked = source.origin_digest and origin.kind != "program"
    try:
        if blanked and any(ERASED_NAME in path for path in paths):
            way_on = "Follow it again to go on" if origin.follow else "Start a new session on it"
            raise InputError(record.title, f"a name was erased from its path. {way_on}.")
        stream = yield from reopen_stream(origin, record.settings.seed, record.gallery.features)
        if stream.digest != source.digest:
            raise InputError(stream.file, "has changed since the session began")
    except InputError as error:
        ended.warnings.append(f"The stream cannot go on. {error}")
        if origin.kind in FILE_KINDS and not Path(origin.location).exists():
            ended.warnings[-1] += " If it has moved, relink it in Sessions."
        return ended
    stream.resume(seen, cursors)
    return stream


def handed_in_features(origin: SourceSpec) -> tuple[str, ...]:
    return origin.features or typed_features(origin.location)


def first_of_stream(origin: SourceSpec) -> list[Layout]:
    """Nothing while no table of a feed can be read: it may begin later."""
    path = Path(origin.location)
    if origin.kind == "files":
        return [read_layout(path, origin.roles, enrols=False)[0]]
    if origin.kind == "feed" and origin.location != STANDARD_INPUT:
        with suppress(OSError, InputError):
            paths = tables_in(path)[:1] if path.is_dir() else [path]
            return [Layout(read_text(each), origin.roles) for each in paths]
    return []


def table_paths(origin: SourceSpec) -> list[Path]:
    """Returns the enrolment's, then the stream's unless that is a feed."""
    names = origin.enrolment, origin.location if origin.kind in ("files", "table") else None
    return [Path(name) for name in names if name]


def _tables(origin: SourceSpec) -> Job[tuple[list[Layout], Signals, list[str]]]:
    if (origin.kind, origin.location) == ("demo", LOGIN_DEMO):
        return login_tables(origin.title), {}, []
    if origin.kind == "demo":
        layout, signals = demo_table(origin.location, origin.title)
        return [layout], signals, []
    if origin.kind == "walks":
        texts, signals, warnings = yield from walk_tables(origin)
        return [Layout(text, {}) for text in texts], signals, warnings
    paths = table_paths(origin)
    read = [read_layout(path, origin.roles, enrols=at == 0) for at, path in enumerate(paths)]
    warnings = [warning for _, each in read for warning in each]
    return [layout for layout, _ in read], signals_in(paths[-1].parent), warnings


def _whole(reader: ClaimReader) -> Job[Stream]:
    table, total = reader.layout.table, 0
    for total, row in enumerate(table.rows(), 1):
        if total % 2000 == 0:
            yield Progress("Reading the stream", min(row.number / (table.text.length + 1), 1))
    if not total:
        raise InputError(table.file, "has a header but no samples")
    return TableStream(reader, ((row, None) for row in table.rows()), total)
