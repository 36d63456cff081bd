"""The dataset's labels, numbered as their keys are."""

from collections import Counter
from collections.abc import Mapping
from operator import attrgetter
from typing import Any, Final

from PySide6.QtCore import QEvent, QModelIndex, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QAbstractItemView, QLineEdit, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from annotators.canvas.parts import column, label, row, tip
from annotators.canvas.widget import Canvas
from annotators.core.labels import Label
from app.desktop.bench.bench import Bench
from app.desktop.bench.drawing import Drawing
from app.desktop.bench.label_grid import LabelGrid
from app.desktop.bench.rows import RowList, paint_ground, paint_swatch, paint_text
from app.desktop.commands import Commands
from app.desktop.label_pictures import described, tile
from app.desktop.theme import colour
from app.desktop.widgets import Index, clearable

_ROW_PIXELS: Final = 26
_PICTURE_ROW_PIXELS: Final = 36
_MOST_ROWS: Final = 6.5
_FEWEST_ROWS: Final = 2.5
# With more labels than keys for them, the list can be filtered.
_FEW: Final = 10


class LabelsPanel(QWidget):
    def __init__(self, bench: Bench, drawing: Drawing, canvas: Canvas, commands: Commands) -> None:
        super().__init__()
        self._bench, self._drawing, self._canvas = bench, drawing, canvas
        self._names = _Names()
        self._delegate = _LabelDelegate(bench, canvas, commands, self._names)
        self.filter = clearable(_Filter(placeholderText="Filter"))
        self.filter.setAccessibleName("Filter the labels by name or tag")
        self.filter.textChanged.connect(self._refresh)
        self.filter.ended.connect(self._end_filter)
        self.rows = _Rows("Labels", self._names, self._delegate, _ROW_PIXELS)
        self.rows.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.grid = LabelGrid()
        self.grid.chosen.connect(drawing.pick_label)
        self._none = label(role="muted", wrap=True)
        self._none.setContentsMargins(12, 0, 12, 4)
        head = row(
            label("Labels", "section"),
            None,
            self.filter,
            commands.button("labels", icon="tag-edit-outline"),
            margins=(12, 4, 6, 0),
        )
        self.setLayout(column(head, self.rows, self.grid, self._none, margins=(0, 0, 0, 4), spacing=0))
        self.rows.clicked.connect(self._choose)
        self.rows.activated.connect(self._choose)
        drawing.changed.connect(self._refresh)
        bench.changed.connect(self._recount)
        bench.changed.connect(self.rows.viewport().update)
        bench.edited.connect(self._recount)
        self._refresh()

    def _refresh(self) -> None:
        offered = self._drawing.labels.offered
        names = [one.name for one in offered]
        words = self.filter.text().casefold().split() if len(names) > _FEW else []
        shown = [one.name for one in offered if all(word in _searched(one) for word in words)]
        self._names.offered = {one.name: (number, one) for number, one in enumerate(offered, start=1)}
        self._delegate.pictured = any(one.picture for one in offered)
        row_pixels = _PICTURE_ROW_PIXELS if self._delegate.pictured else _ROW_PIXELS
        self.rows.verticalHeader().setDefaultSectionSize(row_pixels)
        if shown != self._names.stringList():
            self._names.setStringList(shown)
        if self._canvas.label in shown and not words:
            self.rows.scrollTo(self._names.index(shown.index(self._canvas.label)))
        dataset = self._bench.desk.dataset
        glyphs = (
            {name: dataset.rules.glyph(name) for name in names} if dataset and dataset.rules.glyph else {}
        )
        self.grid.offer(glyphs)
        self.setHidden(dataset is not None and not dataset.rules.has_labels)
        self.rows.setVisible(self.grid.isHidden())
        self.filter.setVisible(self.grid.isHidden() and len(names) > _FEW)
        self.rows.setMaximumHeight(round(min(len(names), _MOST_ROWS) * row_pixels))
        self.rows.setMinimumHeight(round(min(len(names), _FEWEST_ROWS) * row_pixels))
        admin = self._bench.desk.holds("admin")
        self._none.setText(
            "None yet. " + ("Typing a name under a shape makes one." if admin else "An admin adds them.")
        )
        self._none.setVisible(not names)
        self.rows.viewport().update()

    def _recount(self) -> None:
        editor = self._bench.editor
        counts = Counter(map(attrgetter("label"), editor.document.elements))
        if counts != self._delegate.counts:
            self._delegate.counts = counts
            self.rows.viewport().update()
        if not self.grid.isHidden():
            self.grid.mark(set(counts), {element.label for element in editor.selected})

    def _choose(self, index: QModelIndex) -> None:
        self._drawing.pick_label(index.data())
        if self.filter.hasFocus():
            self._canvas.setFocus()

    def _end_filter(self, take_first: bool) -> None:
        if take_first and self.filter.text().strip():
            if not (shown := self._names.stringList()):
                return
            typed = self.filter.text().strip()
            self._drawing.pick_label(typed if typed in shown else shown[0])
        self.filter.clear()
        self._canvas.setFocus()


def _searched(one: Label) -> str:
    return "\n".join([one.name, *(tag.value for tag in one.tags)]).casefold()


class _Rows(RowList):
    """As high as it may be, but it gives way to the panels below on a small screen."""

    def sizeHint(self) -> QSize:
        return QSize(super().sizeHint().width(), self.maximumHeight())


class _Filter(QLineEdit):
    # True for Enter and False for Escape, which here must not reach the window's commands.
    ended = Signal(bool)

    def event(self, event: QEvent) -> bool:
        keys = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape)
        if isinstance(event, QKeyEvent) and event.key() in keys:
            if event.type() == QEvent.Type.KeyPress:
                self.ended.emit(event.key() != Qt.Key.Key_Escape)
            event.accept()
            return True
        return super().event(event)


class _Names(QStringListModel):
    def __init__(self) -> None:
        super().__init__()
        # Each label with the number of its key, which filtering does not change.
        self.offered: Mapping[str, tuple[int, Label]] = {}

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.ToolTipRole and (found := self.offered.get(super().data(index))):
            return tip(described(found[1])) if found[1].tags else None
        return super().data(index, role)


class _LabelDelegate(QStyledItemDelegate):
    def __init__(self, bench: Bench, canvas: Canvas, commands: Commands, names: _Names) -> None:
        super().__init__()
        self._bench, self._canvas, self._commands, self._names = bench, canvas, commands, names
        self.pictured = False
        self.counts: Counter[str] = Counter()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        name = index.data()
        number, one = self._names.offered[name]
        painter.save()
        area = paint_ground(painter, option, name == self._canvas.label and self._bench.task == "draw")
        # In review the digits pin faults.
        keyed = number <= 10 and self._bench.task == "draw"
        key = self._commands.key_name(f"label.{number}") if keyed else ""
        paint_text(painter, area.adjusted(2, 0, 0, 0), key if len(key) < 3 else "", "muted")
        if one.picture:
            picture = tile(one, area.height() - 2, self._canvas.devicePixelRatioF())
            painter.drawPixmap(area.left() + 18, area.top() + 1, picture)
        else:
            swatch = area.adjusted(28 if self.pictured else 20, 0, 0, 0)
            paint_swatch(painter, swatch, self._canvas.content.labels.colour(name))
        paint_text(painter, area.adjusted(58 if self.pictured else 40, 0, -40, 0), name)
        if self.counts[name]:
            painter.setPen(colour("muted"))
            painter.drawText(
                area, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, f"{self.counts[name]:,}"
            )
        painter.restore()
