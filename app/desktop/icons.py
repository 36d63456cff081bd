"""Icons, from the Material Design font that QtAwesome ships.

The font is read directly: importing QtAwesome loads every Qt module and twelve fonts, a fifth of start-up.
"""

import importlib.util
from functools import cache, lru_cache
from pathlib import Path

import msgspec
from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QFont, QFontDatabase, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QAbstractButton, QLabel

from app.desktop.theme import application, colour


def glyph(name: str, tone: str = "muted", size: int = 18, gap: int = 0) -> QPixmap:
    return _rendered(name, colour(tone).name(), size, gap, application().devicePixelRatio())


def icon(name: str, tone: str = "muted", size: int = 18, gap: int = 0) -> QIcon:
    made = QIcon(glyph(name, tone, size, gap))
    made.addPixmap(glyph(name, "faint", size, gap), QIcon.Mode.Disabled)
    made.addPixmap(glyph(name, tone, size, gap), QIcon.Mode.Selected)
    made.addPixmap(glyph(name, "accent", size, gap), QIcon.Mode.Normal, QIcon.State.On)
    return made


def set_icon(widget: QAbstractButton | QLabel, name: str, tone: str = "muted", size: int = 18) -> None:
    """The icon follows the theme from then on."""
    widget.setProperty("glyph", f"{name} {tone} {size}")
    if isinstance(widget, QLabel):
        widget.setPixmap(glyph(name, tone, size))
    else:
        # Qt leaves next to no room between a button's icon and its text.
        gap = 4 if widget.text() else 0
        widget.setIcon(icon(name, tone, size, gap))
        widget.setIconSize(QSize(size + gap, size))


def recolour_icons() -> None:
    for widget in application().allWidgets():
        if isinstance(widget, QAbstractButton | QLabel) and widget.property("glyph"):
            name, tone, size = widget.property("glyph").split()
            set_icon(widget, name, tone, int(size))


@lru_cache(maxsize=1024)
def _rendered(name: str, hex_colour: str, size: int, gap: int, ratio: float) -> QPixmap:
    family, codes = _font()
    pixmap = QPixmap(round((size + gap) * ratio), round(size * ratio))
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    font = QFont(family)
    font.setPixelSize(size)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    with QPainter(pixmap) as painter:
        painter.setFont(font)
        painter.setPen(colour(hex_colour))
        painter.drawText(QRect(0, 0, size, size), Qt.AlignmentFlag.AlignCenter, chr(int(codes[name], 16)))
    return pixmap


@cache
def _font() -> tuple[str, dict[str, str]]:
    package = importlib.util.find_spec("qtawesome")
    assert package is not None
    fonts = Path(str(package.origin)).parent / "fonts"
    loaded = QFontDatabase.addApplicationFont(str(next(fonts.glob("materialdesignicons6-*.ttf"))))
    codes = msgspec.json.decode(
        next(fonts.glob("materialdesignicons6-*.json")).read_bytes(), type=dict[str, str]
    )
    return QFontDatabase.applicationFontFamilies(loaded)[0], codes
