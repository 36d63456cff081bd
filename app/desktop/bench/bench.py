"""What is on the bench: which item, in which version, and how the member gets from one to the next."""

from collections import deque
from collections.abc import Callable
from functools import partial

from msgspec import Struct
from PySide6.QtCore import QObject, Signal

from annotators.core.changes import Change
from annotators.core.document import Document
from annotators.core.editing import Editor
from app.desktop.bench.autosave import Autosave, OpenItem
from app.desktop.bench.flags import Flags
from app.desktop.bench.pictures import Pictures
from app.desktop.bench.stock import Stock
from app.desktop.desk import Desk
from review.workflow import items, queue
from review.workflow.items import ItemView, OwnDraft
from review.workflow.queue import LeastConfident, Task
from storage.errors import NoSuchItem, Offline
from storage.listing import Filter
from storage.records import Item

_OFFLINE = "You are offline. Only items that were fetched ahead can be opened."
_MOST_PASSED = 200


class Against(Struct, frozen=True):
    """The earlier version in a comparison."""

    document: Document
    # Such as "from revision 1 to revision 3".
    span: str
    source_replaced: bool


class Past(Struct, frozen=True):
    """An old revision or a draft that was set aside, opened for looking."""

    title: str
    editor: Editor
    draft: OwnDraft | None = None
    against: Against | None = None
    # The item with the source that this was drawn on, which may have been replaced since.
    drawn_on: Item | None = None


class Bench(QObject):
    # What is shown is about to go, so half-typed and half-drawn things must be kept now.
    leaving = Signal()
    changed = Signal()
    # The member went on from one item to another.
    moved_on = Signal()
    # The shown document changed (with the Change), or only its selection did (with None).
    edited = Signal(object)
    saving_changed = Signal()
    told = Signal(str)

    def __init__(self, parent: QObject, desk: Desk) -> None:
        super().__init__(parent)
        self.desk = desk
        self.pictures = Pictures(self, desk.workspace, desk.link, desk.is_ink)
        self.flags = Flags(desk)
        self.stock = Stock(self, desk, self.pictures)
        self.stock.foresee_first()
        # Which queue the member works through.
        self.duty: Task = "draw"
        # A validator corrects the item that they came to judge.
        self.fixing = False
        self.filter = Filter(desk.place.dataset_id, desk.place.member_id)
        self.item: OpenItem | None = None
        self.past: Past | None = None
        # A submission or verdict is on its way, and nothing may change until it lands.
        self.busy = False
        self.loading = self._held = False
        # Something changed while an item was being looked for, so finding none proves nothing.
        self._look_again = False
        # The image has been on screen. Until then nobody can approve it.
        self.seen = False
        # While another page is shown, no work is taken from the team.
        self.in_view = True
        self.editor = self._blank = Editor(Document())
        self._autosaves: dict[int, Autosave] = {}
        self._request = self._refreshes = 0
        self._least_confident, self._passed = False, deque[int](maxlen=_MOST_PASSED)
        # Where the steps asked for so far lead. The worker moves it, so that quick keys all count.
        self._cursor: int | None = None
        desk.leaving.connect(self.clear)
        desk.items_changed.connect(self.refresh)
        desk.link.restored.connect(self._replenish)
        desk.link.changed.connect(self.saving_changed)

    @property
    def task(self) -> Task:
        """What the member does with the item in hand."""
        return "draw" if self.fixing else self.duty

    @property
    def autosave(self) -> Autosave:
        member_id = self.desk.place.member_id
        if member_id not in self._autosaves:
            made = self._autosaves[member_id] = Autosave(self, self.desk)
            made.status_changed.connect(self.saving_changed)
            made.draft_changed.connect(self.desk.items_changed)
        return self._autosaves[member_id]

    @property
    def shown(self) -> Item | None:
        """The item in hand, with the source that belongs under what is shown of it."""
        return (self.past and self.past.drawn_on) or (self.item.view.item if self.item else None)

    @property
    def order(self) -> LeastConfident | None:
        return LeastConfident(frozenset(self._passed)) if self._least_confident else None

    def set_least_confident(self, on: bool) -> None:
        self._least_confident = on
        self._passed.clear()
        self.stock.forget_upcoming()
        self._replenish()

    @property
    def shows_own_work(self) -> bool:
        return self.item is not None and self.editor is self.item.editor

    @property
    def is_locked(self) -> bool:
        """In a team, submitted work is changed only on purpose, since that voids its approvals."""
        item = self.item
        waits = item is not None and item.view.item.state == "in-review" and not self.desk.alone
        waits = waits and not self.fixing
        return waits and item is not None and not (item.unlocked or item.unsaved or item.view.draft)

    @property
    def editable(self) -> bool:
        item = self.item
        return bool(
            item
            and self.shows_own_work
            and not (self.busy or item.sent or self.is_locked)
            and (self.fixing or not item.view.why_no_drawing)
        )

    def begin(self) -> None:
        """Where the member left off, or else at their next piece of work."""
        if self.duty == "draw" and self.desk.place.item_id:
            self.open(self.desk.place.item_id)
        else:
            self.clear()
            if not (self.desk.link.offline and self._present_upcoming()):
                self.go(self.next_finder(None))

    def open(self, item_id: int) -> None:
        if not self._present_at_hand(item_id):
            self.go(lambda: item_id)

    def open_first(self) -> None:
        first = partial(queue.neighbours, self.desk.actor, self.filter, None, forward=True)
        self.go(lambda: next((item.id for item in first()), None), otherwise="The list is empty.")

    def step(self, *, forward: bool) -> None:
        actor, chosen = self.desk.actor, self.filter
        known = self.stock.neighbour(chosen, self._cursor or 0, forward=forward)
        if not self.loading and self._present_at_hand(known):
            return

        def find() -> int | None:
            return next(
                (one.id for one in queue.neighbours(actor, chosen, self._cursor, forward=forward)), None
            )

        self.go(find, otherwise=f"This is the {'last' if forward else 'first'} item in the list.")

    def go_next(self) -> None:
        self.move_on(otherwise="Nothing else waits for you.")

    def move_on(self, otherwise: str = "") -> None:
        """To the member's next piece of work."""
        self.stock.at_work = True
        if self._present_upcoming():
            return
        if not self.desk.link.offline:
            find = self.next_finder(self.item.view.item.id if self.item else None)
            self.go(find, otherwise, if_offline=partial(self.move_on, otherwise))
        elif otherwise:
            self.told.emit(_OFFLINE)
        else:
            self.clear()

    def next_finder(self, after: int | None, *, waiting: bool = False) -> Callable[[], int | None]:
        task, desk = self._queue_task(), self.desk
        return (
            partial(
                queue.next_for, desk.actor, desk.place.dataset_id, task, after, self.order, waiting=waiting
            )
            if task
            else lambda: None
        )

    def go(
        self,
        find: Callable[[], int | None],
        otherwise: str = "",
        if_offline: Callable[[], None] | None = None,
    ) -> None:
        """Opens the item that `find` names. If it names none: stays and says `otherwise`, if given."""
        self._request += 1
        request, actor = self._request, self.desk.actor

        def load() -> tuple[bool, ItemView | None]:
            found = find()
            target = self._cursor if found is None and otherwise else found
            self._cursor = target or self._cursor
            return found is not None, None if target is None else items.view(actor, target)

        def arrive(outcome: tuple[bool, ItemView | None]) -> None:
            if request == self._request:
                moved, view = outcome
                self._stop_loading()
                if otherwise and not moved:
                    self.told.emit(otherwise)
                self._present(view if view and view.dataset.id == self.desk.place.dataset_id else None)
                if self._look_again and self.item is None:
                    self.refresh()

        def fail(error: Exception) -> None:
            latest = request == self._request
            if latest:
                self._stop_loading()
                self.notify()
            if isinstance(error, NoSuchItem):
                # The item that was remembered is gone.
                self.desk.place.item_id = 0
                if latest and self.item is None:
                    self.refresh()
            elif not isinstance(error, Offline):
                self.desk.report(error)
            elif latest and if_offline:
                if_offline()
            else:
                self.told.emit(_OFFLINE)

        self.loading = True
        self.desk.worker.run(load, arrive, fail)

    def mark_seen(self) -> None:
        """Looking ahead begins only now, so that it never competes with painting this item."""
        if self.item and not self.seen and self.shown == self.item.view.item:
            self.seen = True
            self._replenish()

    def update_known(self, item_id: int) -> None:
        """After a parcel has landed, so that the item is shown rightly even in a later outage."""
        autosave = self.autosave

        def arrive(view: ItemView) -> None:
            known = autosave.known(item_id)
            if known and known is not self.item and known.continues(view):
                known.follow(view)
                known.sent = self.desk.link.is_sending(item_id)

        self.desk.lister.run(partial(items.view, self.desk.actor, item_id), arrive, lambda _: None)

    def look_back(self, past: Past | None) -> None:
        self.leaving.emit()
        self.past = past
        self.notify()

    def clear(self) -> None:
        self._request += 1
        self._stop_loading()
        if self.item and self.desk.link.remote:
            self.desk.worker.run(partial(queue.release, self.desk.actor))
        self._present(None)
        self.stock.clear()
        self._passed.clear()
        self.desk.worker.run(lambda: setattr(self, "_cursor", None))

    def set_busy(self, busy: bool) -> None:
        if busy:
            self.leaving.emit()
        self.busy = busy
        self.notify()

    def hold_until_loaded(self) -> None:
        """Stays busy until the item that was asked for, or else a fresh view of this one, has arrived."""
        if self.item and not self.loading:
            item_id = self.item.view.item.id
            self.go(lambda: item_id)
        self.busy = self._held = self.loading
        self.notify()

    def notify(self) -> None:
        item = self.item
        if self.past:
            editor = self.past.editor
        elif item:
            own = self.task == "draw" and item.view.item.state not in ("validated", "generated")
            editor = item.editor if own else item.revision
        else:
            editor = self._blank
        if editor is not self.editor:
            self.leaving.emit()
            if self._on_edit in self.editor.listeners:
                self.editor.listeners.remove(self._on_edit)
            self.editor = editor
            editor.listeners.append(self._on_edit)
        self.changed.emit()

    def has_work_at_risk(self) -> bool:
        return bool(self.desk.link.at_risk) or any(
            item.at_risk and saver.failure for saver in self._autosaves.values() for item in saver.unsaved
        )

    def shut_down(self) -> None:
        self.leaving.emit()
        for autosave in self._autosaves.values():
            autosave.shut_down()
        self.stock.shut_down()
        self.pictures.shut_down()

    def _stop_loading(self) -> None:
        self.busy = self.busy and not self._held
        self.loading = self._held = False

    def _present(self, view: ItemView | None, *, fresh: bool = True) -> None:
        before = self.item.view.item if self.item else None
        same = bool(before and view and (before.id, before.source) == (view.item.id, view.item.source))
        if not same:
            self.leaving.emit()
            self.past, self.seen, self.fixing = None, False, False
            if before:
                self._passed.append(before.id)
                self.moved_on.emit()
        if view is None:
            self.autosave.leave()
        sending = view is not None and self.desk.link.is_sending(view.item.id)
        if view and sending and (known := self.autosave.known(view.item.id)):
            view = known.view
        self.item = self.autosave.open(view) if view else None
        if self.item:
            self.item.sent = sending or (self.item.sent and not fresh)
        if view and self.duty == "draw":
            self.desk.place.item_id = view.item.id
        self.notify()

    def _present_at_hand(self, item_id: int | None) -> bool:
        """Without waiting for a server. A fresh view follows."""
        if item_id is None or not self.desk.link.remote:
            return False
        known = self.autosave.known(item_id)
        view = known.view if known and not self.stock.outdates(known.view) else self.stock.view(item_id)
        if view is None:
            return False
        self._request += 1
        self._stop_loading()
        self._cursor = item_id
        self._present(view, fresh=False)
        self.refresh()
        return True

    def _present_upcoming(self) -> bool:
        here = self.item.view.item.id if self.item else None
        upcoming = self.stock.upcoming(
            self.desk.place.dataset_id, self.duty, in_page_order=self.duty == "review" or not self.order
        )
        return any(self._present_at_hand(one) for one in upcoming if one != here)

    def _queue_task(self) -> Task | None:
        dataset = self.desk.dataset
        may = self.desk.may("designer" if self.duty == "draw" else "validator")
        return self.duty if self.in_view and may and dataset and not dataset.archived else None

    def _replenish(self) -> None:
        if self.item:
            view = self.item.view
            idle = view.why_no_verdict if self.duty == "review" else view.why_no_drawing or self.is_locked
            self.stock.replenish(view.item, self.filter, None if idle else self._queue_task(), self.order)

    def refresh(self) -> None:
        self._look_again = self.loading
        if self.busy or self.loading or self.desk.link.offline:
            return
        if self.item is None:
            self.go(self.next_finder(None, waiting=self.desk.link.remote))
            return
        request, before = self._request, self.item.view.item
        self._refreshes += 1
        refresh, actor = self._refreshes, self.desk.actor

        def load() -> ItemView | None:
            return (
                items.view(actor, before.id)
                if (request, refresh) == (self._request, self._refreshes)
                else None
            )

        def arrive(view: ItemView | None) -> None:
            if view and request == self._request and not self.busy:
                if self.in_view and self.item and view.item.head != before.head and not self.item.sent:
                    self.told.emit("This item has a new revision.")
                self._present(view)

        def fail(error: Exception) -> None:
            # An item that is gone was purged with its dataset, and the desk moves on by itself.
            if not isinstance(error, NoSuchItem | Offline):
                self.desk.report(error)

        self.desk.worker.run(load, arrive, fail)

    def _on_edit(self, change: Change | None) -> None:
        self.desk.link.note_activity()
        if change and self.desk.link.remote and not self.stock.at_work:
            self.stock.at_work = True
            self._replenish()
        self.edited.emit(change)
