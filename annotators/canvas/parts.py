"""Layouts and labels that the window and the domains' panels share. Text is never taken for markup."""

import html
from collections.abc import Sequence
from typing import Final, TypeAlias, TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QVBoxLayout,
    QWidget,
)

# None stands for stretch, and a number for a gap.
Part: TypeAlias = QWidget | QLayout | int | None
Margins: TypeAlias = int | tuple[int, int, int, int]
W = TypeVar("W", bound=QWidget)
L = TypeVar("L", bound=QBoxLayout)
# A property of a control that Tab reaches, but that never gets the keyboard because another went away.
TAB_ONLY: Final = "tab_only"


def styled(widget: W, role: str) -> W:
    widget.setProperty("role", role)
    return widget


def set_tone(widget: QWidget, tone: str) -> None:
    if (widget.property("tone") or "") != tone:
        widget.setProperty("tone", tone)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        widget.update()


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    made = styled(QLabel(), role)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wrap)
    return made


def tip(text: str) -> str:
    """Tooltips guess whether text is markup, so they are always given markup."""
    return (
        f"<p style='white-space: {'pre' if len(text) < 70 else 'pre-wrap'}'>{html.escape(text)}</p>"
        if text
        else ""
    )


def row(*parts: Part, margins: Margins = 0, spacing: int = 8) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, margins, spacing)


def column(*parts: Part, margins: Margins = 0, spacing: int = 8) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, margins, spacing)


def frame(layout: QLayout, role: str = "") -> QFrame:
    made = styled(QFrame(), role)
    made.setLayout(layout)
    return made


def rule(*, upright: bool = False) -> QFrame:
    line = styled(QFrame(), "rule")
    if upright:
        line.setFixedSize(1, 20)
    else:
        line.setFixedHeight(1)
    return line


class ElidedLabel(QLabel):
    """One line that gives way when there is no room, and never makes the layout move."""

    def __init__(self, text: str = "", role: str = "muted", width: int = 0) -> None:
        super().__init__()
        self._width = width
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        styled(self, role)

    def sizeHint(self) -> QSize:
        return QSize(self._width, self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
            painter.drawText(self.rect(), self.alignment(), shown)


def _filled(layout: L, parts: Sequence[Part], margins: Margins, spacing: int) -> L:
    layout.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, int):
            layout.addSpacing(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout
