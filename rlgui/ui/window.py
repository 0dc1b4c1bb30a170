"""The main window: a side bar, the pages, notices and the status bar."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtGui import QCloseEvent, QGuiApplication
from PySide6.QtWidgets import QButtonGroup, QFrame, QMainWindow, QStackedWidget, QWidget

from rlgui.client.console import Connected
from rlgui.features.free_text import FREE_TEXT
from rlgui.files import default_workspace
from rlgui.protocol import events
from rlgui.protocol.controls import Controls, EpisodeRule
from rlgui.protocol.message import Request
from rlgui.protocol.records import Narrowing, SampleRecord
from rlgui.protocol.reid.cameras import Benchmark, Cameras
from rlgui.protocol.reid.footage import Footage
from rlgui.protocol.reid.settings import ReidSettings
from rlgui.protocol.requests.consoles import Joined, Serve, SetOperator
from rlgui.protocol.requests.sessions import StartCameras, StartSession, WatchSession
from rlgui.protocol.sources import SourceSpec
from rlgui.protocol.verify.settings import Settings
from rlgui.ui.attention import Attention
from rlgui.ui.bridge import Bridge
from rlgui.ui.case.page import CasePage
from rlgui.ui.desk.inbox import InboxPage
from rlgui.ui.desk.people import PeoplePage
from rlgui.ui.desk.sessions import SessionsPage
from rlgui.ui.desk.shift import ShiftPage
from rlgui.ui.geometry import restore_layout, saved_layout
from rlgui.ui.help import HelpDialog
from rlgui.ui.intake.dialogs import ImportDialogs
from rlgui.ui.keys import apply_keys
from rlgui.ui.launch import Launch, Remote
from rlgui.ui.live.page import CamerasPage
from rlgui.ui.notices import NoticeStrip
from rlgui.ui.preferences import Preferences
from rlgui.ui.reid.page import ReidPage
from rlgui.ui.settings import SettingsDialog
from rlgui.ui.start import StartPage
from rlgui.ui.status_bar import StatusBar
from rlgui.ui.theme import LARGE, MEDIUM, SMALL, apply_theme
from rlgui.ui.verify.page import VerifyPage
from rlgui.ui.widgets.basics import STRETCH, Line, button, column, label, row, set_role, shortcut


class MainWindow(QMainWindow):
    def __init__(self, launch: Launch) -> None:
        super().__init__()
        self._launch = launch
        self.preferences, warning = Preferences.load()
        self._joined: Joined | None = None
        self.preferences.device = launch.device or self.preferences.device
        self._follow_theme()
        self.setWindowTitle("rlgui")

        self.bridge = Bridge(self)
        self.intake = ImportDialogs(self.bridge, self.preferences, self)
        self.start = StartPage(self.bridge, self.preferences, self.intake)
        self.verify = VerifyPage(self.bridge, self.preferences)
        self.reid = ReidPage(self.bridge, self.preferences)
        self.case, self.cameras = CasePage(self.bridge), CamerasPage(self.bridge)
        self.people = PeoplePage(self.bridge)
        self.sessions = SessionsPage(self.bridge)
        self.inbox, self.shift = InboxPage(self.bridge), ShiftPage(self.bridge)
        self.inbox.follow(self.verify.card)
        self.attention, self._title = Attention(self, self.preferences), "rlgui"
        self.notices, self.on_duty = NoticeStrip(self.bridge), Line("heading")
        self.status = StatusBar(self.bridge)
        self.pages = QStackedWidget()
        self._navigation = QButtonGroup(self)
        self._session_id: int | None = None
        self._session_page: QWidget = self.verify

        body = QWidget()
        content = column((self.pages, 1), self.notices, margin=LARGE)
        body.setLayout(row(self._side_bar(), (content, 1), spacing=0))
        self.setCentralWidget(body)
        self.setStatusBar(self.status)
        self.show_page(self.start)
        self._follow_keys()
        self._show_operator()
        restore_layout(self, self.preferences.layout)
        if warning:
            self.notices.add(events.Notice(warning, "warning"))

        self.start.origin_chosen.connect(self.notices.clear)
        self.start.origin_chosen.connect(self._begin)
        self.start.workspace_chosen.connect(lambda path: self._open(path, Launch()))
        self.sessions.open_session_chosen.connect(lambda: self.show_page(self._session_page))
        self.case.footage_wanted.connect(self.intake.footage.open)
        self.case.prompts_wanted.connect(self._show_camera_prompts)
        self.cameras.prompts_wanted.connect(self._show_camera_prompts)
        self.cameras.case_wanted.connect(lambda: self.show_page(self.case))
        self.inbox.live_chosen.connect(lambda: self.show_page(self.cameras))
        self.shift.handed_over.connect(self._take_over)
        for chooser in (self.verify.card, self.inbox.alert):
            chooser.person_chosen.connect(self._show_person)
        for attempts in (self.inbox.alert.attempts, self.people.person.history):
            attempts.chosen.connect(self._show_claim)
        self.bridge.on(events.DeskChanged, self._count_inbox)
        self.attention.wanted.connect(self._come_back)
        self.inbox.cameras_chosen.connect(self._show_camera_prompts)
        self.bridge.on(events.SessionChanged, self._session_changed)
        self.bridge.on(Connected, self._connected)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_theme)

    def begin(self) -> None:
        """Join the engine, and have it open what the command line asked for."""
        launch = self._launch
        last = (Path(known) for known in self.preferences.workspaces if Path(known).is_dir())
        workspace = launch.workspace or next(last, None) or default_workspace()
        self._open(launch.remote or workspace.absolute(), launch)

    def show_page(self, page: QWidget) -> None:
        if page in (self.inbox, self.verify):
            place = self.inbox.desk if page is self.inbox else self.verify.desk
            place.addWidget(self.verify.judging)
        self.pages.setCurrentWidget(page)
        self._navigation.button(self.pages.indexOf(page)).setChecked(True)

    def open_settings(self) -> SettingsDialog:
        dialog = SettingsDialog(self.bridge, self.preferences, self._joined, self)
        dialog.joined_changed.connect(lambda joined: setattr(self, "_joined", joined))
        dialog.accepted.connect(self._follow_keys)
        dialog.accepted.connect(self._follow_theme)
        dialog.accepted.connect(self._show_operator)
        dialog.accepted.connect(self.verify.controls.send_pace)
        dialog.open()
        return dialog

    def open_help(self) -> None:
        (self.findChild(HelpDialog) or HelpDialog(self, self.preferences.keys)).show()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.preferences.layout = saved_layout(self)
        self.preferences.save()
        self.bridge.stop()
        super().closeEvent(event)

    def _side_bar(self) -> QFrame:
        pages = {
            "Start": self.start,
            "Verify": self.verify,
            "Re-identify": self.reid,
            "People": self.people,
            "Sessions": self.sessions,
            "Case": self.case,
            "Inbox": self.inbox,
            "Shift": self.shift,
            "Live": self.cameras,
        }
        for index, (name, page) in enumerate(pages.items()):
            self.pages.addWidget(page)
            link = button(name, lambda page=page: self.show_page(page), "nav", f"Ctrl+{index + 1}")
            link.setCheckable(True)
            self._navigation.addButton(link, index)
            shortcut(self, f"Ctrl+{index + 1}", link.click)
        shortcut(self, "Ctrl+,", self.open_settings)
        shortcut(self, "F1", self.open_help)
        shortcut(self, "Ctrl+Q", self.close)
        settings = button("Settings", self.open_settings, "nav", "Ctrl+,")
        brand = label("rlgui", "title")
        brand.setMargin(LARGE)
        bar = QFrame()
        bar.setProperty("role", "sidebar")
        bar.setFixedWidth(124)
        links = self._navigation.buttons()
        duty = column(label("On duty", "muted"), self.on_duty, margin=LARGE, spacing=0)
        last = duty, button("Help", self.open_help, "nav", "F1"), settings
        bar.setLayout(column(brand, *links, STRETCH, *last, margin=MEDIUM, spacing=SMALL))
        return bar

    def _show_operator(self) -> None:
        remote = self._joined if self.bridge.remote else None
        self.on_duty.setText(remote.name if remote else self.preferences.operator)

    def _take_over(self, successor: str) -> None:
        """A console with a token stays that token's."""
        if not self.bridge.remote:
            self.preferences.operator = successor
            self.preferences.save()
            self.bridge.send(SetOperator(successor))
        self._show_operator()

    def _count_inbox(self, event: events.DeskChanged) -> None:
        self.attention.take(event)
        link, count = self._navigation.button(self.pages.indexOf(self.inbox)), self.attention.count
        sign = "⚠ " if event.open_alerts else ""
        link.setText(f"Inbox {sign}{min(count, 99)}" if count else "Inbox")
        set_role(link, "urgent" if event.open_alerts else "nav")
        self._show_title()

    def _show_title(self) -> None:
        count = self.attention.count
        self.setWindowTitle(f"({count:,}) {self._title}" if count else self._title)

    def _come_back(self) -> None:
        self.show_page(self.inbox)
        self.showNormal()
        self.activateWindow()

    def _show_camera_prompts(self) -> None:
        """A more urgent one may have come since the hidden card took its own."""
        self.reid.card.keeper.select()
        self.show_page(self.reid)

    def _show_person(self, person: int) -> None:
        self.people.show_person(person)
        self.show_page(self.people)

    def _show_claim(self, sample: SampleRecord) -> None:
        """Puts a claim on the card, among the person's other claims."""

        def show() -> None:
            self.verify.incoming.narrow(Narrowing(person=sample.claimed))
            self.verify.card.keeper.select(sample.id)
            self.show_page(self.verify)

        self.bridge.watch(sample.session_id, show)

    def _follow_theme(self) -> None:
        apply_theme(self.preferences.theme)

    def _follow_keys(self) -> None:
        apply_keys(self, self.preferences.keys)

    def _begin(self, origin: SourceSpec | Cameras | Benchmark | Footage) -> None:
        if isinstance(origin, Footage):
            form = self.intake.footage
            launch = Launch(origin=origin, fresh=form.fresh.isChecked())
            self.bridge.send(self._starting(launch), lambda _: form.forget(origin))
        else:
            self.bridge.send(self._starting(Launch(origin=origin)))

    def _starting(self, launch: Launch) -> Request[None]:
        budget = self.preferences.budget if launch.budget is None else launch.budget
        controls = Controls(launch.budget, launch.effort, launch.strictness, hold=launch.hold)
        if isinstance(source := launch.origin, Cameras | Benchmark | Footage):
            source = source if isinstance(source, Benchmark) else source.absolute()
            matching = ReidSettings(budget=budget, seed=launch.seed)
            return StartCameras(source, matching, launch.fresh, controls)
        if source:
            # Whoever types is at the desk, and can answer for every claim.
            budget = 1.0 if source.kind == "typing" else budget
            profile = launch.profile or self.preferences.profile
            settings = Settings(profile=profile, budget=budget, seed=launch.seed)
            anything = (source.kind, source.location) == ("typing", FREE_TEXT)
            usual = EpisodeRule(continuous=True) if anything and settings.whole_default else None
            controls = replace(controls, episodes=launch.episodes or usual)
            return StartSession(source, settings, launch.fresh, controls)
        return WatchSession()

    def _open(self, place: Path | Remote, launch: Launch) -> None:
        preferences, first = self.preferences, list[Request[None]]()
        if isinstance(place, Path):
            first += [SetOperator(preferences.operator), self.verify.controls.pace]
            if preferences.port:
                first.append(Serve(preferences.port))
        self.bridge.open(place, preferences.device, [*first, self._starting(launch)])

    def _connected(self, event: Connected) -> None:
        self._joined = event.joined
        if isinstance(self.bridge.place, Path):
            self.preferences.remember(self.bridge.place)
        self.start.show_place()
        self._show_operator()

    def _session_changed(self, event: events.SessionChanged) -> None:
        session = event.session
        self._title = "rlgui"
        if session:
            simulated = " (simulated data)" if session.simulated else ""
            self._title = f"{session.title}{simulated} – rlgui"
            self._session_page = self.verify
            if event.cameras:
                self._session_page = self.case if event.cameras.source.site else self.reid
            # The inbox opens other sessions as it goes.
            shown = self.pages.currentWidget()
            if (session.id != self._session_id and shown is not self.inbox) or shown is self.start:
                self.show_page(self._session_page)
        self._session_id = session.id if session else None
        self._show_title()
