"""The items from worst to best, the errors in one of them, and the way back to review."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSplitter, QWidget

from annotators.canvas.content import Backdrop
from annotators.canvas.parts import ElidedLabel, column, frame, label, row
from annotators.core.errors import InputError
from annotators.core.remarks import ERRORS, Remark
from annotators.core.samples import Sample
from app.desktop.background import Worker, explain
from app.desktop.benchmarks.overlay import ErrorCanvas, backdrop_of
from app.desktop.benchmarks.sheet_view import SheetView
from app.desktop.desk import Desk
from app.desktop.dialogs.base import Dialog
from app.desktop.forms import choice
from app.desktop.widgets import button
from app.wording import counted
from review.benchmark import suspects, truths
from review.benchmark.comparing import Comparison, mean_of
from review.benchmark.pictures import Examined, examine
from review.benchmark.sheets import Cell, Column, Sheet
from storage.records import Item

# Opens an item on the bench, at the element with this id.
ShowItem: TypeAlias = Callable[[Item, str], object]

_ERROR_COLUMNS = (Column("No."), Column("Error", None), Column("What", None))


class ItemsView(QSplitter):
    # A message and its tone.
    said = Signal(str, str)

    def __init__(self, desk: Desk, show_item: ShowItem) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=10)
        self.setStyleSheet("QSplitter::handle { background: transparent }")
        self._desk, self._show_item, self._worker = desk, show_item, Worker(self)
        self._comparison: Comparison | None = None
        self.examined: Examined | None = None
        self._loading = False
        self.order, self.system, self.only_failed = choice(), choice(), QCheckBox()
        self.rows, self.errors = SheetView("Items", sorting=False), SheetView("Errors", sorting=False)
        self.canvas, self.title, self.legend = ErrorCanvas(), ElidedLabel(role="heading"), ElidedLabel()
        self.order.setAccessibleName("Whose worst items come first")
        self.system.setAccessibleName("Whose errors are drawn")
        self.system.setMinimumWidth(170)
        self.errors.setFixedHeight(132)
        self.open_button = button("Open item", self._open, about="Show it on the bench, with its history")
        self.back_button = button("Send back to review…", self._ask_reason, about="If the truth looks wrong")
        fit = button(
            "", self._show_whole, icon="fit-to-screen-outline", role="flat", about="Show the whole item"
        )
        head, foot = row(self.title, self.system, fit), row(self.legend, self.open_button, self.back_button)
        head.setStretchFactor(self.title, 1)
        foot.setStretchFactor(self.legend, 1)
        right = column(head, self.canvas, self.errors, foot, margins=(0, 10, 0, 0))
        right.setStretchFactor(self.canvas, 1)
        self.addWidget(frame(column(self.order, self.only_failed, self.rows, margins=(0, 10, 0, 0))))
        self.addWidget(frame(right))
        self.setSizes([380, 660])
        self.setStretchFactor(1, 1)
        self.order.activated.connect(self._reorder)
        self.only_failed.clicked.connect(self._list)
        self.system.activated.connect(self._draw)
        self.rows.selectionModel().currentChanged.connect(self._load)
        self.errors.selectionModel().currentChanged.connect(lambda now: self.canvas.point_out(now.row()))
        self.canvas.chosen.connect(self.errors.select)
        self._worker.failed.connect(self._complain)
        desk.closed.connect(partial(self._worker.close, finish=False))

    def present(self, comparison: Comparison | None) -> None:
        self._comparison = comparison
        names = [one.name for one in comparison.systems] if comparison else []
        self.order.clear()
        self.order.addItems(["Worst first, over all systems", *(f"Worst first for {name}" for name in names)])
        self.system.clear()
        self.system.addItems(names)
        self.only_failed.setChecked(False)
        for widget in (self.order, self.system, self.only_failed):
            widget.setVisible(len(names) > 1)
        self.rows.present(Sheet("", "", (), ()))
        self._adopt(None, None)
        self._list()

    @property
    def _wanted(self) -> str | None:
        at = self.rows.current_row
        return None if at is None else str(self.rows.sheet.rows[at][0])

    @property
    def _sample(self) -> Sample | None:
        in_workspace = self._comparison and self._comparison.truth.dataset_id is not None
        return self.examined.sample if self.examined and in_workspace else None

    @property
    def _error(self) -> Remark | None:
        return None if (at := self.errors.current_row) is None else self.canvas.remarks[at]

    def _reorder(self) -> None:
        if self.order.currentIndex():
            self.system.setCurrentIndex(self.order.currentIndex() - 1)
        self._list()

    def _list(self) -> None:
        if (comparison := self._comparison) is None:
            return
        system = self.order.currentIndex() - 1 if self.order.currentIndex() else None

        def arrive(listed: tuple[Sheet, int]) -> None:
            if comparison is self._comparison:
                self.only_failed.setText(f"Only those that every system fails ({listed[1]:,})")
                self.rows.present(listed[0])
                self._adopt(None, None)
                self.rows.select(0)

        self._worker.run(partial(_listed, comparison, system, self.only_failed.isChecked()), arrive)

    def _load(self) -> None:
        """One at a time, so that holding an arrow key leaves no queue of images behind."""
        comparison, name, desk = self._comparison, self._wanted, self._desk
        if self._loading or comparison is None or name is None:
            return
        dataset_id, member_id = comparison.truth.dataset_id, desk.place.member_id

        def work() -> tuple[Examined, Backdrop | None]:
            if dataset_id is not None and name in truths.drawn_blind(desk.workspace, dataset_id, member_id):
                raise InputError("This item cannot be shown now.", name)
            item = examine(comparison, name)
            return item, backdrop_of(item)

        def arrive(outcome: tuple[Examined, Backdrop | None] | Exception) -> None:
            self._loading = False
            if comparison is not self._comparison or name != self._wanted:
                self._load()
            elif isinstance(outcome, Exception):
                self._adopt(None, None)
                self._complain(outcome)
            else:
                self._adopt(*outcome)

        self._loading = True
        self.open_button.setEnabled(False)
        self.back_button.setEnabled(False)
        self._worker.run(work, arrive, arrive)

    def _adopt(self, item: Examined | None, backdrop: Backdrop | None) -> None:
        self.examined = item
        errors = [sum(one.kind in ERRORS for one in own) for own in item.remarks] if item else []
        if any(errors) and not self.order.currentIndex() and not errors[self.system.currentIndex()]:
            self.system.setCurrentIndex(errors.index(max(errors)))
        self.canvas.show_item(item, backdrop)
        self.legend.setText(
            "Solid: truth. Dashed: result. Thin: correct."
            if backdrop
            else "Its image is not at hand." * bool(item)
        )
        self.open_button.setEnabled(self._sample is not None)
        self.back_button.setEnabled(
            self._sample is not None and self._desk.holds("designer", "validator", "admin")
        )
        self._draw()

    def _draw(self) -> None:
        item = self.examined
        remarks = item.remarks[self.system.currentIndex()] if item else ()
        rows: list[list[Cell]] = [
            [at, one.kind.capitalize(), one.text + " (every system)" * (one.element_id in item.suspect)]
            for at, one in enumerate(remarks, start=1)
            if item and one.kind in ERRORS
        ]
        self.title.setText(
            f"{item.name}: {counted(len(rows), 'error') if rows else 'no errors'}" if item else ""
        )
        self.canvas.present(remarks)
        self.errors.present(Sheet("", "", _ERROR_COLUMNS, rows))
        self.canvas.fit()

    def _show_whole(self) -> None:
        self.errors.select(-1)
        self.canvas.fit()

    def _complain(self, error: Exception) -> None:
        self.said.emit(explain(error), "bad")

    def _finder(self) -> Callable[[], Item] | None:
        sample, dataset_id = self._sample, self._comparison.truth.dataset_id if self._comparison else None
        return (
            partial(suspects.item_of, self._desk.workspace, dataset_id, sample)
            if sample and dataset_id
            else None
        )

    def _open(self) -> None:
        element_id = self._error.element_id if self._error else ""

        def arrive(item: Item) -> None:
            self._desk.open_dataset(item.dataset_id)
            self._show_item(item, element_id)

        if find := self._finder():
            self._desk.lister.run(find, arrive, self._complain)

    def _ask_reason(self) -> None:
        item, sample, find = self.examined, self._sample, self._finder()
        if not (item and sample and find):
            return
        shared = (one for one in self.canvas.remarks if one.element_id in item.suspect)
        error = self._error or next(shared, None)
        who = "Every system" if error and error.element_id in item.suspect else self.system.currentText()
        reason = f"{who} disagrees with the truth. {error.kind.capitalize()}: {error.text}" if error else ""
        dialog = SendBackDialog(self, self._desk, sample, find, reason)
        dialog.sent.connect(lambda text: self.said.emit(text, "good"))
        dialog.open()


def _listed(comparison: Comparison, system: int | None, only_failed: bool) -> tuple[Sheet, int]:
    """With the number of items that every system fails."""
    main, several = comparison.metric.measures[0], len(comparison.systems) > 1
    figured = [Column(main.title, main.shown)] if main.parts else []
    worst, rows = comparison.worst_first(system), list[list[Cell]]()
    for one in (one for one in worst if one.failed_by_all or not only_failed):
        errors = sum(filter(None, one.errors)) if system is None else one.errors[system]
        failing = [f"{sum(map(bool, one.errors))} of {len(one.errors)}"] if several else []
        rows.append([one.name, *[mean_of(one.figures, system)] * len(figured), errors, *failing])
    columns = [Column("Item", None), *figured, Column("Errors", about=f"The {comparison.metric.errors_are}")]
    columns += [Column("Fail", about="How many of the systems have an error in it")] * several
    return Sheet("", "", columns, rows), sum(one.failed_by_all for one in worst)


class SendBackDialog(Dialog):
    sent = Signal(str)

    def __init__(
        self, parent: QWidget, desk: Desk, sample: Sample, find: Callable[[], Item], reason: str
    ) -> None:
        super().__init__(parent, "Send back to review")
        self._desk, self._sample, self._find = desk, sample, find
        self.reason = QLineEdit(reason, placeholderText="What should the validators look at?")
        self.reason.setAccessibleName("Reason")
        generated = sample.provenance is not None and sample.provenance.state == "generated"
        whose = "is generated. If it is a degraded copy, its original" if generated else "is reopened. It"
        about = (
            f"{sample.name} {whose} loses its approvals and gets a second look. Releases stay as they are."
        )
        self.lay_out(
            label(about, "muted", wrap=True),
            self.reason,
            buttons=[button("Send back", self._send, role="primary")],
        )
        self.setMinimumWidth(560)

    def _send(self) -> None:
        actor, reason = self._desk.actor, self.reason.text()

        def done(suspect: suspects.Suspect) -> None:
            whose = f", the original in “{suspect.dataset}”," if suspect.is_original else ""
            self.sent.emit(f"{suspect.item.name}{whose} is in review again.")
            self.accept()

        self.setEnabled(False)
        self._desk.change(
            lambda: suspects.send_back(actor, self._find(), reason, scored=self._sample), done, self.fail
        )
