"""Measures the previews of symmetry in the real window, and prints the table of docs/symmetry.md.

xvfb-run -s "-screen 0 1920x1080x24" .venv/bin/python -m benchmarks.symmetry_window
"""

import os
import statistics
import tempfile
from functools import partial
from itertools import product
from pathlib import Path
from typing import Final

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from annotators.core.document import Document
from annotators.core.geometry import Point
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample, Source
from annotators.domains.symmetry.elements import Axis, Ellipse, Symmetry
from annotators.domains.symmetry.lattice import Lattice, vertices_of
from benchmarks.fixtures import PHOTO_SIZE, photograph
from benchmarks.probe import Figures, Probe
from review.datasets.importing import ImportRequest, import_collection
from review.workflow.workspace import Workspace

_ROUNDS: Final = 3
_AXIS: Final = Axis((1800.0, 200.0), (1900.0, 2300.0), id="axis")
_ELLIPSE: Final = Ellipse((1950.0, 1400.0), (2000.0, 1500.0), (1200.0, 1100.0), fold=6, id="ellipse")


def previews(probe: Probe) -> Figures:
    for mode in ("blend", "flicker", "difference", "none"):
        yield f"An axis' end, {mode}", _frames(probe, _AXIS, _AXIS.end)
        yield f"An ellipse's handle, {mode}", _frames(probe, _ELLIPSE, _ELLIPSE.handles(1)[0].at)
        QTest.keyClick(probe.handle, Qt.Key.Key_B, Qt.KeyboardModifier.ShiftModifier)
    for columns, rows in ((8, 6), (20, 15), (40, 30), (60, 45)):
        side = 3800 / columns
        points = {
            (r, c): (100 + c * side + r, 60 + r * side + c)
            for r, c in product(range(rows + 1), range(columns + 1))
        }
        lattice, middle = Lattice(vertices_of(points), id="lattice"), points[rows // 2, columns // 2]
        yield f"A vertex among {rows * columns:,} tiles", _frames(probe, lattice, middle)
        yield f"Pointing, with {rows * columns:,} tiles selected", probe.sweep(probe.at(*middle))


def _frames(probe: Probe, shape: Symmetry, grip: Point) -> list[float]:
    editor, frames = probe.page.canvas.editor, []
    for _ in range(_ROUNDS):
        editor.apply(Document((shape,)), {shape.id})
        probe.rest(0.3)
        frames += probe.drag(probe.at(*grip), Qt.MouseButton.LeftButton)[0]
        assert editor.document.elements != (shape,)
        assert len(editor.document.elements) == 1
        probe.rest(0.3)
    return frames


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TRUTHMARK_HOME"], path = scratch, Path(scratch, "symmetry.truthmark")
        sample = Sample("photo.jpg", *PHOTO_SIZE, None, Source(partial(bytes, photograph(0))))
        with Workspace.create(path, "designer") as workspace:
            actor = workspace.acting_as("designer")
            import_collection(actor, ImportRequest("photos"), Collection("symmetry", [sample]), Report())
        app = QApplication([])
        probe = Probe(str(path))
        canvas = probe.page.canvas
        print(f"The canvas has {canvas.width()} x {canvas.height()} pixels.\n")
        print("| Dragging | Median, ms | 95th percentile, ms |\n|---|--:|--:|")
        for name, values in previews(probe):
            slow = sorted(values)[int(len(values) * 0.95)]
            print(f"| {name} | {statistics.median(values):.1f} | {slow:.1f} |", flush=True)
        probe.window.close()
        app.quit()


if __name__ == "__main__":
    main()
