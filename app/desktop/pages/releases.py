"""The dataset's releases on the Export page, and the ways to make and withdraw one."""

from functools import partial
from typing import Final

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QFrame, QHeaderView, QTreeWidget, QTreeWidgetItem

from annotators.canvas.parts import column, label, row, styled, tip
from app.desktop.desk import Desk
from app.desktop.widgets import button
from app.wording_releases import sizes_summary, state_of
from review.datasets import releases
from review.datasets.releases import Release

_COLUMNS: Final = ("Name", "Made", "Items", "State")


class ReleasesCard(QFrame):
    listed = Signal()
    # A release's name.
    chosen = Signal(str)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        # Newest first.
        self.releases: list[Release] = []
        self.last_export = ""
        self.rows = styled(QTreeWidget(), "boxed")
        self.rows.setRootIsDecorated(False)
        self.rows.setHeaderLabels(_COLUMNS)
        self.rows.setAccessibleName("Releases")
        self.rows.setFixedHeight(132)
        self.rows.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self._none = label(
            "None yet. A release freezes the validated items, for others to cite.", "muted", wrap=True
        )
        self.new_button = button("New release…", self._new)
        self.splits_button = button("Splits…", self._splits)
        self.withdraw_button = button("Withdraw…", self._withdraw)
        self.verify_button = button("Verify an export…", self._verify)
        buttons = row(self.new_button, self.splits_button, self.withdraw_button, None, self.verify_button)
        parts = (label("Releases", "heading"), self._none, self.rows, buttons)
        styled(self, "card").setLayout(column(*parts, margins=16, spacing=10))
        self.rows.itemSelectionChanged.connect(self._selected)
        desk.changed.connect(self._enable)
        desk.items_changed.connect(self.refresh)
        self._fill()

    @property
    def current(self) -> Release | None:
        selected = self.rows.selectedIndexes()
        return self.releases[selected[0].row()] if selected else None

    def select(self, name: str | None) -> None:
        self.rows.blockSignals(True)
        for at, release in enumerate(self.releases):
            if line := self.rows.topLevelItem(at):
                line.setSelected(release.name == name)
        self.rows.blockSignals(False)
        self._enable()

    def refresh(self, then_choose: str = "") -> None:
        dataset = self._desk.dataset

        def arrive(found: list[Release]) -> None:
            if dataset and dataset.id == self._desk.place.dataset_id:
                self._adopt(found[::-1])
                if then_choose:
                    self.chosen.emit(then_choose)

        if self.releases and not (dataset and dataset.id == self.releases[0].dataset_id):
            self._adopt([])
        if dataset and self.isVisible():
            self._desk.lister.run(partial(releases.all_of, self._desk.workspace, dataset), arrive)

    def _adopt(self, found: list[Release]) -> None:
        if found != self.releases:
            self.select(None)
            self.releases = found
            self._fill()
            self.listed.emit()

    def _fill(self) -> None:
        # Rows go one by one, and the selection would move on to those that are left.
        self.rows.blockSignals(True)
        self.rows.clear()
        self.rows.blockSignals(False)
        for one in self.releases:
            line = QTreeWidgetItem(
                [one.name, f"{one.time.astimezone():%d %b %Y}", f"{one.size:,}", state_of(one)]
            )
            line.setToolTip(2, tip(sizes_summary(one.splits)))
            line.setToolTip(3, tip(state_of(one)))
            self.rows.addTopLevelItem(line)
        self.rows.setVisible(bool(self.releases))
        self._none.setVisible(not self.releases)
        self._enable()

    def _selected(self) -> None:
        self.chosen.emit(self.current.name if self.current else "")

    def _enable(self) -> None:
        desk, current = self._desk, self.current
        in_use, may = bool(desk.dataset and not desk.dataset.archived), desk.holds("admin", "contributor")
        self.new_button.setEnabled(in_use and may)
        self.splits_button.setEnabled(in_use and (may or desk.holds("designer")))
        self.withdraw_button.setEnabled(may and current is not None and not current.withdrawal)

    def _open(self, dialog: QDialog) -> None:
        dialog.finished.connect(lambda: self.refresh())
        dialog.open()

    def _new(self) -> None:
        from app.desktop.dialogs.releasing import ReleaseDialog

        if self._desk.dataset:
            dialog = ReleaseDialog(self, self._desk, self._desk.dataset, self.releases[::-1])
            dialog.made.connect(lambda release: self.refresh(release.name))
            self._open(dialog)

    def _splits(self) -> None:
        from app.desktop.dialogs.splitting import SplitsDialog

        if self._desk.dataset:
            SplitsDialog(self, self._desk, self._desk.dataset).open()

    def _withdraw(self) -> None:
        from app.desktop.dialogs.releasing import WithdrawDialog

        if self.current:
            self._open(WithdrawDialog(self, self._desk, self.current))

    def _verify(self) -> None:
        from app.desktop.dialogs.releasing import VerifyDialog

        VerifyDialog(self, self.last_export).open()
