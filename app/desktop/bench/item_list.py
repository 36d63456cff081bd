"""The left panel: search, filters, and the items with their thumbnails and states."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Final

from PySide6.QtCore import QModelIndex, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QFrame,
    QLineEdit,
    QMenu,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from annotators.canvas.parts import ElidedLabel, column, row, styled
from app.desktop.bench.bench import Bench
from app.desktop.bench.flow import Flow
from app.desktop.bench.item_model import Index, ItemModel
from app.desktop.bench.rows import RowList, paint_ground, paint_text
from app.desktop.icons import glyph, set_icon
from app.desktop.states import UNSENT, look_of
from app.desktop.widgets import Choice, button, caption
from app.wording import counted
from review.workflow import queue
from storage.listing import Filter

_VIEWS: Final[dict[str, tuple[str, dict[str, Any]]]] = {
    "all": ("All items", {}),
    "open": ("Open", {"state": "open"}),
    "returned": ("Returned", {"state": "returned"}),
    "in-review": ("In review", {"state": "in-review"}),
    "validated": ("Validated", {"state": "validated"}),
    "drafts": ("My drafts", {"having": ("drafted",)}),
    "skipped": ("Skipped", {"having": ("skipped",)}),
    "stuck": ("Stuck", {"state": "in-review", "having": ("stuck",)}),
    "disputed": ("To adjudicate", {"having": ("disputed",)}),
    "archived": ("Archived", {"archived": True}),
    "judgeable": ("To review", {"state": "in-review", "having": ("judgeable",)}),
    "flagged": ("Flagged", {"state": "in-review"}),
    "assigned": ("Assigned to me", {}),
    "judged": ("My verdicts", {"having": ("judged",)}),
}
_FOR_DRAWING: Final = (
    "all",
    "open",
    "returned",
    "in-review",
    "validated",
    "drafts",
    "assigned",
    "skipped",
    "stuck",
    "disputed",
    "archived",
)
_FOR_REVIEW: Final = ("judgeable", "flagged", "judged", "in-review", "stuck", "disputed", "validated", "all")
_TITLES_ALONE: Final = {"open": "To do", "in-review": "Done"}
_THUMBNAIL: Final = QSize(52, 42)


class ItemList(QFrame):
    # The member has finished with the search field, and wants the canvas back.
    done = Signal()

    def __init__(self, bench: Bench, flow: Flow) -> None:
        super().__init__()
        self._bench, self._desk, self._flow = bench, bench.desk, flow
        self._label, self._author_id, self._followed = "", 0, 0
        self.search = QLineEdit(placeholderText="Search by name", clearButtonEnabled=True)
        self.views = Choice()
        self.views.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.views.setMaxVisibleItems(len(_VIEWS))
        self.views.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.search.setAccessibleName("Search by name")
        self.views.setAccessibleName("Which items to list")
        self.more = button("", icon="filter-variant", role="flat", about="Filter by label or author")
        self._menu = QMenu(self.more)
        self.more.setMenu(self._menu)
        self.model = ItemModel(self._desk)
        self.rows = RowList("Items", self.model, _ItemDelegate(bench, self.model), 54)
        self.rows.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.rows.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.count = ElidedLabel()
        filters = row(self.views, self.more, spacing=2)
        filters.setStretchFactor(self.views, 1)
        head = column(self.search, filters, self.count, margins=(8, 8, 8, 4), spacing=6)
        styled(self, "side").setLayout(column(head, self.rows, spacing=0))
        self.setMinimumWidth(180)

        self.search.textChanged.connect(self._refilter)
        self.search.returnPressed.connect(self._open_first)
        self.views.activated.connect(self._refilter)
        self._menu.aboutToShow.connect(self._fill_menu)
        self.rows.clicked.connect(self._open_row)
        self.rows.activated.connect(self._open_row)
        self.rows.customContextMenuRequested.connect(self._show_row_menu)
        self.model.reloaded.connect(self._on_reloaded)
        self._desk.items_changed.connect(self._reload)
        self._desk.tallied.connect(self._fill_views)
        self._desk.changed.connect(self._fill_views)
        bench.changed.connect(self._follow_item)
        bench.flags.norms_changed.connect(self._follow_norms)
        self._desk.link.changed.connect(self.rows.viewport().update)
        bench.pictures.thumbnail_ready.connect(self.rows.viewport().update)

    def reset(self, view: str = "") -> None:
        self._label, self._author_id = "", 0
        self.search.clear()
        self._fill_views(view or (_FOR_REVIEW if self._bench.duty == "review" else _FOR_DRAWING)[0])
        self._refilter()

    def assign_listed(self) -> None:
        self._assign(self.model.rowCount(), partial(queue.matching, self._desk.actor, self._bench.filter))

    def tag_listed(self) -> None:
        self._tag(self.model.rowCount(), partial(queue.matching, self._desk.actor, self._bench.filter))

    def _tag(self, count: int, find: Callable[[], list[int]]) -> None:
        from app.desktop.dialogs.tagging import TagDialog

        if count:
            TagDialog(self, self._desk, count, find, self._bench.told.emit).open()

    def _assign(self, count: int, find: Callable[[], list[int]]) -> None:
        from app.desktop.dialogs.assigning import AssignDialog

        if count:
            AssignDialog(self, self._desk, count, find, self._bench.told.emit).open()

    def _fill_views(self, wanted: str = "") -> None:
        desk, wanted = self._desk, wanted or self.views.currentData()
        states = desk.tally.states
        counts = {"all": sum(states.values()), "stuck": desk.tally.stuck, "judgeable": desk.tally.judgeable}
        counts |= {str(state): count for state, count in states.items()}
        keys = [
            key
            for key in (_FOR_REVIEW if self._bench.duty == "review" else _FOR_DRAWING)
            if not desk.alone
            or key == wanted
            or key not in ("returned", "validated", "stuck", "disputed", "assigned")
            or counts.get(key)
        ]
        if keys != [self.views.itemData(at) for at in range(self.views.count())]:
            self.views.clear()
            for key in keys:
                self.views.addItem("", key)
        for at, key in enumerate(keys):
            title = (desk.alone and _TITLES_ALONE.get(key)) or _VIEWS[key][0]
            self.views.setItemText(at, f"{title} ({counts[key]:,})" if key in counts else title)
        self.views.setCurrentIndex(max(self.views.findData(wanted), 0))

    def _fill_menu(self) -> None:
        self._menu.clear()
        dataset = self._desk.dataset
        labels = [(label.name, label.name) for label in dataset.labels] if dataset else []
        authors = [(member.name, member.id) for member in self._desk.overview.members]
        for title, choices, field, anything in (
            ("Label", labels, "_label", ""),
            ("Author", authors, "_author_id", 0),
        ):
            menu = self._menu.addMenu(title)
            for text, value in [("Any", anything), *choices]:
                action = menu.addAction(caption(text), partial(self._choose, field, value))
                action.setCheckable(True)
                action.setChecked(getattr(self, field) == value)

    def _choose(self, field: str, value: object) -> None:
        setattr(self, field, value)
        self._refilter()

    def _refilter(self) -> None:
        place, dataset = self._desk.place, self._desk.dataset
        label = dataset.labels.get(self._label) if dataset else None
        chosen = Filter(
            place.dataset_id, place.member_id, text=self.search.text(), author_id=self._author_id or None
        )
        chosen = replace(chosen, label=(label.name, *label.former_names) if label else ())
        if self.views.currentData() == "assigned":
            chosen = replace(chosen, assignee_id=place.member_id)
        if self.views.currentData() == "flagged":
            self._bench.flags.renew()
            chosen = replace(chosen, flagged=self._bench.flags.norms.odd_rows)
        self._bench.filter = replace(chosen, **_VIEWS[self.views.currentData() or "all"][1])
        narrowed = bool(self._label or self._author_id)
        set_icon(self.more, "filter" if narrowed else "filter-variant", "accent" if narrowed else "muted")
        self._followed = 0
        self.model.reload(self._bench.filter, 0)

    def _follow_norms(self) -> None:
        if self.views.currentData() == "flagged":
            self._refilter()

    def _reload(self) -> None:
        self.model.reload(self._bench.filter, max(self.rows.rowAt(0), 0))

    def _on_reloaded(self) -> None:
        authors = [member.name for member in self._desk.overview.members if member.id == self._author_id]
        narrowing = f" with {self._label}" * bool(self._label) + "".join(f" by {name}" for name in authors)
        self.count.setText(f" {counted(self.model.rowCount(), 'item')}{narrowing}")
        self.rows.viewport().update()
        self._follow_item()

    def _follow_item(self) -> None:
        item_id = self._bench.item.view.item.id if self._bench.item else 0
        if item_id == self._followed:
            return
        self._followed = item_id
        if self._bench.item and self._bench.item.view.listed.blind:
            # The list and the counts may be from before it was served.
            self.model.correct(self._bench.item.view.listed)
            self._desk.recount()
        self.rows.clearSelection()
        self.rows.viewport().update()
        if (found := self.model.row_of(item_id)) is not None:
            self._scroll_to(item_id, found)
        elif item_id:
            find = partial(queue.position, self._desk.actor, self._bench.filter, item_id)
            self._desk.lister.run(find, partial(self._scroll_to, item_id))

    def _scroll_to(self, item_id: int, at: int | None) -> None:
        if at is not None and item_id == self._followed:
            self.rows.scrollTo(self.model.index(at))

    def _open_row(self, index: QModelIndex) -> None:
        listed = self.model.listed(index.row())
        if listed and len(self.rows.selectionModel().selectedRows()) <= 1:
            self._bench.open(listed.item.id)
            if not self.rows.hasFocus():
                self.done.emit()

    def _open_first(self) -> None:
        self._bench.open_first()
        self.done.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.done.emit()

    def _show_row_menu(self, at: QPoint) -> None:
        rows = (self.model.listed(index.row()) for index in self.rows.selectionModel().selectedRows())
        if chosen := [listed.item for listed in rows if listed]:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            text = f"{'Restore' if chosen[0].archived else 'Archive'} {counted(len(chosen), 'item')}"
            menu.addAction(text, partial(self._flow.toggle_archived, chosen)).setEnabled(
                self._desk.holds("contributor", "admin")
            )
            assign = partial(self._assign, len(chosen), lambda: [item.id for item in chosen])
            menu.addAction(f"Assign {counted(len(chosen), 'item')}…", assign).setEnabled(
                self._desk.holds("admin")
            )
            tag = partial(self._tag, len(chosen), lambda: [item.id for item in chosen])
            menu.addAction(f"Split or tag for {counted(len(chosen), 'item')}…", tag).setEnabled(
                self._desk.holds("admin", "contributor", "designer")
            )
            menu.popup(self.rows.viewport().mapToGlobal(at))


class _ItemDelegate(QStyledItemDelegate):
    def __init__(self, bench: Bench, model: ItemModel) -> None:
        super().__init__()
        self._bench, self._model = bench, model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        bench, listed = self._bench, self._model.listed(index.row())
        if listed is None:
            return
        painter.save()
        current = bench.item is not None and bench.item.view.item.id == listed.item.id
        area = paint_ground(painter, option, current or bool(option.state & QStyle.StateFlag.State_Selected))
        slot = QRect(QPoint(area.left(), area.top() + 5), _THUMBNAIL)
        if thumbnail := bench.pictures.thumbnail(listed.item):
            fitted = QRect(QPoint(), thumbnail.size().scaled(_THUMBNAIL, Qt.AspectRatioMode.KeepAspectRatio))
            fitted.moveCenter(slot.center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(fitted, thumbnail)
        else:
            painter.drawPixmap(slot.center() - QPoint(11, 11), glyph("image-outline", "faint", 24))
        line = QRect(slot.right() + 9, area.top() + 7, area.right() - slot.right() - 6, 19)
        # The end of a name tells items apart, so its folders give way first.
        name = listed.item.name
        in_folder = "/" in name
        paint_text(
            painter,
            line,
            name,
            elide=Qt.TextElideMode.ElideLeft if in_folder else Qt.TextElideMode.ElideMiddle,
        )
        look = UNSENT if bench.desk.link.is_sending(listed.item.id) else look_of(listed, bench.desk.alone)
        font = painter.font()
        font.setPixelSize(12)
        painter.setFont(font)
        line.translate(0, 19)
        painter.drawPixmap(line.left(), line.top() + 3, glyph(look.icon, look.tone, 14))
        holder = listed.held_by or (listed.assigned_to if listed.item.state != "validated" else None)
        words = (
            f"{'With' if listed.held_by else 'For'} {holder}" if holder and look is not UNSENT else look.words
        )
        paint_text(painter, line.adjusted(18, 0, 0, 0), words, look.tone)
        painter.restore()
