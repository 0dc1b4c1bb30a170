"""A console's events, kept until it has shown that it has them."""

from dataclasses import replace
from pathlib import Path

from rlgui.names import without_folders
from rlgui.protocol import events
from rlgui.protocol.records import SessionRecord
from rlgui.protocol.requests.identities import SITE

MOST_EVENTS = 1000


class Outbox:
    def __init__(self, owner: bool) -> None:
        self._owner = owner
        self._events: list[tuple[int, events.Event]] = []
        self._count = 0

    def __len__(self) -> int:
        return len(self._events)

    def add(self, event: events.Event) -> None:
        if isinstance(event, events.Snapshot):
            self._events = [held for held in self._events if type(held[1]) is not type(event)]
        self._count += 1
        self._events.append((self._count, event if self._owner else _without_paths(event)))

    def after(self, number: int) -> events.EventBatch:
        self._events = [held for held in self._events if held[0] > number]
        return events.EventBatch(tuple(event for _, event in self._events), self._count)


def _without_paths(event: events.Event) -> events.Event:
    match event:
        case events.Notice(text):
            return replace(event, text=without_folders(text))
        case events.SessionChanged(SessionRecord() as session):
            return events.SessionChanged(_described(session))
        case events.SessionsListed(summaries):
            described = (replace(each, session=_described(each.session)) for each in summaries)
            return replace(event, summaries=tuple(described))
    return event


def _described(session: SessionRecord) -> SessionRecord:
    """Only what a console shows of its source."""
    source = session.source
    shown = {
        name: source.get(name) for name in ("total", "gallery", "features", "has_truth", "made_up")
    }
    if origin := source.get("origin"):
        phrase = origin["location"] if origin["kind"] == "typing" else ""
        shown["origin"] = {"kind": origin["kind"], "location": phrase}
    else:
        model = source["model"] and Path(source["model"]).name
        shown |= {"encoder": ["", source["encoder"][1]], "model": model, "warnings": []}
        shown |= {SITE: True} if SITE in source else {}
    return replace(session, source=shown)
