"""Searches a case: narrows its sightings to a time and place, and lists or ranks who is there."""

from dataclasses import replace

from rlgui.arrays import Floats
from rlgui.engine.cameras.site_linker import SiteLinker
from rlgui.engine.cases.likeness import by_likeness
from rlgui.engine.cases.scope import companions, within
from rlgui.errors import NotFound
from rlgui.jobs import Job
from rlgui.names import counted, counted_identities
from rlgui.protocol.reid.case import Sighting
from rlgui.protocol.requests.cases import MOST_LISTED
from rlgui.protocol.requests.searches import Hit, Hits, SearchCase
from rlgui.store.reid.site_log import SiteLog, in_time

_SHORTLIST = 20


def search(linker: SiteLinker, request: SearchCase, description: Floats | None = None) -> Job[Hits]:
    """`description` is the request's words as a vector."""
    site, tracklets = linker.site, linker.session.features.tracklets
    things, cameras = site.dismissed(), list(dict.fromkeys(each.camera for each in site.footage()))
    everyone = [each for each in site.sightings() if each.number not in things]
    seen, warnings = yield from within(request.scope, everyone, cameras, tracklets)
    if description is not None:
        hits = yield from _by_description(linker, description, seen)
    elif request.companion is not None:
        hits = yield from _with(linker, request.companion, seen)
    elif (request.photo, request.sighting) != (None, None):
        hits = yield from by_likeness(linker, request, seen)
    else:
        hits = _in_order(site, seen)
    best = tuple(replace(each, sighting=each.sighting.without_paths()) for each in hits.best)
    return Hits(hits.summary, best, (*warnings, *hits.warnings))


def _in_order(site: SiteLog, seen: list[Sighting]) -> Hits:
    listed = sorted(seen, key=in_time)[:MOST_LISTED]
    known, people = site.identities([each.identity for each in listed]), {s.identity for s in seen}
    summary = (
        f"{counted(len(seen), 'sighting')} of {counted_identities(len(people))}, in order of time."
    )
    if len(listed) < len(seen):
        summary += f" The first {len(listed):,} are listed."
    hits = tuple(Hit(known[each.identity], each, "") for each in listed)
    return Hits(summary if seen else "Nobody was found there and then.", hits)


def _with(linker: SiteLinker, identity: int, seen: list[Sighting]) -> Job[Hits]:
    site = linker.site
    if not (own := site.members(identity)):
        raise NotFound(f"This case has no identity {identity}.")
    others = [each for each in seen if each.identity != identity]
    met = yield from companions(own, others, linker.session.features.tracklets)
    known = site.identities([identity, *met])
    hits = tuple(
        Hit(
            known[shown.identity],
            shown,
            f"{close:.0f} s side by side"
            if close >= 1
            else f"{max(shared, 1):.0f} s in the picture",
            round(close, 1),
        )
        for shown, close, shared in sorted(met.values(), key=lambda each: each[1:], reverse=True)
    )
    title = known[identity].title
    if not hits:
        return Hits(f"Nobody was found in one picture with {title}.")
    return Hits(f"These were in one picture with {title}, the longest side by side first.", hits)


def _by_description(linker: SiteLinker, description: Floats, seen: list[Sighting]) -> Job[Hits]:
    ranked = (yield from linker.descriptions.rank(description, seen))[:_SHORTLIST]
    known = linker.site.identities([each.identity for each, _ in ranked])
    hits = tuple(
        Hit(known[each.identity], each, f"No. {rank} on the shortlist", round(score, 4))
        for rank, (each, score) in enumerate(ranked, 1)
    )
    missing = len(linker.descriptions.missing)
    if not hits:
        return Hits("There is no picture to search.")
    return Hits(
        "This is a shortlist, with the likeliest first. It is never empty, so look at each "
        "picture: perhaps nobody here fits.",
        hits,
        (f"Not searched: {counted(missing, 'picture')} that could not be read.",)
        if missing
        else (),
    )
