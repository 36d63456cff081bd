"""Light and dark."""

import html
import json
from collections.abc import Mapping
from functools import cache
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from annotators.canvas.content import Colours
from resources import FOLDER

_ROLES = {
    QPalette.ColorRole.Window: "window",
    QPalette.ColorRole.Base: "surface",
    QPalette.ColorRole.AlternateBase: "window",
    QPalette.ColorRole.Button: "raised",
    QPalette.ColorRole.ToolTipBase: "raised",
    QPalette.ColorRole.Highlight: "button",
    QPalette.ColorRole.Link: "accent",
    QPalette.ColorRole.PlaceholderText: "muted",
}
_TEXT_ROLES = (QPalette.ColorRole.WindowText, QPalette.ColorRole.Text, QPalette.ColorRole.ButtonText)


def application() -> QApplication:
    running = QApplication.instance()
    assert isinstance(running, QApplication)
    return running


def apply_theme(choice: str, window: QWidget | None = None) -> None:
    """`choice` is "light", "dark" or "system".

    The style sheet goes on `window`, and holds for all that descends from it. One on the application
    makes Qt style a new widget again each time that it, or anything around it, is put into a layout.
    """
    app = application()
    if choice not in ("light", "dark"):
        choice = "dark" if app.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"
    if app.property("theme") != choice:
        _set_palette(app, choice)
    if (window or app).styleSheet() != _sheet(choice):
        (window or app).setStyleSheet(_sheet(choice))


def _set_palette(app: QApplication, choice: str) -> None:
    if app.property("theme") is None:
        app.setStyle("Fusion")
        font = app.font()
        font.setPixelSize(13)
        app.setFont(font)
    app.setProperty("theme", choice)
    palette = QPalette(colour("raised"), colour("window"))
    for role, name in _ROLES.items():
        palette.setColor(role, colour(name))
    for role in _TEXT_ROLES:
        palette.setColor(role, colour("text"))
        palette.setColor(QPalette.ColorGroup.Disabled, role, colour("faint"))
    palette.setColor(QPalette.ColorRole.HighlightedText, QColor("white"))
    app.setPalette(palette)


@cache
def _sheet(theme: str) -> str:
    sheet = Template((FOLDER / "themes" / "window.qss").read_text(encoding="utf-8"))
    return sheet.safe_substitute(_colours(theme), icons=(FOLDER / "icons").as_posix())


def colour(name: str) -> QColor:
    """One of the theme's colours by name, or any other as #rrggbb."""
    return QColor(_colours(application().property("theme") or "light").get(name, name))


def canvas_colours() -> Colours:
    return Colours(*map(colour, ("surround", "button", "surface", "text")))


def shaded(tone: str, text: str) -> str:
    """Plain text as markup, in one of the theme's colours."""
    return f"<span style='color: {colour(tone).name()}; white-space: pre-wrap'>{html.escape(text)}</span>"


@cache
def _colours(theme: str) -> Mapping[str, str]:
    return dict(json.loads((FOLDER / "themes" / f"{theme}.json").read_text(encoding="utf-8")))
