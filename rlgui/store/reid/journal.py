"""Appends a re-identification session's tracklets, episodes and answers to the log."""

from pathlib import Path
from statistics import fmean

from rlgui.arrays import Ints, State
from rlgui.protocol.records import Answer, EventKind
from rlgui.protocol.reid.cameras import Tracklet
from rlgui.protocol.reid.records import EpisodeRecord, Reason
from rlgui.protocol.reid.steps import Action, Steps, images_read
from rlgui.reid.ranking import Ranking
from rlgui.store import schema
from rlgui.store.journal import Journal
from rlgui.store.packing import pack


class ReidJournal(Journal):
    def tracklets(self, tracklets: list[Tracklet], cameras: Ints, first: int = 0) -> None:
        seen = zip(tracklets, cameras.tolist(), strict=True)
        for number, (tracklet, camera) in enumerate(seen, first):
            folder, content = self._workspace.stored(Path(tracklet.folder)), self._content(tracklet)
            about = {"folder": folder, "name": tracklet.name, "length": tracklet.length}
            self._add(schema.tracklets, number=number, camera=camera, content=content, **about)

    def _content(self, tracklet: Tracklet) -> State:
        columns = "folder", "name", "length"
        return {name: held for name, held in vars(tracklet).items() if name not in columns}

    def calibration(self, state: State) -> None:
        """It replaces an earlier one."""
        self._add(schema.calibrations, state=pack(state))

    def ranking(self, ranking: Ranking, doubt: float, reason: Reason) -> None:
        event = self.event(EventKind.RANKING)
        images = fmean(map(images_read, ranking.episodes))
        about = {"query": ranking.query, "doubt": doubt, "reason": reason.value}
        self._add(schema.rankings, id=event, images=images, **about)
        results = ranking.gallery.tolist(), ranking.episodes, ranking.decisions.tolist()
        for rank, (gallery, steps, decision) in enumerate(zip(*results, strict=True), 1):
            self._episode(event, event, gallery, rank, steps, Action(decision))

    def more_frames(self, earlier: EpisodeRecord, steps: Steps, decision: Action) -> int:
        """The earlier episode stays, so that it can still be replayed."""
        event = self.event(EventKind.MORE_FRAMES)
        place = earlier.ranking_id, event, earlier.gallery, earlier.rank
        return self._episode(*place, steps, decision)

    def prompt(self, query: int) -> None:
        self._add(schema.prompts, id=self.event(EventKind.PROMPT), query=query)

    def answer(
        self, episode: EpisodeRecord, answer: Answer, verdicts: dict[int, bool], operator: str
    ) -> None:
        event, same = self.event(EventKind.ANSWER), verdicts.get(episode.gallery)
        right = None if same is None else episode.decision == (Action.DIFFERENT, Action.SAME)[same]
        self._add(
            schema.answers,
            id=event,
            episode_id=episode.id,
            answer=answer.value,
            operator=operator,
            agrees=right,
        )
        for gallery, same in verdicts.items():
            self._append(schema.verdicts, {"answer_id": event, "gallery": gallery, "same": same})

    def _episode(
        self, ranking: int, event: int, gallery: int, rank: int, steps: Steps, decision: Action
    ) -> int:
        number = self._workspace.next_id(schema.episodes)
        self._append(
            schema.episodes,
            {
                "id": number,
                "ranking_id": ranking,
                "event_id": event,
                "gallery": gallery,
                "rank": rank,
                "score": float(steps["score"][-1]),
                "decision": decision.label,
                "images": images_read(steps),
                "steps": steps.tobytes(),
            },
        )
        return number
