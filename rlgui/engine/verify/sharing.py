"""Finds the enrolled people whom a new session is to share."""

from rlgui.errors import ArgumentError, NotFound
from rlgui.inputs.samples.opening import first_of_stream, handed_in_features
from rlgui.names import listed, tidy_name
from rlgui.protocol.records import SessionRecord
from rlgui.protocol.sources import WHICHEVER_FITS, SourceSpec
from rlgui.protocol.verify.settings import Settings
from rlgui.store.galleries import enrolled_rosters
from rlgui.store.sessions import get_session
from rlgui.store.workspace import Workspace

# Models that differ in one of these cannot be shared.
_METHOD = "profile", "policy", "edits_only", "identify"


def roster_for(workspace: Workspace, origin: SourceSpec, settings: Settings) -> SessionRecord:
    """The session that began it. Of several that fit the samples, none is picked silently."""
    rosters = enrolled_rosters(workspace)
    if origin.people_of != WHICHEVER_FITS:
        named = get_session(workspace, origin.people_of or 0, deleted_too=True)
        if not (rosters := [each for each in rosters if each.id == named.roster]):
            raise NotFound(f"Session {named.id} has nobody enrolled.")
    if not rosters:
        raise NotFound(f"Nobody is enrolled in {workspace.path} yet, so give an enrolment too.")
    lacking = _lacking(origin, rosters)
    if not (fitting := [each for each in rosters if not lacking[each.id]]):
        nearest = min(lacking, key=lambda at: len(lacking[at]))
        raise ArgumentError(
            f"{origin.title} does not have the features of anyone enrolled. The nearest are the "
            f"people of session {nearest}, from whom it differs in {listed(lacking[nearest])}."
        )
    fitting = [each for each in fitting if same_method(each, settings)] or fitting
    if len(fitting) > 1:
        sessions = ", ".join(f"{each.id} ({each.title})" for each in fitting)
        raise ArgumentError(
            f"The people of several sessions fit {origin.title}: {sessions}. "
            "Choose one with --people-of N, or people_of."
        )
    return fitting[0]


def same_method(first: SessionRecord, settings: Settings) -> bool:
    return all(first.settings[name] == getattr(settings, name) for name in _METHOD)


def _lacking(origin: SourceSpec, rosters: list[SessionRecord]) -> dict[int, list[str]]:
    """For each roster, the features in which the origin does not fit it."""
    if origin.kind in ("typing", "program"):
        ours = set(map(tidy_name, handed_in_features(origin)))
        return {r.id: sorted(ours ^ set(map(tidy_name, r.source["features"]))) for r in rosters}
    tables = [layout.table for layout in first_of_stream(origin)]
    return {
        each.id: [
            name for name in each.source["features"] for t in tables if t.column(name) is None
        ]
        for each in rosters
    }
