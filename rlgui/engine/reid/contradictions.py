"""Puts identities, and the ways in which answers can clash, into words."""

from pathlib import Path

from rlgui.protocol.reid.cameras import label_of
from rlgui.protocol.reid.cards import IdentityView
from rlgui.reid.identities import Identities


def identity_views(identities: Identities) -> tuple[IdentityView, ...]:
    clashes = {
        identities.group_of[chain[0]]: _clash(chain) for chain in identities.contradictions()
    }
    return tuple(
        IdentityView(index + 1, tuple(map(label_of, members)), clashes.get(index))
        for index, members in enumerate(identities.groups)
    )


def objections(before: Identities, after: Identities) -> list[str]:
    """What to point out about the answer that turned `before` into `after`."""
    found = []
    for pair, link in after.links.items():
        earlier = before.links.get(pair)
        names = f"{label_of(link.first)} and {label_of(link.second)}"
        if earlier and earlier.same != link.same:
            found.append(f"This reverses an earlier {'Yes' if earlier.same else 'No'} on {names}.")
        elif link.same and not earlier:
            members = after.groups[after.group_of[link.first]]
            if len({Path(member).parent for member in members}) < len(members):
                joined = ", ".join(map(label_of, members))
                found.append(f"One person now passes a camera more than once: {joined}.")
    known = {frozenset((chain[0], chain[-1])) for chain in before.contradictions()}
    new = [c for c in after.contradictions() if frozenset((c[0], c[-1])) not in known]
    return [f"This contradicts earlier answers: {_clash(chain)}." for chain in new] or found


def _clash(chain: tuple[str, ...]) -> str:
    names = list(map(label_of, chain))
    return f"{' = '.join(names)}, but {names[0]} ≠ {names[-1]}"
