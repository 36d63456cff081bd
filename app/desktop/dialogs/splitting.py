"""Shows a dataset's splits, draws them, and imports them or other tags."""

from collections.abc import Callable
from pathlib import Path
from typing import Final, NamedTuple

from PySide6.QtCore import QStringListModel
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListView, QSpinBox, QWidget

from annotators.canvas.parts import label, row, styled
from annotators.core.errors import InputError
from annotators.core.report import Report
from app.desktop.desk import Desk
from app.desktop.dialogs.base import Dialog
from app.desktop.forms import add_row, choice, form
from app.desktop.jobs import JobBar, ReportView
from app.desktop.path_fields import ask_file, ask_folder, typed_path
from app.desktop.widgets import button, select
from app.wording import counted
from app.wording_releases import splits_summary
from review.datasets import splits, splits_files, splits_setting
from review.workflow import tags
from review.workflow.datasets import Dataset

_JOBS: Final = {
    "draw": ("Draw them", "Groups stay together, and so do identical images. New items join their group."),
    "folders": ("Take them from the items’ folders", "Folders named train, val, valid or test decide."),
    "lists": (
        "Import them from VOC ImageSets",
        "A folder or zip with train.txt, val.txt or test.txt in those.",
    ),
    "table": ("Import them from a CSV file", "With the columns item and split."),
    "tags": ("Import tags to group by from a CSV file", "With the column item, and one for each tag."),
}
_GROUPINGS: Final = (("Each item by itself", "item"), ("By folder", "folder"), ("By source file", "file"))


class _Outcome(NamedTuple):
    summary: str
    # One for each item.
    lines: list[str]
    tags: list[str]
    grouping: str


class SplitsDialog(Dialog):
    def __init__(self, parent: QWidget, desk: Desk, dataset: Dataset) -> None:
        super().__init__(parent, "Splits")
        self._desk, self._dataset = desk, dataset
        self.job = choice(*((title, key) for key, (title, _) in _JOBS.items()))
        self._about, self.by = label(role="muted", wrap=True), choice(*_GROUPINGS)
        self.shares = [
            QSpinBox(maximum=100, value=value, prefix=f"{name} ", suffix="%")
            for name, value in (("validation", 10), ("test", 10))
        ]
        self._train, self.seed = label(), QSpinBox(maximum=2**31 - 1)
        self.afresh = QCheckBox("Also for items that have a split, unless a release has settled it")
        self.path = QLineEdit()
        self._shares_row = row(self._train, *self.shares, None)
        self._seed_row, self._path_row = row(self.seed, None), row(self.path, button("Choose…", self._ask))
        for name, field in zip(
            ("Validation", "Test", "Seed", "From"), (*self.shares, self.seed, self.path), strict=True
        ):
            field.setAccessibleName(name)
        self._form = form()
        for title, part in (
            ("How", self.job),
            ("", self._about),
            ("Groups", self.by),
            ("Shares", self._shares_row),
            ("Seed", self._seed_row),
            ("", self.afresh),
            ("From", self._path_row),
        ):
            add_row(self._form, title, part)
        self.report, self._bar = ReportView(), JobBar()
        self.lines, listed = QStringListModel(self), styled(QListView(uniformItemSizes=True), "boxed")
        listed.setModel(self.lines)
        listed.setLayoutMode(QListView.LayoutMode.Batched)
        listed.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        listed.setAccessibleName("Each item’s split and tags")
        self.start_button = button("Draw", self._start, role="primary")
        by_hand = label(
            "To set splits by hand, go to Annotate and choose “Split or tag” in the Dataset menu.", "muted"
        )
        self.lay_out(
            self._form,
            row(self.report, listed),
            by_hand,
            self._bar,
            buttons=[self.start_button],
            closing="Close",
        )
        self.resize(780, 560)
        for signal in (self.job.currentIndexChanged, *(share.valueChanged for share in self.shares)):
            signal.connect(self._follow)
        self._follow()
        self._run(lambda _: "")

    def _follow(self) -> None:
        job, (validation, test) = self.job.currentData(), self.shares
        self._about.setText(_JOBS[job][1])
        validation.setMaximum(100 - test.value())
        test.setMaximum(100 - validation.value())
        self._train.setText(f"train {100 - validation.value() - test.value()}%")
        for part in (self.by, self.afresh):
            self._form.setRowVisible(part, job == "draw")
        for line in (self._shares_row, self._seed_row):
            self._form.setRowVisible(line, job == "draw")
        self._form.setRowVisible(self._path_row, job not in ("draw", "folders"))
        self.start_button.setText("Draw" if job == "draw" else "Import")

    def _ask(self) -> None:
        if self.job.currentData() == "lists":
            ask_folder(self.path)
        else:
            ask_file(self.path, "Choose a CSV file")

    def _start(self) -> None:
        job, actor, dataset_id = self.job.currentData(), self._desk.actor, self._dataset.id
        path: Path | None = None if job == "folders" else typed_path(self.path)
        rest = [share.value() for share in self.shares]
        request = splits_setting.Draw(
            self.seed.value(), (100 - sum(rest), *rest), self.by.currentData(), self.afresh.isChecked()
        )

        def task(report: Report) -> str:
            if job == "draw":
                count = splits_setting.draw(actor, dataset_id, request, report)
                return f"Drew the split of {counted(count, 'item')}."
            if path is None and job != "folders":
                raise InputError("Choose what to import first.")
            if path and job == "tags":
                done = splits_files.import_tags(actor, dataset_id, path, report)
                return " ".join(f"Set {tag} for {counted(count, 'item')}." for tag, count in done.items())
            count = splits_files.import_splits(actor, dataset_id, path, report)
            return f"Imported the split of {counted(count, 'item')}."

        self._run(task)

    def _run(self, task: Callable[[Report], str]) -> None:
        workspace, dataset_id = self._desk.workspace, self._dataset.id

        def work(report: Report) -> _Outcome:
            said = task(report)
            now, tagged = splits.overview(workspace, dataset_id), tags.by_item(workspace, dataset_id)
            lines = [
                "  ·  ".join([name, split or "no split", *map(" ".join, tagged.get(name, {}).items())])
                for name, split in now.splits.items()
            ]
            names = sorted({name for own in tagged.values() for name in own})
            return _Outcome(
                f"{said}\n{splits_summary(now)}".lstrip(), lines, names, splits.grouping_of(now.drawn)
            )

        def done(outcome: _Outcome, report: Report) -> None:
            self.start_button.setEnabled(True)
            self.report.present(outcome.summary, report.findings)
            self.lines.setStringList(outcome.lines)
            for name in outcome.tags:
                if self.by.findData(f"tag:{name}") < 0:
                    self.by.addItem(f"By the tag “{name}”", f"tag:{name}")
            select(self.by, outcome.grouping)

        def failed(error: Exception, report: Report) -> None:
            self.start_button.setEnabled(True)
            self.report.present_failure(error, report)

        self.start_button.setEnabled(False)
        self._bar.start(work, done, failed)
