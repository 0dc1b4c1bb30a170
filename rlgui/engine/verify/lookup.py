"""Finds the session that a restart should go on with, and the gallery that a new one shares."""

from dataclasses import replace

from rlgui.errors import ArgumentError, NotFound
from rlgui.inputs.samples.origins import first_of_stream, handed_in_features
from rlgui.names import listed, tidy_name
from rlgui.protocol.sessions import GalleryRecord, VerificationRecord
from rlgui.protocol.sources import WHICHEVER_FITS, SourceSpec
from rlgui.protocol.verify.settings import Settings
from rlgui.store.privacy.mentions import origin_digest
from rlgui.store.sessions import (
    enrolled_galleries,
    get_verification,
    list_galleries,
    list_verifications,
)
from rlgui.store.workspace import Workspace

# Models that differ in one of these cannot be shared.
_METHOD = "profile", "policy", "edits_only", "identify", "passwords"


def earlier_session(workspace: Workspace, origin: SourceSpec) -> int | None:
    """Returns the latest session on this origin, if it is one that a restart should go on with."""
    if origin.kind == "program":
        return _program_session(workspace, origin)
    if origin.follow or origin.kind == "typing":
        for record in reversed(list_verifications(workspace)):
            if _is_on(workspace, record, origin):
                return record.id
    return None


def _program_session(workspace: Workspace, origin: SourceSpec) -> int | None:
    """Of several with one name and the same features, one that has their order goes first."""
    named = {
        record.id: record.source.origin
        for record in reversed(list_verifications(workspace))
        if _is_on(workspace, record, replace(origin, features=record.source.origin.features))
    }
    if not named:
        return None
    features = {at: sorted(map(tidy_name, each.features)) for at, each in named.items()}
    wanted = sorted(map(tidy_name, origin.features))
    if fitting := [at for at in named if features[at] == wanted]:
        return max(
            fitting,
            key=lambda at: (named[at] == origin, named[at].features == origin.features, at),
        )
    had = features[latest := max(named)]
    lacks, adds = ([n for n in a if n not in b] for a, b in ((had, wanted), (wanted, had)))
    differences = [
        f"{how} {listed(names)}" for how, names in (("lack", lacks), ("add", adds)) if names
    ]
    raise ArgumentError(
        f"'{origin.location}' is session {latest} of {workspace.path}, which has other features: "
        f"these {' and '.join(differences) or 'are fewer'}. Give its features, or another name."
    )


def _is_on(workspace: Workspace, record: VerificationRecord, origin: SourceSpec) -> bool:
    if digest := record.source.origin_digest:
        return bool(digest == origin_digest(workspace, origin))
    held = record.source.origin
    if origin.people_of in (WHICHEVER_FITS, record.id, record.gallery_id):
        # A feed that is given with no enrolment goes on, however its people were enrolled.
        held = replace(held, enrolment=None, people_of=origin.people_of)
    return held.tidied() == origin.tidied()


def gallery_for(workspace: Workspace, origin: SourceSpec, settings: Settings) -> GalleryRecord:
    """Of several that fit the samples, none is picked silently."""
    galleries = enrolled_galleries(workspace)
    if origin.people_of != WHICHEVER_FITS:
        named = get_verification(workspace, origin.people_of or 0, deleted_too=True)
        if not (galleries := [each for each in galleries if each.id == named.gallery_id]):
            raise NotFound(f"Session {named.id} has nobody enrolled.")
    if not galleries:
        raise NotFound(f"Nobody is enrolled in {workspace.path} yet, so give an enrolment too.")
    lacking = _lacking(origin, galleries)
    if not (fitting := [each for each in galleries if not lacking[each.id]]):
        nearest = min(lacking, key=lambda at: len(lacking[at]))
        raise ArgumentError(
            f"{origin.title} does not have the features of anyone enrolled. The nearest are the "
            f"people of session {nearest}, from whom it differs in {listed(lacking[nearest])}."
        )
    fitting = [each for each in fitting if same_method(each, settings)] or fitting
    if len(fitting) > 1:
        titles = list_galleries(workspace)
        sessions = ", ".join(f"{each.id} ({titles[each.id].title})" for each in fitting)
        raise ArgumentError(
            f"The people of several sessions fit {origin.title}: {sessions}. "
            "Choose one with --people-of N, or people_of."
        )
    return fitting[0]


def typed_before(
    workspace: Workspace, origin: SourceSpec, settings: Settings
) -> GalleryRecord | None:
    """Returns the latest gallery of real people who type this phrase, as at a web login."""
    if origin.kind != "typing":
        return None
    features = handed_in_features(origin)
    fitting = (
        each for each in reversed(enrolled_galleries(workspace)) if each.features == features
    )
    return next(
        (each for each in fitting if not each.simulated and same_method(each, settings)), None
    )


def same_method(gallery: GalleryRecord, settings: Settings) -> bool:
    return all(getattr(gallery.settings, name) == getattr(settings, name) for name in _METHOD)


def _lacking(origin: SourceSpec, galleries: list[GalleryRecord]) -> dict[int, list[str]]:
    """For each gallery, the features in which the origin does not fit it."""
    if origin.handed_in:
        ours = set(map(tidy_name, handed_in_features(origin)))
        return {r.id: sorted(ours ^ set(map(tidy_name, r.features))) for r in galleries}
    tables = [layout.table for layout in first_of_stream(origin)]
    return {
        each.id: [name for name in each.features for t in tables if t.column(name) is None]
        for each in galleries
    }
