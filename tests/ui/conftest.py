import gc
import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import partial

import pytest
from helpers import ENROL, STREAM
from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtTest import QTest

from rlgui.client.workspace import LocalClient
from rlgui.engine.handlers import handle
from rlgui.engine.tasks import Task
from rlgui.protocol import events, wire
from rlgui.protocol.dqn import Device
from rlgui.protocol.message import Request
from rlgui.protocol.requests.claims import InspectClaim, ShowScores
from rlgui.protocol.requests.consoles import EventBatch
from rlgui.protocol.requests.sessions import ShowTrends
from rlgui.protocol.sources import SourceSpec
from rlgui.ui.launch import Launch
from rlgui.ui.window import MainWindow

EXAMPLE = SourceSpec.of(ENROL, STREAM)


class Marker(Request[None], events.Event):
    """Goes to the engine behind all that was sent, and comes back behind all that this caused."""


def over_the_wire(value, kind):
    return wire.adapter(kind).validate_json(wire.adapter(kind).dump_json(value))


class WiredClient(LocalClient):
    """An engine that tests can patch, with every message put through JSON as HTTP would."""

    def call(self, request, console=None):
        if isinstance(request, Marker):
            return super().call(request, console)
        reply = super().call(over_the_wire(request, type(request)), console)
        if not isinstance(reply, EventBatch):
            return over_the_wire(reply, wire.reply_type(type(request)))
        wired = (e if isinstance(e, Marker) else over_the_wire(e, type(e)) for e in reply.events)
        return replace(reply, events=tuple(wired))


@pytest.fixture
def in_process(monkeypatch):
    def handle_or_return(engine, request, caller, console):
        if not isinstance(request, Marker):
            return (yield from handle(engine, request, caller, console))
        engine.publish([Task(None, console=console)])
        return engine.consoles[console].emit(request)

    monkeypatch.setattr("rlgui.engine.worker.handle", handle_or_return)
    monkeypatch.setattr("rlgui.ui.bridge.connect", partial(WiredClient, one_core=False))


class Console:
    """The real window with the real engine, used as an operator would."""

    def __init__(self, qtbot, workspace, origin, **launch):
        self.qtbot, self.workspace = qtbot, workspace
        self.window = MainWindow(Launch(workspace, Device.CPU, origin, **launch))
        self.page, self.card = self.window.verify, self.window.verify.card
        self.status = None
        self.window.bridge.on(events.Status, lambda status: setattr(self, "status", status))
        self._last_sent = self._returned = None
        self._unanswered = []
        self._send, self.window.bridge.send = self.window.bridge.send, self._note_and_send
        self.window.bridge.on(Marker, lambda marker: setattr(self, "_returned", marker))
        self.window.show()
        self.window.activateWindow()
        qtbot.waitUntil(self.window.isActiveWindow)
        self.window.begin()

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        QTest.keyClick(self.window.windowHandle(), key, modifier)

    def click(self, widget):
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)

    def pause_at(self, waiting=0, seen=0):
        """Run until there are this many prompts and samples, and stop the stream."""
        self.page.controls.speed.setValue(5)
        self.until(
            lambda: (
                self.status
                and self.status.tally.waiting >= waiting
                and self.status.tally.seen >= seen
            )
        )
        self.press("p")
        self.until(lambda: self.status.stream in ("paused", "ended"))
        self.settle()

    def settle(self):
        """Wait until the engine has dealt with all that was sent, and the window has shown it.

        What the window sends in reply is waited for too.
        """
        marker = Marker()
        self.until(lambda: self.window.bridge.link and not self._unanswered)
        self.window.bridge.send(marker)
        self.until(lambda: self._returned is marker)
        QCoreApplication.processEvents()
        if self._last_sent is not marker:
            self.settle()

    @property
    def worker(self):
        return self.window.bridge.link.client.host.worker

    def _note_and_send(self, request, then=None, refused=None):
        def replied(listener, reply):
            self._unanswered.remove(request)
            if listener:
                listener(reply)

        # Nobody waits for the plots, which are refreshed on timers, or for work in the background.
        if isinstance(request, InspectClaim | ShowScores | ShowTrends) or request.cancellable:
            return self._send(request, then, refused)
        refused = refused or self.window.bridge.refuse
        if sent := self._send(request, partial(replied, then), partial(replied, refused)):
            self._last_sent = request
            self._unanswered.append(request)
        return sent

    def answer(self, key):
        self.until(lambda: self.card.ready)
        sample = self.card.inspection.sample
        self.press(key)
        self.settle()
        return sample

    def log(self, query):
        with closing(sqlite3.connect(self.workspace / "log.sqlite")) as database:
            return database.execute(query).fetchall()

    def close(self):
        if self.window:
            self.window.close()
            self.window.deleteLater()
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            self.window = None


@pytest.fixture
def open_console(qtbot, tmp_path, in_process):
    opened = []

    def open_one(origin=EXAMPLE, workspace=tmp_path / "workspace", **launch):
        opened.append(Console(qtbot, workspace, origin, **launch))
        return opened[-1]

    yield open_one
    for console in opened:
        console.close()
    gc.collect()


@pytest.fixture
def console(open_console):
    """Paused, with a few prompts waiting."""
    console = open_console(budget=0.5)
    console.pause_at(waiting=4, seen=15)
    return console
