"""Small building blocks. They all show their text as it is, never as markup."""

from collections.abc import Callable, Iterable, Sequence
from typing import Final, TypeAlias, TypeVar

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QCheckBox,
    QComboBox,
    QDialog,
    QFrame,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QWidget,
)
from shiboken6 import isValid

from annotators.canvas.parts import Part, column, frame, label, row, styled, tip
from app.desktop.icons import set_icon
from resources import FOLDER

Field = TypeVar("Field", bound=QLineEdit)
Offer: TypeAlias = tuple[str, Callable[[], object]]
# For the models of lists and tables.
Index: TypeAlias = QModelIndex | QPersistentModelIndex
ROOT: Final = QModelIndex()
Role: TypeAlias = Qt.ItemDataRole
LEFT: Final = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT: Final = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def icon_label(name: str, tone: str = "muted", size: int = 18) -> QLabel:
    made = QLabel()
    set_icon(made, name, tone, size)
    return made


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


def select(box: QComboBox, value: object) -> None:
    """The option with this value, or else the first."""
    box.setCurrentIndex(max(box.findData(value), 0))


def refill(box: QComboBox, options: Iterable[tuple[str, object]], wanted: object) -> None:
    box.clear()
    for text, value in options:
        box.addItem(text, value)
    select(box, wanted)


def clearable(field: Field) -> Field:
    """With our own icon: looking for the desktop's can take 30,000 system calls."""
    icon = (FOLDER / "icons" / "clear.svg").as_posix()
    field.setStyleSheet(f'QLineEdit {{ lineedit-clear-button-icon: url("{icon}"); }}')
    field.setClearButtonEnabled(True)
    return field


def card(title: str, *parts: Part) -> QFrame:
    return frame(column(label(title, "heading"), *parts, margins=16, spacing=10), "card")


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
    asking = Confirmation(parent, question, detail, yes)
    asking.accepted.connect(lambda: then())
    asking.open()


def explain_empty(view: QAbstractItemView, text: str) -> None:
    """Shows the text while the view, which has its model already, has no rows."""
    note, model = label(text, "muted", wrap=True), view.model()
    note.setAlignment(Qt.AlignmentFlag.AlignCenter)
    note.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    view.viewport().setLayout(column(note, margins=8))

    def follow() -> None:
        # A list clears itself as it is destroyed.
        if isValid(note) and isValid(model):
            note.setHidden(model.rowCount() > 0)

    for signal in (model.modelReset, model.rowsInserted, model.rowsRemoved):
        signal.connect(follow)
    follow()


class Confirmation(QDialog):
    """The keyboard begins on Cancel, so that Enter out of habit does no harm."""

    def __init__(self, parent: QWidget, question: str, detail: str, yes: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Truthmark")
        self.setAccessibleDescription(f"{question}\n\n{detail}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        buttons = (button("Cancel", self.reject), button(yes, self.accept, role="primary"))
        texts = (label(question, "title", wrap=True), label(detail, wrap=True))
        self.setLayout(column(*texts, row(None, *buttons), margins=20, spacing=12))
        self.resize(520, self.heightForWidth(520))
        for one in buttons:
            one.setAutoDefault(True)
        buttons[0].setFocus()

    def text(self) -> str:
        return self.accessibleDescription()


class Choice(QComboBox):
    """The wheel scrolls whatever is around it, and never changes the value in passing."""

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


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
