"""Gives items to a member, or to nobody in particular."""

from collections.abc import Callable

from PySide6.QtWidgets import QSpinBox, QWidget

from annotators.canvas.parts import label, row
from app.desktop.desk import Desk
from app.desktop.dialogs.base import Dialog
from app.desktop.forms import add_row, choice, form
from app.desktop.widgets import button
from app.wording import counted
from review.workflow import assigning


class AssignDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        desk: Desk,
        count: int,
        find: Callable[[], list[int]],
        told: Callable[[str], object],
    ) -> None:
        """`find` runs in the background, and lists the `count` items in order."""
        super().__init__(parent, "Assign items")
        self._desk, self._find, self._told = desk, find, told
        here = desk.place.dataset_id
        workers = [
            one for one in desk.overview.members if one.may("designer", here) or one.may("validator", here)
        ]
        self.member = choice(*((one.name, one.id) for one in workers), ("Nobody: anyone may take them", None))
        self.count = QSpinBox(minimum=1, maximum=count)
        self.count.setValue(count)
        self.count.setAccessibleName("How many")
        fields = form()
        add_row(fields, "The first", row(self.count, label(f"of {counted(count, 'item')}"), None))
        add_row(fields, "Go to", self.member)
        note = "Drafts that others have of them are handed over as revisions, in their authors’ names."
        self.lay_out(
            fields, label(note, "muted", wrap=True), buttons=[button("Assign", self._assign, role="primary")]
        )
        self.setMinimumWidth(500)
        self.count.selectAll()

    def _assign(self) -> None:
        actor, find, told = self._desk.actor, self._find, self._told
        member_id, count = self.member.currentData(), self.count.value()
        verb = f"went to {self.member.currentText()}" if member_id else "can now be taken by anyone"
        self._desk.change(
            lambda: assigning.assign(actor, find()[:count], member_id),
            lambda done: told(f"{counted(done, 'item')} {verb}."),
        )
        self.accept()
