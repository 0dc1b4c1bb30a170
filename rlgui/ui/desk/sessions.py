"""The Sessions page: every run in the workspace, with its plots and its errors."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QTableView, QTabWidget

from rlgui.names import local_time
from rlgui.protocol import events
from rlgui.protocol.exports import SessionKind
from rlgui.protocol.records import Trends
from rlgui.protocol.requests.sessions import (
    MOST_COMPARED,
    BackUp,
    CompareSessions,
    Comparison,
    ListSessions,
    RelinkSession,
    RenameSession,
    ShowTrends,
    WatchSession,
)
from rlgui.protocol.sessions import SessionRecord, SessionSummary, VerificationRecord
from rlgui.protocol.sources import FILE_KINDS
from rlgui.ui.bridge import Bridge
from rlgui.ui.desk.comparison import ComparisonView
from rlgui.ui.desk.session_actions import SessionActions
from rlgui.ui.formats import progress_text
from rlgui.ui.reid.replays import Replays
from rlgui.ui.theme import LARGE
from rlgui.ui.widgets.basics import (
    STRETCH,
    EmptyState,
    Line,
    button,
    column,
    holder,
    label,
    menu_button,
    offer,
    panel,
    row,
    split,
)
from rlgui.ui.widgets.export_button import ExportButton
from rlgui.ui.widgets.plots import TrendPlots
from rlgui.ui.widgets.table import Cell, RecordTable

_HEADERS = {
    "No.": "",
    "Started": "",
    "Data": "",
    "Profile": "",
    "Now": "A session that is running goes on while you look at another",
    "Done": "Samples checked, or queries ranked",
    "Asked": "",
    "Waiting": "",
    "Corrected": "Answers that went against the model's decision",
    "Right before any answer": "Answered samples are the doubtful ones, so their figure is lower",
}


class SessionsPage(QStackedWidget):
    open_session_chosen = Signal()

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self._bridge = bridge
        self._summaries: dict[int, SessionSummary] = {}
        self._open_id: int | None = None
        self.filter = QLineEdit(
            placeholderText="Filter by data, date or profile", clearButtonEnabled=True
        )
        self.filter.setAccessibleName("Filter sessions")
        self.filter.setFixedWidth(280)
        self.filter.textChanged.connect(self._fill)
        self.table = RecordTable("Sessions", _HEADERS, wide=2)
        self.table.selection_changed.connect(self._selection_changed)
        self.table.activated.connect(self._open)
        self.reopen = button("Open", self._open, "primary", "Resume it where it stopped")
        self.export = ExportButton(bridge)
        self.table.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.table.setToolTip("Select several with Ctrl or Shift to compare them")
        self.changes, self.change = SessionActions(bridge, self, self._ask), menu_button("Change")
        self.change.menu().aboutToShow.connect(self.offer_changes)
        self.back_up = button(
            "Back up…", self.changes.back_up, tip="The whole workspace, in one file"
        )
        self.plots, self.comparison = TrendPlots(), ComparisonView()
        self._detail = Line("heading")

        plots = self.plots
        grid = column(
            (row((plots.errors, 1), (plots.asked, 1), spacing=LARGE), 1),
            (row((plots.loss, 1), (plots.reward, 1), spacing=LARGE), 1),
        )
        self.replays = Replays(bridge)
        self._course = QStackedWidget()
        self._course.addWidget(holder(grid))
        self._course.addWidget(self.replays)
        header = row(
            label("Sessions", "title"),
            STRETCH,
            self.filter,
            self.back_up,
            self.change,
            self.export,
            self.reopen,
        )
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("About the selected sessions")
        self.tabs.addTab(self._course, "Its course")
        self.tabs.addTab(self.comparison, "By the truth")
        self.tabs.currentChanged.connect(self._compare)
        parts = (panel(self.table), 220), (panel(self._detail, (self.tabs, 1)), 400)
        self.addWidget(
            EmptyState("No sessions yet", "Every run in this workspace will be listed here.")
        )
        self.addWidget(
            holder(column(header, (split("sessions", Qt.Orientation.Vertical, *parts), 1)))
        )
        bridge.on(events.SessionChanged, self._session_changed)

    def showEvent(self, event: QShowEvent) -> None:
        self._ask()

    def _ask(self) -> None:
        if self._bridge.link and self._bridge.link.alive:
            self._bridge.send(ListSessions(), self._show_sessions)

    def _session_changed(self, event: events.SessionChanged) -> None:
        self._open_id = event.session.id if event.session else None

    def _show_sessions(self, summaries: list[SessionSummary]) -> None:
        self._summaries = {summary.session.id: summary for summary in reversed(summaries)}
        self.setCurrentIndex(bool(self._summaries))
        self._fill()

    def _fill(self) -> None:
        words = self.filter.text().casefold().split()
        rows = {key: _cells(summary) for key, summary in self._summaries.items()}
        texts = {
            key: " ".join(str(cell) for cell in cells[1:4]).casefold()
            for key, cells in rows.items()
        }
        self.table.fill(
            {key: rows[key] for key in rows if all(word in texts[key] for word in words)}
        )
        if self.table.selected_key is None and len(self.table.records):
            self.table.selectRow(0)
        else:
            self._selection_changed()

    def _selection_changed(self) -> None:
        key = self.table.selected_key
        self.reopen.setEnabled(key is not None)
        self.export.setEnabled(key is not None)
        self.change.setEnabled(
            len(self.table.selected_keys) == 1 and self._bridge.allows(RenameSession)
        )
        self.back_up.setEnabled(self._bridge.allows(BackUp))
        if len(self.table.selected_keys) > 1 and self.tabs.currentWidget() is not self.comparison:
            self.tabs.setCurrentWidget(self.comparison)
        else:
            self._compare()
        self.plots.show(None)
        self.replays.show_session(
            key if key and self._summaries[key].session.kind == SessionKind.REID else 0
        )
        if key is None:
            self._detail.setText("No session is selected")
            return
        session = self._summaries[key].session
        parts = [f"Session {key}: {_title(self._summaries[key])}", _method(session)]
        parts += [f"seed {session.settings.seed}", f"rlgui {session.version}"]
        if session.gallery_id not in (None, key):
            parts.append(f"with the people of session {session.gallery_id}")
        if len(keys := sorted(self.table.selected_keys)) > 1:
            parts = [f"{each}: {_title(self._summaries[each])}" for each in keys]
        self._detail.setText("   ·   ".join(parts))
        self._course.setCurrentIndex(session.kind == SessionKind.REID)
        self.export.set_session(session)
        if session.kind == SessionKind.VERIFY:
            self._bridge.send(ShowTrends(key), partial(self._show_trends, key))

    def offer_changes(self) -> None:
        session = self._summaries[self.table.selected_key or 0].session
        self.change.menu().clear()
        offer(self.change, "Rename…", partial(self.changes.rename, session))
        if (
            isinstance(session, VerificationRecord)
            and session.source.origin.kind in FILE_KINDS
            and self._bridge.allows(RelinkSession)
        ):
            offer(
                self.change,
                "Relink a stream that has moved…",
                partial(self.changes.relink, session),
            )
        offer(self.change, "Delete…", partial(self.changes.delete, session))

    def _compare(self) -> None:
        def show(comparison: Comparison) -> None:
            if keys == sorted(self.table.selected_keys):
                self.comparison.show_comparison(comparison)

        keys = sorted(self.table.selected_keys)
        if lacking := [key for key in keys if not self._summaries[key].judged_by_truth]:
            advice = "Only a stream with a column 'subject', which says who each sample is, has."
            self.comparison.say(f"Session {lacking[0]} has no truth", advice)
        elif not 0 < len(keys) <= MOST_COMPARED:
            self.comparison.say(f"Select 1 to {MOST_COMPARED} sessions")
        elif self.tabs.currentWidget() is self.comparison:
            self.comparison.say("Judging…")
            self._bridge.send(CompareSessions(tuple(keys)), show)

    def _show_trends(self, session_id: int, trends: Trends) -> None:
        if session_id == self.table.selected_key:
            self.plots.show(trends)

    def _open(self) -> None:
        key = self.table.selected_key
        if key is not None and key == self._open_id:
            self.open_session_chosen.emit()
        elif key is not None:
            self._bridge.send(WatchSession(key))


def _method(session: SessionRecord) -> str:
    if isinstance(session, VerificationRecord):
        policy = f"policy {session.settings.policy}"
        return f"{policy}, edits only" if session.settings.edits_only else policy
    model = f"model {Path(session.source.model).name}" if session.source.model else "no model"
    method = f"{session.source.encoder[1]}, {model}"
    return f"{method}, all frames" if session.settings.all_frames else method


def _title(summary: SessionSummary) -> str:
    if (session := summary.session).simulated:
        return f"{session.title} (simulated)"
    made_up = isinstance(session, VerificationRecord) and session.source.made_up
    return f"{session.title} (made-up claims)" if made_up else session.title


def _cells(summary: SessionSummary) -> list[Cell]:
    session, tally = summary.session, summary.tally
    accuracy: Cell = ("–", -1)
    if summary.judged:
        right = 1 - summary.errors / summary.judged
        basis = "by truth" if summary.judged_by_truth else f"of {summary.judged:,} answered"
        accuracy = (f"{right:.1%} {basis}", right)
    return [
        (str(session.id), session.id),
        local_time(session.started_at, "%Y-%m-%d %H:%M"),
        _title(summary),
        session.settings.profile,
        "● running" if summary.running else "",
        (progress_text(tally.seen, session.source.total), tally.seen),
        *((f"{count:,}", count) for count in (tally.asked, tally.waiting, tally.corrected)),
        accuracy,
    ]
