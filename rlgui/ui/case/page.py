"""The Case page: its people, a search and its footage, beside a player and over a timeline."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton, QStackedWidget, QTabWidget, QWidget

from rlgui.names import counted, counted_identities
from rlgui.protocol import events
from rlgui.protocol.reid.case import Sighting
from rlgui.protocol.requests.cases import (
    Boxed,
    CaseView,
    DescribeCase,
    ShowCase,
    ShowTimeline,
    Span,
)
from rlgui.protocol.requests.identities import UndoEdit
from rlgui.protocol.requests.searches import SearchCase
from rlgui.protocol.requests.sessions import DeleteSession, StartCameras
from rlgui.ui.bridge import Bridge
from rlgui.ui.case.case_time import CaseClock
from rlgui.ui.case.footage import FootageTab
from rlgui.ui.case.forms import CaseForm
from rlgui.ui.case.people import PeopleTab
from rlgui.ui.case.player import Player
from rlgui.ui.case.search import SearchTab
from rlgui.ui.case.timeline import Timeline
from rlgui.ui.widgets import dialogs
from rlgui.ui.widgets.basics import (
    EmptyState,
    Line,
    button,
    column,
    holder,
    label,
    menu_button,
    offer,
    panel,
    plain_tip,
    row,
    shortcut,
    split,
)
from rlgui.ui.widgets.refreshers import Polling

_ADVICE = "Drop videos on this window, or choose Add footage. rlgui finds the people in them."
_UNDO_WIDTH = 250


class CasePage(QWidget):
    footage_wanted, prompts_wanted = Signal(), Signal()

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self._bridge, self._polling = bridge, Polling(self, bridge, self._ask)
        self.view: CaseView | None = None
        self._open: int | None = None  # the console's session, if that is a case
        self._status: object = None
        self._clock = CaseClock()
        self.player, self.timeline = Player(bridge), Timeline()
        self.people, self.footage = PeopleTab(bridge), FootageTab(bridge)
        self.search, self.tabs = SearchTab(bridge, self.player), QTabWidget()
        for name, tab in (
            ("People", self.people),
            ("Search", self.search),
            ("Footage", self.footage),
        ):
            self.tabs.addTab(tab, name)
        self.title, self._summary = Line("title"), Line("muted")
        self._badge = label("Simulated", "badge")
        self.undo, self.redo = (button("", partial(self._reverse, redo)) for redo in (False, True))
        shortcut(self, "Ctrl+Z", self.undo.click)
        shortcut(self, "Ctrl+Shift+Z", self.redo.click)
        self.prompts = button(
            "", self._go_to_prompts, tip="Each answer joins or parts whole groups"
        )
        self.add = button("Add footage…", self.footage_wanted.emit)
        self.whole = menu_button("Case")
        self.rename = offer(self.whole, "Name and reference…", self._describe)
        self.delete = offer(self.whole, "Delete the case…", self._delete)
        lists, self._body = panel(self.tabs), QStackedWidget()
        parts = split("case", Qt.Orientation.Horizontal, (lists, 650), (self.player, 480))
        self._body.addWidget(EmptyState("No footage yet", _ADVICE))
        self._body.addWidget(holder(column((parts, 1), self.timeline)))
        names = column(self.title, self._summary, spacing=0)
        controls = self.undo, self.redo, self.prompts, self.add, self.whole
        self.setLayout(column(row((names, 1), self._badge, *controls), (self._body, 1)))
        # Two cameras need all of the page's width.
        self.player.paired.connect(lists.setHidden)
        self._connect()
        self._show_case(None)

    def _connect(self) -> None:
        player, identity = self.player, self.people.identity
        for tab in (self.people, self.footage):
            tab.changed.connect(self._ask)
        self.people.selected.connect(self._show_selected)
        identity.sighting_chosen.connect(self._show_sighting)
        identity.sighting_sought.connect(
            lambda at: self._find(SearchCase(self._session, sighting=at))
        )
        identity.companions_sought.connect(
            lambda at: self._find(SearchCase(self._session, companion=at))
        )
        self.search.identity_chosen.connect(self._go_to)
        self.footage.chosen.connect(player.open)
        self.timeline.chosen.connect(lambda at, seconds: player.open(at, seconds, player.playing))
        player.moved.connect(self.timeline.show_moment)
        for reel in (player.first, player.second):
            reel.view.box_chosen.connect(self._box_chosen)
        self._bridge.on(events.SessionChanged, self._session_changed)
        self._bridge.on(events.Status, self._status_changed)

    @property
    def _session(self) -> int:
        return self.view.session if self.view else 0

    def _session_changed(self, event: events.SessionChanged) -> None:
        self._open = event.cameras.id if event.cameras and event.cameras.source.site else None
        if event.session is None:
            self._show_case(None)
        if not self._open or self._open != self._session:
            self._status = None
            self.prompts.setText("Prompts")
        self._polling.now()

    def _status_changed(self, status: events.Status) -> None:
        if self._open and (now := (status.stream, status.tally)) != self._status:
            self._status, waiting = now, status.tally.waiting
            self.prompts.setText(f"Answer {counted(waiting, 'prompt')}" if waiting else "Episodes")
            self._polling.now()

    def _go_to_prompts(self) -> None:
        self._bridge.watch(self._session, self.prompts_wanted.emit)

    def _ask(self) -> None:
        people = self.people
        request = ShowCase(self._open, people.words.text(), people.dismissed.isChecked())
        self._bridge.send(request, self._show_case)

    def _show_case(self, view: CaseView | None) -> None:
        before, self.view = self.view, view
        self._body.setCurrentIndex(bool(view and view.footage))
        self._badge.setVisible(bool(view and view.simulated))
        self.add.setEnabled(self._bridge.allows(StartCameras))
        self.rename.setEnabled(self._bridge.allows(DescribeCase))
        self.delete.setEnabled(self._bridge.allows(DeleteSession))
        for control in (self.undo, self.redo, self.prompts, self.whole):
            control.setVisible(view is not None)
        self.title.setText(view.name if view else "Case")
        self._summary.setText(_summary(view) if view else "")
        undo, redo = (view.undo, view.redo) if view else ("", "")
        self._name(self.undo, "Undo", undo, True)
        self._name(self.redo, "Redo", redo, not undo)
        if view != before:
            self._clock = clock = CaseClock(view.footage if view else ())
            self.player.show_footage(clock)
            self.footage.show_case(view)
            self.search.show_case(view)
            if view:
                self._bridge.send(ShowTimeline(view.session), self._show_spans)
        self.people.show_case(view)

    def _name(self, control: QPushButton, verb: str, what: str, in_full: bool) -> None:
        words = f"{verb} {what}".strip()
        short = control.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, _UNDO_WIDTH)
        control.setText(short.replace("&", "&&") if in_full else verb)
        control.setAccessibleName(words)
        control.setToolTip(plain_tip(words))
        control.setEnabled(bool(what))

    def _show_spans(self, spans: list[Span]) -> None:
        self.timeline.show_spans(self._clock, spans, self.view.gaps if self.view else ())

    def _show_selected(self, identities: list[int]) -> None:
        if self.tabs.currentWidget() is not self.search:
            self.player.show_selected(identities)
        self.timeline.show_selected(identities)

    def _show_sighting(self, seen: Sighting, chosen: bool) -> None:
        """The video stays where it is for someone who was clicked in it."""
        still = self.player.first.still
        in_view = still and any(box.identity == seen.identity for box in still.boxes)
        if chosen or not (in_view or self.tabs.currentWidget() is self.search):
            self.player.show_sighting(seen, playing=chosen)

    def _box_chosen(self, box: Boxed) -> None:
        self._go_to(box.identity)

    def _go_to(self, identity: int) -> None:
        self.tabs.setCurrentWidget(self.people)
        self.people.go_to(identity)

    def _find(self, request: SearchCase) -> None:
        self.tabs.setCurrentWidget(self.search)
        self.search.reset()
        self.search.ask(request)

    def _reverse(self, redo: bool) -> None:
        self.people.edit(UndoEdit(self._session, redo))

    def _describe(self) -> None:
        if self.view:
            form = CaseForm(self, self.view)
            form.accepted.connect(lambda: self._bridge.send(form.call, lambda _: self._ask()))
            form.open()

    def _delete(self) -> None:
        detail = (
            "All its sightings, pictures, names and answers go. This cannot be undone. Your own "
            "videos, packs and backups are not touched."
        )
        view = self.view
        if view and dialogs.confirm(self, f"Delete the case '{view.name}'?", detail, "Delete"):
            self._bridge.send(DeleteSession(view.session), lambda _: self._ask())


def _summary(view: CaseView) -> str:
    counts = (
        f"{counted_identities(view.matching)}, {counted(view.sightings, 'sighting')}, "
        f"{counted(len(view.cameras), 'camera')}"
    )
    if len(view.identities) < view.matching:
        counts += f"; the first {len(view.identities):,} are listed"
    return "  ·  ".join(filter(None, (view.reference, counts)))
