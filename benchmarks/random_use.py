"""Random use of the real window in one domain. Prints the figures of docs/endurance.md.

xvfb-run -a -s "-screen 0 1366x768x24" .venv/bin/python -m benchmarks.random_use boxes [STEPS [SEED [VISIT]]]

The workspace is reopened after every VISIT steps. The run fails on a fault, or if memory does not level off.
"""

import logging
import os
import random
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Final

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QColorDialog, QFileDialog

from annotators.core.document import Document
from annotators.core.domain import Domain
from annotators.core.report import Report
from annotators.domains import domain_named
from app.desktop.background import explain
from app.desktop.mishaps import catch_all
from app.desktop.start import prepare
from app.heap import share_one_heap
from benchmarks.random_hands import Hands
from benchmarks.random_ledger import Ledger
from benchmarks.random_memory import Gauge, verdict
from review.datasets.demo_predictions import stage_predictions
from review.datasets.importing import ImportRequest, import_collection
from review.workflow import datasets, members
from review.workflow.workspace import Workspace

_ITEMS: Final = 48


class Run(logging.Handler):
    """Also hears of every unexpected error, since the window logs those of all its threads."""

    def __init__(self, folder: Path, domain: Domain, seed: int, item_count: int = _ITEMS) -> None:
        super().__init__(logging.ERROR)
        self._path = folder / "random.truthmark"
        self._truths = _stage(self._path, domain, item_count)
        self.ledger = Ledger(self._count_edit)
        self.faults = self.ledger.faults
        self.steps, self.used, self.edits = Counter[str](), Counter[str](), Counter[str]()
        self.window = prepare(None, None)
        self.window.setGeometry(0, 0, 1366, 768)
        QTest.qWaitForWindowExposed(self.window)
        self.hands = Hands(self.window, domain, random.Random(f"{domain.key} {seed}"))
        self._command = ""
        self._edited = 0
        for command_id in self.window.commands.table:
            self.window.commands[command_id].triggered.connect(partial(self._count_command, command_id))
        # These two wait for an answer inside the call that opens them.
        self._closer = QTimer(self.window, interval=200)
        self._closer.timeout.connect(_close_native_dialog)
        self._closer.start()

    def visit(self, steps: int, after_step: Callable[[], object] = lambda: None) -> None:
        """Opens the workspace, works, closes it without saving first, and compares."""
        self.window.open_path(self._path, "lead")
        self.hands.settle()
        bench, canvas = self.hands.page.bench, self.hands.page.canvas
        self.ledger.watch(bench)
        for _ in range(steps):
            self.hands.truth = self._truths.get(bench.shown.name if bench.shown else "", Document())
            self._command, self._edited, tool = "", 0, f"tool.{canvas.tool.name}"
            try:
                kind = self.hands.step()
            except TimeoutError:
                raise
            except Exception as error:
                # PySide hands the error of an event's handler to whoever sent the event.
                kind = "fault"
                explain(error)
                self.hands.settle()
            self.steps[kind] += 1
            if self._edited:
                self.edits[self._command or (tool if kind in ("click", "drag") else kind)] += 1
            after_step()
        self.hands.put_down()
        self.window.close_workspace()
        self.hands.settle()
        self.ledger.compare_with(self._path)

    def end(self) -> None:
        self.window.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def emit(self, record: logging.LogRecord) -> None:
        trace = (
            "".join(traceback.format_exception(*record.exc_info)) if record.exc_info else record.getMessage()
        )
        self.faults.append(f"At step {self.steps.total()}: {trace}")
        print(self.faults[-1], file=sys.stderr, flush=True)

    def _count_edit(self) -> None:
        self._edited += 1

    def _count_command(self, command_id: str) -> None:
        self._command = command_id
        self.used[command_id] += 1
        if command_id == "discard":
            self.ledger.note_discarding()


def _close_native_dialog() -> None:
    if isinstance(dialog := QApplication.activeModalWidget(), QFileDialog | QColorDialog):
        dialog.reject()


def _stage(path: Path, domain: Domain, count: int) -> dict[str, Document]:
    """A third of the items are bare, a third hold their truth, and a third a model's suggestions.

    Half of those with their truth wait for review.
    """
    kinds = (domain.examples, *domain.more_examples)
    with Workspace.create(path, "lead") as workspace:
        lead, truths = workspace.acting_as("lead"), dict[str, Document]()
        members.add_member(lead, "second", ["designer", "validator"])
        for examples in (make(count // len(kinds)) for make in kinds):
            samples = list(examples.samples)
            mixed = [replace(one, document=None) if at % 3 else one for at, one in enumerate(samples)]
            import_collection(
                lead, ImportRequest("random", quorum=1), replace(examples, samples=mixed), Report()
            )
            submitted = replace(examples, samples=samples[3::6])
            import_collection(lead, ImportRequest("random", submit=True), submitted, Report())
            stage_predictions(lead, datasets.named(workspace, "random"), samples[2::3])
            truths |= {one.name: one.document or Document() for one in samples}
        return truths


def _tell(run: Run) -> None:
    hands, ledger = run.hands, run.ledger
    print("Steps:", ", ".join(f"{kind} {count:,}" for kind, count in run.steps.most_common()))
    print(f"Steps that changed a document: {run.edits.total():,}")
    print(f"Compared: {ledger.returns:,} on returning, {ledger.stored:,} after closing")
    offered = [one for menu in hands.commands.values() for one in menu]
    missed = [one for one in offered if not run.used[one]]
    print(f"Commands run: {len(offered) - len(missed)} of {len(offered)}. Not run: {', '.join(missed)}")
    print("\n| Tool or action | Run | Changed a document |\n|---|---|---|")
    for one in hands.tools + hands.actions:
        print(f"| {one} | {run.used[one]} | {run.edits[one]} |")
    print(f"\nCPU: {time.process_time():.0f} s. Faults: {len(run.faults)}", *run.faults, sep="\n")


def main(domain_key: str, steps: int = 10_000, seed: int = 1, steps_a_visit: int = 1000) -> int:
    share_one_heap()
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    _application = QApplication(["truthmark"])
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TRUTHMARK_HOME"] = str(Path(folder, "home"))
        run = Run(Path(folder), domain_named(domain_key), seed)
        catch_all(run.window.notice)
        logging.getLogger("truthmark").addHandler(run)
        gauge = Gauge(run.window)
        while left := steps - run.steps.total():
            run.visit(min(left, steps_a_visit), gauge.count_step)
        run.end()
    _tell(run)
    level, sentence = verdict(gauge.rows)
    print(sentence)
    return bool(run.faults) or not level


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], *map(int, sys.argv[2:])))
