"""Asks how to call a local recogniser, and where its results go."""

import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QLineEdit, QSpinBox, QWidget

from annotators.canvas.parts import label, row
from annotators.core.errors import InputError
from annotators.core.metrics import Metric
from app.desktop.dialogs.base import Dialog
from app.desktop.forms import add_row, form
from app.desktop.path_fields import ask_folder, documents_folder, typed_path
from app.desktop.settings import Settings
from app.desktop.widgets import button
from review.benchmark import running
from review.benchmark.running import Recogniser
from review.home import unused_path

_REMEMBERED = "recogniser"
_HOW = (
    "It is called once for each item, without a shell, with an input and an output file as its last two "
    "arguments, or in place of {input} and {output}. {models} is a folder of the labels' models. It never "
    "gets the truth. It runs with your rights, so run only what you trust."
)


class RunDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        settings: Settings,
        metric: Metric,
        title: str,
        start: Callable[[Recogniser, Path, str], object],
    ) -> None:
        """`start` gets the recogniser, the folder for its results and its name."""
        super().__init__(parent, "Run a recogniser")
        self._settings, self._title, self._start = settings, title, start
        self.command = QLineEdit(placeholderText="python recognise.py --models {models}")
        self.name, self.out = QLineEdit(), QLineEdit()
        self.limit = QSpinBox(
            suffix=" s", minimum=1, maximum=running.MAX_TIME_LIMIT, value=int(running.TIME_LIMIT)
        )
        self.jobs = QSpinBox(minimum=1, maximum=running.MAX_JOBS)
        self.jobs.setToolTip("More than one makes each call slower")
        self.suffix = QLineEdit(metric.result_suffix)
        self.suffix.setFixedWidth(80)
        named = {"Command": self.command, "Results": self.out, "Time limit": self.limit}
        for name, field in (named | {"Calls at once": self.jobs, "Output extension": self.suffix}).items():
            field.setAccessibleName(name)
        self._proposed = ("", "")
        self.command.textChanged.connect(self._propose)
        self.name.textChanged.connect(self._propose)
        self.command.setText("".join(settings.scoring.get(_REMEMBERED, [])[:1]))
        self._propose()
        fields = form()
        add_row(fields, "Command", row(self.command, button("Program…", self._ask_program)))
        add_row(fields, "", label(_HOW, "muted", wrap=True))
        add_row(fields, "Name", self.name)
        add_row(
            fields,
            "Results",
            row(self.out, button("Choose…", partial(ask_folder, self.out, "Choose an empty folder"))),
        )
        more = (label("Calls at once"), self.jobs, 12, label("Output extension"), self.suffix)
        add_row(fields, "Time limit", row(self.limit, label("for each item"), 12, *more, None))
        self.lay_out(fields, None, buttons=[button("Run", self._run, role="primary")])
        self.resize(760, 360)

    def _propose(self) -> None:
        """A name and a folder, for as long as the user has typed no others."""
        words = (word.strip("\"'") for word in self.command.text().split())
        programs = [
            Path(word).stem for word in words if word.lower().endswith((".py", ".jar", ".sh", ".exe"))
        ]
        name = (programs or [Path(word).stem for word in self.command.text().split()[:1]] or ["recogniser"])[
            -1
        ]
        own = self.name.text() not in ("", self._proposed[0]) or self.name.hasFocus()
        out = str(
            unused_path(documents_folder(), f"{self.name.text() if own else name} on {self._title}", "")
        )
        before, self._proposed = self._proposed, (name, out)
        if self.out.text() in ("", before[1]):
            self.out.setText(out)
        if not own:
            self.name.setText(name)

    def _ask_program(self) -> None:
        if chosen := QFileDialog.getOpenFileName(self, "Choose the recogniser")[0]:
            python = (
                [sys.executable or shutil.which("python3") or "python"]
                if chosen.lower().endswith(".py")
                else []
            )
            self.command.setText(running.join_command([*python, chosen]))

    def _run(self) -> None:
        try:
            command = running.split_command(self.command.text())
            recogniser = Recogniser(
                command, self.limit.value(), self.suffix.text().strip(), self.jobs.value()
            )
            running.check_program(recogniser)
            if (out := typed_path(self.out)) is None:
                raise InputError("Choose a folder for the results.")
        except InputError as error:
            self.problem.setText(str(error))
            return
        self._settings.scoring[_REMEMBERED] = [self.command.text()]
        self._start(recogniser, out.absolute(), self.name.text().strip())
        self.accept()
