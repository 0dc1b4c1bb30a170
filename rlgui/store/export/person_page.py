"""The report of all that the workspace holds on one person."""

from sqlalchemy import func, select

from rlgui.inputs.photos import as_text
from rlgui.store.audit.trail import read_acts
from rlgui.store.desk.actions import read_actions
from rlgui.store.desk.alerts import list_alerts
from rlgui.store.directory import Directory
from rlgui.store.export.pages import render
from rlgui.store.journal import now
from rlgui.store.privacy.erasure import samples_of
from rlgui.store.privacy.retention import expiry_days, retention_days
from rlgui.store.schema import actions, identities, payloads, people, sightings
from rlgui.store.sessions import list_galleries, list_sessions
from rlgui.store.verify.logins import replies_to
from rlgui.store.verify.samples import SampleLog
from rlgui.store.workspace import Workspace

_MOST_ROWS = 5000


def person_page(workspace: Workspace, entry_id: int) -> str:
    directory = Directory(workspace)
    entry, persons = directory.get(entry_id), list(directory.persons(entry_id).values())
    names = directory.names()[entry_id] | directory.former_names(entry_id)
    claims = SampleLog(workspace, 0).attempts(persons, _MOST_ROWS)
    held = select(func.count(payloads.c.features), func.count(payloads.c.photo))
    [[samples, photos]] = workspace.read(held.where(payloads.c.event_id.in_(samples_of(persons))))
    seen = select(*identities.c["session_id", "id"], func.count()).join_from(
        identities, sightings, sightings.c.identity_id == identities.c.id
    )
    theirs = (identities.c.entry_id == entry_id) | identities.c.name.in_(names)
    sessions = {each.id: each for each in list_sessions(workspace, deleted_too=True)}
    enrolments = workspace.read(select(people).where(people.c.id.in_(persons)))
    return render(
        "person",
        now=now(),
        entry=entry,
        photo=as_text(entry.photo),
        other_names=sorted(names - {entry.name}),
        simulated=any(sessions[each.gallery_id].simulated for each in enrolments),
        sessions=sessions,
        galleries=list_galleries(workspace),
        enrolments=enrolments,
        samples=samples,
        photos=photos,
        retention=retention_days(workspace),
        expiry=expiry_days(workspace),
        identities=workspace.read(seen.where(theirs).group_by(identities.c.id)),
        claims=claims,
        told=replies_to(workspace, [each.id for each in claims]),
        alerts=list_alerts(workspace, people.c.entry_id == entry_id, most=_MOST_ROWS),
        actions=read_actions(workspace, actions.c.entry_id == entry_id, most=_MOST_ROWS),
        acts=read_acts(workspace, _MOST_ROWS, entry_id)[::-1],
        most=_MOST_ROWS,
    )
