"""Lets an admin end the blind duplicates and gold checks that others have left unfinished."""

from functools import partial

from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QWidget
from shiboken6 import isValid

from annotators.canvas.parts import label, styled
from app.desktop.background import explain
from app.desktop.desk import Desk
from app.desktop.dialogs.base import Dialog
from app.desktop.widgets import button
from review.quality import blind
from storage.attempts import Serving
from storage.records import Item


class BlindWorkDialog(Dialog):
    def __init__(self, parent: QWidget, desk: Desk, dataset_id: int) -> None:
        super().__init__(parent, "Unfinished blind work")
        self._desk, self._find = desk, partial(blind.unfinished_by_others, desk.actor, dataset_id)
        self._listed: list[tuple[Serving, Item]] = []
        self.rows = styled(QTreeWidget(), "boxed")
        self.rows.setAccessibleName("Unfinished blind work")
        self.rows.setHeaderLabels(["Member", "Item", "Kind", "Since"])
        self.rows.setRootIsDecorated(False)
        self.rows.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self._note = label("Looking…", "muted", wrap=True)
        self._end = button("End the chosen ones", self._end_chosen, role="primary")
        self._end.setEnabled(False)
        self.rows.itemSelectionChanged.connect(lambda: self._end.setEnabled(bool(self.rows.selectedItems())))
        self.lay_out(self._note, self.rows, buttons=[self._end], closing="Close")
        self.resize(640, 400)
        desk.worker.run(self._find, self._show, self._failed)

    def _show(self, found: list[tuple[Serving, Item]]) -> None:
        if not isValid(self):
            return
        names = {member.id: member.name for member in self._desk.overview.members}
        self._listed = found
        self.rows.clear()
        for one, item in found:
            kind = "Gold check" if one.kind == "gold" else "Duplicate"
            since = f"{one.created_at.astimezone():%Y-%m-%d %H:%M}"
            QTreeWidgetItem(self.rows, [names.get(one.member_id, ""), item.name, kind, since])
        for column in range(3):
            self.rows.setColumnWidth(column, max(self.rows.sizeHintForColumn(column) + 32, 110))
        news = "Ending one leaves the member an ordinary draft." if found else "Nobody else has any."
        self._note.setText(f"{news} Items that were served to you are never listed.")

    def _end_chosen(self) -> None:
        actor, find = self._desk.actor, self._find
        chosen = [self._listed[self.rows.indexOfTopLevelItem(row)] for row in self.rows.selectedItems()]

        def end() -> list[tuple[Serving, Item]]:
            for one, item in chosen:
                blind.abandon(actor, item, one.member_id)
            return find()

        self.rows.clearSelection()
        self.problem.clear()
        self._desk.worker.run(end, self._show, self._failed)

    def _failed(self, error: Exception) -> None:
        if isValid(self):
            self.problem.setText(explain(error))
