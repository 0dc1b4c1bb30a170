"""Logs and reads what operators did besides answering."""

from sqlalchemy import ColumnElement, insert, select

from rlgui.protocol.actions import ActionKind, OperatorAction
from rlgui.store.journal import now
from rlgui.store.schema import actions, directory
from rlgui.store.workspace import Workspace


def log_action(
    workspace: Workspace,
    operator: str,
    kind: ActionKind,
    entry: int | None = None,
    text: str = "",
    alert: int | None = None,
    successor: str | None = None,
) -> int:
    row = {
        "id": (number := workspace.next_id(actions)),
        "at": now(),
        "operator": operator,
        "kind": kind.value,
        "text": text.strip() or None,
    }
    workspace.write(
        insert(actions), [row | {"entry_id": entry, "alert_id": alert, "successor": successor}]
    )
    return number


def read_actions(
    workspace: Workspace, *which: ColumnElement[bool], most: int = 200
) -> list[OperatorAction]:
    """Returns the newest first."""
    query = select(*actions.c["id", "at", "operator", "kind"], directory.c.name)
    query = query.add_columns(*actions.c["successor", "text"]).outerjoin_from(actions, directory)
    rows = workspace.read(query.where(*which).order_by(actions.c.id.desc()).limit(most))
    return [
        OperatorAction(
            row.id, row.at, row.operator, ActionKind(row.kind), row.name, row.successor, row.text
        )
        for row in rows
    ]


def actions_on(workspace: Workspace, entry: int) -> list[OperatorAction]:
    return read_actions(workspace, actions.c.entry_id == entry)


def last_handover(workspace: Workspace, before: str = "~") -> OperatorAction | None:
    which = actions.c.kind == ActionKind.HAND_OVER.value, actions.c.at < before
    return next(iter(read_actions(workspace, *which, most=1)), None)
