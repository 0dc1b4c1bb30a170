"""Steps through one episode: both films, the current pair, and what the agent thought."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton, QWidget

from rlgui.errors import RlguiError
from rlgui.protocol.events import Notice
from rlgui.protocol.reid.cards import EpisodeView
from rlgui.protocol.reid.steps import FRAME_FIELDS, Action, images_read
from rlgui.ui.bridge import Bridge
from rlgui.ui.reid.film_strip import FilmStrip
from rlgui.ui.reid.marks import TINTS
from rlgui.ui.reid.pair_view import PairView
from rlgui.ui.reid.picture import save_picture
from rlgui.ui.reid.scenes import Scenes
from rlgui.ui.theme import LARGE, SMALL
from rlgui.ui.widgets import dialogs
from rlgui.ui.widgets.basics import Line, button, column, label, row, shortcut
from rlgui.ui.widgets.q_bars import QBars
from rlgui.ui.widgets.step_chart import StepChart

STEP_MILLISECONDS = 600


class Viewer(QWidget):
    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self.view: EpisodeView | None = None
        self.step = 0
        self._tell = bridge.announce
        self._places = [0, 0]
        self._timer = QTimer(self, interval=STEP_MILLISECONDS)
        self._timer.timeout.connect(self._tick)

        self.strips = FilmStrip("The query's frames"), FilmStrip("The candidate's frames")
        self.pair, self.chart = PairView(), StepChart()
        self.bars = QBars("", [action.label for action in Action], "muted", trees=False)
        self.bars.tints, self.bars.least_span = list(TINTS.values()), (-1.0, 1.0)
        self.bars.setFixedHeight(76)
        self.position = Line()
        self.story = label(role="muted", wrap=True)
        self.story.setMinimumWidth(1)
        self.problem = label(role="problem", wrap=True)
        self.problem.setMinimumWidth(1)
        self.play = self._control("▶", "Play or pause", "P", self._toggle)
        self.back = self._control("‹", "Previous step", "Left", lambda: self.go_to(self.step - 1))
        self.forward = self._control("›", "Next step", "Right", lambda: self.go_to(self.step + 1))
        first = self._control("|‹", "First step", "Home", lambda: self.go_to(0))
        last = self._control("›|", "Last step", "End", lambda: self.go_to(2**31))
        self.picture = button("Picture…", self._export, tip="Save this episode as a picture")
        self.scenes = Scenes(bridge, self)
        self.full_frame = button(
            "Full frame", self._open_scenes, tip="Where they were cut from (F)"
        )
        shortcut(self, "F", self.full_frame.click)
        for keys, factor in (("+", 1.5), ("=", 1.5), ("-", 1 / 1.5), ("0", 0.0)):
            shortcut(self, keys, partial(self.pair.magnify, factor))
        for side, strip in enumerate(self.strips):
            strip.frame_chosen.connect(partial(self._choose_frame, side))
        self.chart.step_chosen.connect(self.go_to)

        thinking = column(self.bars, self.story, (self.chart, 1), spacing=SMALL)
        transport = row(first, self.back, self.play, self.forward, last, spacing=SMALL)
        self.setLayout(
            column(
                *self.strips,
                self.problem,
                (row((self.pair, 4), (thinking, 5), spacing=LARGE), 8),
                row(transport, (self.position, 1), self.full_frame, self.picture, spacing=LARGE),
                spacing=SMALL,
            )
        )

    def show_episode(self, view: EpisodeView) -> None:
        """It opens on its clearest pair, since the last may be one in which someone is hidden."""
        same = self.view is not None and self.view.episode == view.episode
        if not same:
            self.pair.magnify(0)
        self.view = view
        self.full_frame.setEnabled(any(film.cut_from for film in view.films))
        self.full_frame.setVisible(self.full_frame.isEnabled())
        self.story.setText(view.story)
        problems = [film.problem for film in view.films if film.problem]
        self.problem.setText("\n".join(f"⚠ {problem}" for problem in problems))
        self.problem.setVisible(bool(problems))
        self.go_to(self.step if same else view.clearest)

    def resizeEvent(self, event: QResizeEvent) -> None:
        # Fixed, because a layout may differ by a pixel, and then the strips do not line up.
        for strip in self.strips:
            strip.setFixedHeight(min(max(self.height() // 6, 52), 132))

    def go_to(self, step: int) -> None:
        self._set_playing(False)
        self._show_step(step)

    def _control(self, sign: str, name: str, key: str, action: Callable[[], object]) -> QPushButton:
        made = button(sign, action, "sign", f"{name} ({key})")
        made.setAccessibleName(name)
        made.setFixedWidth(36)
        shortcut(self, key, made.click, repeats=key in ("Left", "Right"))
        return made

    def _set_playing(self, playing: bool) -> None:
        self.play.setText("❚❚" if playing else "▶")
        if playing:
            self._timer.start()
        else:
            self._timer.stop()

    def _toggle(self) -> None:
        if self.view and not self._timer.isActive() and self.step == len(self.view.steps) - 1:
            self._show_step(0)
        self._set_playing(not self._timer.isActive())

    def _tick(self) -> None:
        self._show_step(self.step + 1)
        self._set_playing(self.view is not None and self.step < len(self.view.steps) - 1)

    def _show_step(self, step: int) -> None:
        if (view := self.view) is None:
            return
        steps = view.steps
        self.step = step = min(max(step, 0), len(steps) - 1)
        self._places = [
            film.frames.index(steps[field][step])
            for film, field in zip(view.films, FRAME_FIELDS, strict=True)
        ]
        self._show_frames(view)
        self.bars.title = _thought(Action(steps["action"][step]), step == len(steps) - 1)
        self.bars.show_values(view.q_values[step : step + 1], steps["action"][step : step + 1])
        self.chart.show_step(view, step)
        self.position.setText(
            f"Step {step + 1} of {len(steps)}  ·  {images_read(steps[: step + 1])} of "
            f"{view.available} images  ·  score {steps['score'][step]:.2f}"
        )

    def _show_frames(self, view: EpisodeView) -> None:
        shown = []
        for strip, film, place in zip(self.strips, view.films, self._places, strict=True):
            strip.show_film(film, min(self.step + 1, len(film.frames)), place)
            frame = film.frames[place]
            unread = " (unread)" if place >= len(view.steps) else ""
            shown.append((film.images.get(frame), f"{film.name}/{film.files[frame]}{unread}"))
        self.pair.show_frames(shown)
        if self.scenes.isVisible():
            self._open_scenes()

    def _open_scenes(self) -> None:
        films = zip(self.view.films, self._places, strict=True) if self.view else ()
        crops = [(*f.cut_from, f.frames[place]) for f, place in films if f.cut_from]
        self.scenes.show_crops(crops)
        self.scenes.setVisible(bool(crops))

    def _choose_frame(self, side: int, place: int) -> None:
        """A frame that was read has its step; any other is only shown."""
        if self.view and place < len(self.view.steps):
            self.go_to(place)
        elif self.view:
            self._places[side] = place
            self._show_frames(self.view)

    def _export(self) -> None:
        view, forms = self.view, {"PNG picture (*.png)": "png"}
        if view and (path := dialogs.choose_export_path(self, f"episode-{view.episode.id}", forms)):
            try:
                save_picture(view, path)
                self._tell(Notice(f"Saved the picture as {path}", "done"))
            except RlguiError as error:
                self._tell(Notice(str(error)))


def _thought(action: Action, last: bool) -> str:
    if action == Action.UNSURE:
        return (
            "Q-values: still unsure, and out of steps" if last else "Q-values: needs another pair"
        )
    return f"Q-values: says {action.label}" + ("" if last else ", but is read further")
