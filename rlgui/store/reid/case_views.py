"""Puts together what a console shows of a case, and of one identity. It reads only the log."""

from collections import Counter

from rlgui.protocol.reid.case import Confirmation
from rlgui.protocol.requests.cases import MOST_LISTED, CaseView, ShowCase
from rlgui.protocol.requests.identities import IdentityPage
from rlgui.store.reid.confirmations import edit_in_words, read_confirmations
from rlgui.store.reid.footage_log import list_footage
from rlgui.store.reid.live_log import list_gaps
from rlgui.store.reid.site_log import SiteLog, find_site, site_of
from rlgui.store.workspace import Workspace


def case_view(workspace: Workspace, request: ShowCase, operator: str) -> CaseView | None:
    if not (case := find_site(workspace, request.session)):
        return None
    site = SiteLog(workspace, case.id)
    found = site.matching(request.words, request.dismissed)
    confirmed = [at for at, each in read_confirmations(workspace, case.id).items() if each.first]
    return CaseView(
        session=case.id,
        name=case.title,
        reference=case.source.reference,
        simulated=case.simulated,
        identities=tuple(found[:MOST_LISTED]),
        matching=len(found),
        sightings=sum(each.sightings for each in found),
        footage=tuple(list_footage(workspace, case.id)),
        confirmed=dict(Counter(each.identity for each in site.numbered(confirmed))),
        operator=operator,
        undo=edit_in_words(workspace, case.id, operator, redo=False),
        redo=edit_in_words(workspace, case.id, operator, redo=True),
        gaps=tuple(list_gaps(workspace, case.id)),
    )


def identity_page(workspace: Workspace, identity: int) -> IdentityPage:
    site = SiteLog(workspace, session := site_of(workspace, identity))
    seen, said = site.members(identity), read_confirmations(workspace, session)
    return IdentityPage(
        identity=site.identities([identity])[identity],
        sightings=tuple(seen),
        suggestions=tuple(site.suggested_for(identity)),
        confirmations={each.number: said.get(each.number, Confirmation()) for each in seen},
    )
