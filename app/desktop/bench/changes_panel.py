"""What changed, in words: a strip over the canvas, and the list with old and new values."""

from typing import Any, Final

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFrame, QListView

from annotators.canvas import emphasis
from annotators.canvas.parts import ElidedLabel, column, label, row, rule, styled, tip
from app import wording_differences as wording
from app.desktop.bench.changes import Changes
from app.desktop.commands import Commands
from review.quality.differences import Comparison

_COLOURS: Final[dict[tuple[str, ...], str]] = {("added",): emphasis.ADDED, ("removed",): emphasis.REMOVED}
_MOST_ROWS: Final = 4


class ChangesBar(QFrame):
    def __init__(self, changes: Changes, commands: Commands) -> None:
        super().__init__()
        self._changes, self._commands = changes, commands
        self.text, self._toggle = ElidedLabel(role=""), commands.button("whole_item")
        layout = row(self.text, self._toggle, margins=(12, 2, 6, 2))
        layout.setStretchFactor(self.text, 1)
        styled(self, "bar").setLayout(layout)
        self.setMinimumHeight(34)
        changes.changed.connect(self._refresh)
        commands.keys_changed.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        changes = self._changes
        self._commands.set_facts({"compared": bool(changes.listed)})
        self.setVisible(changes.pair is not None)
        self._toggle.setVisible(bool(changes.listed))
        self._toggle.setText(
            self._commands.with_key("Only the changes" if changes.whole else "Whole item", "whole_item")
        )
        self.text.setText(self._words())
        self.text.setToolTip(tip(self.text.text()))

    def _words(self) -> str:
        pair, comparison, at = self._changes.pair, self._changes.comparison, self._changes.at
        if pair is None or comparison is None:
            return "Comparing…" if pair else ""
        found = comparison.differences
        if at >= 0:
            said = f"{wording.headline(found[at])}. {wording.particulars(comparison, found[at])}"
            return f"Change {at + 1} of {len(found)}. {said}"
        replaced = "The source itself was replaced. " * pair.source_replaced
        if not found:
            return f"{replaced}Nothing {'else ' * pair.source_replaced}changed {pair.span}."
        step = (
            "" if self._changes.whole else f" {self._commands.key_name('next_element')} steps through them."
        )
        paired = " Shapes were paired by place." * comparison.by_place
        return f"{replaced}Changes {pair.span}: {wording.summary(comparison)}.{step}{paired}"


class ChangesPanel(QFrame):
    """It takes room only while there are changes."""

    def __init__(self, changes: Changes) -> None:
        super().__init__()
        self._changes, self._model = changes, _Model(self)
        self._title, self.list = label(role="section"), QListView()
        self.list.setUniformItemSizes(True)
        self.list.setIconSize(QSize(9, 9))
        self.list.setModel(self._model)
        self.list.setAccessibleName("Changes")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.clicked.connect(lambda index: changes.go_to(index.row()))
        self.setLayout(column(row(self._title, margins=(12, 8, 8, 2)), self.list, rule(), spacing=0))
        changes.changed.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        changes, count = self._changes, len(self._changes.listed)
        if changes.comparison is not self._model.comparison:
            self._model.present(changes.comparison)
            self._title.setText(f"Changes, {count}")
            self.setVisible(count > 0)
            row_pixels = max(self.list.sizeHintForRow(0), 0)
            self.list.setMinimumHeight(row_pixels)
            self.list.setMaximumHeight(row_pixels * min(count, _MOST_ROWS) + 8)
        self.list.setCurrentIndex(self._model.index(changes.at))


class _Model(QAbstractListModel):
    """Rows are worded as they come into sight."""

    comparison: Comparison | None = None

    def present(self, comparison: Comparison | None) -> None:
        self.beginResetModel()
        self.comparison = comparison
        self.endResetModel()

    def rowCount(self, parent: QModelIndex | QPersistentModelIndex | None = None) -> int:
        return len(self.comparison.differences) if self.comparison else 0

    def data(
        self, index: QModelIndex | QPersistentModelIndex, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if self.comparison is None or not index.isValid():
            return None
        one = self.comparison.differences[index.row()]
        if role == Qt.ItemDataRole.DecorationRole:
            return QColor(_COLOURS.get(one.kinds, emphasis.CHANGED))
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            text = f"{wording.headline(one)}\n{wording.particulars(self.comparison, one)}"
            return text if role == Qt.ItemDataRole.DisplayRole else tip(text)
        return None
