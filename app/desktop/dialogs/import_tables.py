"""The tables of an import's preview: its files, and what its labels and authors become."""

from collections.abc import Sequence
from typing import Any, Final, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QStringListModel, Qt, Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QTreeView, QWidget

from annotators.canvas.parts import ElidedLabel, column, label, styled, tip
from app.desktop.field_words import without_flags
from app.desktop.icons import icon
from app.desktop.widgets import ROOT, Choice, Index, empty, scrolling
from app.wording import file_effect, file_status
from review.datasets.import_request import FileOutcome

_MOST_MAPPED: Final = 200
_TITLES: Final = ("File", "In the dataset", "What happens")
# What needs a look comes first.
_LOOKS: Final = {
    "conflict": ("alert-circle", "bad"),
    "skipped": ("debug-step-over", "warn"),
    "replaced": ("swap-horizontal", "warn"),
    "annotated": ("pencil-plus-outline", "good"),
    "added": ("plus-circle-outline", "good"),
    "unchanged": ("equal", "muted"),
}


class FileTable(QTreeView):
    def __init__(self) -> None:
        super().__init__(rootIsDecorated=False, uniformRowHeights=True)
        styled(self, "boxed").setAccessibleName("Files")
        self.files = _Files(self)
        self.setModel(self.files)
        self.setColumnWidth(0, 150)
        self.setColumnWidth(1, self.fontMetrics().horizontalAdvance("known name, other content") + 20)
        # The chosen row in full, for whoever lays the table out to put under it.
        self.detail = label(role="muted", wrap=True)
        self.detail.hide()
        self.selectionModel().currentChanged.connect(self._tell)

    def present(self, outcomes: Sequence[FileOutcome]) -> None:
        ranks = {fate: at for at, fate in enumerate(_LOOKS)}
        self.files.beginResetModel()
        self.files.rows = sorted(outcomes, key=lambda one: ranks[one.fate])
        self.files.endResetModel()
        self.setCurrentIndex(self.files.index(0, 0))
        self._tell()

    def _tell(self) -> None:
        at = self.currentIndex()
        one = self.files.rows[at.row()] if at.isValid() else None
        self.detail.setText(f"{one.name}, {without_flags(file_effect(one))}" if one else "")
        self.detail.setVisible(bool(one and one.detail))


class _Files(QAbstractTableModel):
    rows: Sequence[FileOutcome] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(_TITLES)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        return _TITLES[section] if role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        one, at = self.rows[index.row()], index.column()
        if role == Qt.ItemDataRole.DecorationRole and at == 0:
            return icon(*_LOOKS[one.fate])
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        text = (one.name, file_status(one), without_flags(file_effect(one)))[at]
        return text if role == Qt.ItemDataRole.DisplayRole else tip(text)


class MappingRow(NamedTuple):
    name: str
    amount: str
    # Empty for none.
    target: str


class MappingTable(QWidget):
    """For each name in the files, a choice of what it is here."""

    changed = Signal()

    def __init__(self, about: str, none: str, *, editable: bool) -> None:
        """`none` is the first choice, which stands for an empty target."""
        super().__init__()
        self._none, self._editable = none, editable
        # Only what the member has chosen.
        self.mapping: dict[str, str] = {}
        self.boxes: dict[str, QComboBox] = {}
        self._shown: object = None
        self._choices, self._grid = QStringListModel(self), QGridLayout()
        self._grid.setColumnStretch(0, 1)
        self._grid.setColumnStretch(2, 1)
        self._grid.setHorizontalSpacing(12)
        rows = column(label(about, "muted", wrap=True), self._grid, None, margins=(2, 8, 8, 0))
        self.setLayout(column(scrolling(rows)))

    def forget(self) -> None:
        self.mapping, self._shown = {}, None

    def present(self, rows: Sequence[MappingRow], choices: Sequence[str]) -> None:
        """The fields stay as they are while the names do, since one of them may have the keyboard."""
        wanted = ([one[:2] for one in rows], list(choices))
        if wanted == self._shown:
            return
        self._shown, self.boxes = wanted, {}
        empty(self._grid)
        self._choices = QStringListModel([self._none, *choices], self)
        for at, one in enumerate(rows[:_MOST_MAPPED]):
            self._grid.addWidget(ElidedLabel(one.name, ""), at, 0)
            self._grid.addWidget(label(one.amount, "muted"), at, 1)
            self._grid.addWidget(self._box(one, choices), at, 2)
        if more := len(rows[_MOST_MAPPED:]):
            self._grid.addWidget(
                label(f"{more:,} more can be mapped on the command line."), _MOST_MAPPED, 0, 1, 3
            )

    def _box(self, one: MappingRow, choices: Sequence[str]) -> QComboBox:
        box = self.boxes[one.name] = Choice(editable=self._editable)
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        box.setAccessibleName(f"What {one.name} is here")
        box.setModel(self._choices)
        target = self.mapping.get(one.name, one.target)
        box.setCurrentIndex(choices.index(target) + 1 if target in choices else 0)
        if self._editable:
            box.setCompleter(None)  # type: ignore[arg-type]
            box.setEditText(target or self._none)

        def follow(text: str) -> None:
            self.mapping[one.name] = "" if text == self._none else text.strip()
            self.changed.emit()

        box.currentTextChanged.connect(follow)
        return box
