"""Every command with its keys: searchable, and each can be given others."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QHeaderView, QKeySequenceEdit, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from annotators.canvas.parts import label, row, styled
from app.desktop.command_table import MENUS
from app.desktop.commands import Commands, key_name
from app.desktop.dialogs.base import Dialog
from app.desktop.widgets import button, clearable

_MOUSE = (
    "Ctrl and the wheel zoom at the pointer. The middle button, "
    "or Space and a drag, pan. Alt and a click add a vertex."
)


class ShortcutsDialog(Dialog):
    def __init__(self, parent: QWidget, commands: Commands) -> None:
        super().__init__(parent, "Shortcuts")
        self._commands = commands
        self.search = clearable(QLineEdit(placeholderText="Search by command or key"))
        self.list = styled(QTreeWidget(), "boxed")
        self.search.setAccessibleName("Search by command or key")
        self.list.setAccessibleName("Commands")
        self.list.setRootIsDecorated(False)
        self.list.setHeaderLabels(["Command", "Menu", "Keys"])
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.setColumnWidth(1, 140)
        self.list.setColumnWidth(2, 160)
        self._rows: dict[str, QTreeWidgetItem] = {}
        for menu, listed in MENUS.items():
            for command in filter(None, listed):
                place = menu.lstrip("&") + (f" ({command.domains[0]})" if len(command.domains) == 1 else "")
                self._rows[command.id] = QTreeWidgetItem(self.list, [command.title.rstrip("…"), place])
                self._rows[command.id].setData(0, Qt.ItemDataRole.UserRole, command.id)
        self.key = QKeySequenceEdit(maximumSequenceLength=1)
        self.key.setAccessibleName("New key")
        self._clear = button("No key", lambda: self._assign([]))
        change = row(label("New key"), self.key, self._clear, None, button("Reset all", commands.reset_keys))
        self.lay_out(
            self.search, self.list, change, label(_MOUSE, "muted", wrap=True), buttons=[], closing="Close"
        )
        self.resize(660, 600)
        self.search.textChanged.connect(self._refresh)
        self.list.currentItemChanged.connect(self._refresh)
        self.list.itemActivated.connect(lambda: self.key.setFocus())
        self.key.editingFinished.connect(self._take_key)
        commands.keys_changed.connect(self._refresh)
        self._refresh()

    @property
    def _chosen(self) -> str:
        current = self.list.currentItem()
        return str(current.data(0, Qt.ItemDataRole.UserRole)) if current and not current.isHidden() else ""

    def _refresh(self) -> None:
        words = self.search.text().casefold().split()
        for command_id, line in self._rows.items():
            line.setText(2, ",  ".join(map(key_name, self._commands.keys(command_id))))
            text = " ".join(line.text(at) for at in range(3)).casefold()
            line.setHidden(not all(word in text for word in words))
        for part in (self.key, self._clear):
            part.setEnabled(bool(self._chosen))

    def _take_key(self) -> None:
        key = self.key.keySequence().toString(QKeySequence.SequenceFormat.PortableText)
        if key and self._chosen:
            rivals = self._commands.rivals(self._chosen, key)
            self._assign([key])
            self.problem.setText(f"{key_name(key)} no longer does “{rivals[0].title}”." if rivals else "")

    def _assign(self, keys: list[str]) -> None:
        self.key.clear()
        self._commands.set_keys(self._chosen, keys)
        self.list.setFocus()
