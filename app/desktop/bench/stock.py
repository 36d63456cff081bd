"""The items likely to be opened next, fetched ahead. On a server they hide its distance, and its outages."""

from functools import partial
from typing import Final, NamedTuple

from msgspec.structs import replace
from PySide6.QtCore import QObject

from app.desktop.bench.pictures import Pictures
from app.desktop.desk import Desk
from app.desktop.link import DatabaseWorker
from review.workflow import items, queue
from review.workflow.items import ItemView
from review.workflow.queue import LeastConfident, Task
from review.workflow.workspace import Actor
from storage.listing import Filter
from storage.records import Item

_AHEAD: Final = 3


class _Around(NamedTuple):
    chosen: Filter
    before: list[Item]
    here: Item
    after: list[Item]


class Stock(QObject):
    def __init__(self, parent: QObject, desk: Desk, pictures: Pictures) -> None:
        super().__init__(parent)
        self._desk, self._pictures = desk, pictures
        self._fetcher = DatabaseWorker(desk.link, threads=3)
        self._views: dict[int, ItemView] = {}
        self._asked: set[int] = set()
        self._around: _Around | None = None
        # Leased to the member, in the order that "Next" would offer them.
        self._upcoming: list[int] = []
        self._generation = 0
        self._for: tuple[int, Task] | None = None
        # Someone who only looks holds the item in view, and takes no others from the team.
        self.at_work = self._reserved = False

    def clear(self) -> None:
        if self._desk.link.offline:
            # It could not be filled again, and the member may come back to this queue.
            return
        self._generation += 1
        self.at_work = self._reserved = False
        self._views, self._asked, self._around, self._upcoming = {}, set(), None, []

    def forget_upcoming(self) -> None:
        """For when the order of the queue changes."""
        if not self._desk.link.offline:
            self._generation += 1
            self._upcoming, self._reserved = [], False

    def view(self, item_id: int) -> ItemView | None:
        view = self._views.get(item_id)
        return None if view and self.outdates(view) else view

    def outdates(self, view: ItemView) -> bool:
        """Submitted work that is up for drawing has since been served blind, and must not be shown."""
        drawing = self._for is not None and self._for[1] == "draw"
        return drawing and view.item.id in self._upcoming and view.item.state in ("in-review", "validated")

    def neighbour(self, chosen: Filter, item_id: int, *, forward: bool) -> int | None:
        if self._around is None or self._around.chosen != chosen:
            return None
        order = [item.id for item in (*self._around.before, self._around.here, *self._around.after)]
        at = order.index(item_id) + (1 if forward else -1) if item_id in order else -1
        return order[at] if 0 <= at < len(order) else None

    def upcoming(self, dataset_id: int, task: Task, *, in_page_order: bool = True) -> list[int]:
        """Offline, or before any are leased, the free items that follow in the list will do."""
        link = self._desk.link
        if self._for != (dataset_id, task):
            return []
        following = [item.id for item in self._around.after] if self._around else []
        following = following if link.offline or in_page_order else []
        views = filter(None, map(self._views.get, following if link.offline or not self._reserved else ()))
        spare = [view.item.id for view in views if _awaits(view, task)]
        return [one for one in (*self._upcoming, *spare) if not link.is_sending(one)]

    def finished(self, item_id: int) -> None:
        """So that it is not offered again from a view that is now out of date."""
        self._views.pop(item_id, None)
        self._upcoming = [one for one in self._upcoming if one != item_id]

    def replenish(self, here: Item, chosen: Filter, task: Task | None, order: LeastConfident | None) -> None:
        """`task` is None if the member has no queue here."""
        if self._desk.link.offline:
            return
        if task and self._for != (here.dataset_id, task):
            self._for, self._upcoming = (here.dataset_id, task), []
        self._generation += 1
        desk, generation = self._desk, self._generation
        actor, remote, ahead = desk.actor, desk.link.remote, _AHEAD if self.at_work else 0

        def take_around(around: _Around) -> None:
            if generation == self._generation:
                self._around = around
                self._fetch()

        def take_upcoming(ids: list[int] | None) -> None:
            if generation == self._generation and ids is not None:
                self._upcoming, self._reserved = ids, bool(ahead)
                self._views = {one: view for one, view in self._views.items() if not self.outdates(view)}
                self._fetch()

        def reserve(task: Task) -> list[int] | None:
            if generation != self._generation:
                return None
            if remote:
                return queue.claim_ahead(actor, here.dataset_id, task, here.id, ahead, order)
            # Members of one file take turns at one computer, so nothing needs holding for them.
            return list(filter(None, [queue.peek_next(actor, here.dataset_id, task, here.id, order)]))

        self._fetcher.run(partial(_look_around, actor, chosen, here), take_around)
        if task:
            # Behind the member's own deeds, so that it never offers what they have just finished.
            (desk.worker if remote else self._fetcher).run(
                partial(reserve, task), take_upcoming, lambda _: None
            )

    def foresee_first(self) -> None:
        """So that the image to begin with is decoded while the window is still being built."""
        desk = self._desk
        actor, place, remote = desk.actor, replace(desk.place), desk.link.remote
        task: Task = "review" if place.page == "review" else "draw"

        def find() -> Item | None:
            found = place.item_id if task == "draw" else None
            if not (found or remote):
                found = queue.peek_next(actor, place.dataset_id, task)
            return items.by_id(actor.workspace, found) if found else None

        self._pictures.foresee(find)

    def shut_down(self) -> None:
        self._fetcher.close(finish=False)

    def _fetch(self) -> None:
        around, remote = self._around, self._desk.link.remote
        listed = [*around.after, *around.before] if around else []
        wanted = list(
            dict.fromkeys([*(item.id for item in listed[:1]), *self._upcoming, *(item.id for item in listed)])
        )
        self._views = {one: view for one, view in self._views.items() if one in wanted}
        for item_id in wanted if remote else self._upcoming:
            if item_id not in self._views and item_id not in self._asked:
                self._asked.add(item_id)
                fetch, give_up = (
                    partial(items.view, self._desk.actor, item_id),
                    partial(self._give_up, item_id),
                )
                self._fetcher.run(fetch, self._take_view, give_up)
        known = {item.id: item for item in listed} | {one: view.item for one, view in self._views.items()}
        self._pictures.prefetch([known[one] for one in wanted if one in known])

    def _take_view(self, view: ItemView) -> None:
        if view.item.id in self._asked and view.me.id == self._desk.place.member_id:
            self._asked.discard(view.item.id)
            self._views[view.item.id] = view
            self._fetch()

    def _give_up(self, item_id: int, _: Exception) -> None:
        self._asked.discard(item_id)


def _look_around(actor: Actor, chosen: Filter, here: Item) -> _Around:
    before = queue.neighbours(actor, chosen, here.id, forward=False)
    return _Around(chosen, before, here, queue.neighbours(actor, chosen, here.id, forward=True, limit=_AHEAD))


def _awaits(view: ItemView, task: Task) -> bool:
    if view.question:
        return False
    if view.listed.skipped or view.listed.held_by or view.listed.assigned_to not in (None, view.me.name):
        return False
    if task == "review":
        return not (view.why_no_verdict or view.own_verdict)
    return view.item.state == "open" and not view.why_no_drawing and view.recalled_by in (None, view.me)
