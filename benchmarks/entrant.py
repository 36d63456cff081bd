"""Runs one program from its own entry point, and one scenario once it has painted an image.

python -m benchmarks.entrant truthmark|labelme SCENARIO PATH FIGURES STARTED_AT

It runs in labelme's environment too. Until that first paint it imports nothing that the program would not.
"""

import sys
import time
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

# Each one's entry point, the module and class that paint its canvas, and whether that holds an image.
_PROGRAMS: dict[str, tuple[str, str, str, Callable[[Any], object]]] = {
    "truthmark": ("app.launch", "annotators.canvas.viewer", "Viewer", lambda it: it.content.picture),
    "labelme": ("labelme.__main__", "labelme._widgets._canvas", "Canvas", lambda it: it.pixmap.width()),
}


class Watcher:
    """An import hook, so that it leaves the order of the program's imports alone."""

    def __init__(self, program: str, scenario: str, figures: str, started_at: float) -> None:
        self.program, self.scenario, self.figures, self.started_at = program, scenario, figures, started_at
        self.paints = 0
        # Wall and CPU time at the end of the latest paint that held an image.
        self.painted_at = (0.0, 0.0)

    def find_spec(
        self, name: str, path: Sequence[str] | None, _: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == _PROGRAMS[self.program][1] else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_watch(module: ModuleType) -> None:
                execute(module)
                self._watch(getattr(module, _PROGRAMS[self.program][2]))

            vars(spec.loader)["exec_module"] = execute_and_watch
        return spec

    def _watch(self, kind: type) -> None:
        paint = vars(kind)["paintEvent"]

        def paint_and_count(canvas: object, event: object) -> None:
            paint(canvas, event)
            if _PROGRAMS[self.program][3](canvas):
                self.paints += 1
                self.painted_at = (time.time(), time.process_time())
                if self.paints == 1:
                    from PySide6.QtCore import QTimer

                    launch = (self.painted_at[0] - self.started_at, self.painted_at[1])
                    QTimer.singleShot(
                        0, lambda: import_module("benchmarks.scenarios").play(self, canvas, launch)
                    )

        kind.paintEvent = paint_and_count  # type: ignore[attr-defined]


def main(program: str, scenario: str, path: str, figures: str, started_at: str) -> None:
    sys.meta_path.insert(0, Watcher(program, scenario, figures, float(started_at)))
    sys.argv = [program, path]
    sys.exit(import_module(_PROGRAMS[program][0]).main())


if __name__ == "__main__":
    main(*sys.argv[1:])
