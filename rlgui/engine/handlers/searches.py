"""Handles a search of a case. It is in the audit trail before anything is sought."""

import hashlib
from functools import partial

from rlgui.engine.cameras.descriptions import open_describer
from rlgui.engine.cameras.site_linker import linker_of
from rlgui.engine.cases.linked import linked
from rlgui.engine.cases.search import search
from rlgui.engine.engine import Call
from rlgui.errors import RlguiError
from rlgui.inputs.photos import sent_photo
from rlgui.jobs import Job, Waiting, in_thread
from rlgui.protocol.exports import log_time
from rlgui.protocol.requests.searches import Hits, SearchCase
from rlgui.store.audit.trail import SEARCH, log_act
from rlgui.store.reid.site_log import the_case


def search_case(call: Call, request: SearchCase) -> Job[Hits]:
    ways = request.photo, request.sighting, request.words, request.companion
    if sum(each is not None for each in ways) > 1:
        raise RlguiError("Give only one of a photo, a sighting, a description and a companion.")
    if request.words is not None and not request.words.strip():
        raise RlguiError("Describe whom to look for, such as: a man in a red jacket.")
    case, scope = the_case(call.workspace, request.session).id, request.scope
    detail = {
        "session": case,
        "sighting": request.sighting,
        "identity": request.companion,
        "since": scope.since and log_time(scope.since),
        "until": scope.until and log_time(scope.until),
        "zone": scope.zone,
        "line": scope.line,
    }
    # What could name or show someone is kept where an erasure can reach it.
    sought = [
        request.words and f"“{request.words}”",
        request.photo and f"photo {hashlib.sha256(sent_photo(request.photo)).hexdigest()}",
        scope.camera and f"camera {scope.camera}",
    ]
    given = {name: value for name, value in detail.items() if value is not None}
    log_act(call.workspace, call.operator, SEARCH, given, ", ".join(filter(None, sought)) or None)
    call.workspace.commit()
    if request.words is None:
        return (yield from linked(call, case, partial(search, request=request)))
    model = yield from open_describer(call.sessions.device)
    query = yield from in_thread(partial(model.of_words, request.words), partial(Waiting, ""))
    ranking = partial(search, request=request, description=query)
    hits = yield from linked(call, case, ranking)
    index = linker_of((yield from call.sessions.get(case))).descriptions
    if index.missing:
        yield from index.index_missing(model)
        return (yield from linked(call, case, ranking))
    return hits
