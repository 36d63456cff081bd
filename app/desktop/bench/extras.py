"""Brings what the dataset's domain adds to the bench: its actions and its panel."""

import importlib
import importlib.util
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QPushButton, QSplitter

from annotators.canvas.panel import Panel
from annotators.canvas.widget import Canvas
from annotators.core.domain import Domain
from annotators.core.editing import Editor
from annotators.core.errors import Cancelled, InputError
from annotators.core.report import Report
from annotators.core.tools import Action, Edit
from app.desktop.background import Worker, explain
from app.desktop.bench.bench import Bench
from app.desktop.commands import Commands
from app.desktop.jobs import JobBar
from app.desktop.theme import colour
from review.home import home
from review.workflow import datasets

T = TypeVar("T")


class Extras(QObject):
    """The panel's Host."""

    advised = Signal()
    # An action has made an element that wants its label or text.
    drawn = Signal(str)

    def __init__(self, bench: Bench, canvas: Canvas, commands: Commands) -> None:
        super().__init__(bench)
        self._bench, self.canvas, self._commands = bench, canvas, commands
        self._domain: Domain | None = None
        self.panel: Panel | None = None
        self.advice = ""
        self.job = JobBar()
        self.stage = QSplitter(handleWidth=1, childrenCollapsible=False)
        self._worker = Worker(self)
        self._worker.failed.connect(bench.desk.report)
        self._latest: dict[str, object] = {}
        # A slow action reads the image, so it waits for more than a first look at it.
        self._waiting: Action | None = None
        canvas.picture_shown.connect(self._perform_waiting, Qt.ConnectionType.QueuedConnection)
        canvas.told.connect(bench.told)
        bench.leaving.connect(self.finish)
        bench.edited.connect(self.refresh)
        bench.desk.closed.connect(partial(self._worker.close, finish=False))
        commands.keys_changed.connect(self.refresh)

    def follow_dataset(self) -> None:
        dataset = self._bench.desk.dataset
        domain = dataset.rules if dataset else None
        self._commands.set_domain(domain.key if domain else "")
        if domain is not self._domain:
            self._domain = domain
            self.canvas.set_domain(domain)
            for action in domain.actions if domain else ():
                self._commands.bind(self._id(action.name), partial(self._perform, action))
            self._change_panel()

    def refresh(self) -> None:
        if self.panel:
            self.panel.refresh()

    def finish(self) -> None:
        self._waiting = None
        self.job.cancel()
        if self.panel:
            self.panel.finish()

    @property
    def reviewing(self) -> bool:
        return self._bench.task == "review"

    @property
    def may_add_labels(self) -> bool:
        return self._bench.desk.holds("admin")

    def button(self, name: str, text: str = "", icon: str = "") -> QPushButton:
        return self._commands.button(self._id(name), text, icon)

    def key(self, name: str) -> str:
        return self._commands.key_name(self._id(name))

    def is_on(self, name: str) -> bool:
        return self._commands[self._id(name)].isChecked()

    def trigger(self, name: str) -> None:
        self._commands[self._id(name)].trigger()

    def colour(self, name: str) -> QColor:
        return colour(name)

    def tell(self, text: str) -> None:
        self._bench.told.emit(text)

    def advise(self, text: str) -> None:
        if text != self.advice:
            self.advice = text
            self.advised.emit()

    def work(self, job: str, task: Callable[[], T], done: Callable[[T], object]) -> None:
        ticket = self._latest[job] = object()

        def arrive(outcome: list[T]) -> None:
            if outcome and self._latest.get(job) is ticket:
                done(outcome[0])

        self._worker.run(lambda: [task()] if self._latest.get(job) is ticket else [], arrive)

    def add_label(self, name: str, *, has_text: bool = False) -> str:
        name = datasets.label_name(name)
        if self._bench.item:
            self._bench.desk.add_label(self._bench.item.view.item, name, has_text=has_text)
        return name

    def scratch_file(self, suffix: str) -> Path:
        desk = self._bench.desk
        return (
            home()
            / "scratch"
            / f"{desk.workspace.store.workspace_id}-{desk.me.id}-{desk.place.dataset_id}{suffix}"
        )

    def add_source(self, name: str, data: bytes, done: Callable[[str], object]) -> None:
        from review.datasets.importing import add_ink

        bench, dataset = self._bench, self._bench.desk.dataset

        def added(item_id: int) -> None:
            bench.open(item_id)
            done("")

        if dataset:
            task = partial(add_ink, bench.desk.actor, dataset, name, data)
            bench.desk.change(task, added, lambda error: done(explain(error)))

    def _id(self, name: str) -> str:
        own = f"{self._domain.key}.{name}" if self._domain else name
        return next(one for one in (own, f"tool.{name}", name) if one in self._commands.table)

    def _change_panel(self) -> None:
        if self.panel:
            # It lives until the next turn of the event loop, and must not hear of another domain.
            self.canvas.disconnect(self.panel)
            self.panel.hide()
            self.panel.deleteLater()
        self.panel = self.canvas.underlay = None
        self._latest.clear()
        self.advise("")
        module = f"annotators.domains.{self._domain.key}.panel" if self._domain else ""
        if module and importlib.util.find_spec(module):
            panel: Panel = importlib.import_module(module).PANEL(self)
            self.panel, self.canvas.underlay = panel, panel.paint_on_canvas
            below = panel.place == "below"
            self.stage.setOrientation(Qt.Orientation.Vertical if below else Qt.Orientation.Horizontal)
            self.stage.addWidget(panel)
            self.stage.setStretchFactor(0, 1)
            self.refresh()

    def _perform(self, action: Action) -> None:
        run, canvas = action.run, self.canvas
        if run is None:
            if self.panel:
                self.panel.perform(action.name)
            return
        self._bench.leaving.emit()
        editor, context = canvas.editor, canvas.context
        before = editor.document

        def done(edit: Edit, _: Report) -> None:
            if editor is canvas.editor and editor.document is before and self._bench.editable:
                self._apply(editor, edit)
            else:
                self.tell(f"“{action.title}” was dropped, because the work has changed meanwhile.")

        if canvas.content.picture is None:
            self.tell("The source is not loaded yet.")
        elif action.slow and canvas.want_detail():
            self._waiting = action
        elif action.slow:
            self.job.start(lambda report: run(before, context, report.progress), done, self._refused)
        else:
            report = Report()
            try:
                done(run(before, context, report.progress), report)
            except InputError as error:
                self._refused(error, report)

    def _perform_waiting(self) -> None:
        if self._waiting:
            self._perform(self._waiting)

    def _apply(self, editor: Editor, edit: Edit) -> None:
        if edit.labels and not self.may_add_labels:
            names = ", ".join(f"“{label.name}”" for label in edit.labels)
            self.tell(f"This needs labels that the dataset lacks. Ask an admin to add {names}.")
            return
        for label in edit.labels:
            self.add_label(label.name, has_text=label.has_text)
        editor.apply(edit.document, edit.selection)
        if edit.drawn:
            self.drawn.emit(edit.drawn)
        if edit.news:
            self.tell(edit.news)

    def _refused(self, error: Exception, _: Report) -> None:
        if isinstance(error, InputError | Cancelled):
            self.tell(explain(error))
        else:
            self._bench.desk.report(error)
