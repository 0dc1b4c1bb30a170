"""One tree: its nodes in use, the sample's path through it, and its edit."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QDialog, QSpinBox, QWidget

from rlgui.arrays import Floats
from rlgui.protocol.inspection import TreeView
from rlgui.protocol.requests.claims import InspectTree
from rlgui.protocol.verify.edits import Edit
from rlgui.ui.bridge import Bridge
from rlgui.ui.theme import LARGE, colour
from rlgui.ui.widgets.basics import Line, column, label, panel, row
from rlgui.ui.widgets.table import ROW_HEIGHT, Cell, RecordTable

_HEADERS = {
    "Depth": "",
    "Test, in the model's scale": "",
    "Genuine mass": "In the paper profile, the count v",
    "Impostor mass": "The paper profile keeps none",
    "Output": "What the tree would say if the path ended here; higher means impostor",
}


class TreeInspector(QDialog):
    def __init__(self, bridge: Bridge, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Tree inspector")
        self.resize(820, 640)
        self._bridge = bridge
        self.view: TreeView | None = None
        self.title, self.edit = Line("title"), label(wrap=True)
        self.number = QSpinBox(minimum=1, prefix="Tree ")
        self.number.setAccessibleName("Tree number")
        self.number.valueChanged.connect(self._ask)
        self._chart = _Icicle()
        self.path = RecordTable("The sample's path", _HEADERS, wide=1)
        legend = label(
            "The tree as it is now, root on top. Green nodes lean genuine and red ones impostor; "
            "the sample's path is outlined.",
            "muted",
            wrap=True,
        )
        heading = row((self.title, 1), self.number)
        self.setLayout(
            column(
                heading,
                self.edit,
                (panel((self._chart, 1), legend), 1),
                panel(self.path),
                margin=LARGE,
            )
        )

    def show_tree(self, sample_id: int, tree: int) -> None:
        asked = InspectTree(self._bridge.session_id, sample_id, tree)
        self._bridge.ask(asked, lambda view: self._show_tree(view) if view else None)

    def _ask(self, number: int) -> None:
        if self.view:
            self.show_tree(self.view.inspection.sample.id, number - 1)

    def _show_tree(self, view: TreeView) -> None:
        self.view = view
        sample, reasoning = view.inspection.sample, view.inspection.reasoning
        assert reasoning is not None
        self.title.setText(f"{sample.claimed}, row {sample.row:,}")
        self.number.blockSignals(True)
        self.number.setMaximum(len(reasoning.trees_accepting))
        self.number.setValue(view.tree + 1)
        self.number.blockSignals(False)
        self.edit.setText(_describe_edit(view))
        terminal = int(view.terminal_depths[view.leaf - len(view.terminal_depths)])
        rows: dict[int, list[Cell]] = {}
        for depth, step in enumerate(view.path):
            test = (
                step.test
                if depth < terminal
                else "◀ terminal node"
                if depth == terminal
                else "not in use"
            )
            masses = f"{step.genuine_mass:.1f}", f"{step.impostor_mass:.1f}"
            rows[depth] = [str(depth), test, *masses, f"{step.output:.2f}"]
        self.path.fill(rows, sortable=False)
        self.path.setFixedHeight(ROW_HEIGHT * (len(rows) + 1) + LARGE)
        self.path.mark(lambda row: row[0] == terminal)
        self._chart.view = view
        self._chart.update()
        self.show()
        self.raise_()


def _describe_edit(view: TreeView) -> str:
    tree, update, reasoning = view.tree, view.inspection.update, view.inspection.reasoning
    assert reasoning is not None
    if update:
        edit, depth = Edit(update.edits[tree]), int(update.nodes[tree]).bit_length() - 1
        return (
            f"After {update.answer.capitalize()}: {edit.label} at depth {depth}, "
            f"for a reward of {update.rewards[tree]:+.2f}.{_q_values(update.q_values, tree)}"
        )
    return "\n".join(
        f"If {answer}: {Edit(plan.actions[tree]).label}.{_q_values(plan.q_values, tree)}"
        for answer, plan in (("Yes", reasoning.if_yes), ("No", reasoning.if_no))
    )


def _q_values(q_values: Floats | None, tree: int) -> str:
    if q_values is None:
        return ""
    return "   Q: " + ", ".join(f"{edit.label} {q_values[tree, edit]:.2f}" for edit in Edit)


class _Icicle(QWidget):
    """Each node in use as a box under its parent."""

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumHeight(110)
        self.setAccessibleName("The tree's nodes")
        self.view: TreeView | None = None

    def paintEvent(self, event: QPaintEvent) -> None:
        if (view := self.view) is None:
            return
        leaves, bottom = len(view.terminal_depths), len(view.path) - 1
        height = (self.height() - 2) / (int(view.terminal_depths.max()) + 1)
        outlines = []
        with QPainter(self) as painter:
            for node in range(1, 2 * leaves):
                depth = node.bit_length() - 1
                if depth > view.terminal_depths[(node << (bottom - depth)) - leaves]:
                    continue
                width = (self.width() - 2) / (1 << depth)
                box = QRectF(1 + (node - (1 << depth)) * width, 1 + depth * height, width, height)
                lean = float(view.outputs[node]) - 0.5
                fill = colour("reject" if lean > 0 else "accept", min(abs(lean) * 1.5, 0.75))
                inner = box.adjusted(0, 0, -1 if width > 3 else 0, -1)
                painter.fillRect(inner, colour("line"))
                painter.fillRect(inner, fill)
                if width > 40 and height > 14:
                    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, f"{view.outputs[node]:.2f}")
                if view.leaf >> (bottom - depth) == node:
                    outlines.append(box)
            painter.setPen(QPen(colour("text"), 2))
            painter.drawRects(outlines)
