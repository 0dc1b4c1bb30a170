"""Live typing: a new name is enrolled by typing the phrase, and a known one is claimed."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QFrame, QProgressBar

from rlgui.protocol import events, requests
from rlgui.protocol.records import SessionRecord
from rlgui.ui.bridge import Bridge
from rlgui.ui.theme import LARGE
from rlgui.ui.verify.typing_field import TypingField
from rlgui.ui.widgets.basics import Line, column, label, row, set_role

ENTRIES = 15


class TypingPanel(QFrame):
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
        self.advice.setMinimumSize(1, 36)
        self.advice.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.progress = QProgressBar(maximum=ENTRIES, textVisible=False)
        self.progress.setAccessibleName("Entries typed")
        self.again = QCheckBox("Enrol again")
        self.again.setToolTip("Start this person over, on new entries")
        self.again.toggled.connect(lambda: self._advise())
        title = label("Na&me")
        title.setBuddy(self.name)
        parts = (
            row(title, (self.name, 1), self.again),
            self.phrase,
            self.field,
            self.progress,
            self.advice,
        )
        self.setLayout(column(*parts, margin=LARGE))
        if editor := self.name.lineEdit():
            editor.setPlaceholderText("Yours, or the one you claim")
            editor.returnPressed.connect(self.field.setFocus)
        self.name.activated.connect(lambda: self.field.setFocus())
        self.name.currentTextChanged.connect(lambda: self._advise())
        self.field.typed.connect(self._take)
        self.field.spoiled.connect(self._advise)
        bridge.on(events.PeopleListed, self._show_people)

    def show_session(self, session: SessionRecord | None) -> None:
        origin = session and session.source["origin"]
        self.setVisible(bool(origin and origin["kind"] == "typing"))
        self._entries.clear()
        self.field.restart()
        if origin and origin["kind"] == "typing":
            self.field.phrase = origin["location"]
            self.phrase.setText(f"Type:  {self.field.phrase}")
            self._advise()
            self.name.setFocus()

    @property
    def _who(self) -> str:
        return " ".join(self.name.currentText().split())

    @property
    def _claims(self) -> bool:
        return self._who in self._enrolled and not self.again.isChecked()

    def _show_people(self, event: events.PeopleListed) -> None:
        enrolled = [person.name for person in event.people if person.enrolled]
        if not self.isHidden() and enrolled != self._enrolled:
            self._enrolled, typed = enrolled, self.name.currentText()
            self.name.clear()
            self.name.addItems(enrolled)
            self.name.setCurrentText(typed)
            self._advise()

    def _take(self, entry: tuple[float, ...]) -> None:
        if not (who := self._who):
            self._advise("Give a name first.")
            return
        if self._claims:
            self._bridge.send(requests.ClaimTyped(who, list(entry)))
        else:
            self._entries.setdefault(who, []).append(entry)
            if len(self._entries[who]) >= ENTRIES:
                entries = list(map(list, self._entries[who]))
                self._bridge.send(requests.EnrolTyped(who, entries, self.again.isChecked()))
                self.again.setChecked(False)
        self._advise()

    def _advise(self, problem: str = "") -> None:
        who = self._who
        done = ENTRIES if self._claims else len(self._entries.get(who, ()))
        self.again.setEnabled(who in self._enrolled)
        if self._claims:
            self._entries.pop(who, None)
            advice = (
                f"{who} is enrolled, so each entry now claims to be them. Alt+Y and Alt+N answer."
            )
        elif who:
            advice = f"Enrolling {who}: {done} of {ENTRIES}. Type at your usual pace."
        else:
            advice = "Give a name. A new one is enrolled, and a known one is claimed."
        self.progress.setValue(done)
        self.advice.setText(f"✕ {problem}" if problem else advice)
        set_role(self.advice, "problem" if problem else "muted")
