"""A grid or a list of sightings' pictures. Only those in view are fetched."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QIcon, QPainter, QPixmap, QResizeEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from rlgui.names import counted
from rlgui.protocol.reid.case import Identity, Sighting
from rlgui.protocol.requests.cases import MOST_PICTURES, ShowPictures
from rlgui.ui.bridge import Bridge
from rlgui.ui.widgets.basics import plain_tip, while_alive
from rlgui.ui.widgets.photo import pixmap_of


class Tile(NamedTuple):
    key: int
    sighting: int  # whose picture it has
    caption: str
    tip: str = ""


class TileGrid(QListWidget):
    chosen = Signal()  # by the operator

    def __init__(
        self, bridge: Bridge, name: str, picture: QSize, tile: QSize, is_grid: bool
    ) -> None:
        super().__init__()
        self._bridge, self._session = bridge, 0
        self.tiles: list[Tile] = []
        self._icons: dict[int, QIcon] = {}
        self._blank, self._size = QPixmap(picture), tile
        self._blank.fill(Qt.GlobalColor.transparent)
        self.setAccessibleName(name)
        if is_grid:
            self.setViewMode(QListWidget.ViewMode.IconMode)
            self.setGridSize(tile)
            self.setProperty("role", "tiles")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setMovement(QListWidget.Movement.Static)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.setIconSize(picture)
        self.setWordWrap(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setUniformItemSizes(True)
        self._fetching = QTimer(self, singleShot=True, interval=30)
        self._fetching.timeout.connect(self._fetch)
        for bar in (self.horizontalScrollBar(), self.verticalScrollBar()):
            bar.valueChanged.connect(lambda: self._fetching.start())
        self.itemSelectionChanged.connect(self.chosen)

    @property
    def keys(self) -> list[int]:
        """Returns those that are selected, in the order in which they were."""
        return [self.tiles[index.row()].key for index in self.selectedIndexes()]

    def show_tiles(self, session: int, tiles: Sequence[Tile]) -> None:
        if (session, list(tiles)) == (self._session, self.tiles):
            return
        selected, bars = self.keys, (self.horizontalScrollBar(), self.verticalScrollBar())
        places = [bar.value() for bar in bars]
        # Pictures of those who have gone are not kept.
        kept = {tile.sighting for tile in tiles} if session == self._session else set()
        self._icons = {at: icon for at, icon in self._icons.items() if at in kept}
        self.blockSignals(True)
        self.clear()
        self._session, self.tiles = session, list(tiles)
        for tile in tiles:
            item = QListWidgetItem(
                self._icons.get(tile.sighting, QIcon(self._blank)), tile.caption, self
            )
            item.setToolTip(plain_tip(tile.tip))
            item.setSizeHint(self._size)
        self.blockSignals(False)
        self.select(selected, scroll=False)
        self.doItemsLayout()
        for bar, place in zip(bars, places, strict=True):
            bar.setValue(place)
        self._fetching.start()

    def select(self, keys: Sequence[int], scroll: bool = True) -> None:
        rows = {tile.key: row for row, tile in enumerate(self.tiles)}
        self.blockSignals(True)
        self.clearSelection()
        for item in (self.item(rows[key]) for key in keys if key in rows):
            item.setSelected(True)
            if scroll:
                self.setCurrentItem(item)
        self.blockSignals(False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fetching.start()

    def _fetch(self) -> None:
        view = self.viewport().rect()
        wanted = [
            tile.sighting
            for row, tile in enumerate(self.tiles)
            if tile.sighting not in self._icons
            and self.visualItemRect(self.item(row)).intersects(view)
        ][:MOST_PICTURES]
        if wanted:
            self._icons |= dict.fromkeys(wanted, QIcon(self._blank))
            self._bridge.send(
                ShowPictures(self._session, tuple(wanted)),
                while_alive(self, partial(self._take, self._session)),
            )

    def _take(self, session: int, pictures: dict[int, str]) -> None:
        for row, tile in enumerate(self.tiles if session == self._session else ()):
            if tile.sighting in pictures:
                picture, icon = pixmap_of(pictures[tile.sighting]), QIcon()
                fitted = _fitted(picture, self.iconSize() * self.devicePixelRatio())
                # Otherwise Qt tints a selected picture, and the clothes change colour.
                for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected):
                    icon.addPixmap(fitted, mode)
                self._icons[tile.sighting] = icon
                self.item(row).setIcon(icon)


def _fitted(picture: QPixmap, size: QSize) -> QPixmap:
    """Every picture takes the same room, so that the captions line up."""
    smoothly = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
    scaled, whole = picture.scaled(size, *smoothly), QPixmap(size)
    whole.fill(Qt.GlobalColor.transparent)
    with QPainter(whole) as painter:
        spare = size - scaled.size()
        painter.drawPixmap(spare.width() // 2, spare.height() // 2, scaled)
    return whole


def sighting_grid(bridge: Bridge, name: str) -> TileGrid:
    return TileGrid(bridge, name, QSize(104, 136), QSize(130, 204), is_grid=True)


def identity_list(bridge: Bridge, name: str) -> TileGrid:
    return TileGrid(bridge, name, QSize(36, 60), QSize(100, 66), is_grid=False)


def sighting_tile(seen: Sighting, mark: str, tip: str = "") -> Tile:
    moment = f"{seen.moment:%Y-%m-%d %H:%M:%S}" if seen.moment else seen.time
    tip = tip or f"{mark}. {seen.label} {seen.when}"
    return Tile(seen.number, seen.number, f"{mark}\n{seen.camera}\n{moment}", tip)


def identity_tile(identity: Identity, confirmed: int) -> Tile:
    count = counted(identity.sightings, "sighting") + (f", ✓ {confirmed:,}" if confirmed else "")
    caption = f"{identity.title}\n{count}"
    if identity.suggested:
        caption = f"{identity.suggested}?\n{identity.sightings:,} suggested"
    return Tile(identity.id, identity.cover, caption, f"{identity.title} {identity.note}")
