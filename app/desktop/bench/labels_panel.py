"""The dataset's labels, numbered as their keys are."""

from collections import Counter
from typing import Final

from PySide6.QtCore import QModelIndex, QStringListModel, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QAbstractItemView, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from annotators.canvas.parts import column, label, row
from annotators.canvas.widget import Canvas
from app.desktop.bench.bench import Bench
from app.desktop.bench.drawing import Drawing
from app.desktop.bench.item_model import Index
from app.desktop.bench.label_grid import LabelGrid
from app.desktop.bench.rows import RowList, paint_ground, paint_swatch, paint_text
from app.desktop.commands import Commands
from app.desktop.theme import colour

_ROW_PIXELS: Final = 26
_MOST_ROWS: Final = 6.5


class LabelsPanel(QWidget):
    def __init__(self, bench: Bench, drawing: Drawing, canvas: Canvas, commands: Commands) -> None:
        super().__init__()
        self._bench, self._drawing, self._canvas = bench, drawing, canvas
        self._names = QStringListModel()
        self._delegate = _LabelDelegate(bench, canvas, commands)
        self.rows = RowList("Labels", self._names, self._delegate, _ROW_PIXELS)
        self.rows.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.grid = LabelGrid()
        self.grid.chosen.connect(drawing.pick_label)
        self._none = label(role="muted", wrap=True)
        self._none.setContentsMargins(12, 0, 12, 4)
        head = row(
            label("Labels", "section"),
            None,
            commands.button("labels", icon="tag-edit-outline"),
            margins=(12, 4, 6, 0),
        )
        self.setLayout(column(head, self.rows, self.grid, self._none, margins=(0, 0, 0, 4), spacing=0))
        self.rows.clicked.connect(self._choose)
        self.rows.activated.connect(self._choose)
        drawing.changed.connect(self._refresh)
        bench.changed.connect(self._recount)
        bench.edited.connect(self._recount)
        self._refresh()

    def _refresh(self) -> None:
        names = [one.name for one in self._drawing.labels.offered]
        if names != self._names.stringList():
            self._names.setStringList(names)
        if self._canvas.label in names:
            self.rows.scrollTo(self._names.index(names.index(self._canvas.label)))
        dataset = self._bench.desk.dataset
        glyphs = (
            {name: dataset.rules.glyph(name) for name in names} if dataset and dataset.rules.glyph else {}
        )
        self.grid.offer(glyphs)
        self.setHidden(dataset is not None and not dataset.rules.has_labels)
        self.rows.setVisible(self.grid.isHidden())
        self.rows.setFixedHeight(round(min(len(names), _MOST_ROWS) * _ROW_PIXELS))
        admin = self._bench.desk.holds("admin")
        self._none.setText(
            "None yet. " + ("Typing a name under a shape makes one." if admin else "An admin adds them.")
        )
        self._none.setVisible(not names)
        self.rows.viewport().update()

    def _recount(self) -> None:
        editor = self._bench.editor
        self._delegate.counts = Counter(element.label for element in editor.document.elements)
        if not self.grid.isHidden():
            self.grid.mark(set(self._delegate.counts), {element.label for element in editor.selected})
        self.rows.viewport().update()

    def _choose(self, index: QModelIndex) -> None:
        self._drawing.pick_label(index.data())


class _LabelDelegate(QStyledItemDelegate):
    def __init__(self, bench: Bench, canvas: Canvas, commands: Commands) -> None:
        super().__init__()
        self._bench, self._canvas, self._commands = bench, canvas, commands
        self.counts: Counter[str] = Counter()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        name, number = index.data(), index.row() + 1
        painter.save()
        area = paint_ground(painter, option, name == self._canvas.label and self._bench.task == "draw")
        key = self._commands.key_name(f"label.{number}") if number <= 10 else ""
        paint_text(painter, area.adjusted(2, 0, 0, 0), key if len(key) < 3 else "", "muted")
        paint_swatch(painter, area.adjusted(20, 0, 0, 0), self._canvas.content.labels.colour(name))
        paint_text(painter, area.adjusted(40, 0, -40, 0), name)
        if self.counts[name]:
            painter.setPen(colour("muted"))
            painter.drawText(
                area, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, f"{self.counts[name]:,}"
            )
        painter.restore()
