"""The left panel: search, filters, and the items with their thumbnails and states."""

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import Final

from msgspec.structs import replace
from PySide6.QtCore import QModelIndex, QPoint, QRect, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QFrame,
    QLineEdit,
    QMenu,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
)

from annotators.canvas.parts import ElidedLabel, column, row, styled, tip
from app.desktop.bench import item_views
from app.desktop.bench.bench import Bench
from app.desktop.bench.flow import Flow
from app.desktop.bench.item_model import ItemModel
from app.desktop.bench.item_views import FOR_DUTY, VIEWS
from app.desktop.bench.rows import RowList, paint_ground, paint_text
from app.desktop.icons import glyph, set_icon
from app.desktop.states import UNSENT, look_of
from app.desktop.widgets import Choice, Index, button, clearable, select
from app.wording import counted
from review.workflow import filters, queue, tags
from review.workflow.filters import EVERYTHING, Criteria
from storage.listing import Filter

_THUMBNAIL: Final = QSize(52, 42)


class ItemList(QFrame):
    # The member has finished with the search field, and wants the canvas back.
    done = Signal()
    # With the criteria.
    export_wanted = Signal(object)

    def __init__(self, bench: Bench, flow: Flow) -> None:
        super().__init__()
        self._bench, self._desk, self._flow = bench, bench.desk, flow
        # What the filter asks beyond the chosen view and the search field.
        self._narrowing, self._followed = EVERYTHING, 0
        self.search = clearable(QLineEdit(placeholderText="Search by name"))
        self.views = Choice()
        self.views.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.views.setMaxVisibleItems(len(VIEWS))
        self.views.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.search.setAccessibleName("Search by name")
        self.views.setAccessibleName("Which items to list")
        self.more = button(
            "", icon="filter-variant", role="flat", about="Filter by label, author, tag or version"
        )
        self._menu = QMenu(self.more)
        self.more.setMenu(self._menu)
        self.model = ItemModel(self._desk)
        self.rows = RowList("Items", self.model, _ItemDelegate(bench, self.model), 54)
        self.rows.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.rows.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.count = ElidedLabel()
        choices = row(self.views, self.more, spacing=2)
        choices.setStretchFactor(self.views, 1)
        head = column(self.search, choices, self.count, margins=(8, 8, 8, 4), spacing=6)
        styled(self, "side").setLayout(column(head, self.rows, spacing=0))
        self.setMinimumWidth(180)

        self.search.textChanged.connect(self._refilter)
        self.search.returnPressed.connect(self._open_first)
        self.views.activated.connect(self._choose_view)
        self._menu.aboutToShow.connect(self._fill_menu)
        self.rows.clicked.connect(self._open_row)
        self.rows.activated.connect(self._open_row)
        self.rows.customContextMenuRequested.connect(self._show_row_menu)
        self.model.reloaded.connect(self._on_reloaded)
        self._desk.items_changed.connect(self._reload)
        self._desk.tallied.connect(self._fill_views)
        self._desk.changed.connect(self._fill_views)
        self._desk.changed.connect(self._follow_rules)
        bench.changed.connect(self._follow_item)
        bench.flags.norms_changed.connect(self._follow_norms)
        self._desk.link.changed.connect(self.rows.viewport().update)
        bench.pictures.thumbnail_ready.connect(self.rows.viewport().update)

    @property
    def criteria(self) -> Criteria:
        view = VIEWS[self.views.currentData() or "all"][1]
        return view.narrowed(replace(self._narrowing, name=self.search.text().strip()))

    def reset(self, view: str = "") -> None:
        self._show(view or FOR_DUTY[self._bench.duty][0], EVERYTHING)

    def apply(self, criteria: Criteria) -> None:
        """What a view or the search field can say goes there."""
        kind = Criteria(criteria.state, criteria.marks, criteria.archived)
        view = next((key for key in FOR_DUTY[self._bench.duty] if VIEWS[key][1] == kind), None)
        self._show(view or "all", _without_view(criteria) if view else criteria)

    def save_filter(self) -> None:
        from app.desktop.dialogs.saved_filters import SavedFiltersDialog

        if dataset := self._desk.dataset:
            SavedFiltersDialog(self, self._desk, dataset, self.criteria, self._bench.told.emit).open()

    def export_listed(self) -> None:
        self.export_wanted.emit(self.criteria)

    def reopen_listed(self) -> None:
        self._reopen(self.criteria.words or "all of the dataset", self._bench.filter)

    def _reopen(self, words: str, chosen: Filter) -> None:
        from app.desktop.dialogs.reopening import ReopenDialog

        dialog = ReopenDialog(self, self._desk, words, lambda _: chosen, self._bench.told.emit)
        dialog.finished.connect(lambda: self._bench.refresh())
        dialog.open()

    def assign_listed(self) -> None:
        self._assign(self.model.rowCount(), partial(queue.matching, self._desk.actor, self._bench.filter))

    def tag_listed(self) -> None:
        self._tag(self.model.rowCount(), partial(queue.matching, self._desk.actor, self._bench.filter))

    def _tag(self, count: int, find: Callable[[], list[int]]) -> None:
        from app.desktop.dialogs.tagging import TagDialog

        if count:
            TagDialog(
                self, self._desk, counted(count, "item"), lambda _: find(), self._bench.told.emit
            ).open()

    def _assign(self, count: int, find: Callable[[], list[int]]) -> None:
        from app.desktop.dialogs.assigning import AssignDialog

        if count:
            AssignDialog(self, self._desk, count, find, self._bench.told.emit).open()

    def _show(self, view: str, narrowing: Criteria) -> None:
        self._narrowing = narrowing
        with QSignalBlocker(self.search):
            self.search.setText(narrowing.name)
        self._fill_views(view)
        self._refilter()

    def _choose_view(self) -> None:
        self._narrowing = _without_view(self._narrowing)
        self._refilter()

    def _fill_views(self, wanted: str = "") -> None:
        wanted = wanted or self.views.currentData()
        titles = item_views.offered(self._desk, self._bench.duty, wanted)
        if list(titles) != [self.views.itemData(at) for at in range(self.views.count())]:
            self.views.clear()
            for key in titles:
                self.views.addItem("", key)
        for at, title in enumerate(titles.values()):
            self.views.setItemText(at, title)
        select(self.views, wanted)

    def _fill_menu(self) -> None:
        from app.desktop import filter_menu

        filter_menu.fill(self._menu, self._desk, self, with_label_and_author=True)

    def _as_filter(self) -> Filter:
        desk, dataset = self._desk, self._desk.dataset
        if dataset is None:
            return Filter(desk.place.dataset_id, desk.place.member_id)
        odd_rows = self._bench.flags.norms.odd_rows
        return filters.as_filter(
            self.criteria, dataset, desk.place.member_id, desk.overview.members, odd_rows
        )

    def _refilter(self) -> None:
        if "flagged" in self.criteria.marks:
            self._bench.flags.renew()
        self._bench.filter = self._as_filter()
        narrowed = bool(self._words)
        set_icon(self.more, "filter" if narrowed else "filter-variant", "accent" if narrowed else "muted")
        self._followed = 0
        self.model.reload(self._bench.filter, 0)

    @property
    def _words(self) -> str:
        """For the conditions that no field shows."""
        return replace(self._narrowing, name="").words

    def _follow_norms(self) -> None:
        if "flagged" in self.criteria.marks:
            self._refilter()

    def _follow_rules(self) -> None:
        """A merged label, or a new version, changes what the same filter means."""
        if self._words and self._bench.filter != self._as_filter():
            self._refilter()

    def _reload(self) -> None:
        self.model.reload(self._bench.filter, max(self.rows.rowAt(0), 0))

    def _on_reloaded(self) -> None:
        self.count.setText(f" {counted(self.model.rowCount(), 'item')} {self._words}".rstrip())
        self.count.setToolTip(tip(self._words))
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
            listed = dataclasses.replace(self._bench.filter, among=frozenset(item.id for item in chosen))
            reopen = partial(self._reopen, f"the {counted(len(chosen), 'selected item')}", listed)
            menu.addAction(f"Reopen {counted(len(chosen), 'item')}…", reopen).setEnabled(
                self._desk.holds("admin", "designer", "validator")
                and any(item.state == "validated" for item in chosen)
            )
            menu.popup(self.rows.viewport().mapToGlobal(at))


def _without_view(criteria: Criteria) -> Criteria:
    return replace(criteria, state=None, marks=(), archived=False)


class _ItemDelegate(QStyledItemDelegate):
    def __init__(self, bench: Bench, model: ItemModel) -> None:
        super().__init__()
        self._bench, self._model = bench, model

    def helpEvent(
        self, event: QHelpEvent, view: QAbstractItemView, option: QStyleOptionViewItem, index: Index
    ) -> bool:
        """An item's tags are fetched only when someone asks."""
        listed, at, desk = self._model.listed(index.row()), event.globalPos(), self._bench.desk
        if listed is None:
            return False

        def show(own: dict[str, str]) -> None:
            if view.underMouse():
                lines = [listed.item.name, *(f"{name}: {value}" for name, value in own.items())]
                QToolTip.showText(at, tip("\n".join(lines)), view)

        desk.lister.run(partial(tags.of_item, desk.workspace, listed.item.id), show, lambda _: show({}))
        return True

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
        shows_holder = holder and look is not UNSENT and not listed.parked
        words = f"{'With' if listed.held_by else 'For'} {holder}" if shows_holder else look.words
        paint_text(painter, line.adjusted(18, 0, 0, 0), words, look.tone)
        painter.restore()
