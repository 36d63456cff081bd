"""The document's elements, with their text, and switches to hide and lock each."""

from typing import Any, Final

from PySide6.QtCore import QAbstractListModel, QModelIndex, Qt
from PySide6.QtGui import QGuiApplication, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from annotators.canvas.parts import column, label
from annotators.canvas.strokes import caption
from annotators.core.changes import Change
from app.desktop.bench.bench import Bench
from app.desktop.bench.drawing import Drawing
from app.desktop.bench.rows import RowList, paint_ground, paint_swatch, paint_text
from app.desktop.icons import glyph
from app.desktop.widgets import ROOT, Index

_DEEPEST_INDENT: Final = 3
_SWITCH_PIXELS: Final = 22


class ElementsPanel(QWidget):
    def __init__(self, bench: Bench, drawing: Drawing) -> None:
        super().__init__()
        self._bench, self._drawing = bench, drawing
        self._model = _ElementModel(bench)
        self.rows = RowList("Elements", self._model, _ElementDelegate(bench, drawing), 26)
        self._none = label(role="muted", wrap=True)
        self._none.setContentsMargins(12, 8, 12, 0)
        self.setLayout(column(self._none, self.rows, margins=(0, 4, 0, 0), spacing=0))
        self.rows.clicked.connect(self._on_click)
        self.rows.activated.connect(lambda index: self._drawing.focus_on(self._id_at(index), zoom=True))
        bench.changed.connect(self._refresh)
        bench.edited.connect(self._refresh)

    def _refresh(self, change: Change | None = None) -> None:
        editor = self._bench.editor
        self._model.follow()
        said = {"nothing": "The answer is “Nothing here”.", "unusable": "The answer is “Unusable”."}
        blank = "Nothing is drawn yet." if self._bench.item and not editor.document.elements else ""
        self._none.setText(said.get(editor.document.answer, blank))
        self._none.setVisible(bool(self._none.text()))
        if len(editor.selection) == 1:
            self.rows.scrollTo(self._model.index(editor.document.positions[next(iter(editor.selection))]))
        self.rows.viewport().update()

    def _id_at(self, index: QModelIndex) -> str:
        return self._bench.editor.document.elements[index.row()].id

    def _on_click(self, index: QModelIndex) -> None:
        editor, element_id = self._bench.editor, self._id_at(index)
        switch = (self.rows.viewport().width() - 8 - self.rows.pressed_x) // _SWITCH_PIXELS
        held = QGuiApplication.keyboardModifiers()
        if switch <= 0:
            editor.set_hidden(editor.hidden ^ {element_id})
        elif switch == 1:
            editor.set_locked(editor.locked ^ {element_id})
        elif held & Qt.KeyboardModifier.ShiftModifier and editor.selection:
            rows = [index.row(), *(editor.document.positions[one] for one in editor.selection)]
            editor.select(element.id for element in editor.document.elements[min(rows) : max(rows) + 1])
        elif held & Qt.KeyboardModifier.ControlModifier:
            editor.select(editor.selection ^ {element_id})
        else:
            self._drawing.focus_on(element_id, zoom=False)


class _ElementModel(QAbstractListModel):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench, self._count = bench, 0

    def follow(self) -> None:
        count = len(self._bench.editor.document.elements)
        if count != self._count:
            self.beginResetModel()
            self._count = count
            self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._count

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        shown = self._bench.editor.document.elements[index.row() : index.row() + 1]
        return caption(shown[0]) if shown and role == Qt.ItemDataRole.AccessibleTextRole else None


class _ElementDelegate(QStyledItemDelegate):
    def __init__(self, bench: Bench, drawing: Drawing) -> None:
        super().__init__()
        self._bench, self._drawing = bench, drawing

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        editor = self._bench.editor
        for element in editor.document.elements[index.row() : index.row() + 1]:
            hidden, locked = element.id in editor.hidden, element.id in editor.locked
            hovered = bool(option.state & QStyle.StateFlag.State_MouseOver)
            painter.save()
            depth, holder = 0, element
            while depth < _DEEPEST_INDENT and holder.parent and holder.parent in editor.document.positions:
                depth, holder = depth + 1, editor.document.get(holder.parent)
            area = paint_ground(painter, option, element.id in editor.selection)
            area = area.adjusted(2 + 12 * depth, 0, 0, 0)
            paint_swatch(painter, area, self._drawing.colour_of(element))
            ends = [editor.document.get(end) for end in element.ends if end in editor.document.positions]
            sign = " → " if element.one_way else " — "
            link = f"  {sign.join(end.text or end.label or '?' for end in ends)}" if ends else ""
            text = caption(element) + link + ("" if element.group is None else f" (group {element.group})")
            room = 2 * _SWITCH_PIXELS if hovered or hidden or locked else 0
            paint_text(painter, area.adjusted(20, 0, -room, 0), text, "faint" if hidden else "text")
            for slot, (on, names) in enumerate(
                (
                    (hidden, ("eye-outline", "eye-off-outline")),
                    (locked, ("lock-open-variant-outline", "lock")),
                ),
                start=1,
            ):
                if on or hovered:
                    at = (area.right() - slot * _SWITCH_PIXELS + 6, area.center().y() - 7)
                    painter.drawPixmap(*at, glyph(names[on], "text" if on else "muted", 16))
            painter.restore()
