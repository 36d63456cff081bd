"""Where each program keeps what the scenarios need to see. Both are driven by the same events."""

import os
import time
from typing import Any, Protocol

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QMessageBox, QWidget

# Wall and CPU seconds.
Moment = tuple[float, float]


def now() -> Moment:
    return time.time(), time.process_time()


class Side(Protocol):
    # The area in which the image is shown.
    viewport: QWidget
    search: QLineEdit
    # Time spent waiting for the user, which does not count.
    excused: Moment

    def arm_selection(self) -> None: ...
    def on_canvas(self, x: float, y: float) -> QPoint: ...
    def repaint(self) -> None: ...
    def name(self) -> str:
        """Of the image that the canvas has been given."""

    def is_whole(self) -> bool:
        """Whether the canvas has every pixel of it."""

    def rows(self) -> int: ...
    def shapes(self) -> int: ...
    def is_idle(self) -> bool: ...
    def saver(self) -> tuple[object, str]:
        """The function, by owner and name, after which a kill would no longer lose an edit."""

    def says_saved(self) -> bool: ...


class Truthmark:
    def __init__(self, canvas: Any) -> None:
        self._canvas, self._window = canvas, canvas.window()
        self._page = self._window.view.bench_page
        self.viewport: QWidget = canvas
        self.search: QLineEdit = self._page.items.search
        self.excused: Moment = (0.0, 0.0)

    def arm_selection(self) -> None:
        QTest.keyClick(self._window.windowHandle(), Qt.Key.Key_E)

    def on_canvas(self, x: float, y: float) -> QPoint:
        point: QPointF = self._canvas.view.transform.map(QPointF(x, y))
        return point.toPoint()

    def repaint(self) -> None:
        # Past its cache, so that every box is drawn.
        self._canvas.redraw()

    def name(self) -> str:
        bench = self._page.bench
        return str(bench.item.view.item.name) if bench.item and bench.seen else ""

    def is_whole(self) -> bool:
        return not self._canvas.content.picture.is_first_look

    def rows(self) -> int:
        return int(self._page.items.model.rowCount())

    def shapes(self) -> int:
        return len(self._canvas.editor.document.elements)

    def is_idle(self) -> bool:
        from app.desktop.background import Worker

        return not any(worker.pending for worker in self._window.findChildren(Worker))

    def saver(self) -> tuple[object, str]:
        return self._page.bench.item.journal, "record"

    def says_saved(self) -> bool:
        return not self._page.bench.autosave.unsaved


class Labelme(QObject):
    def __init__(self, canvas: Any) -> None:
        super().__init__()
        self._canvas, self._window = canvas, canvas.window()
        self.viewport: QWidget = canvas.parentWidget()
        self.search: QLineEdit = self._window._docks.file_search
        self.excused: Moment = (0.0, 0.0)
        self._window.installEventFilter(self)
        self._blocked_at = now()

    def arm_selection(self) -> None:
        """It starts in that mode."""

    def on_canvas(self, x: float, y: float) -> QPoint:
        point: QPointF = self._canvas.transform_image_point_to_widget(QPointF(x, y))
        on_screen: QPoint = self._canvas.mapToGlobal(point.toPoint())
        return self.viewport.mapFromGlobal(on_screen)

    def repaint(self) -> None:
        self._canvas.update()

    def name(self) -> str:
        return str(self._window._image_path)

    def is_whole(self) -> bool:
        return True

    def rows(self) -> int:
        return int(self._window._docks.file_list.count())

    def shapes(self) -> int:
        return len(self._canvas.shapes)

    def is_idle(self) -> bool:
        return not self._window._save_writer.is_busy

    def saver(self) -> tuple[object, str]:
        return os, "replace"

    def says_saved(self) -> bool:
        return not self._window._is_changed

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """It asks before it opens a large image."""
        if event.type() == QEvent.Type.WindowBlocked:
            self._blocked_at = now()
            QTimer.singleShot(0, self._agree)
        return False

    def _agree(self) -> None:
        box = QApplication.activeModalWidget()
        assert isinstance(box, QMessageBox)
        next(one for one in box.buttons() if box.buttonRole(one) == QMessageBox.ButtonRole.AcceptRole).click()
        wall, cpu = now()
        self.excused = (wall - self._blocked_at[0], cpu - self._blocked_at[1])
