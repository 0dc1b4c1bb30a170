"""The query, and a page of its ranked candidates. Each opens its episode."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QFrame, QSizePolicy

from rlgui.arrays import Pixels
from rlgui.protocol.reid.cards import CANDIDATES_SHOWN, Candidate, MatchView
from rlgui.ui.reid.marks import decision_mark, draw_frame, draw_line_of_text, fitted
from rlgui.ui.theme import LEFT, MEDIUM, SMALL, colour
from rlgui.ui.widgets.basics import Line, button, column, plain_tip, row, shortcut

_VERDICTS = {True: ("✓ you said Yes", "accept"), False: ("✕ ruled out", "reject")}
_LINE = 17


class _Tile(QAbstractButton):
    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        policy.setRetainSizeWhenHidden(True)
        self.setSizePolicy(policy)
        self.setMinimumSize(160, 56)
        self.current = False
        self._image: Pixels | None = None
        self._lines: list[tuple[str, str]] = []

    def show_tracklet(self, image: Pixels | None, lines: list[tuple[str, str]]) -> None:
        self._image, self._lines = image, lines
        self.setAccessibleName(", ".join(text for text, _ in lines))
        self.setToolTip(plain_tip(lines[0][0]))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRectF(self.rect()).adjusted(SMALL, SMALL, -SMALL, -SMALL)
        portrait = QRectF(area.left(), area.top(), min(area.height() / 2, 72), area.height())
        with QPainter(self) as painter:
            if self.current or self.hasFocus():
                painter.setPen(QPen(colour("accent"), 1 + 2 * self.hasFocus()))
                painter.setBrush(colour("tint" if self.current else "panel"))
                painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            if self._image is None:
                painter.fillRect(portrait, colour("line"))
            else:
                draw_frame(painter, self._image, fitted(self._image, portrait))
            left, top = portrait.right() + MEDIUM, area.center().y() - len(self._lines) * _LINE / 2
            for at, (text, tint) in enumerate(self._lines):
                painter.setPen(colour(tint))
                line = QRectF(left, top + at * _LINE, area.right() - left, _LINE)
                draw_line_of_text(painter, line, LEFT, text)


class Candidates(QFrame):
    def __init__(self, select: Callable[[int, int], object]) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self._select = select
        self._match: MatchView | None = None
        self._query, self._range = _Tile(), Line("muted")
        self._query.setEnabled(False)
        self.tiles = [_Tile() for _ in range(CANDIDATES_SHOWN)]
        for at, tile in enumerate(self.tiles):
            tile.setCursor(Qt.CursorShape.PointingHandCursor)
            tile.clicked.connect(lambda _=False, at=at: self._open(at))
            shortcut(self, str(at + 1), tile.click)
        self.earlier, self.later = (
            button(sign, partial(self._open, at), "sign", f"{name} candidates ({key})")
            for sign, at, name, key in (
                ("‹", -CANDIDATES_SHOWN, "Better", "["),
                ("›", CANDIDATES_SHOWN, "Further", "]"),
            )
        )
        for pager, key in ((self.earlier, "["), (self.later, "]")):
            pager.setFixedWidth(32)
            pager.setAccessibleName(pager.toolTip())
            shortcut(self, key, pager.click)
        paging = row((self._range, 1), self.earlier, self.later, spacing=SMALL)
        tiles = ((tile, 1) for tile in self.tiles)
        self.setLayout(column((self._query, 1), paging, *tiles, margin=MEDIUM, spacing=2))
        self.show_match(None)

    def show_match(self, match: MatchView | None) -> None:
        self._match = match
        candidates = match.candidates if match else ()
        for at, tile in enumerate(self.tiles):
            tile.setVisible(at < len(candidates))
            tile.setEnabled(at < len(candidates))
        self._query.setVisible(match is not None)
        self.earlier.setEnabled(bool(candidates) and candidates[0].episode.rank > 1)
        self.later.setEnabled(bool(match and candidates[-1].episode.rank < match.gallery_size))
        self._range.setText("Candidates")
        if match is None:
            return
        film, ranks = match.view.films[0], [each.episode.rank for each in candidates]
        self._query.show_tracklet(
            film.images.get(film.frames[0]),
            [(match.view.episode.query_name, "text"), ("the query", "muted")],
        )
        self._range.setText(f"{ranks[0]}–{ranks[-1]} of {match.gallery_size:,}")
        for tile, candidate in zip(self.tiles, candidates, strict=False):
            tile.current = candidate.episode == match.view.episode
            tile.show_tracklet(candidate.image, _lines(candidate))

    def _open(self, offset: int) -> None:
        if self._match:
            first = self._match.candidates[0].episode
            self._select(first.query, max(first.rank + offset, 0))


def _lines(candidate: Candidate) -> list[tuple[str, str]]:
    episode, verdict = candidate.episode, candidate.verdict
    return [
        (f"#{episode.rank}  {episode.gallery_name}", "text"),
        decision_mark(episode.decision) if verdict is None else _VERDICTS[verdict],
        (f"score {episode.score:.2f}", "muted"),
    ]
