"""Makes or changes a task, and gives one a further release."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)
from shiboken6 import isValid

from annotators.canvas.parts import column, label, row, tip
from annotators.core.errors import InputError
from app.desktop.desk import Desk
from app.desktop.dialogs.scoring_fields import OptionFields
from app.desktop.forms import add_row, choice, form
from app.desktop.tasks.small_dialogs import Saving
from app.desktop.widgets import button, caption, empty, scrolling, select
from app.wording_releases import sizes_summary
from review.benchmark.portal import managing
from review.benchmark.portal.tasks import Scoring, Settings, Task
from review.benchmark.protocols import protocol_named
from review.datasets import releases
from review.datasets.releases import Release
from review.workflow import datasets
from review.workflow.workspace import Workspace

_NO_RELEASE = "There is no release to take. Make one on the Export page first."


def _usable(workspace: Workspace, task: Task | None) -> list[Release]:
    """Newest first."""
    taken = {one.release_id for one in task.editions} if task else set()
    fitting = (one for one in datasets.all_datasets(workspace) if task is None or one.domain == task.domain)
    found = (one for dataset in fitting for one in releases.all_of(workspace, dataset))
    return sorted((one for one in found if not one.withdrawal and one.id not in taken), key=lambda r: -r.id)


class _WithRelease(Saving):
    def offer_releases(self, fields: QFormLayout, task: Task | None) -> None:
        self.release, self._releases = choice(), list[Release]()
        self.keep_names = QCheckBox("Keep the test items’ own names")
        self.keep_names.setToolTip(tip("Only if no name tells the truth, as “resistor-3.png” would."))
        add_row(fields, "Release", self.release)
        add_row(fields, "", self.keep_names)
        self.desk.lister.run(partial(_usable, self.desk.workspace, task), self._list)

    @property
    def chosen(self) -> Release | None:
        return self._releases[self.release.currentIndex()] if self._releases else None

    def _list(self, found: list[Release]) -> None:
        if isValid(self):
            here = self.desk.place.dataset_id
            self._releases = sorted(found, key=lambda one: one.dataset_id != here)
            self.release.addItems(
                [f"{r.dataset}/{r.name}: {sizes_summary(r.splits)}" for r in self._releases]
            )
            self.problem.setText("" if found else _NO_RELEASE)


class ReleaseDialog(_WithRelease):
    def __init__(self, parent: QWidget, desk: Desk, task: Task) -> None:
        super().__init__(parent, desk, "Add a release")
        self._task, fields = task, form()
        self.offer_releases(fields, task)
        about = label("It gets leaderboards of its own, and is the one that the task shows first.", "muted")
        self.lay_out(about, fields, self.job, buttons=[button("Add", self._add, role="primary")])

    def _add(self) -> None:
        if release := self.chosen:
            keep = self.keep_names.isChecked()
            self.save(partial(managing.add_release, self.desk.actor, self._task, release, keep_names=keep))


class _Protocols(QWidget):
    """The domain's protocols, each with its options once it is ticked."""

    def __init__(self) -> None:
        super().__init__()
        self.boxes: dict[str, QCheckBox] = {}
        self._options: dict[str, OptionFields] = {}
        self.first, self._domain, self._column = choice(), "", column(spacing=6)
        self.first.setPlaceholderText("Tick a protocol first")
        self.setLayout(self._column)

    def offer(self, domain: str, chosen: Mapping[str, Scoring]) -> None:
        if domain == self._domain:
            return
        empty(self._column)
        self._domain, self.boxes, self._options = domain, {}, {}
        keys = managing.protocols_of(domain)
        for key in keys:
            metric = protocol_named(key).metric
            box, options = QCheckBox(caption(f"{metric.title} ({key})")), OptionFields(1)
            self.boxes[key], self._options[key] = box, options
            self._column.addWidget(box)
            self._column.addWidget(options)
            box.setToolTip(tip(metric.about))
            options.offer(metric)
            options.setContentsMargins(24, 0, 0, 0)
            for name, value in chosen[key].parameters.items() if key in chosen else ():
                _fill(options.fields.get(name), value)
            box.setChecked(key in chosen or len(keys) == 1)
            box.toggled.connect(self._follow)
        self._column.addStretch()
        self._follow()
        select(self.first, next(iter(chosen), None))

    def scorings(self) -> tuple[Scoring, ...]:
        ticked = [key for key, box in self.boxes.items() if box.isChecked()]
        if not ticked:
            raise InputError("Tick at least one protocol.")
        ticked.sort(key=lambda key: key != self.first.currentData())
        return tuple(Scoring(key, dict(self._options[key].parameters())) for key in ticked)

    def _follow(self) -> None:
        kept = self.first.currentData()
        self.first.clear()
        for key, box in self.boxes.items():
            self._options[key].setVisible(box.isChecked() and bool(self._options[key].fields))
            if box.isChecked():
                self.first.addItem(f"{protocol_named(key).metric.measures[0].title} ({key})", key)
        select(self.first, kept)


def _fill(field: QCheckBox | QComboBox | QLineEdit | None, value: object) -> None:
    if isinstance(field, QCheckBox):
        field.setChecked(bool(value))
    elif isinstance(field, QComboBox):
        field.setCurrentIndex(field.findData(value))
    elif field:
        field.setText(str(value))


class TaskDialog(_WithRelease):
    def __init__(self, parent: QWidget, desk: Desk, task: Task | None) -> None:
        super().__init__(parent, desk, "Edit the task" if task else "New task")
        self._task, old = task, task.settings if task else Settings()
        self.title, self.name = QLineEdit(old.title), QLineEdit(task.name if task else "")
        self.name.setPlaceholderText("In its address, such as hindi-words")
        self.name.setEnabled(task is None)
        self.description = QPlainTextEdit(old.description, tabChangesFocus=True)
        self.language = QLineEdit(old.language)
        self.modality = QLineEdit(old.modality, placeholderText="Such as printed or handwritten")
        self.purpose = QLineEdit(old.purpose, placeholderText="Such as detection or recognition")
        self.tags = QLineEdit(", ".join(old.tags), placeholderText="Parted by commas")
        self.protocols = _Protocols()
        self.state = choice(("Open", "open"), ("Closed to entries", "closed"), ("Draft, not shown", "draft"))
        self.online = choice(
            ("With freshly degraded items", "degraded"),
            ("With the validation split, kept unseen", "unseen"),
            ("Off", "off"),
        )
        _fill(self.state, old.state)
        _fill(self.online, old.online)
        self.per_day = QSpinBox(minimum=1, maximum=managing.MAX_ENTRIES_PER_DAY, value=old.entries_per_day)
        self.seconds = QSpinBox(minimum=1, maximum=managing.MAX_ITEM_SECONDS, suffix=" s for an item")
        self.gap = QSpinBox(maximum=100, suffix=" points worse on fresh items")
        self.seconds.setValue(round(old.item_seconds))
        self.gap.setValue(round(old.gap_threshold * 100))
        # The command line can set fractions, which stay unless the field is changed.
        self._seconds = {self.seconds.value(): old.item_seconds}
        self._gap = {self.gap.value(): old.gap_threshold}
        left, right = form(), form()
        if task:
            self.protocols.offer(task.domain, {one.protocol: one for one in old.protocols})
        else:
            self.offer_releases(left, None)
            self.release.currentIndexChanged.connect(self._follow_release)
            self.title.textEdited.connect(self._suggest_name)
        for fields, name, field in (
            *(
                (left, "Title", self.title),
                (left, "Name", self.name),
                (left, "Description", self.description),
            ),
            *((left, "Language", self.language), (left, "Modality", self.modality)),
            *((left, "Purpose", self.purpose), (left, "Tags", self.tags)),
            *((right, "Ranked by", self.protocols.first), (right, "State", self.state)),
            *((right, "Entries a day", self.per_day), (right, "Online", self.online)),
            *((right, "Time limit", self.seconds), (right, "Flag above", self.gap)),
        ):
            add_row(fields, name, field)
        listed = scrolling(column(self.protocols, margins=(0, 0, 8, 0)))
        listed.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        scoring = column(label("Protocols", "heading"), listed, right)
        scoring.setStretchFactor(listed, 1)
        halves = row(left, scoring, spacing=24)
        halves.setStretch(0, 1)
        halves.setStretch(1, 1)
        self.lay_out(
            halves, self.job, buttons=[button("Save" if task else "Create", self._save, role="primary")]
        )
        self.resize(960, 600)

    def _follow_release(self) -> None:
        if release := self.chosen:
            self.protocols.offer(release.domain, {})

    def _suggest_name(self, title: str) -> None:
        if not self.name.isModified():
            self.name.setText(managing.name_for(title))

    def _save(self) -> None:
        try:
            if not (self._task or self.chosen):
                raise InputError(_NO_RELEASE)
            settings = Settings(
                title=self.title.text(),
                description=self.description.toPlainText(),
                language=self.language.text(),
                modality=self.modality.text(),
                purpose=self.purpose.text(),
                tags=tuple(self.tags.text().split(",")),
                protocols=self.protocols.scorings(),
                state=self.state.currentData(),
                entries_per_day=self.per_day.value(),
                online=self.online.currentData(),
                item_seconds=self._seconds.get(self.seconds.value(), self.seconds.value()),
                gap_threshold=self._gap.get(self.gap.value(), self.gap.value() / 100),
            )
        except InputError as error:
            self.problem.setText(error.message)
            return
        actor = self.desk.actor
        if self._task:
            self.save(partial(managing.change, actor, self._task, settings))
        elif release := self.chosen:
            name, keep = self.name.text(), self.keep_names.isChecked()
            self.save(partial(managing.create, actor, name, release, settings, keep_names=keep))
