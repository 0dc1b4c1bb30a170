"""A console's calls about identities: looking at them, editing them, and searching among them."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast

from rlgui.engine.sessions import Sessions
from rlgui.errors import NotFound
from rlgui.jobs import Job
from rlgui.protocol.message import Request
from rlgui.protocol.records import SessionRecord
from rlgui.protocol.requests.identities import (
    SITE,
    FindIdentity,
    IdentityEdit,
    ShowIdentity,
    ShowSite,
    UndoEdit,
)
from rlgui.store.site.reading import SiteLog, find_site, site_of

if TYPE_CHECKING:
    from rlgui.engine.cameras.site_running import RunningSite


def answer_call(sessions: Sessions, call: Request[Any], operator: str) -> Job[Any]:
    workspace = sessions.workspace
    match call:
        case ShowSite(session, words, dismissed):
            found = find_site(workspace, session)
            return found and SiteLog(workspace, found.id).view(found.simulated, words, dismissed)
        case ShowIdentity(identity):
            with suppress(NotFound):
                return SiteLog(workspace, site_of(workspace, identity)).page(identity)
            return None
        case IdentityEdit() | UndoEdit() | FindIdentity():
            return (yield from sessions.turns.alone(SITE, _with_models(sessions, call, operator)))
    from rlgui.engine.cameras import showing

    # So that an erasure does not come in between.
    return (yield from sessions.turns.alone(object(), showing.show(workspace, call, operator)))


def _with_models(
    sessions: Sessions, call: IdentityEdit | UndoEdit | FindIdentity, operator: str
) -> Job[Any]:
    from rlgui.engine.cameras.edits import edit
    from rlgui.engine.cameras.search import find

    if isinstance(call, IdentityEdit):
        number = site_of(sessions.workspace, call.identity)
    else:
        number = _the_site(sessions, call.session).id
    running = cast("RunningSite", (yield from sessions.get(number)))
    yield from running.session.link()
    try:
        if isinstance(call, FindIdentity):
            return (yield from find(running.session, call))
        return (yield from edit(running.session, call, operator))
    finally:
        # The gate has yet to look at what was linked here.
        running.match_again()


def _the_site(sessions: Sessions, session: int | None) -> SessionRecord:
    found = find_site(sessions.workspace, session)
    if found is None or session not in (None, found.id):
        which = "This workspace" if session is None else f"Session {session}"
        raise NotFound(f"{which} has no linked cameras. 'rlgui reid link' adds some.")
    return found
