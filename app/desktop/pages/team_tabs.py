"""The Team page: the members, and the open dataset's figures."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QTabWidget

from app.desktop.commands import Commands
from app.desktop.desk import Desk
from app.desktop.pages.team import TeamPage
from app.desktop.pages.team_figures import MembersFigures, ProgressFigures
from app.desktop.pages.team_loader import FiguresLoader


class TeamTabs(QTabWidget):
    def __init__(self, desk: Desk, commands: Commands, show_items: Callable[[str], object]) -> None:
        super().__init__(documentMode=True)
        self.loader = FiguresLoader(desk)
        self.members = TeamPage(desk, commands, partial(show_items, "stuck"))
        self.progress = ProgressFigures(desk, self.loader, show_items)
        self.quality = MembersFigures(self.loader)
        self.tabBar().setDrawBase(False)
        self.setStyleSheet("QTabWidget::tab-bar { left: 24px; }")
        for title, tab in (("Members", self.members), ("Progress", self.progress), ("Quality", self.quality)):
            self.addTab(tab, title)
        if not desk.alone and any(desk.tally.states[one] for one in ("in-review", "returned", "validated")):
            self.setCurrentWidget(self.progress)
