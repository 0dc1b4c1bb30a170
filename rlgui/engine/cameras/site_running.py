"""A site in the engine: it links anew after each answer, and gives a command its rows."""

from collections.abc import Iterator

from rlgui.engine.cameras.ingest import Batch
from rlgui.engine.cameras.reviewing import RunningEpisodes
from rlgui.engine.cameras.site import OPEN_PROMPTS, SiteSession
from rlgui.engine.session import Listing, Rows
from rlgui.errors import RlguiError
from rlgui.jobs import Job
from rlgui.protocol import events
from rlgui.protocol.controls import Controls
from rlgui.protocol.records import SIMULATED_OPERATOR, Answer, Tally
from rlgui.protocol.reid.cards import MatchView
from rlgui.protocol.requests.consoles import GiveAnswer
from rlgui.store.reid.log import review_tally
from rlgui.store.sessions import summarise

# A simulated operator answers in about this many rounds, so that a large site is not linked anew
# for each answer.
_ROUNDS, _PAGE = 12, 2000


class RunningSite(RunningEpisodes[SiteSession]):
    def _take_up(self, session: SiteSession) -> None:
        super()._take_up(session)
        self.playing = True
        self._added: list[tuple[Batch, list[int]]] = []
        self._truth: dict[int, str] = {}
        self._counted: tuple[Tally, float] | None = None

    @property
    def follows(self) -> bool:
        return False

    def added(self, batches: list[tuple[Batch, list[int]]], truth: dict[int, str]) -> None:
        """The command that added these gets their rows. With `truth`, its prompts are answered."""
        self._added, self._truth, self._counted = batches, truth, None

    def match_again(self) -> None:
        self._learn()

    def adjust(self, controls: Controls) -> None:
        super().adjust(controls)
        self._learn()

    def listing(self, emit: events.Emit) -> Listing:
        # Another session's answers may bear on it.
        self._learn()
        return super().listing(emit)

    def status(self) -> events.Status:
        session = self.session
        if self._counted is None:
            self._counted = review_tally(session.queries.values()), session.images_per_pair
        busy: events.Stream = "playing" if self.playing else "paused"
        return events.Status(
            self._counted[0]._replace(asked=session.asked, waiting=len(session.waiting)),
            busy if session.outdated or self._jobs else "ended",
            total=self.record.source["total"],
            updates=0,
            device=session.device.type,
            budget=session.budget,
            strictness=session.strictness,
            effort=session.effort,
            images_per_pair=self._counted[1],
            encoded=session.features.encoded,
        )

    def outdated(self, card: MatchView) -> tuple[int, int | None] | None:
        now = self.session.queries[card.item]
        return None if now == card.query else (card.item, None)

    def answer(self, card: MatchView, given: GiveAnswer, operator: str) -> Job[int | None]:
        yield from ()
        shown = [each.episode.gallery for each in card.candidates]
        self.session.answer(card.view.episode, given.answer, operator, shown)
        self._learn()
        self._announce(card.item)
        return None if card.query.waiting else card.item

    def rows(self) -> Iterator[Rows]:
        added = self._added
        while self.status().stream != "ended":
            yield []
        site = self.session.site
        seen, names = {each.number: each for each in site.sightings()}, site.names()
        rows = [
            [
                batch.camera,
                tracklet.name,
                s.identity,
                names.get(s.identity),
                s.start,
                s.end,
                s.began,
                str(batch.source),
            ]
            for batch, numbers in added
            for tracklet, number in zip(batch.tracklets, numbers, strict=True)
            if (s := seen.get(number))
        ]
        yield from (rows[start : start + _PAGE] for start in range(0, len(rows), _PAGE))
        while True:
            yield []

    def finished(self) -> events.Finished:
        summary = summarise(self.session.workspace, self.record)
        return events.Finished(
            summary, self.status(), identities=len(self.session.site.identities())
        )

    def halt(self, error: RlguiError) -> None:
        self._truth = {}
        super().halt(error)

    def _learn(self) -> None:
        self.session.outdated, self.playing, self._counted = True, True, None

    def _start_work(self) -> None:
        if self.session.outdated:
            self._jobs["linking"] = self._work()

    def _work(self) -> Job[None]:
        session = self.session
        yield from session.link()
        rounds = session.allowance(self.record.source["total"]) // _ROUNDS if self._truth else 0
        yield from session.ask(max(rounds, OPEN_PROMPTS))
        for episode in [session.queries[at].best for at in session.waiting if self._truth]:
            people = {self._truth.get(at) for at in (episode.query, episode.gallery)}
            said = Answer.SKIP if None in people else Answer.YES if len(people) == 1 else Answer.NO
            session.answer(episode, said, SIMULATED_OPERATOR)
        self._truth, self._counted = self._truth if session.outdated else {}, None
