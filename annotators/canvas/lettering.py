"""Text in any script: its font, its direction, and typing it through input methods."""

import unicodedata
from typing import Final

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QGuiApplication, QInputMethodEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

_LEAVING_KEYS: Final = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab, Qt.Key.Key_Backtab)
_WATCHED: Final = (QEvent.Type.InputMethod, QEvent.Type.KeyPress, QEvent.Type.FocusAboutToChange)
# By the first word of a character's name.
_FONTS: Final = {
    "ARABIC": "Noto Naskh Arabic or Noto Nastaliq Urdu",
    **dict.fromkeys(("CJK", "HIRAGANA", "KATAKANA", "HANGUL"), "Noto Sans CJK"),
    **dict.fromkeys(("LATIN", "GREEK", "CYRILLIC"), "Noto Sans"),
}


class Lettering(QObject):
    """The member's font for what they transcribe."""

    changed = Signal()
    # Empty and 0 leave the choice to each place.
    family, pixels = "", 0

    def choose(self, family: str, pixels: int) -> None:
        self.family, self.pixels = family, pixels
        self.changed.emit()

    def font(self, usual_pixels: int = 13) -> QFont:
        font = QGuiApplication.font()
        if self.family:
            font.setFamilies([self.family, font.family()])
        font.setPixelSize(self.pixels or usual_pixels)
        return font

    def dress(self, field: QLineEdit, direction: str = "") -> None:
        if field.font() != (font := self.font()):
            field.setFont(font)
        rightwards = direction != "rtl" if direction else not runs_leftwards(field.text())
        if field.property("rightwards") != rightwards:
            field.setProperty("rightwards", rightwards)
            # A line edit follows its first letter, whatever its layout direction. These keys overrule it.
            key = Qt.Key.Key_Direction_L if rightwards else Qt.Key.Key_Direction_R
            field.keyPressEvent(QKeyEvent(QEvent.Type.KeyPress, key, Qt.KeyboardModifier.NoModifier))


class Composer(QObject):
    """Sees to it that what an input method is still composing enters its field once, before that is left."""

    def __init__(self, field: QWidget) -> None:
        super().__init__(field)
        self._field = field
        self._preedit = self._taken = ""
        field.installEventFilter(self)

    def settle(self) -> None:
        if self._preedit and self._field.hasFocus():
            QGuiApplication.inputMethod().commit()
        if text := self._preedit:
            # Not every input method commits when asked, and some do so later.
            event = QInputMethodEvent()
            event.setCommitString(text)
            QCoreApplication.sendEvent(self._field, event)
            self._preedit, self._taken = "", text
            QGuiApplication.inputMethod().reset()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() not in _WATCHED:
            return False
        if isinstance(event, QInputMethodEvent):
            self._preedit = event.preeditString()
            if self._preedit or event.commitString():
                late, self._taken = not self._preedit and event.commitString() == self._taken, ""
                return late
        elif isinstance(event, QKeyEvent) and event.key() not in _LEAVING_KEYS:
            self._taken = ""
        else:
            self.settle()
        return False


def runs_leftwards(text: str) -> bool:
    kinds = () if text.isascii() else map(unicodedata.bidirectional, text)
    return next((kind != "L" for kind in kinds if kind in ("L", "R", "AL")), False)


def isolated(text: str) -> str:
    """For painting: right-to-left text keeps its numbers and stops in place within a left-to-right window."""
    return f"\u2067{text}\u2069" if runs_leftwards(text) else text


def missing_font(text: str, font: QFont) -> str:
    """A sentence, if no installed font has one of its letters."""
    metrics = QFontMetrics(font)
    for letter in () if text.isascii() else sorted(set(text)):
        if letter.isalpha() and not metrics.inFontUcs4(ord(letter)):
            script = unicodedata.name(letter, "").partition(" ")[0]
            wanted = _FONTS.get(script, f"Noto Sans {script.title()}".strip())
            return f"No installed font has U+{ord(letter):04X}. Install {wanted}, and start Truthmark again."
    return ""
