"""Handles looking at a case's identities, editing them, and a second operator's look."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from rlgui.engine.cameras.edits import edit
from rlgui.engine.cases.linked import linked
from rlgui.engine.cases.second_look import lineup, take_second_look
from rlgui.engine.engine import Call
from rlgui.errors import NotFound
from rlgui.jobs import Job
from rlgui.protocol.message import Done
from rlgui.protocol.requests.identities import (
    GiveSecondLook,
    IdentityEdit,
    IdentityPage,
    SecondLook,
    ShowIdentity,
    ShowSecondLook,
    UndoEdit,
)
from rlgui.store.reid.case_views import identity_page
from rlgui.store.reid.site_log import site_of, the_case


def show_identity(call: Call, request: ShowIdentity) -> IdentityPage | None:
    with suppress(NotFound):
        page = identity_page(call.workspace, request.identity)
        return replace(
            page,
            sightings=tuple(each.without_paths() for each in page.sightings),
            suggestions=tuple(each.without_paths() for each in page.suggestions),
        )
    return None


def edit_identity(call: Call, request: IdentityEdit) -> Job[int]:
    case = site_of(call.workspace, request.identity)
    return linked(call, case, partial(edit, request=request, operator=call.operator))


def undo_edit(call: Call, request: UndoEdit) -> Job[int]:
    case = the_case(call.workspace, request.session).id
    return linked(call, case, partial(edit, request=request, operator=call.operator))


def show_second_look(call: Call, request: ShowSecondLook) -> Job[SecondLook]:
    case = site_of(call.workspace, request.identity)
    return linked(call, case, partial(lineup, identity=request.identity, operator=call.operator))


def give_second_look(call: Call, request: GiveSecondLook) -> Job[Done]:
    case = site_of(call.workspace, request.identity)
    return linked(call, case, partial(take_second_look, request=request, operator=call.operator))
