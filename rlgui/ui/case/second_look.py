"""A second operator picks one person out of a lineup, and sees none of the first one's answers."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QWidget

from rlgui.protocol.requests.cases import ShowPictures
from rlgui.protocol.requests.identities import GiveSecondLook, SecondLook
from rlgui.ui.bridge import Bridge
from rlgui.ui.case.tiles import Tile, sighting_grid
from rlgui.ui.widgets.basics import STRETCH, column, label, row, while_alive
from rlgui.ui.widgets.form import Form
from rlgui.ui.widgets.photo import Photo

_ADVICE = "Click each picture that shows the same person as the one on the left. Some may not."


class SecondLookForm(Form):
    def __init__(
        self, parent: QWidget, bridge: Bridge, session: int, identity: int, lineup: SecondLook
    ) -> None:
        super().__init__(parent, "Second look", "These are the same person")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        # It covers the page, which shows what the first operator said.
        self.setGeometry(parent.window().geometry())
        self._bridge, self._identity, self._lineup = bridge, identity, lineup
        self.cover = Photo("Look for this person", "", 200)
        self.grid, self._count = sighting_grid(bridge, "The lineup"), label(role="muted")
        self.grid.setSelectionMode(QListWidget.SelectionMode.MultiSelection)
        self.grid.show_tiles(session, [Tile(at, at, "") for at in lineup.sightings])
        self.grid.chosen.connect(self.changed)
        self.body.addWidget(label(_ADVICE, "heading"))
        self.body.addLayout(row(column(self.cover, self._count, STRETCH), (self.grid, 1)), 1)
        self.accepted.connect(self._give)
        bridge.send(ShowPictures(session, (lineup.cover,)), while_alive(self, self._show_cover))
        self.changed()

    def changed(self) -> None:
        chosen = set(self.grid.keys)
        for at, tile in enumerate(self.grid.tiles):
            self.grid.item(at).setText("✓ Same" if tile.key in chosen else "")
        self._count.setText(f"{len(chosen):,} of {len(self.grid.tiles):,} chosen")
        self.go.setText("These are the same person" if chosen else "None of these is")
        self.go.setEnabled(True)

    def _show_cover(self, pictures: dict[int, str]) -> None:
        self.cover.show_photo(pictures.get(self._lineup.cover))

    def _give(self) -> None:
        request = GiveSecondLook(self._identity, self._lineup.sightings, tuple(self.grid.keys))
        self._bridge.send(request, self._bridge.tell)
