"""The bar across the window: dataset, pages, the page's main buttons, and who is acting."""

from functools import partial
from itertools import accumulate
from typing import Final

from PySide6.QtCore import QEvent, QRect, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QFrame, QMenu, QPushButton, QWidget

from annotators.canvas.parts import label, row, rule, set_tone, styled, tip
from annotators.core.labels import colour_for
from app.desktop.commands import Commands
from app.desktop.desk import Desk
from app.desktop.theme import application
from app.desktop.widgets import Choice, button, caption, empty
from review.workflow.members import in_order
from storage.records import Member

PAGES: Final = ("annotate", "review", "team", "export", "search", "score")
_MOST_FACES: Final = 5
_FACE_PIXELS: Final = 24
_MORE_PIXELS: Final = 46


class TopBar(QFrame):
    def __init__(self, desk: Desk, commands: Commands, main_buttons: QWidget) -> None:
        super().__init__()
        self._desk = desk
        self.datasets = Choice()
        # It gives way on a small screen, where a team's faces and the verdict buttons need the room.
        self.datasets.setMinimumWidth(110)
        self.datasets.setMaximumWidth(196)
        self.datasets.setAccessibleName("Dataset")
        self.datasets.setPlaceholderText("No dataset yet")
        self.datasets.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.datasets.activated.connect(lambda at: desk.open_dataset(self.datasets.itemData(at)))
        self._tabs = {page: commands.button(f"page.{page}", page.title(), role="tab") for page in PAGES}
        for tab in self._tabs.values():
            tab.setCheckable(True)
        self._faces = row(spacing=0)
        self._own: QPushButton | None = None
        self._others: dict[int, QPushButton] = {}
        self.more = button("+0", role="flat", about="Switch to another member")
        self.more.setFixedWidth(_MORE_PIXELS)
        self._menu = QMenu(self.more)
        self.more.setMenu(self._menu)
        self._members = row(self._faces, self.more, spacing=0)
        self._shown: object = None
        adding = commands.button("import", icon="folder-plus-outline")
        self._offline = label("Offline", "chip")
        self._offline.setFixedHeight(24)
        set_tone(self._offline, "warn")
        self._offline.hide()
        desk.link.changed.connect(self._show_link)
        parts = (
            self.datasets,
            adding,
            4,
            row(*self._tabs.values(), spacing=0),
            None,
            self._offline,
            main_buttons,
        )
        layout = row(*parts, 4, rule(upright=True), self._members, margins=(8, 0, 8, 0), spacing=4)
        layout.setStretchFactor(self.datasets, 1000)
        styled(self, "bar").setLayout(layout)
        desk.changed.connect(self._refresh)
        desk.tallied.connect(self._show_waiting)
        self._refresh()

    def show_page(self, page: str) -> None:
        for name, tab in self._tabs.items():
            tab.setChecked(name == page)

    def _show_link(self) -> None:
        self._offline.setVisible(self._desk.link.offline)

    def _show_waiting(self) -> None:
        waiting = self._desk.tally.judgeable
        self._tabs["review"].setText(f"Review ({waiting:,})" if waiting else "Review")

    def _refresh(self) -> None:
        desk = self._desk
        self._tabs["review"].setVisible(not desk.alone)
        self.datasets.clear()
        for dataset in sorted(desk.overview.datasets, key=lambda one: one.archived):
            self.datasets.addItem(dataset.name + (" (archived)" if dataset.archived else ""), dataset.id)
        self.datasets.setCurrentIndex(self.datasets.findData(desk.place.dataset_id))
        if self._shown != (desk.overview.members, desk.me):
            self._shown = (desk.overview.members, desk.me)
            self._show_members()

    def _show_members(self) -> None:
        me = self._desk.me
        # On a server, each member is their own login.
        active = (
            [me] if self._desk.link.remote else [one for one in self._desk.overview.members if one.active]
        )
        faces = active[:_MOST_FACES] if me in active[:_MOST_FACES] else [*active[: _MOST_FACES - 1], me]
        empty(self._faces)
        self._others = {}
        for member in faces:
            made = self._face_button(member, member == me)
            self._faces.addWidget(made)
            if member == me:
                self._own = made
            else:
                self._others[member.id] = made
        self._menu.clear()
        for member in (one for one in active if one != me):
            switch = partial(self._desk.switch_member, member.id)
            self._menu.addAction(_face(member), caption(member.name), switch).setData(member.id)
        self._fit()

    def minimumSizeHint(self) -> QSize:
        """Other members' faces give way, so that they never push the window off a small screen."""
        hint = super().minimumSizeHint()
        return QSize(self._width_without_others() + _MORE_PIXELS * bool(self._others), hint.height())

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._fit()
        return handled

    def _width_without_others(self) -> int:
        own = self._own.sizeHint().width() if self._own else 0
        return super().minimumSizeHint().width() - self._members.minimumSize().width() + own

    def _fit(self) -> None:
        """Whoever finds no room is in the menu."""
        room, entries = self.width() - self._width_without_others(), self._menu.actions()
        widths = [face.sizeHint().width() for face in self._others.values()]
        if len(entries) > len(widths) or sum(widths) > room:
            room -= _MORE_PIXELS
        shown = {one for one, end in zip(self._others, accumulate(widths), strict=True) if end <= room}
        for member_id, face in self._others.items():
            face.setVisible(member_id in shown)
        for entry in entries:
            entry.setVisible(entry.data() not in shown)
        self.more.setText(f"+{len(entries) - len(shown)}")
        self.more.setVisible(len(entries) > len(shown))

    def _face_button(self, member: Member, is_me: bool) -> QPushButton:
        name = self.fontMetrics().elidedText(member.name, Qt.TextElideMode.ElideRight, 110) if is_me else ""
        roles = in_order(member.roles)
        if is_me and len(roles) == 1 and roles[0] not in name.casefold():
            name += f", {roles[0]}"
        made = button(f" {name}  " if name else "", role="member")
        made.setIcon(_face(member))
        made.setIconSize(QSize(_FACE_PIXELS, _FACE_PIXELS))
        made.setAccessibleName(member.name)
        made.setToolTip(
            tip(f"{'You are' if is_me else 'Switch to'} {member.name}: {', '.join(in_order(member.roles))}")
        )
        made.setCheckable(is_me)
        made.setChecked(is_me)
        made.clicked.connect(
            partial(made.setChecked, True) if is_me else lambda: self._desk.switch_member(member.id)
        )
        return made


def _face(member: Member) -> QIcon:
    ratio = application().devicePixelRatio()
    pixmap = QPixmap(round(_FACE_PIXELS * ratio), round(_FACE_PIXELS * ratio))
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    words = member.name.replace("-", " ").replace("_", " ").split() or [member.name]
    initials = words[0][0] + (words[-1][0] if len(words) > 1 else member.name[-1] * member.name[-1].isdigit())
    font, circle = application().font(), QRect(0, 0, _FACE_PIXELS, _FACE_PIXELS)
    font.setPixelSize(10)
    font.setBold(True)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour_for(member.id - 1)).darker(145))
        painter.drawEllipse(circle)
        painter.setPen(QColor("white"))
        painter.setFont(font)
        painter.drawText(circle, Qt.AlignmentFlag.AlignCenter, initials.upper())
    return QIcon(pixmap)
