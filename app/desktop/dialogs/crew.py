"""Names a dataset's own designers and validators."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QRadioButton, QWidget
from shiboken6 import isValid

from annotators.canvas.parts import column, label, row, set_tone, styled
from app.desktop.desk import Desk
from app.desktop.dialogs.base import Dialog
from app.desktop.widgets import button
from review.workflow import crews
from review.workflow.datasets import Dataset
from storage.crews import Duty
from storage.records import Member


class DutyList(QWidget):
    changed = Signal()

    def __init__(self, duty: Duty) -> None:
        super().__init__()
        self._duty, self._members = duty, list[Member]()
        self.anyone, self.only = QRadioButton(f"Every {duty}"), QRadioButton(f"Only these {duty}s")
        self.names = styled(QListWidget(), "boxed")
        self.names.setAccessibleName(f"The dataset’s {duty}s")
        title = label("Who draws" if duty == "designer" else "Who judges", "section")
        self.setLayout(column(title, self.anyone, self.only, self.names, spacing=6))
        self.only.toggled.connect(self.changed)
        self.names.itemChanged.connect(self._follow_tick)

    @property
    def ticked(self) -> list[Member]:
        states = (self.names.item(at).checkState() for at in range(self.names.count()))
        return [
            one for one, state in zip(self._members, states, strict=True) if state == Qt.CheckState.Checked
        ]

    @property
    def named(self) -> set[int]:
        return {one.id for one in self.ticked} if self.only.isChecked() else set()

    @property
    def able(self) -> list[Member]:
        chosen = self.ticked if self.only.isChecked() else self._members
        return [one for one in chosen if one.active and self._duty in one.roles]

    def present(self, everyone: list[Member], named: frozenset[int]) -> None:
        self._members = [
            one for one in everyone if one.id in named or (one.active and self._duty in one.roles)
        ]
        for one in self._members:
            remark = (
                " (deactivated)" if not one.active else "" if self._duty in one.roles else " (lacks the role)"
            )
            line = QListWidgetItem(one.name + remark)
            line.setCheckState(Qt.CheckState.Checked if one.id in named else Qt.CheckState.Unchecked)
            self.names.addItem(line)
        (self.only if named else self.anyone).setChecked(True)

    def _follow_tick(self) -> None:
        if self.ticked:
            self.only.setChecked(True)
        self.changed.emit()


class CrewDialog(Dialog):
    def __init__(self, parent: QWidget, desk: Desk, dataset: Dataset) -> None:
        super().__init__(parent, "Designers and validators")
        self._desk, self._dataset, self._stored = desk, dataset, dict[Duty, frozenset[int]]()
        self.lists = {duty: DutyList(duty) for duty in crews.DUTIES}
        about = (
            f"Who is offered the items of “{dataset.name}”, and may work on them. Every member can still "
            "read everything. Those left out hand over their drafts as revisions; their verdicts stand."
        )
        self.warning = label(wrap=True)
        set_tone(self.warning, "warn")
        self._saving = button("Save", self._save, role="primary")
        lists = row(*self.lists.values(), spacing=16)
        self.lay_out(label(about, "muted", wrap=True), lists, self.warning, buttons=[self._saving])
        self.resize(640, 480)
        for part in (self._saving, *self.lists.values()):
            part.setEnabled(False)
        desk.worker.run(partial(crews.crew_of, desk.workspace, dataset.id), self._present, self.fail)

    def _present(self, crew: crews.Crew) -> None:
        if not isValid(self):
            return
        self._stored, admin = dict(crew), self._desk.holds("admin")
        for duty, part in self.lists.items():
            part.present(self._desk.overview.members, crew[duty])
            part.changed.connect(self._follow)
            part.setEnabled(admin)
        self._saving.setEnabled(admin)
        self._follow()
        if not admin:
            self.warning.setText("Only an admin can change this.")

    def _follow(self) -> None:
        self.problem.clear()
        self.warning.setText(crews.shortfall(self._dataset, *(part.able for part in self.lists.values())))

    def _save(self) -> None:
        for duty, part in self.lists.items():
            if part.only.isChecked() and not part.named:
                self.problem.setText(f"Tick at least one {duty}.")
                return
        # A list that was not touched must not undo another admin's change.
        draw, judge = (None if p.named == self._stored[duty] else p.named for duty, p in self.lists.items())
        self.setEnabled(False)
        save = partial(crews.name_crew, self._desk.actor, self._dataset, designers=draw, validators=judge)
        self._desk.change(save, lambda _: self.accept(), self.fail)
