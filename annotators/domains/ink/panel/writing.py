"""A pad on which a new sample is written. What is on it is kept until it has been added."""

import math
from contextlib import suppress
from datetime import UTC, datetime
from typing import Final

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeySequence, QMouseEvent, QPainter, QPaintEvent, QPolygonF, QShortcut
from PySide6.QtWidgets import QDialog, QLineEdit, QPushButton, QWidget

from annotators.canvas.panel import Host
from annotators.canvas.paper import draw_line
from annotators.canvas.parts import column, label, row, set_tone, styled
from annotators.core.errors import InputError
from annotators.core.files.safely import write_whole
from annotators.core.geometry import Point, clamp, rounded
from annotators.core.ink import Ink, Stroke
from annotators.core.inkml import read_ink, write_ink

_LINE_PIXELS: Final = 70


class Pad(QWidget):
    """Qt turns a pen's events into the mouse's, with their fractions of a pixel."""

    changed = Signal()

    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host = host
        self.strokes: tuple[Stroke, ...] = ()
        self._earlier: list[tuple[Stroke, ...]] = []
        self._open: list[Point] = []
        self.setAccessibleName("Pad")
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setMinimumSize(480, 260)

    def become(self, strokes: tuple[Stroke, ...]) -> None:
        self._earlier.append(self.strokes)
        self.strokes = strokes
        self.changed.emit()
        self.update()

    def undo(self) -> None:
        """Strokes from an earlier sitting go one by one."""
        self.strokes = self._earlier.pop() if self._earlier else self.strokes[:-1]
        self.changed.emit()
        self.update()

    def _at(self, event: QMouseEvent) -> Point:
        return rounded(
            clamp((event.position().x(), event.position().y()), (0, 0, self.width(), self.height()))
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._open = [self._at(event)]
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._open and math.dist(self._open[-1], self._at(event)):
            self._open.append(self._at(event))
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._open and event.button() == Qt.MouseButton.LeftButton:
            self.mouseMoveEvent(event)
            points, self._open = tuple(self._open), []
            self.become((*self.strokes, Stroke(str(len(self.strokes)), points)))

    def paintEvent(self, event: QPaintEvent) -> None:
        colour = self._host.colour
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(colour("accent" if self.hasFocus() else "border"))
            painter.setBrush(colour("surface"))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
            painter.setPen(colour("border"))
            for y in range(_LINE_PIXELS, self.height() - 20, _LINE_PIXELS):
                painter.drawLine(QLineF(16, y + 0.5, self.width() - 16, y + 0.5))
            for points in filter(None, (*(stroke.curve for stroke in self.strokes), self._open)):
                draw_line(painter, QPolygonF([QPointF(x, y) for x, y in points]), colour("text"), 2.4)


class WritingDialog(QDialog):
    def __init__(self, parent: QWidget, host: Host) -> None:
        super().__init__(parent)
        self._host, self._kept = host, host.scratch_file(".inkml")
        self.setWindowTitle("Write a new sample")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.pad, self.news = Pad(host), label(role="muted", wrap=True)
        self.latex = QLineEdit(
            placeholderText="Its LaTeX, if you like. The symbols are then offered in order."
        )
        self.latex.setAccessibleName("LaTeX")
        self._more, self._last = QPushButton("Add, and write another"), styled(QPushButton("Add"), "primary")
        undo, clear, close = QPushButton("Undo"), QPushButton("Clear"), QPushButton("Close")
        for made in (undo, clear, close, self._more):
            # Enter presses the button that has the keyboard, so a click must not bring it there.
            made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._last.setDefault(True)
        foot = row(undo, clear, self.news, close, self._more, self._last)
        foot.setStretchFactor(self.news, 1)
        layout = column(
            label(self.windowTitle(), "title"), self.pad, self.latex, foot, margins=20, spacing=12
        )
        layout.setStretchFactor(self.pad, 1)
        self.setLayout(layout)
        self.resize(1000, 560)
        with suppress(OSError, InputError):
            left = read_ink(self._kept.read_bytes())
            self.pad.strokes = left.strokes
            self.latex.setText(left.latex)
            self._say("This was not added last time.")
        undo.clicked.connect(self.pad.undo)
        QShortcut(QKeySequence.StandardKey.Undo, self, self.pad.undo)
        clear.clicked.connect(lambda: self.pad.become(()))
        close.clicked.connect(self.reject)
        self._more.clicked.connect(lambda: self._add(last=False))
        self._last.clicked.connect(lambda: self._add(last=True))
        self.pad.changed.connect(self._keep)
        self.latex.textEdited.connect(self._keep)
        self.pad.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.pad.setFocus()
        self._enable()

    def reject(self) -> None:
        # It is disabled while it adds, and the answer still needs it.
        if self.isEnabled():
            super().reject()

    def _file(self) -> bytes:
        return write_ink(Ink(self.pad.strokes, self.latex.text().strip().strip("$")))

    def _enable(self) -> None:
        for made in (self._more, self._last):
            made.setEnabled(bool(self.pad.strokes))

    def _say(self, text: str, tone: str = "") -> None:
        self.news.setText(text)
        set_tone(self.news, tone)

    def _keep(self) -> None:
        self._enable()
        self._say("")
        try:
            if self.pad.strokes:
                write_whole(self._kept, self._file())
            else:
                self._kept.unlink(missing_ok=True)
        except OSError as error:
            self._say(f"This is kept nowhere until you add it ({error.strerror}).", "bad")

    def _add(self, *, last: bool) -> None:
        name = f"written/{datetime.now(UTC):%Y-%m-%d-%H%M%S-%f}"[:-3] + ".inkml"

        def done(problem: str) -> None:
            self.setEnabled(True)
            if problem:
                self._say(problem, "bad")
                return
            self.latex.clear()
            self.pad.become(())
            self._say(f"Added {name}.")
            if last:
                self.accept()

        self.setEnabled(False)
        self._host.add_source(name, self._file(), done)
