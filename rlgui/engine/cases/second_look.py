"""Lets a second operator judge an identity without seeing the answers of the first."""

from random import Random

import numpy as np

from rlgui.engine.cameras.site_linker import SiteLinker
from rlgui.errors import Conflict
from rlgui.jobs import Job, Progress
from rlgui.names import counted, fold, listed
from rlgui.protocol.message import Done
from rlgui.protocol.reid.case import Change
from rlgui.protocol.requests.identities import GiveSecondLook, IdentityPage, SecondLook
from rlgui.store.reid.case_views import identity_page

_LEAST_FILLERS = 4


def lineup(linker: SiteLinker, identity: int, operator: str) -> Job[SecondLook]:
    """Others are mixed in, or the lineup itself would give the first operator's answers away."""
    yield Progress("")
    page = _for_a_second_look(linker, identity, operator)
    own, fillers = [each.number for each in page.sightings], list[int]()
    if metric := linker.metric:
        points = metric.crowd.directions
        alike = points @ points[np.searchsorted(metric.numbers, own)].mean(0)
        nearest = metric.numbers[np.argsort(-alike, kind="stable")][: 3 * len(own) + 20].tolist()
        others = (each for each in linker.site.numbered(nearest) if each.identity != identity)
        fillers = [each.number for each in others][: max(len(own) // 2, _LEAST_FILLERS)]
    shown = [at for at in (*own, *fillers) if at != page.identity.cover]
    Random(identity).shuffle(shown)
    return SecondLook(page.identity.cover, tuple(shown))


def take_second_look(linker: SiteLinker, request: GiveSecondLook, operator: str) -> Job[Done]:
    """It changes no identity. The pack says where the two operators differ."""
    yield Progress("")
    page = _for_a_second_look(linker, request.identity, operator)
    own, cover = {each.number for each in page.sightings}, page.identity.cover
    shown, chosen = set(request.shown), set(request.chosen)
    if not own <= {*shown, cover}:
        raise Conflict("This identity has changed meanwhile. Take the second look again.")
    agreed, journal = own & chosen, linker.session.journal
    extra = linker.site.numbered(sorted(chosen - own))
    # The cover is the person by definition, once any other sighting has been found to be them.
    vouched = sorted({*agreed, cover} if agreed else ())
    journal.edit(
        operator,
        Change.SECOND_LOOK,
        request.identity,
        (sorted(own), [s.number for s in extra]),
        vouched,
    )
    journal.commit()
    text = f"You agreed on {len(vouched):,} of {counted(len(own), 'sighting')}."
    if extra:
        labels = listed([each.label for each in extra])
        text += f" You also chose {labels}, which are not in this identity."
    return Done(text)


def _for_a_second_look(linker: SiteLinker, identity: int, operator: str) -> IdentityPage:
    page = identity_page(linker.session.workspace, identity)
    said = page.confirmations.values()
    if not any(each.first for each in said):
        raise Conflict("Nobody has confirmed a sighting of this identity yet.")
    if len(page.sightings) < 2:
        raise Conflict("This identity has only one sighting, so there is nothing to compare.")
    firsts = {each.first for each in said} | {
        edit.operator
        for edit in linker.site.edits()
        if edit.identity_id == identity and Change(edit.kind).says_who_is_who
    }
    if fold(operator) in {fold(name) for name in firsts if name}:
        raise Conflict(
            f"{operator} has confirmed this identity already. A second look needs another "
            "operator, who can take over on the Shift page."
        )
    return page
