"""Chooses what goes into an evidence pack, with a preview of its redaction."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem, QSlider, QWidget

from rlgui.errors import RlguiError
from rlgui.protocol.message import MOST_NAME
from rlgui.protocol.records import OPERATOR
from rlgui.protocol.reid.case import Corners, Sighting
from rlgui.protocol.requests.cases import Still
from rlgui.protocol.requests.evidence import Mask, Redaction, SavePack, ShowRedaction
from rlgui.protocol.requests.identities import IdentityPage
from rlgui.ui.bridge import Bridge
from rlgui.ui.case.screen import Screen, Shape
from rlgui.ui.widgets import dialogs
from rlgui.ui.widgets.basics import STRETCH, column, label, panel, row, while_alive
from rlgui.ui.widgets.form import Form, side_button

_STEPS = 100
_ADVICE = "Look through each clip. Drag over anything else that must be hidden in that video."


class PackForm(Form):
    def __init__(self, parent: QWidget, bridge: Bridge, session: int, operator: str) -> None:
        super().__init__(parent, "Evidence pack", "Save as…")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1040, 660)
        self._bridge, self._session = bridge, session
        self._sightings: list[Sighting] = []
        self.masks: list[Mask] = []
        self._shown: ShowRedaction | None = None  # or on its way
        self._busy = False
        self.rows, self.preview = QListWidget(), Screen("The preview")
        self.rows.setAccessibleName("The sightings to put in")
        self.rows.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.preview.draw(Shape.RECTANGLE)
        self.place = QSlider(Qt.Orientation.Horizontal)
        self.place.setRange(0, _STEPS)
        self.place.setValue(_STEPS // 2)
        self.place.setAccessibleName("The place in the clip")
        self.hides_others = QCheckBox("&Hide every other person")
        self.hides_others.setChecked(True)
        self.unmask = side_button("Take back a mask", self._unmask)
        self.only_confirmed = side_button("Only the confirmed", self._only_confirmed)
        self._confirmed: set[int] = set()
        self.author = self.field("&Author", "The report names them.")
        self.author.setMaxLength(MOST_NAME)
        self.author.setText("" if operator == OPERATOR else operator)
        for signal in (
            self.rows.currentRowChanged,
            self.place.valueChanged,
            self.hides_others.toggled,
        ):
            signal.connect(self._ask)
        self.rows.itemChanged.connect(self.changed)
        self.preview.drawn.connect(self._mask)
        picture = column(
            label(_ADVICE, "muted", wrap=True),
            (self.preview, 1),
            self.place,
            row(self.hides_others, STRETCH, self.unmask),
        )
        listing = panel((self.rows, 1), row(self.only_confirmed, STRETCH))
        self.body.insertLayout(0, row((listing, 2), (picture, 3)), 1)
        self.changed()

    @property
    def redaction(self) -> Redaction:
        used = {each.footage for each in self._chosen}
        masks = tuple(each for each in self.masks if each.footage in used)
        return Redaction(self.hides_others.isChecked(), masks)

    @property
    def _chosen(self) -> list[Sighting]:
        ticked = (self.rows.item(at).checkState() for at in range(self.rows.count()))
        pairs = zip(self._sightings, ticked, strict=False)
        return [seen for seen, state in pairs if state == Qt.CheckState.Checked]

    def add(self, page: IdentityPage | None) -> None:
        for seen in page.sightings if page else ():
            assert page
            confirmed = bool(page.confirmations[seen.number].first)
            self._confirmed |= {seen.number} if confirmed else set()
            self._sightings.append(seen)
            parts = seen.when or seen.tracklet, seen.camera, page.identity.title
            item = QListWidgetItem("  ·  ".join(parts) + ("" if confirmed else "\nNot confirmed"))
            item.setCheckState(Qt.CheckState.Checked)
            self.rows.addItem(item)
        self.rows.setCurrentRow(max(self.rows.currentRow(), 0))
        self.changed()

    def changed(self) -> None:
        self.go.setEnabled(bool(self._chosen and self.author.text().strip()))
        self.unmask.setEnabled(bool(self.masks))
        self.only_confirmed.setEnabled(bool(self._confirmed))

    def accept(self) -> None:
        """It stays open if no place is chosen, so that the masks are not lost."""
        if path := dialogs.choose_export_path(self, "evidence pack", {"A new folder (*)": ""}):
            chosen = self._chosen
            request = SavePack(
                identities=tuple(dict.fromkeys(each.identity for each in chosen)),
                path=path,
                redaction=self.redaction,
                left_out=tuple(each.number for each in set(self._sightings) - set(chosen)),
                author=self.author.text().strip(),
            )
            self._bridge.send(request, self._bridge.tell)
            super().accept()

    def _only_confirmed(self) -> None:
        for at, seen in enumerate(self._sightings):
            ticked = seen.number in self._confirmed
            self.rows.item(at).setCheckState(
                Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked
            )

    def _mask(self, corners: Corners) -> None:
        xs, ys, still = corners[::2], corners[1::2], self.preview.still
        if (
            still
            and max(xs) > 0
            and min(xs) < still.size[0]
            and max(ys) > 0
            and min(ys) < still.size[1]
        ):
            self.masks.append(Mask(still.footage, corners))
            self._ask()

    def _unmask(self) -> None:
        self.masks.pop()
        self._ask()

    def _ask(self) -> None:
        """One frame is asked for at a time, since the slider moves faster than they come."""
        self.changed()
        if self._busy or (row := self.rows.currentRow()) < 0:
            return
        redaction = Redaction(self.hides_others.isChecked(), tuple(self.masks))
        number, share = self._sightings[row].number, self.place.value() / _STEPS
        if (wanted := ShowRedaction(self._session, number, share, redaction)) != self._shown:
            take = while_alive(self, self._take)
            self._shown, self._busy = wanted, self._bridge.send(wanted, take, take)

    def _take(self, reply: Still | RlguiError) -> None:
        self._busy = False
        if isinstance(reply, Still):
            self.preview.show_still(reply)
        else:
            self.preview.show_still(None, str(reply))
        self._ask()
