"""A script's characters to click on, for those who have no keyboard layout for it."""

import unicodedata
from typing import Final

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QComboBox, QListWidget, QListWidgetItem, QWidget

from annotators.canvas.lettering import missing_font
from annotators.canvas.parts import column, label, set_tone, tip
from annotators.domains.boxes.languages import main_language
from annotators.domains.boxes.text_checks import ZWJ, ZWNJ, described

# Each script's Unicode block, and the languages that are written in it.
_SCRIPTS: Final = {
    "Devanagari": (range(0x900, 0x980), "hi mr ne sa kok mai doi brx"),
    "Bengali": (range(0x980, 0xA00), "bn as mni"),
    "Gurmukhi": (range(0xA00, 0xA80), "pa"),
    "Gujarati": (range(0xA80, 0xB00), "gu"),
    "Odia": (range(0xB00, 0xB80), "or"),
    "Tamil": (range(0xB80, 0xC00), "ta"),
    "Telugu": (range(0xC00, 0xC80), "te"),
    "Kannada": (range(0xC80, 0xD00), "kn"),
    "Malayalam": (range(0xD00, 0xD80), "ml"),
    "Urdu": (range(0x600, 0x700), "ur ks"),
    "Arabic": (range(0x600, 0x700), "ar fa sd ps"),
}
# Urdu takes its alphabet, signs and digits from all over the Arabic block.
_URDU: Final = (
    *(0x627, 0x622, 0x628, 0x67E, 0x62A, 0x679, 0x62B, 0x62C, 0x686, 0x62D, 0x62E, 0x62F, 0x688, 0x630),
    *(0x631, 0x691, 0x632, 0x698, *range(0x633, 0x63B), 0x641, 0x642, 0x6A9, 0x6AF, 0x644, 0x645, 0x646),
    *(0x6BA, 0x648, 0x624, 0x6C1, 0x6C2, 0x6C3, 0x6BE, 0x621, 0x6CC, 0x626, 0x6D2, 0x6D3),
    *(*range(0x64B, 0x655), 0x670, *range(0x610, 0x615), *range(0x6F0, 0x6FA), 0x6D4, 0x60C, 0x61B, 0x61F),
)
_CELL: Final = QSize(36, 32)


def characters_of(script: str) -> list[str]:
    block = _SCRIPTS[script][0]
    named = (chr(code) for code in (_URDU if script == "Urdu" else block) if unicodedata.name(chr(code), ""))
    dandas = "\u0964\u0965" if block.start >= 0x900 else ""
    return list(dict.fromkeys((ZWJ, ZWNJ, *dandas, *(c for c in named if unicodedata.category(c) != "Cf"))))


def script_for(language: str, text: str) -> str:
    """Empty if neither tells."""
    code = main_language(language)
    letters = (ord(one) for one in text if one.isalpha())
    by_text = (name for letter in letters for name, (block, _) in _SCRIPTS.items() if letter in block)
    return next((name for name, (_, codes) in _SCRIPTS.items() if code in codes.split()), next(by_text, ""))


class Palette(QWidget):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.script, self.keys, self._lack = QComboBox(), QListWidget(), label(wrap=True)
        self._font = QFont()
        self.script.addItems(list(_SCRIPTS))
        self.script.setAccessibleName("Script")
        self.keys.setAccessibleName("Characters")
        self.keys.setViewMode(QListWidget.ViewMode.IconMode)
        self.keys.setMovement(QListWidget.Movement.Static)
        self.keys.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.keys.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.keys.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.keys.setGridSize(_CELL)
        self.keys.setStyleSheet("QListView::item { padding: 0; }")
        # The cursor must stay in the field.
        for part in (self.script, self.keys):
            part.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        set_tone(self._lack, "warn")
        self.setLayout(column(self.script, self._lack, self.keys, margins=(4, 0, 6, 0), spacing=4))
        self.setFixedWidth(7 * _CELL.width() + 28)
        self.script.currentIndexChanged.connect(self._fill)
        # Both, since a quick second press on a character is a double click.
        for signal in (self.keys.itemPressed, self.keys.itemDoubleClicked):
            signal.connect(lambda item: self.chosen.emit(item.data(Qt.ItemDataRole.UserRole)))

    def offer(self, script: str, font: QFont) -> None:
        self._font = QFont(font)
        self._font.setPixelSize(18)
        self.script.setCurrentText(script)
        self._fill()

    def _fill(self) -> None:
        characters, small = characters_of(self.script.currentText()), QFont(self.font())
        small.setPixelSize(9)
        self.keys.clear()
        for character in characters:
            joiner = {ZWJ: "ZWJ", ZWNJ: "ZWNJ"}.get(character)
            base = "◌" if unicodedata.category(character).startswith("M") else ""
            item = QListWidgetItem(joiner or base + character, self.keys)
            item.setFont(small if joiner else self._font)
            item.setSizeHint(_CELL)
            item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            item.setToolTip(tip(described(character)))
            item.setData(Qt.ItemDataRole.UserRole, character)
        # The commonest letters: a font need not have the rare ones.
        letters = [one for one in characters if one.isalpha()]
        self._lack.setText(missing_font("".join(letters[10:20]), self._font))
        self._lack.setVisible(bool(self._lack.text()))
