"""Workspaces of ink for the window's tests, and gestures on it."""

from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from annotators.core.report import Report
from annotators.domains.ink.elements import Symbol
from review.datasets.files import ReadRequest
from review.datasets.importing import ImportRequest, run_import
from review.workflow import datasets, members
from review.workflow.workspace import Workspace
from tests.window.driver import LEFT, NONE


def make_ink_team(path, folder=None, labels=None):
    with Workspace.create(path, "lead") as workspace:
        lead = workspace.acting_as("lead")
        for name, role in (("designer", "designer"), ("first", "validator"), ("second", "validator")):
            members.add_member(lead, name, [role])
        datasets.create(lead, "math", "ink", labels=labels)
        if folder:
            run_import(lead, ImportRequest("math"), ReadRequest(folder), Report())
    return path


def panel(ui):
    return ui.page.extras.panel


def hint(ui):
    return ui.page.status.hint.text()


def proposal(ui):
    return [int(stroke) for stroke in panel(ui).naming.proposal]


def named(ui):
    """Each symbol as its class and the numbers of its strokes, in writing order."""
    symbols = sorted(ui.editor.document.of_kind(Symbol), key=lambda symbol: int(symbol.strokes[0]))
    return [(symbol.label, *map(int, symbol.strokes)) for symbol in symbols]


def on(ui, stroke):
    """A point of the stroke, away from its middle, where others cross it."""
    points = ui.canvas.ink.strokes[stroke].points
    return points[len(points) // 5]


def trace(ui, *points, held=NONE):
    ui.press(points[0], held)
    for point in points[1:-1]:
        ui.hover(point)
    ui.release(points[-1], held)


def scribble(ui, at):
    """A stroke of 60 pixels down the writing pad."""
    handle, start = ui.dialog.windowHandle(), ui.dialog.pad.mapTo(ui.dialog, at)
    QTest.mousePress(handle, LEFT, NONE, start)
    QTest.mouseMove(handle, start + QPoint(0, 60))
    QTest.mouseRelease(handle, LEFT, NONE, start + QPoint(0, 60))
    ui.settle()
