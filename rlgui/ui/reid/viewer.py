"""Steps through one episode: both films, the current pair, and what the agent thought."""

from functools import partial

from PySide6.QtGui import QResizeEvent

from rlgui.errors import RlguiError
from rlgui.protocol.events import Notice
from rlgui.protocol.reid.cards import EpisodeView
from rlgui.protocol.reid.steps import FRAME_FIELDS, Action, images_read
from rlgui.ui.bridge import Bridge
from rlgui.ui.reid.film_strip import FilmStrip
from rlgui.ui.reid.marks import track_of
from rlgui.ui.reid.pair_view import PairView
from rlgui.ui.reid.picture import save_picture
from rlgui.ui.reid.scenes import Scenes
from rlgui.ui.theme import LARGE, SMALL
from rlgui.ui.widgets import dialogs
from rlgui.ui.widgets.basics import button, column, label, row, shortcut
from rlgui.ui.widgets.stepper import Stepper


class Viewer(Stepper):
    def __init__(self, bridge: Bridge) -> None:
        super().__init__([action.label for action in Action], "Weight of each pair in the history")
        self.view: EpisodeView | None = None
        self._tell = bridge.announce
        self._places = [0, 0]

        self.strips = FilmStrip("The query's frames"), FilmStrip("The candidate's frames")
        self.pair = PairView()
        self.problem = label(role="problem", wrap=True)
        self.problem.setMinimumWidth(1)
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
        self.setLayout(
            column(
                *self.strips,
                self.problem,
                (row((self.pair, 4), (self.thinking, 5), spacing=LARGE), 8),
                row(
                    self.transport, (self.position, 1), self.full_frame, self.picture, spacing=LARGE
                ),
                spacing=SMALL,
            )
        )

    def show_episode(self, view: EpisodeView) -> None:
        """It opens on the last step, whose bars are the decision."""
        same = self.view is not None and self.view.episode == view.episode
        if not same:
            self.pair.magnify(0)
        self.view, self.track = view, track_of(view)
        self.full_frame.setEnabled(any(film.cut_from for film in view.films))
        self.full_frame.setVisible(self.full_frame.isEnabled())
        self.story.setText(view.story)
        problems = [film.problem for film in view.films if film.problem]
        self.problem.setText("\n".join(f"⚠ {problem}" for problem in problems))
        self.problem.setVisible(bool(problems))
        self.go_to(self.step if same else len(view.steps) - 1)
        if not same:
            self._show_clearest(view)

    def _show_clearest(self, view: EpisodeView) -> None:
        """The last pair may be one in which someone is hidden."""
        self._places = _places_at(view, view.clearest)
        self._show_frames(view)

    def resizeEvent(self, event: QResizeEvent) -> None:
        # Fixed, because a layout may differ by a pixel, and then the strips do not line up.
        for strip in self.strips:
            strip.setFixedHeight(min(max(self.height() // 6, 52), 132))

    def show_reading(self, step: int) -> None:
        view = self.view
        assert view is not None
        steps = view.steps
        self._places = _places_at(view, step)
        self._show_frames(view)
        self.bars.title = _thought(Action(steps["action"][step]), step == len(steps) - 1)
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


def _places_at(view: EpisodeView, step: int) -> list[int]:
    films = zip(view.films, FRAME_FIELDS, strict=True)
    return [film.frames.index(view.steps[field][step]) for film, field in films]


def _thought(action: Action, last: bool) -> str:
    if action == Action.UNSURE:
        return "Q-values: unsure, so it asks you" if last else "Q-values: needs another pair"
    return f"Q-values: says {action.label}" + ("" if last else ", but is read further")
