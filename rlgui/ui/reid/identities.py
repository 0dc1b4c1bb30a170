"""What the People page shows while cameras are open: the confirmed identities."""

from PySide6.QtWidgets import QInputDialog, QWidget

from rlgui.protocol.reid.cards import ConfirmedGroup
from rlgui.protocol.requests.cameras import ListConfirmed
from rlgui.protocol.requests.privacy import Erase
from rlgui.ui.bridge import Bridge
from rlgui.ui.widgets.basics import Line, button, column, label, panel, row
from rlgui.ui.widgets.dialogs import erase_if_confirmed
from rlgui.ui.widgets.refreshers import Polling
from rlgui.ui.widgets.table import Cell, LongList


class IdentityList(QWidget):
    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self._bridge = bridge
        self.erase = button("Erase…", self._erase)
        self.badge, self._summary = label("Simulated", "badge"), Line("muted")
        self.view: LongList[ConfirmedGroup] = LongList(
            "Identities", {"Identity": 80, "Tracklets": 0, "Contradiction": 0}, _cells
        )
        header = row(
            label("Confirmed matches", "title"), self.badge, (self._summary, 1), self.erase
        )
        self.setLayout(column(header, (panel(self.view), 1)))
        self._polling = Polling(
            self, bridge, lambda: bridge.send(ListConfirmed(not self.badge.isHidden()), self._show)
        )

    def _erase(self) -> None:
        first = self.view.selected.members[0] if self.view.selected else ""
        prompt = "A tracklet, as camera/name or by its full path:"
        name, given = QInputDialog.getText(self, "Erase", prompt, text=first)
        if given and name:
            erase_if_confirmed(self._bridge, self, Erase(tracklet=name))

    def _show(self, groups: list[ConfirmedGroup]) -> None:
        if groups != self.view.records:
            self.view.show_records(groups)
        self._summary.setText(
            f"{len(groups):,} from the matches confirmed in this workspace"
            if groups
            else "None yet. Each Yes in Re-identify joins two tracklets."
        )


def _cells(identity: ConfirmedGroup) -> list[Cell]:
    clash = f"⚠ A later answer overruled {identity.contradiction}" if identity.contradiction else ""
    return [str(identity.number), ", ".join(identity.members), (clash, "reject")]
