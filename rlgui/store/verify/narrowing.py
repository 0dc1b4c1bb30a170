"""Turns what an operator searches for into a condition on a session's samples."""

from sqlalchemy import ColumnElement, and_, exists, func, or_, select

from rlgui.names import fold, tidy_name
from rlgui.protocol.records import Narrowing
from rlgui.protocol.sessions import VerificationRecord
from rlgui.protocol.verify.context import place_names
from rlgui.store.conditions import FILTERS, IS_CLAIM
from rlgui.store.schema import claims, payloads, people, samples

_cells = func.json_each(payloads.c.context).table_valued("key", "value")


def narrowed(session: VerificationRecord, only: Narrowing) -> ColumnElement[bool]:
    def claims_to_be(which: ColumnElement[bool]) -> ColumnElement[bool]:
        ours = select(people.c.id).where(people.c.gallery_id == session.gallery_id, which)
        return samples.c.claimed_id.in_(ours)

    conditions = [FILTERS[only.state], IS_CLAIM]  # a login is one row
    if only.person:
        conditions.append(claims_to_be(people.c.name == tidy_name(only.person)))
    if only.place:
        places = [
            select(_cells.c.value).where(_cells.c.key == name).scalar_subquery()
            for name in place_names(session.source.context)
        ]
        conditions.append(func.coalesce(*places, claims.c.source, "") == only.place)
    for word in fold(only.words).split():
        name, sender, cell = (
            func.instr(func.fold(text), word) > 0
            for text in (people.c.name, claims.c.source, _cells.c.value)
        )
        conditions.append(or_(claims_to_be(name), sender, exists().where(cell)))
    return and_(*conditions)
