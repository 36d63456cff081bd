"""A card with a list of things, and buttons that act on the chosen one."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, Final, Generic, TypeVar

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QDialog, QFrame, QPushButton, QTreeView

from annotators.canvas.parts import column, label, row, styled, tip
from app.desktop.desk import Desk
from app.desktop.widgets import ROOT, Index, button

T = TypeVar("T")

_WIDEST: Final = 240


class _Cells(QAbstractTableModel):
    """A row is worded only when it is shown."""

    def __init__(self) -> None:
        super().__init__()
        self.head: Sequence[str] = ()
        self.things: Sequence[Any] = ()
        self.words: Callable[[Any], Sequence[str]] = tuple

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.things)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.head)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        text = self.words(self.things[index.row()])[index.column()]
        return text if role == Qt.ItemDataRole.DisplayRole else tip(text)

    def headerData(self, section: int, _: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return (
            self.head[section] if role == Qt.ItemDataRole.DisplayRole and section < len(self.head) else None
        )


class Listing(QFrame, Generic[T]):
    # Something was done, so all that the page shows may have changed.
    acted = Signal()
    chosen = Signal()

    def __init__(self, desk: Desk, title: str, none: str, key: Callable[[T], Hashable]) -> None:
        super().__init__()
        self.desk, self._key, self._cells = desk, key, _Cells()
        self.rows = styled(QTreeView(rootIsDecorated=False, uniformRowHeights=True), "boxed")
        self.rows.setAccessibleName(title)
        self.rows.setModel(self._cells)
        self.rows.setMinimumSize(0, 90)
        self.rows.header().setResizeContentsPrecision(50)
        self.heading, self.none = label(title, "heading"), label(none, "muted", wrap=True)
        self.none.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.top, self.buttons = row(self.heading, None), row()
        self._needs: list[tuple[QPushButton, Callable[[], object]]] = []
        layout = column(self.top, self.rows, self.none, self.buttons, margins=14, spacing=10)
        for part in (self.rows, self.none):
            layout.setStretchFactor(part, 1)
        styled(self, "card").setLayout(layout)
        self.rows.hide()
        self.rows.selectionModel().selectionChanged.connect(self._follow)
        desk.changed.connect(self.enable)

    @property
    def things(self) -> Sequence[T]:
        return self._cells.things

    @property
    def current(self) -> T | None:
        selected = self.rows.selectionModel().selectedRows()
        return self.things[selected[0].row()] if selected else None

    def offer(self, text: str, act: Callable[[], object], when: Callable[[], object]) -> QPushButton:
        made = button(text, act)
        self._needs.append((made, when))
        self.buttons.addWidget(made)
        return made

    def offer_for(
        self, text: str, act: Callable[[T], object], when: Callable[[T], object] = lambda _: True
    ) -> QPushButton:
        """To an admin, for the chosen thing."""
        return self.offer(
            text,
            lambda: (one := self.current) is not None and act(one),
            lambda: self.desk.holds("admin") and (one := self.current) is not None and when(one),
        )

    def present(self, head: Sequence[str], things: Sequence[T], words: Callable[[T], Sequence[str]]) -> None:
        """What was chosen stays so, and otherwise the first is."""
        if things and (head, things) == (self._cells.head, self.things):
            self._cells.words = words
            self.rows.viewport().update()
            return
        was, scrolled = self.current, self.rows.verticalScrollBar().value()
        self._cells.beginResetModel()
        self._cells.head, self._cells.things, self._cells.words = head, things, words
        self._cells.endResetModel()
        self.rows.setVisible(bool(things))
        self.none.setVisible(not things)
        self._fit()
        self.choose(None if was is None else self._key(was))
        self.rows.verticalScrollBar().setValue(scrolled)

    def choose(self, key: Hashable) -> None:
        if self.things:
            at = next((at for at, one in enumerate(self.things) if self._key(one) == key), 0)
            self.rows.setCurrentIndex(self._cells.index(at, 0))
        else:
            self._follow()

    def enable(self) -> None:
        for made, when in self._needs:
            made.setEnabled(bool(when()))

    def change(self, task: Callable[[], object]) -> None:
        self.desk.change(task, lambda _: self.acted.emit())

    def open_dialog(self, dialog: QDialog) -> None:
        dialog.finished.connect(lambda: self.acted.emit())
        dialog.open()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        header = self.rows.header()
        columns = range(len(self._cells.head))
        needs = [max(header.sectionSizeHint(at), self.rows.sizeHintForColumn(at)) + 6 for at in columns]
        spare = max(self.rows.viewport().width() - sum(min(need, _WIDEST) for need in needs), 0)
        for at, need in enumerate(needs):
            header.resizeSection(at, min(need, _WIDEST + spare))
            spare -= max(header.sectionSize(at) - _WIDEST, 0)

    def _follow(self) -> None:
        self.enable()
        self.chosen.emit()
