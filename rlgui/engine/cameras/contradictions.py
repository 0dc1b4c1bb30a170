"""Puts identities, and the ways in which answers can clash, into words."""

from pathlib import Path

from rlgui.protocol.records import ERASED_NAME
from rlgui.protocol.reid.cameras import label_of
from rlgui.protocol.reid.cards import IdentityView
from rlgui.reid.identities import Identities, Seen


def identity_views(identities: Identities) -> tuple[IdentityView, ...]:
    clashes = {
        identities.group_of[chain[0]]: _clash(chain) for chain in identities.contradictions()
    }
    return tuple(
        IdentityView(number, tuple(map(_label, members)), clashes.get(number))
        for number, members in identities.groups.items()
    )


def objections(before: Identities, after: Identities) -> list[str]:
    """What to point out about the answer that turned `before` into `after`."""
    found = []
    for pair, link in after.links.items():
        earlier = before.links.get(pair)
        names = f"{_label(link.first)} and {_label(link.second)}"
        if earlier and earlier.same != link.same:
            found.append(f"This reverses an earlier {'Yes' if earlier.same else 'No'} on {names}.")
        elif link.same and not earlier:
            members = after.groups[after.group_of[link.first]]
            if len({Path(member.path).parent for member in members}) < len(members):
                joined = ", ".join(map(_label, members))
                found.append(f"One person now passes a camera more than once: {joined}.")
    known = {frozenset((chain[0], chain[-1])) for chain in before.contradictions()}
    new = [c for c in after.contradictions() if frozenset((c[0], c[-1])) not in known]
    return [f"This contradicts earlier answers: {_clash(chain)}." for chain in new] or found


def _clash(chain: tuple[Seen, ...]) -> str:
    names = list(map(_label, chain))
    return f"{' = '.join(names)}, but {names[0]} ≠ {names[-1]}"


def _label(tracklet: Seen) -> str:
    return label_of(tracklet.path) or ERASED_NAME
