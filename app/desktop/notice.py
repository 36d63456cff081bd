"""A message that floats at the foot of the window and stops nobody's hands."""

from collections.abc import Sequence
from typing import Final

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QLabel, QPushButton, QWidget
from shiboken6 import isValid

from annotators.canvas.parts import TAB_ONLY, label, row, set_tone, styled
from app.desktop.icons import set_icon
from app.desktop.widgets import Offer, Offers, button

_SHOWN_MILLISECONDS: Final = 5000
_MILLISECONDS_A_LETTER: Final = 70
_WIDEST_PIXELS: Final = 560


class Notice(QFrame):
    def __init__(self, parent: QWidget, lift_pixels: int = 4) -> None:
        super().__init__(parent)
        self._lift_pixels = lift_pixels
        self._icon, self.text, self._offers = QLabel(), label(wrap=True), Offers()
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        close = button("", self.hide, icon="close", role="flat", about="Dismiss")
        styled(self, "float").setLayout(
            row(self._icon, self.text, self._offers, close, margins=(12, 6, 6, 6))
        )
        self._timer = QTimer(self, singleShot=True, interval=_SHOWN_MILLISECONDS)
        self._timer.timeout.connect(self.hide)
        self._had_keyboard: QWidget | None = None
        entering = QShortcut(QKeySequence("Shift+F6"), self)
        entering.activated.connect(self._take_keyboard)
        entering.activatedAmbiguously.connect(self._take_keyboard)
        parent.installEventFilter(self)
        self.hide()

    def tell(self, text: str, offers: Sequence[Offer] = ()) -> None:
        self._present(text, offers, "information-outline", "info")
        self._timer.start(max(_SHOWN_MILLISECONDS, _MILLISECONDS_A_LETTER * len(text)))

    def complain(self, text: str, offers: Sequence[Offer] = ()) -> None:
        """Stays until it is dismissed."""
        self._present(text, offers, "alert-circle-outline", "bad")
        self._timer.stop()

    def add(self, text: str, offers: Sequence[Offer] = ()) -> None:
        """As `complain`, under what it shows already."""
        self.complain(text if self.isHidden() else f"{self.text.text()}\n\n{text}", offers)

    def shows(self, text: str, offers: Sequence[Offer]) -> bool:
        return not self.isHidden() and (text, bool(offers)) == (self.text.text(), not self._offers.isHidden())

    def await_keyboard(self) -> None:
        """It then stays, and gives the keyboard back when it goes."""
        self._timer.stop()
        if not self.isAncestorOf(focused := self.window().focusWidget()):
            self._had_keyboard = focused

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.hide()
        else:
            super().keyPressEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self._give_keyboard_back()
        super().hideEvent(event)

    def _take_keyboard(self) -> None:
        self.await_keyboard()
        shown = (one for one in self.findChildren(QPushButton) if one.isVisible())
        first = min(shown, key=lambda one: one.mapTo(self, one.rect().center()).x())
        first.setFocus(Qt.FocusReason.TabFocusReason)

    def _give_keyboard_back(self) -> None:
        before, self._had_keyboard = self._had_keyboard, None
        if before and isValid(before) and self.isAncestorOf(self.window().focusWidget()):
            before.setFocus()

    def _present(self, text: str, offers: Sequence[Offer], icon: str, tone: str) -> None:
        # A key that was meant for the last message must not answer this one.
        self._give_keyboard_back()
        set_icon(self._icon, icon, tone)
        set_tone(self, tone)
        self.text.setText(text)
        self.text.setFixedWidth(min(self.text.fontMetrics().horizontalAdvance(text) + 6, _WIDEST_PIXELS))
        self._offers.set_offers(offers)
        for one in self.findChildren(QPushButton):
            one.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            one.setProperty(TAB_ONLY, True)
        self.show()
        self.raise_()
        self._place()
        # New buttons take part in the layout only once they are shown.
        QTimer.singleShot(0, self, self._place)

    def _place(self) -> None:
        if parent := self.parentWidget():
            self.adjustSize()
            self.move(
                (parent.width() - self.width()) // 2, parent.height() - self.height() - self._lift_pixels
            )
