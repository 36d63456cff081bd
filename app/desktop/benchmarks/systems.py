"""The systems whose results are to be scored."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFileDialog, QListWidget, QListWidgetItem, QWidget

from annotators.canvas.parts import column, label, row, styled, tip
from app.desktop.widgets import button, explain_empty
from review.benchmark.comparing import Results, name_for, unused_name


class SystemList(QWidget):
    changed = Signal()

    def __init__(self, title: str, run: Callable[[], object]) -> None:
        super().__init__()
        self.results: list[Results] = []
        self.rows = styled(QListWidget(), "boxed")
        self.rows.setAccessibleName(title)
        explain_empty(self.rows, "None yet. Add a system’s results.")
        self.rows.setFixedHeight(104)
        self.rows.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._rename = button("", self._edit, icon="pencil-outline", role="flat", about="Rename")
        self._remove = button("", self._drop, icon="close", role="flat", about="Take off the list")
        adding = (
            button("Add folder…", self.ask_folder),
            button("Add file…", self._ask_file, about="A file or a zip"),
        )
        running = button("Run a recogniser…", run, about="Call a program of this computer on each item")
        head = row(label(title, "section"), None, self._rename, self._remove, spacing=0)
        self.setLayout(column(head, self.rows, row(*adding), running, spacing=6))
        self.rows.currentRowChanged.connect(self._enable)
        self.rows.itemChanged.connect(self._renamed)
        self._enable()

    def fill(self, results: Sequence[Results]) -> None:
        self.results = list(results)
        self.rows.clear()
        for one in self.results:
            line = QListWidgetItem(one.name)
            line.setToolTip(tip(str(one.path)))
            line.setFlags(line.flags() | Qt.ItemFlag.ItemIsEditable)
            self.rows.addItem(line)
        self.rows.setCurrentRow(len(self.results) - 1)
        self._enable()

    def add(self, path: Path, name: str = "") -> None:
        kept = [one for one in self.results if one.path != path]
        self.fill([*kept, Results(unused_name(name or name_for(path), [one.name for one in kept]), path)])
        self.changed.emit()

    def ask_folder(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, "Choose a folder of results", self._beside):
            self.add(Path(chosen))

    def _ask_file(self) -> None:
        if chosen := QFileDialog.getOpenFileName(self, "Choose a file or a zip of results", self._beside)[0]:
            self.add(Path(chosen))

    @property
    def _beside(self) -> str:
        return str(self.results[-1].path.parent) if self.results else ""

    def _enable(self) -> None:
        for one in (self._rename, self._remove):
            one.setEnabled(self.rows.currentRow() >= 0)

    def _edit(self) -> None:
        self.rows.editItem(self.rows.currentItem())

    def _drop(self) -> None:
        self.fill([one for at, one in enumerate(self.results) if at != self.rows.currentRow()])
        self.changed.emit()

    def _renamed(self, line: QListWidgetItem) -> None:
        at = self.rows.row(line)
        others = [one.name for one in self.results if one is not self.results[at]]
        name = unused_name(" ".join(line.text().split()) or self.results[at].name, others)
        before, self.results[at] = self.results[at], self.results[at]._replace(name=name)
        line.setText(name)
        if name != before.name:
            self.changed.emit()
