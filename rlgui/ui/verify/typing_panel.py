"""Live typing: a new name is enrolled by typing, and a known one is claimed."""

import secrets

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFrame, QProgressBar

from rlgui.features.free_text import ENROLMENT_HOP, ENROLMENT_KEYS, FREE_TEXT, KEYS
from rlgui.names import tidy_name
from rlgui.protocol.records import Decision
from rlgui.protocol.requests.claims import ClaimOutcome, Enrol, SendClaim
from rlgui.protocol.sessions import VerificationRecord
from rlgui.ui.bridge import Bridge
from rlgui.ui.theme import LARGE
from rlgui.ui.verify.typing_field import FreeTextField, TypingField
from rlgui.ui.widgets.basics import Line, column, label, row, set_role

ENTRIES = 15
_WINDOWS = (ENROLMENT_KEYS - KEYS) // ENROLMENT_HOP + 1


class TypingPanel(QFrame):
    claimed = Signal(int)

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self._bridge = bridge
        self._enrolled: list[str] = []
        self._entries: dict[str, list[tuple[float, ...]]] = {}
        self.name = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.name.setAccessibleName("Name")
        self.name.setCompleter(None)  # type: ignore[arg-type]
        self.name.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.field, self.phrase, self.advice = TypingField(), Line("heading"), label(wrap=True)
        self.free_field, self._free = FreeTextField(), False
        self._episode, self._verdict = secrets.token_hex(8), ""
        self.advice.setMinimumSize(1, 36)
        self.advice.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setAccessibleName("How much has been typed")
        self.again = QCheckBox("Enrol again")
        self.again.setToolTip("Start this person over, on new entries")
        self.again.toggled.connect(lambda: self._start_over())
        title = label("Na&me")
        title.setBuddy(self.name)
        parts = (
            row(title, (self.name, 1), self.again),
            self.phrase,
            self.field,
            self.free_field,
            self.progress,
            self.advice,
        )
        self.setLayout(column(*parts, margin=LARGE))
        if editor := self.name.lineEdit():
            editor.setPlaceholderText("Yours, or the one you claim")
            editor.returnPressed.connect(self._focus)
        self.name.activated.connect(lambda: self._focus())
        self.name.currentTextChanged.connect(lambda: self._start_over())
        for field in (self.field, self.free_field):
            field.typed.connect(self._take)
            field.spoiled.connect(self._advise)
        self.free_field.counted.connect(self._advise)
        self._in_episodes = False

    def show_session(self, session: VerificationRecord | None) -> None:
        origin = session.source.origin if session else None
        self._in_episodes = session is not None and session.settings.whole_default
        self.setVisible(bool(origin and origin.kind == "typing"))
        self._entries.clear()
        self.field.restart()
        self.free_field.restart()
        if origin and origin.kind == "typing":
            self.field.phrase = origin.location
            self._free = origin.location == FREE_TEXT
            self.field.setVisible(not self._free)
            self.free_field.setVisible(self._free)
            anything = "Type anything. The text is not kept."
            self.phrase.setText(anything if self._free else f"Type:  {self.field.phrase}")
            self._start_over()
            self.name.setFocus()

    @property
    def _who(self) -> str:
        return tidy_name(self.name.currentText())

    @property
    def _claims(self) -> bool:
        return self._who in self._enrolled and not self.again.isChecked()

    def show_people(self, enrolled: list[str]) -> None:
        if not self.isHidden() and enrolled != self._enrolled:
            self._enrolled, typed = enrolled, self.name.currentText()
            with QSignalBlocker(self.name):
                self.name.clear()
                self.name.addItems(enrolled)
                self.name.setCurrentText(typed)
            self._advise()

    def _focus(self) -> None:
        (self.free_field if self._free else self.field).setFocus()

    def _start_over(self) -> None:
        self._episode, self._verdict = secrets.token_hex(8), ""
        self.free_field.restart()
        self._advise()

    def _show_verdict(self, claim: ClaimOutcome) -> None:
        self.claimed.emit(claim.id)
        more = "Not sure yet: keep typing. " if self._free else "Not sure yet: once more, please. "
        ended = {Decision.ACCEPT: "Accepted. ", Decision.REJECT: "Rejected. "}
        self._verdict = more if claim.decision == Decision.UNSURE else ended.get(claim.decision, "")
        # Free text keeps its name for the episodes, so that a change of hands is noticed.
        if claim.decision != Decision.UNSURE and not self._free:
            self._episode = secrets.token_hex(8)
        self._advise()

    def _take(self, entry: tuple[float, ...]) -> None:
        if not (who := self._who):
            self._advise("Give a name first.")
            return
        if self._claims:
            episode = self._episode if self._in_episodes else None
            claim = SendClaim(self._bridge.session_id, who, list(entry), episode=episode)
            self._bridge.ask(claim, self._show_verdict)
        else:
            self._entries.setdefault(who, []).append(entry)
            if len(self._entries[who]) >= (_WINDOWS if self._free else ENTRIES):
                entries = list(map(list, self._entries[who]))
                self._bridge.ask(
                    Enrol(self._bridge.session_id, {who: entries}, self.again.isChecked())
                )
                self.again.setChecked(False)
                self.free_field.restart()
        self._advise()

    def _advise(self, problem: str = "") -> None:
        who = self._who
        self.again.setEnabled(who in self._enrolled)
        done, needed = len(self._entries.get(who, ())), ENTRIES
        self.free_field.hop = KEYS if self._claims else ENROLMENT_HOP
        if self._free:
            done, needed = done * ENROLMENT_HOP + self.free_field.keys, ENROLMENT_KEYS
        if self._claims:
            self._entries.pop(who, None)
            done, needed = (self.free_field.keys, KEYS) if self._free else (ENTRIES, ENTRIES)
            what = f"every {KEYS} keys claim" if self._free else "each entry now claims"
            advice = f"{who} is enrolled, so {what} to be them. Alt+Y and Alt+N answer."
            advice = self._verdict + advice
        elif who:
            unit = " keys" if self._free else ""
            advice = f"Enrolling {who}: {done} of {needed}{unit}. Type at your usual pace."
        else:
            advice = "Give a name. A new one is enrolled, and a known one is claimed."
        self.progress.setMaximum(needed)
        self.progress.setValue(min(done, needed))
        self.advice.setText(f"✕ {problem}" if problem else advice)
        set_role(self.advice, "problem" if problem else "muted")
