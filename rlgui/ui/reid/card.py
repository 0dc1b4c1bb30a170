"""The review card: the question, the episode, and the answers."""

from functools import partial

from PySide6.QtWidgets import QApplication, QFrame, QStackedWidget

from rlgui.protocol import events
from rlgui.protocol.exports import SessionKind
from rlgui.protocol.records import Answer
from rlgui.protocol.reid.cards import MatchView
from rlgui.protocol.reid.records import Reason
from rlgui.protocol.requests.cameras import AnswerMatch, MoreFrames, ShowMatch, UndoMatch
from rlgui.ui.bridge import Bridge
from rlgui.ui.reid.viewer import Viewer
from rlgui.ui.theme import LARGE, SMALL
from rlgui.ui.widgets.answer_buttons import AnswerButtons
from rlgui.ui.widgets.basics import (
    STRETCH,
    EmptyState,
    Line,
    button,
    column,
    holder,
    label,
    row,
    set_role,
    shortcut,
)
from rlgui.ui.widgets.card_keeper import CardKeeper

_ANSWERS = {
    Answer.YES: ("Yes", "Y", "These two are one person"),
    Answer.NO: ("No", "N", "Not this candidate; show the next"),
    Answer.NONE: ("None of these", "X", "Rule out all the candidates shown"),
    Answer.SKIP: ("Can't tell", "S", "Close the prompt and teach nothing"),
}
_REASONS = {
    Reason.TIMEOUT: "the agent is unsure",
    Reason.MARGIN: "the agent is not sure of its best candidate",
    Reason.CLOSE: "the second candidate is a close rival",
    Reason.STRANGER: "a stranger could look this alike",
    Reason.CONTESTED: "another query looks more like the best candidate",
    Reason.MERGE: "a Yes would join their two identities",
    Reason.SPLIT: "a No would part their identity in two",
    Reason.NAME: "no sighting gets a name without a Yes",
}
_OUTCOMES = {
    Answer.NO: "You said No.",
    Answer.NONE: "You found no match.",
    Answer.SKIP: "You skipped this query.",
}


class ReviewCard(QFrame):
    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self.match: MatchView | None = None
        self.keeper = CardKeeper(
            bridge, SessionKind.REID, lambda session, at: ShowMatch(session, *at)
        )
        self.keeper.changed.connect(self.show_match)
        self._answering = AnswerButtons(bridge, self, self._undo)
        self._waiting = 0
        self.question, self.reason, self._place = Line("title"), Line("muted"), label(role="muted")
        self.viewer = Viewer(bridge)
        self._empty = EmptyState("", "")
        heading = row((self.question, 1), self._place)
        self._body = QStackedWidget()
        self._body.addWidget(self._empty)
        self._body.addWidget(holder(column(heading, self.reason, (self.viewer, 1), spacing=SMALL)))

        self.buttons = {}
        for answer, (text, key, tip) in _ANSWERS.items():
            review = partial(self._review, answer)
            self.buttons[answer] = self._answering.button(text, key, answer.value, review)
            self.buttons[answer].setToolTip(tip)
        self.more = self._answering.button("More frames", "M", "", self._more)
        self.more.setToolTip("Have the agent read twice as many pairs")
        self.back = button("✕", self.keeper.select, "sign", "Back to the prompts (Esc)")
        self.back.setAccessibleName("Back to the prompts")
        self.back.setFixedWidth(28)
        shortcut(self, "Esc", self.back.click)
        *verdicts, skip = self.buttons.values()
        actions = row(
            *verdicts, self.more, skip, STRETCH, self.back, self._answering.undo, spacing=6
        )
        self.setLayout(column((self._body, 1), actions, margin=LARGE))
        self.show_match(None)
        bridge.on(events.Status, self._show_status)

    @property
    def ready(self) -> bool:
        """Says whether an answer would be taken now."""
        return self.match is not None and self._answering.ready

    def show_match(self, match: MatchView | None) -> None:
        was_empty, self.match = self.match is None, match
        self._answering.card_shown()
        asking = match is not None and match.query.waiting
        set_role(self, "asking" if asking else "panel")
        self._body.setCurrentIndex(match is not None)
        for made in self.buttons.values():
            made.setEnabled(match is not None)
        self.buttons[Answer.SKIP].setEnabled(asking)
        self.buttons[Answer.NONE].setVisible(not (match and match.sides))
        self.more.setEnabled(match is not None and not match.view.exhausted)
        picked = match is not None and not match.is_next_prompt
        self.back.setVisible(picked)
        self.back.setEnabled(picked)
        if match:
            episode, titles = match.view.episode, [side.title for side in match.sides]
            first, second = titles or (episode.query_name, episode.gallery_name)
            self.question.setText(f"Is {first} the same person as {second}?")
            if titles and match.query.reason == Reason.SPLIT:
                self.question.setText("Are these two parts of one identity the same person?")
            elif titles and match.query.reason == Reason.NAME:
                self.question.setText(f"Is this {second} too?")
            self.reason.setText(_reason(match))
            self.viewer.show_episode(match.view)
        self._show_place()
        if asking and was_empty:
            QApplication.alert(self.window())

    def _review(self, answer: Answer) -> bool:
        assert self.match is not None
        given = AnswerMatch(self.keeper.session_id, self.match.view.episode.id, answer)
        return self.keeper.act(given, lambda place: place)

    def _more(self) -> bool:
        assert self.match is not None
        more = MoreFrames(self.keeper.session_id, self.match.view.episode.id)
        return self.keeper.act(more, lambda _: self.keeper.place)

    def _undo(self) -> bool:
        return self.keeper.act(UndoMatch(self.keeper.session_id), lambda place: place)

    def _show_status(self, status: events.Status) -> None:
        self._waiting = status.tally.waiting
        title = "Matching…" if status.stream == "playing" else "Nothing needs your answer"
        self._empty.say(title, "Select any query to step through its episodes, or to confirm it.")
        self._show_place()

    def _show_place(self) -> None:
        if self.match and self.match.is_next_prompt:
            self._place.setText(f"1 of {max(self._waiting, 1):,}")
        else:
            self._place.setText(f"{self._waiting:,} waiting" if self._waiting else "Nothing waits")


def _reason(match: MatchView) -> str:
    query, episode = match.query, match.view.episode
    who = "The agent's view" if match.sides else f"Candidate {episode.rank}"
    said = f"{who}: {episode.decision.label}."
    if query.confirmed and not query.waiting:
        return f"{said} You confirmed {', '.join(query.confirmed)}."
    if query.waiting:
        return f"{said} You are asked because {_REASONS[query.reason]}."
    return f"{said} {_OUTCOMES[query.outcome]}" if query.outcome else said
