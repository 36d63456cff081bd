"""The portal's tasks, leaderboards, posts and entrants. Any member can look, and an admin can act."""

from functools import partial
from typing import Any, Final, NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from annotators.canvas.parts import ElidedLabel, column, row
from app.desktop.desk import Desk
from app.desktop.tasks.listing import Listing
from app.desktop.tasks.people_cards import EntrantsCard, PostsCard
from app.desktop.tasks.task_cards import BoardCard, TasksCard
from app.desktop.theme import application
from app.desktop.widgets import button
from review.benchmark.portal import figures, managing, posts, site, tasks
from review.benchmark.portal.figures import Counts
from review.benchmark.portal.posts import Post
from review.benchmark.portal.tasks import Task
from review.workflow.workspace import Workspace
from storage import addresses
from storage.portal.entrants import Entrant

# Entries come from another program, of which nothing tells the window.
_LOOK_MILLISECONDS: Final = 10_000
_NO_LOGIN: Final = "To be served, the portal needs a login of its own."


class _Seen(NamedTuple):
    tasks: list[Task]
    counts: Counts
    entrants: list[Entrant]
    posts: list[Post]
    logins: list[str]


def _look(workspace: Workspace) -> _Seen:
    every = tasks.all_tasks(workspace.store, drafts=True)
    counts = figures.of_portal(workspace.store, every, public_only=False)
    people, written = managing.all_entrants(workspace), posts.listed(workspace.store)
    return _Seen(every, counts, people, written, site.portal_logins(workspace))


class TasksPage(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._seen: _Seen | None = None
        self.tasks, self.board = TasksCard(desk), BoardCard(desk)
        self.posts, self.entrants = PostsCard(desk), EntrantsCard(desk)
        self.serving = ElidedLabel()
        self.login_button = button("The portal’s login…", self._set_login)
        grid = QGridLayout()
        grid.setSpacing(12)
        cards: tuple[Listing[Any], ...] = (self.tasks, self.board, self.posts, self.entrants)
        for at, card in enumerate(cards):
            grid.addWidget(card, *divmod(at, 2))
            grid.setColumnStretch(at % 2, 1)
            grid.setRowStretch(at // 2, 1)
            card.acted.connect(self.refresh)
        self._copy = button("Copy the command", self._copy_command)
        foot = row(self.serving, self._copy, self.login_button)
        foot.setStretchFactor(self.serving, 1)
        self.setLayout(column(grid, foot, margins=16, spacing=10))
        self.login_button.setVisible(desk.workspace.login is not None)
        self.tasks.chosen.connect(lambda: self.board.show_task(self.tasks.current))
        self._timer = QTimer(self, interval=_LOOK_MILLISECONDS)
        self._timer.timeout.connect(self.refresh)
        self._timer.start()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()

    def refresh(self) -> None:
        if self.isVisible():
            self._desk.lister.run(partial(_look, self._desk.workspace), self._adopt)

    def _adopt(self, seen: _Seen) -> None:
        if seen != self._seen:
            self._seen = seen
            self.tasks.show_tasks(seen.tasks, seen.counts)
            self.posts.show_posts(seen.posts, seen.tasks)
            self.entrants.show_entrants(seen.entrants)
            command = self._command(seen.logins)
            self.serving.setText(f"Serve the portal with: {command}" if command else _NO_LOGIN)
            self._copy.setVisible(bool(command))
        self.board.refresh()

    def _command(self, logins: list[str]) -> str:
        workspace = self._desk.workspace
        if workspace.login and not logins:
            return ""
        where = addresses.with_login(workspace.location, logins[0]) if logins else workspace.location
        return f'truthmark serve --db "{where}"'

    def _copy_command(self) -> None:
        if self._seen:
            application().clipboard().setText(self._command(self._seen.logins))

    def _set_login(self) -> None:
        from app.desktop.tasks.small_dialogs import LoginDialog

        dialog = LoginDialog(self, self._desk, self._seen.logins if self._seen else [])
        dialog.accepted.connect(self.refresh)
        dialog.open()
