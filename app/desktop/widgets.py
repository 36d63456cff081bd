"""Small building blocks. They all show their text as it is, never as markup."""

import html
from collections.abc import Callable, Sequence
from typing import TypeAlias, TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from app.desktop.icons import set_icon

# None stands for stretch, and a number for a gap.
Part: TypeAlias = QWidget | QLayout | int | None
Margins: TypeAlias = int | tuple[int, int, int, int]
Offer: TypeAlias = tuple[str, Callable[[], object]]
W = TypeVar("W", bound=QWidget)
L = TypeVar("L", bound=QBoxLayout)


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


def icon_label(name: str, tone: str = "muted", size: int = 18) -> QLabel:
    made = QLabel()
    set_icon(made, name, tone, size)
    return made


def tip(text: str) -> str:
    """Tooltips guess whether text is markup, so they are always given markup."""
    return (
        f"<p style='white-space: {'pre' if len(text) < 70 else 'pre-wrap'}'>{html.escape(text)}</p>"
        if text
        else ""
    )


def caption(text: str) -> str:
    """In buttons and menus, & marks a shortcut."""
    return text.replace("&", "&&")


def button(
    text: str, clicked: Callable[[], object] | None = None, *, icon: str = "", role: str = "", about: str = ""
) -> QPushButton:
    made = QPushButton()
    dress(made, text, icon=icon, role=role, about=about)
    if clicked:
        made.clicked.connect(lambda: clicked())
    return made


def dress(made: QPushButton, text: str, *, icon: str, role: str, about: str) -> None:
    styled(made, role).setText(caption(text))
    # A click must leave the keyboard where it was, which is usually the canvas.
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setAutoDefault(False)
    made.setAccessibleName(text or about)
    made.setToolTip(tip(about))
    if icon:
        set_icon(made, icon, "#ffffff" if role == "primary" else "muted")


def check_box(text: str = "", *, checked: bool) -> QCheckBox:
    made = QCheckBox(text)
    made.setChecked(checked)
    return made


def row(*parts: Part, margins: Margins = 0, spacing: int = 8) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, margins, spacing)


def column(*parts: Part, margins: Margins = 0, spacing: int = 8) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, margins, spacing)


def frame(layout: QLayout, role: str = "") -> QFrame:
    made = styled(QFrame(), role)
    made.setLayout(layout)
    return made


def card(title: str, *parts: Part) -> QFrame:
    return frame(column(label(title, "heading"), *parts, margins=16, spacing=10), "card")


def rule(*, upright: bool = False) -> QFrame:
    line = styled(QFrame(), "rule")
    if upright:
        line.setFixedSize(1, 20)
    else:
        line.setFixedHeight(1)
    return line


def scrolling(layout: QLayout) -> QScrollArea:
    area, inside = QScrollArea(), QWidget()
    inside.setObjectName("plain")
    inside.setLayout(layout)
    area.setWidget(inside)
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


def empty(layout: QLayout) -> None:
    while (taken := layout.takeAt(0)) is not None:
        if widget := taken.widget():
            widget.hide()
            widget.deleteLater()
        elif (inner := taken.layout()) is not None:
            empty(inner)


def confirm(parent: QWidget, question: str, detail: str, yes: str, then: Callable[[], object]) -> None:
    box = QMessageBox(parent)
    box.setWindowTitle("Truthmark")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"{question}\n\n{detail}")
    box.addButton(caption(yes), QMessageBox.ButtonRole.AcceptRole).clicked.connect(lambda: then())
    box.setDefaultButton(box.addButton("Cancel", QMessageBox.ButtonRole.RejectRole))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


class Choice(QComboBox):
    """The wheel scrolls whatever is around it, and never changes the value in passing."""

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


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


class Offers(QWidget):
    """A row of buttons that changes with the situation."""

    def __init__(self, *, first_is_primary: bool = False) -> None:
        super().__init__()
        self._first_is_primary = first_is_primary
        self._offers: Sequence[Offer] = ()
        self._row = row()
        self.setLayout(self._row)

    def set_offers(self, offers: Sequence[Offer]) -> None:
        same = [text for text, _ in offers] == [text for text, _ in self._offers]
        self._offers = offers
        self.setVisible(bool(offers))
        if not same:
            empty(self._row)
            for at, (text, _) in enumerate(offers):
                made = button(text, role="primary" if self._first_is_primary and not at else "")
                made.clicked.connect(lambda _=False, at=at: self._offers[at][1]())
                self._row.addWidget(made)


class EmptyState(QWidget):
    """Says why there is nothing, and what to do next."""

    def __init__(self) -> None:
        super().__init__()
        self._icon, self.title, self.text = QLabel(), label(role="title"), label(role="muted", wrap=True)
        self._offers = Offers(first_is_primary=True)
        self.text.setFixedWidth(440)
        for part in (self._icon, self.title, self.text):
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        middle = (self._icon, self.title, row(None, self.text, None), 6, row(None, self._offers, None))
        self.setLayout(column(None, *middle, None, margins=24, spacing=10))

    def present(self, icon: str, title: str, text: str, offers: Sequence[Offer] = ()) -> None:
        set_icon(self._icon, icon, "faint", 56)
        self.title.setText(title)
        self.text.setText(text)
        self._offers.set_offers(offers)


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
