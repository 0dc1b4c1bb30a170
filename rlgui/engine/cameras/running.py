"""A session on two cameras in the engine: its matching, and its answers."""

from collections import deque
from collections.abc import Iterator

from rlgui.engine.cameras.contradictions import objections
from rlgui.engine.cameras.ranker import ReviewSession
from rlgui.engine.cameras.reviewing import RunningEpisodes
from rlgui.engine.cameras.watching import Watcher
from rlgui.engine.session import Listing, Rows
from rlgui.engine.tasks import Turns
from rlgui.jobs import Job, Progress, reported_as
from rlgui.protocol import events
from rlgui.protocol.reid.cards import MatchView
from rlgui.protocol.reid.settings import QUERY
from rlgui.protocol.requests.consoles import GiveAnswer
from rlgui.reid.feedback import TASK as LEARNING
from rlgui.store.reid.constraints import read_identities
from rlgui.store.reid.export import MATCH_COLUMNS, match_rows
from rlgui.store.reid.log import review_tally
from rlgui.store.sessions import summarise


class RunningReview(RunningEpisodes[ReviewSession]):
    def __init__(self, session: ReviewSession, turns: Turns) -> None:
        super().__init__(session, turns)
        unseen = [] if session.queries else session.record.source["warnings"]
        self.notify_all([*session.upgrade_warnings, *unseen])

    def _take_up(self, session: ReviewSession) -> None:
        super()._take_up(session)
        self._watcher, self._to_match = Watcher(session, self.notify), deque(session.unmatched)

    @property
    def follows(self) -> bool:
        return bool(self._watcher)

    def play(self, playing: bool) -> None:
        if playing != self.playing:
            self._jobs.pop("matching", None)
        self.playing = playing

    def match_again(self) -> None:
        unconfirmed = [n for n, query in self.session.queries.items() if not query.confirmed]
        self._to_match = deque(sorted(unconfirmed + self.session.unmatched))
        self._jobs.pop("matching", None)
        self.playing = True

    def status(self) -> events.Status:
        session = self.session
        stream: events.Stream = "playing" if self._to_match else "watching"
        if not (self._to_match or self._watcher):
            stream = "ended"
        elif not self.playing:
            stream = "paused"
        return events.Status(
            review_tally(session.queries.values()),
            stream,
            total=int((session.cameras == QUERY).sum()),
            updates=session.updates,
            device=session.device.type,
            budget=session.budget,
            strictness=session.strictness,
            effort=session.effort,
            images_per_pair=session.images_per_pair,
            encoded=session.features.encoded,
        )

    def outdated(self, card: MatchView) -> tuple[int, int | None] | None:
        """By matching again, or because the gate has asked about it since."""
        now = self.session.queries[card.item]
        if "matching" in self._jobs or now is card.query:
            return None
        return card.item, card.rank if now.best == card.query.best else None

    def answer(self, card: MatchView, given: GiveAnswer, operator: str) -> Job[int | None]:
        yield from ()
        session, episode = self.session, card.view.episode
        before = read_identities(session.workspace, session.record.simulated)
        session.answer(
            episode, given.answer, operator, [c.episode.gallery for c in card.candidates]
        )
        after = read_identities(session.workspace, session.record.simulated)
        for objection in objections(before, after)[:1]:
            self.notify(f"{objection} Undo takes this answer back.")
        self._learn()
        self._announce(episode.query)
        settled = session.queries[episode.query].outcome is not None
        return None if settled and session.waiting else episode.query

    def rows(self) -> Iterator[Rows]:
        written: set[int] = set()
        while True:
            for number in [number for number in self.session.queries if number not in written]:
                written.add(number)
                # It may have been erased since the last page.
                if query := self.session.queries.get(number):
                    rows = match_rows(self.session.log, query)
                    yield [list(row[: len(MATCH_COLUMNS)]) for row in rows]
            if written >= self.session.queries.keys():
                yield []

    def finished(self) -> events.Finished:
        session = self.session
        unsure = [query for query in session.queries.values() if query.unsure]
        counts = len(unsure), sum(not query.asked for query in unsure)
        frames = sum(each.length for each in session.features.tracklets)
        summary = summarise(session.workspace, self.record)
        return events.Finished(summary, self.status(), *counts, frames)

    def listing(self, emit: events.Emit) -> Listing:
        self.session.inherit()
        return super().listing(emit)

    def _start_work(self) -> None:
        if self._to_match or (self._watcher and self._watcher.due()):
            self._jobs["matching"] = self._match()

    def _learn(self) -> None:
        self._jobs.pop("learning", None)
        self._jobs["learning"] = reported_as(Progress(LEARNING, 0.5), self.session.matcher())

    def _match(self) -> Job[None]:
        if not self._to_match:
            yield from self._watcher.take_in()
            self._to_match.extend(self.session.unmatched)
        total = len(self._to_match)
        while self._to_match:
            progress = Progress("Matching", 1 - len(self._to_match) / total)
            yield from reported_as(progress, self.session.match(self._to_match[0]))
            self._to_match.popleft()
