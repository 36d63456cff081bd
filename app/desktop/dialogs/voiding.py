"""Sets one validator's approvals over a period aside, after a preview."""

from datetime import datetime, timedelta
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QWidget

from annotators.canvas.parts import label, row
from annotators.core.errors import InputError
from annotators.core.report import Report
from app.desktop.background import explain
from app.desktop.desk import Desk
from app.desktop.dialogs.base import Dialog
from app.desktop.forms import add_row, choice, form
from app.desktop.jobs import JobBar, ReportView
from app.desktop.widgets import button, confirm
from app.wording import counted
from app.wording_people import voiding_summary
from review.workflow import voiding
from review.workflow.voiding import Period, Plan

_MOST_NAMED = 200


class SetAsideDialog(Dialog):
    def __init__(self, parent: QWidget, desk: Desk) -> None:
        super().__init__(parent, "Set a validator’s approvals aside")
        self._desk = desk
        self._plan: Plan | None = None
        # Those who have left, or lost the role, may be the very ones.
        everyone = sorted(desk.overview.members, key=lambda one: "validator" not in one.roles)
        self.validator = choice(
            *((one.name + " (deactivated)" * (not one.active), one.id) for one in everyone)
        )
        self.validator.setPlaceholderText("Choose a member")
        self.validator.setCurrentIndex(-1)
        self.dataset = choice(("All datasets", None), *((one.name, one.id) for one in desk.overview.datasets))
        today = datetime.now().astimezone().date()
        self.first, self.last = QLineEdit(str(today - timedelta(6))), QLineEdit(str(today))
        self.first.setAccessibleName("First day")
        self.last.setAccessibleName("Last day")
        self.reason = QLineEdit(placeholderText="Recorded with each approval, for every member to read")
        fields = form()
        add_row(fields, "Validator", self.validator)
        add_row(fields, "In", self.dataset)
        add_row(fields, "From", row(self.first, label("to"), self.last, label("inclusive", "muted")))
        add_row(fields, "Reason", self.reason)
        self.preview, self.job = ReportView(), JobBar()
        self.go = button("Set aside…", self._ask, role="primary")
        self._fields = (self.validator, self.dataset, self.first, self.last, self.reason)
        self.lay_out(fields, self.preview, self.job, buttons=[self.go], closing="Close")
        self.resize(720, 560)
        self._pause = QTimer(self, singleShot=True, interval=300)
        self._pause.timeout.connect(self._look)
        for box in (self.validator, self.dataset):
            box.currentIndexChanged.connect(self._look)
        for field in (self.first, self.last):
            field.textChanged.connect(self._outdate)
            field.textChanged.connect(lambda: self._pause.start())
        self.reason.textEdited.connect(self.problem.clear)
        self._look()

    def _outdate(self) -> None:
        self._plan = None
        self.go.setEnabled(False)
        self.problem.clear()
        self.job.cancel()

    def _look(self) -> None:
        self._outdate()
        member = next(
            (one for one in self._desk.overview.members if one.id == self.validator.currentData()), None
        )
        try:
            period = Period.between(self.first.text(), self.last.text())
        except InputError as error:
            self.preview.present(error.message, tone="bad")
            return
        if member is None:
            self.preview.present("Choose a validator to see what would follow.", tone="muted")
            return
        look = partial(voiding.preview, self._desk.actor, member, period, self.dataset.currentData())
        self.preview.present("Looking…", tone="muted")
        self.job.start(lambda _: look(), self._present, self.preview.present_failure)

    def _present(self, plan: Plan, report: Report) -> None:
        if report.progress.cancelled:
            # The fields have changed since.
            return
        self._plan = plan
        self.go.setEnabled(bool(plan.approvals))
        self.preview.present(_told(plan, done=False))

    def _ask(self) -> None:
        if not self.reason.text().strip():
            self.problem.setText("This needs a reason.")
            self.reason.setFocus()
        elif plan := self._plan:
            question = f"Set aside {counted(len(plan.approvals), 'approval')} by {plan.validator.name}?"
            detail = "It cannot be undone. Other validators then have to judge these revisions."
            confirm(self, question, detail, "Set aside", partial(self._start, plan))

    def _start(self, plan: Plan) -> None:
        self._outdate()
        for field in self._fields:
            field.setEnabled(False)
        self.job.start(
            partial(voiding.set_aside, self._desk.actor, plan, self.reason.text()),
            self._finished,
            self._failed,
        )

    def _finished(self, plan: Plan, _: Report) -> None:
        self.go.hide()
        self.preview.present(_told(plan, done=True))
        self._desk.recount()

    def _failed(self, error: Exception, _: Report) -> None:
        for field in self._fields:
            field.setEnabled(True)
        self._look()
        self.problem.setText(explain(error))


def _told(plan: Plan, *, done: bool) -> str:
    back = plan.back_to_review
    names = [f"  {plan.dataset_names[one.dataset_id]}: {one.item_name}" for one in back[:_MOST_NAMED]]
    more = [f"  … and {len(back) - _MOST_NAMED:,} more"] * (len(back) > _MOST_NAMED)
    return "\n".join(
        [voiding_summary(plan, done=done), *(["\nBack to review:"] if back else []), *names, *more]
    )
