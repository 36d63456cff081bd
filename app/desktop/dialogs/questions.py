"""The questions of the whole workspace, where an admin answers them."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget
from shiboken6 import isValid

from annotators.canvas.parts import frame, label, row, styled
from app.desktop.desk import Desk
from app.desktop.dialogs.base import Dialog
from app.desktop.icons import icon
from app.desktop.jobs import ReportView
from app.desktop.widgets import button
from review.workflow import items, questions
from storage.questions import Asked


class QuestionsDialog(Dialog):
    def __init__(self, parent: QWidget, desk: Desk, open_item: Callable[[Asked], object]) -> None:
        super().__init__(parent, "Questions and answers")
        self._desk, self._open_item, self._listed = desk, open_item, list[Asked]()
        self.rows = styled(QTreeWidget(), "boxed")
        self.rows.setRootIsDecorated(False)
        self.rows.setUniformRowHeights(True)
        self.rows.setAccessibleName("Questions")
        self.rows.setHeaderLabels(["State", "Dataset", "Item", "Asked by", "Question"])
        self.text, self._note = ReportView(), label("Looking…", "muted", wrap=True)
        self.text.setAccessibleName("The question and its answer")
        self.text.setFixedHeight(130)
        self.field = QLineEdit(placeholderText="Your answer puts the item back in the queues")
        self.field.setAccessibleName("Your answer")
        self.field.setMaxLength(questions.MOST_LETTERS)
        self._answering = frame(row(self.field))
        self._answering.setVisible(desk.holds("admin"))
        self._opening, self._sending = button("Open the item", self._open), button("Answer", self._answer)
        buttons = [self._opening, self._sending] if desk.holds("admin") else [self._opening]
        styled(buttons[-1], "primary")
        self.lay_out(self._note, self.rows, self.text, self._answering, buttons=buttons, closing="Close")
        if self._sending not in buttons:
            # Without a parent it would never be deleted, and would keep the whole workspace in memory.
            self._sending.setParent(self)
            self._sending.hide()
        self.resize(860, 560)
        self.rows.currentItemChanged.connect(self._follow)
        self.rows.itemDoubleClicked.connect(self._open)
        self._follow()
        self._load()

    @property
    def _chosen(self) -> Asked | None:
        at = self.rows.currentIndex().row()
        return self._listed[at] if 0 <= at < len(self._listed) else None

    def _load(self) -> None:
        workspace, me = self._desk.workspace, self._desk.me.id

        def load() -> tuple[list[Asked], list[Asked]]:
            return questions.current(workspace, me), questions.answered(workspace, me)

        self._desk.worker.run(load, self._present, self.fail)

    def _present(self, found: tuple[list[Asked], list[Asked]]) -> None:
        self._desk.recount()
        if not isValid(self):
            return
        self.setEnabled(True)
        current = sorted(found[0], key=lambda one: (one.answer is None, one.id))
        fresh = {one.id for one in current}
        self.rows.clear()
        self._listed = [*current, *(one for one in found[1] if one.id not in fresh)]
        datasets = {one.id: one.name for one in self._desk.overview.datasets}
        for one in self._listed:
            waits = one.answer is None
            state = "Waits" if waits else "New answer" if one.id in fresh else "Answered"
            cells = [datasets.get(one.dataset_id, ""), one.item_name, self._name(one.asker_id)]
            line = QTreeWidgetItem(self.rows, [state, *cells, " ".join(one.text.split())])
            line.setIcon(0, icon("help-circle-outline", "warn") if waits else icon("check", "good"))
        for at in range(4):
            self.rows.setColumnWidth(at, min(max(self.rows.sizeHintForColumn(at) + 16, 90), 180))
        self._note.setText(
            "A parked item is offered to nobody until an admin answers, or its question is withdrawn."
            if self._listed
            else "Nobody has asked anything. The Item menu can park an item with a question."
        )
        self.rows.setCurrentIndex(self.rows.model().index(0, 0))
        self._follow()
        (self.field if self._sending.isEnabled() else self.rows).setFocus()

    def _follow(self) -> None:
        one, text = self._chosen, ""
        if one:
            text = f"{self._name(one.asker_id)}, {one.asked_at.astimezone():%d %b %Y, %H:%M}\n{one.text}"
        if one and one.answered_at:
            when = f"{one.answered_at.astimezone():%d %b %Y, %H:%M}"
            text += f"\n\n{self._name(one.admin_id)}, {when}\n{one.answer}"
        self.text.present(text)
        self._opening.setEnabled(one is not None)
        for part in (self._answering, self._sending):
            part.setEnabled(one is not None and one.answer is None and self._desk.holds("admin"))

    def _name(self, member_id: int | None) -> str:
        return next((one.name for one in self._desk.overview.members if one.id == member_id), "")

    def _open(self) -> None:
        if one := self._chosen:
            self.accept()
            self._open_item(one)

    def _answer(self) -> None:
        one, actor, text = self._chosen, self._desk.actor, self.field.text()
        self.problem.setText("" if text.strip() else "Type an answer first.")
        if one and text.strip():
            self.setEnabled(False)
            self._desk.worker.run(
                lambda: questions.answer(
                    actor, items.by_id(actor.workspace, one.item_id), text, question_id=one.id
                ),
                self._answered,
                self.fail,
            )

    def _answered(self, _: None) -> None:
        self.field.clear()
        self._load()
