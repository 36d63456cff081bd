"""The first thing that a new user sees."""

from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QLabel, QPushButton, QStackedLayout, QWidget

from annotators.canvas.parts import ElidedLabel, column, frame, label, row, tip
from annotators.domains import all_domains
from app.desktop.commands import Commands
from app.desktop.settings import Place
from app.desktop.widgets import Choice, button, empty, icon_label
from resources import FOLDER

_MOST_SHOWN = 5


class StartPage(QWidget):
    def __init__(self, commands: Commands, open_workspace: Callable[[str], object]) -> None:
        super().__init__()
        self._commands, self._open_workspace = commands, open_workspace
        self._places: Sequence[Place] = ()
        self._busy = False
        self.domain = Choice()
        self.domain.setAccessibleName("Domain")
        self.domain.addItem("What its files hold, or else boxes", None)
        for key, domain in all_domains().items():
            self.domain.addItem(domain.title, key)
        self._recent = column(spacing=2)
        opening = label("Opening…", "muted")
        opening.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._faces = QStackedLayout(self)
        self._faces.addWidget(opening)

    def set_busy(self, busy: bool) -> None:
        self._busy = busy
        self._refresh()

    def show_recent(self, places: Sequence[Place]) -> None:
        self._places = places
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        """The choices are made when they are first seen, since most launches go straight to a workspace."""
        shown = self.isVisible() and not self._busy
        if shown:
            if self._faces.count() == 1:
                self._faces.addWidget(self._choices())
            self._list_recent()
        self._faces.setCurrentIndex(int(shown))

    def _choices(self) -> QWidget:
        commands, logo = self._commands, QLabel()
        logo.setPixmap(QIcon(str(FOLDER / "icons" / "truthmark.svg")).pixmap(QSize(56, 56)))
        name = column(
            label("Truthmark", "hero"), label("Ground truth that others can trust.", "muted"), spacing=0
        )
        tiles = row(spacing=12)
        for command_id, icon, title, text in (
            (
                "open_folder",
                "folder-image",
                "Open a folder",
                "Images or ink, annotated or not. Or drop it on this window.",
            ),
            (
                "new_workspace",
                "account-group-outline",
                "New workspace",
                "One file for a team’s members, datasets and history.",
            ),
            ("connect", "server-network", "Team server", "Work with others on a PostgreSQL database."),
            (
                "demo",
                "play-circle-outline",
                "Try the demo",
                "Every domain, with work in every state.",
            ),
        ):
            tiles.addWidget(_tile(commands.button(command_id, role="tile"), icon, title, text))
        purpose = row(label("Open a folder for", "muted"), self.domain, None)
        heading = row(
            label("Recent workspaces", "section"),
            None,
            commands.button("open_connection", "Open a connection file…"),
            commands.button("open_workspace", "Open another…"),
        )
        content = frame(
            column(row(logo, name, None, spacing=16), 22, tiles, 4, purpose, 14, heading, self._recent)
        )
        content.setFixedWidth(900)
        return frame(column(None, row(None, content, None), None, 30))

    def _list_recent(self) -> None:
        empty(self._recent)
        for place in self._places[:_MOST_SHOWN]:
            self._recent.addWidget(self._recent_button(place.path))
        if not self._places:
            self._recent.addWidget(label("None yet. Open a folder to start drawing.", "muted"))

    def _recent_button(self, location: str) -> QPushButton:
        if "://" in location:
            parts = urlsplit(location)
            title, where, icon = unquote(parts.path[1:]), unquote(parts.netloc), "server-network"
        else:
            title, where, icon = Path(location).stem, str(Path(location).parent), "database-outline"
        made = button("", lambda: self._open_workspace(location), role="flat", about=title)
        made.setToolTip(tip(location))
        name, folder = ElidedLabel(title, "", width=220), ElidedLabel(where)
        inside = row(icon_label(icon), name, folder, margins=(8, 0, 8, 0))
        inside.setStretchFactor(folder, 1)
        made.setLayout(inside)
        made.setFixedHeight(34)
        return made


def _tile(tile: QPushButton, icon: str, title: str, text: str) -> QPushButton:
    parts = (icon_label(icon, "accent", 30), label(title, "heading"), label(text, "muted", wrap=True))
    tile.setLayout(column(*parts, None, margins=18, spacing=6))
    tile.setFixedSize(216, 156)
    return tile
