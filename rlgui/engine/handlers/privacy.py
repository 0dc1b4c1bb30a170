"""Handles erasure and the retention period, while claims go on."""

from contextlib import suppress
from functools import partial

from rlgui.engine.engine import Call
from rlgui.errors import InputError, RlguiError
from rlgui.jobs import Job
from rlgui.names import counted
from rlgui.protocol.requests.privacy import Erase, ErasureReport, Retention, SetRetention
from rlgui.store.privacy import erasure, retention
from rlgui.store.privacy.plan import (
    ErasurePlan,
    UnknownName,
    plan_identity,
    plan_name,
    plan_person,
    plan_tracklet,
)
from rlgui.store.privacy.recordings import count_spooled, has_live_data, segments_showing
from rlgui.store.workspace import Workspace


def erase(call: Call, request: Erase) -> Job[ErasureReport]:
    workspace = call.workspace
    call.engine.audit.keep_up(wholly=True)  # so that no name waits outside the trail
    # Nor any sighting outside its identity. But an encoder that has gone must not stop an erasure.
    with suppress(InputError):
        yield from call.engine.take_in_sightings(linked=True)
    try:
        plan = _plan(workspace, request)
    except UnknownName:
        if not (call.engine.began_unscrubbed or workspace.owes_scrub):
            raise
        workspace.scrub()
        call.engine.began_unscrubbed = False
        return ErasureReport(())

    def carry_out() -> set[int]:
        nonlocal plan
        # Planned anew, since claims may have come while it waited for its turn.
        plan = _plan(workspace, request)
        return erasure.erase(workspace, plan.erasure)

    changed: set[int] = set()
    if request.confirmed:
        changed = yield from call.sessions.rewrite(carry_out)
        workspace.scrub()
    return ErasureReport(tuple(plan.lines), len(changed), len(plan.erasure.tracklets))


def set_retention(call: Call, request: SetRetention) -> Job[Retention]:
    workspace, periods = call.workspace, (request.days, request.people_days, request.live_days)
    if periods != (None, None, None):
        yield from call.sessions.rewrite(partial(retention.set_retention, workspace, *periods))
    workspace.scrub()
    return Retention(
        days=retention.retention_days(workspace),
        people_days=retention.expiry_days(workspace),
        live_days=retention.live_days(workspace)
        if has_live_data(workspace) or periods[2] is not None
        else None,
    )


def _plan(workspace: Workspace, request: Erase) -> ErasurePlan:
    plan = _plan_asked(workspace, request)
    if segments := segments_showing(workspace, plan.erasure.tracklets):
        plan.taken.append(
            f"{counted(len(segments), 'segment')} of live video in which they were seen. Others "
            "who were in view then keep their sightings, without the video"
        )
        if following := count_spooled(workspace):
            plan.left.append(
                f"{counted(following, 'sighting')} of people who are in view of a live camera, or "
                "were when it stopped. It is not known yet who they are"
            )
    return plan


def _plan_asked(workspace: Workspace, request: Erase) -> ErasurePlan:
    match request.name, request.person, request.tracklet, request.identity:
        case None, None, None, int(identity):
            return plan_identity(workspace, identity)
        case str(name), None, None, None:
            return plan_name(workspace, name, request.session)
        case None, int(person), None, None:
            return plan_person(workspace, person)
        case None, None, str(tracklet), None:
            return plan_tracklet(workspace, tracklet)
    raise RlguiError("Give one of name, person, tracklet and identity.")
