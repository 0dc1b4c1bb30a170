"""Writes an evidence pack: a report, a still and a clip of each sighting, and a manifest."""

from collections.abc import Collection, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from rlgui import __version__
from rlgui.arrays import Pixels
from rlgui.engine.cameras.inspection import portrait
from rlgui.engine.cases.media import encoded
from rlgui.engine.cases.sighting_media import SightingMedia, camera_words, media_of
from rlgui.errors import Conflict, InputError
from rlgui.files import new_folder, sha256_lines, sha256_of
from rlgui.inputs.cameras.frames import as_jpeg, shrunk
from rlgui.inputs.video.excerpts import captioned
from rlgui.inputs.video.segments import is_live_recording
from rlgui.jobs import Job, Progress, reported_as
from rlgui.names import counted
from rlgui.protocol.message import Done
from rlgui.protocol.reid.case import Confirmation, FootageRecord
from rlgui.protocol.requests.evidence import Redaction
from rlgui.protocol.requests.identities import IdentityPage
from rlgui.protocol.sessions import CameraRecord
from rlgui.reid.default_agent import agent_version
from rlgui.store.export.pages import render, write_page
from rlgui.store.journal import now
from rlgui.store.reid.case_views import identity_page
from rlgui.store.reid.site_log import site_of
from rlgui.store.sessions import get_cameras
from rlgui.store.workspace import Workspace

MANIFEST, REPORT = "SHA256SUMS", "report.html"
_REPORT_SIDE, _MOST_PICTURED, _LEAST_WIDTH = 420, 300, 160
_FOLDER_CHANGED = "It has CHANGED since it was added. Each picture was checked by its own digest."
_RECORDING = (
    "It is a live camera's recording. The digests of its segments were first taken for this report."
)
_CHANGED = "It has CHANGED since it was added, so no picture was taken from it."


@dataclass
class Exhibit:
    """It is one row of the report."""

    number: int
    media: SightingMedia
    confirmation: Confirmation
    picture: str | None = None  # small, in base 64
    still: str | None = None  # these two are paths from the report
    clip: str | None = None
    problem: str | None = None


@dataclass(frozen=True)
class Subject:
    page: IdentityPage
    exhibits: list[Exhibit]

    @property
    def standing(self) -> str:
        """Says who has confirmed the rows that are listed."""
        said = [each.confirmation for each in self.exhibits]
        once = [each for each in said if each.first]
        twice = sum(each.agrees and each.first != each.second for each in once)
        disputed = sum(bool(each.second) and not each.agrees for each in said)
        others = max(each.others for each in said)
        sightings = counted(len(said), "sighting")
        if not once:
            words = f"Nobody has confirmed this identity. A model grouped its {sightings}."
        elif twice == len(said) and not others:
            words = f"Two people have confirmed this identity, each on their own, in {sightings}."
        else:
            words = f"One person has confirmed this identity, in {len(once):,} of {sightings}."
            words += f" A second agreed on {twice:,} of those." if twice else ""
        if others:
            words += f" The second also chose {counted(others, 'sighting')} of other identities."
        return words + (f" A second look disagreed on {disputed:,}." if disputed else "")


@dataclass
class Pack:
    """It needs no log, so any thread may write it."""

    case: CameraRecord
    author: str
    redaction: Redaction
    subjects: list[Subject]
    checks: dict[FootageRecord, tuple[str, str]] = field(default_factory=dict)  # a digest, a note
    segments: dict[int, dict[str, str]] = field(
        default_factory=dict
    )  # of recordings; their digests

    @property
    def exhibits(self) -> list[Exhibit]:
        return [each for subject in self.subjects for each in subject.exhibits]

    def save(self, path: Path) -> Job[Done]:
        with new_folder(path) as folder:
            yield from self._make_media(folder, stills="stills", clips="clips")
            write_page(folder / REPORT, self._report(manifest=MANIFEST))
            yield Progress("Writing the manifest")
            (folder / MANIFEST).write_text(sha256_lines(folder), encoding="utf-8", newline="\n")
        digest = sha256_of(path / MANIFEST)
        return Done(
            f"Saved the pack as {path}. Its manifest's SHA-256 is {digest}.", self._problems
        )

    def save_report(self, path: Path, clips: bool) -> Job[Done]:
        beside = path.with_name(f"{path.stem} clips")
        with new_folder(beside) if clips else nullcontext(path.parent) as folder:
            yield from self._make_media(folder, stills=None, clips="." if clips else None)
            for each in self.exhibits:
                each.clip = each.clip and f"{beside.name}/{Path(each.clip).name}"
            write_page(path, self._report(manifest=None))
        return Done(f"Saved the report as {path}", self._problems)

    @property
    def _problems(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.problem for each in self.exhibits if each.problem))

    def _make_media(self, folder: Path, stills: str | None, clips: str | None) -> Job[None]:
        exhibits = self.exhibits
        for each in exhibits:
            yield (progress := Progress("Making the pictures", each.number / len(exhibits)))
            media, pictured = each.media, each.number <= _MOST_PICTURED
            try:
                if is_live_recording(media.footage.source):
                    self._note_segments(media)
                else:
                    self._check(media.footage, is_needed=media.has_video)
                if (stills or pictured) and (picture := _picture(media)) is not None:
                    each.picture = encoded(shrunk(picture, _REPORT_SIDE)) if pictured else None
                    if stills:
                        (folder / stills).mkdir(exist_ok=True)
                        each.still = f"{stills}/{each.number:03}.jpg"
                        (folder / each.still).write_bytes(as_jpeg(picture))
                if clips and media.has_video:
                    name = f"{clips}/{each.number:03}.mp4"
                    yield from reported_as(progress, media.save_clip(folder / name))
                    each.clip = name
            except InputError as error:
                if error.__cause__ and isinstance(error.__cause__, OSError):
                    raise  # such as a full disk, which is no fault of the footage
                each.problem = str(error)

    def _check(self, footage: FootageRecord, is_needed: bool) -> None:
        """Nothing is cut from a file that is no longer the one that was added."""
        if footage not in self.checks:
            digest = sha256_of(path) if (path := Path(footage.source)).exists() else None
            if digest is None:
                note = "It was not there when this report was made."
            elif footage.sha256 is None:
                note = "Its digest was first taken for this report."
            elif digest == footage.sha256:
                note = "It was unchanged when this report was made."
            else:
                note = _CHANGED if is_needed else _FOLDER_CHANGED
            self.checks[footage] = footage.sha256 or digest or "", note
        if is_needed and self.checks[footage][1] == _CHANGED:
            raise InputError(footage.source, "has changed since it was added")

    def _note_segments(self, media: SightingMedia) -> None:
        self.checks[media.footage] = "", _RECORDING
        digests = self.segments.setdefault(media.footage.id, {})
        for path in (each.path for each in media.segments if each.path.name not in digests):
            digests[path.name] = sha256_of(path)

    def _report(self, manifest: str | None) -> str:
        return render(
            "case",
            pack=self,
            sources={each.id: at for at, each in enumerate(self.checks, 1)},
            manifest=manifest,
            now=now(),
            version=__version__,
            agent=agent_version(),
            most=_MOST_PICTURED,
        )


def gather(
    workspace: Workspace,
    identities: Sequence[int],
    redaction: Redaction,
    left_out: Collection[int],
    author: str,
) -> Job[Pack]:
    if len(cases := {site_of(workspace, each) for each in identities}) > 1:
        raise Conflict("These identities are in different cases.")
    case, subjects, count = get_cameras(workspace, cases.pop()), [], 0
    for identity in dict.fromkeys(identities):
        subject = Subject(identity_page(workspace, identity), [])
        for seen in (each for each in subject.page.sightings if each.number not in left_out):
            yield Progress("Gathering the sightings", 0)
            media, count = media_of(workspace, case.id, seen.number, redaction), count + 1
            subject.exhibits.append(Exhibit(count, media, subject.page.confirmations[seen.number]))
        subjects += [subject] if subject.exhibits else []
    if not subjects:
        raise Conflict("Every sighting is left out.")
    used = {each.media.footage.id for subject in subjects for each in subject.exhibits}
    if stray := [each.footage for each in redaction.masks if each.footage not in used]:
        raise Conflict(f"A mask is for footage {stray[0]}, of which this pack has no picture.")
    return Pack(case, author, redaction, subjects)


def _picture(media: SightingMedia) -> Pixels | None:
    """A sighting without its video has only its own crop."""
    if media.has_video:
        return media.still(media.clearest)[1]
    if not media.tracklet.files:
        return None
    if (crop := portrait(media.tracklet)) is None:
        raise InputError(media.tracklet.path, "has changed or gone since it was added")
    padded = np.pad(crop, [(0, 0), (0, max(_LEAST_WIDTH - crop.shape[1], 0)), (0, 0)])
    return captioned(
        padded, media.seen.when or "Time not known", camera_words(media.footage, media.simulated)
    )
