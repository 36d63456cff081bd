"""Seeded random clicks, drags and keys. Nothing may raise, and what is on screen must be what is stored."""

import os
import random

import pytest
from PySide6.QtCore import Qt

from annotators.core.report import Report
from review.workflow import audit
from review.workflow.workspace import Workspace
from tests.window.scenes import stored

STEPS = int(os.environ.get("TRUTHMARK_RANDOM_STEPS", 250))
KEYS = (
    "R R O P E E A D N S L Return Return Esc Tab Shift+Tab Backspace "
    "Del 1 2 3 G U H K Shift+H T Z V X ] F F8 Left "
    "Shift+Down Ctrl+Right Ctrl+Z Ctrl+Z Ctrl+Y Ctrl+C Ctrl+V Ctrl+X "
    "Ctrl+D Ctrl+A Ctrl+S Ctrl+Return Ctrl+1 Ctrl+1 "
    "Ctrl+2 Ctrl++ Shift+N Shift+U"
)


@pytest.mark.parametrize("seed", [1, 2])
def test_random_use_raises_nothing_and_loses_nothing(ui, team, seed):
    chance, compared = random.Random(seed), 0

    def point():
        x0, y0, x1, y1 = ui.canvas.view.source_area()
        return (chance.uniform(x0 + 2, x1 - 2), chance.uniform(y0 + 2, y1 - 2))

    for step in range(STEPS):
        roll = chance.random()
        if roll < 0.02:
            ui.click(chance.choice(["lead", "designer", "lead", "first"]))
        elif roll < 0.55 or not ui.canvas.isVisible():
            ui.keys(chance.choice(KEYS.split()))
        elif roll < 0.7:
            ui.drag(
                point(),
                point(),
                chance.choice([Qt.KeyboardModifier.NoModifier] * 4 + [Qt.KeyboardModifier.AltModifier]),
            )
        elif roll < 0.75:
            ui.press(point())
            ui.keys(chance.choice(KEYS.split()))
            ui.release(point())
        else:
            chance.choice([ui.tap, ui.tap, ui.hover, ui.double_tap])(point())
        if step % 10 == 0 and ui.bench.shows_own_work:
            ui.keys("Ctrl+S")
            view = stored(team, ui.name, ui.window.view.desk.me.name)
            assert (view.draft.document if view.draft else view.document) == ui.editor.document
            compared += 1
    assert compared
    report = Report()
    with Workspace.open(team) as workspace:
        audit.audit(workspace, report)
    assert report.findings == []
