"""The threads of the item on the bench, with what is still on its way to the database."""

from functools import partial
from typing import Final

from PySide6.QtCore import QObject, Signal

from annotators.canvas.widget import Canvas
from annotators.core.geometry import Point
from app.desktop.bench.bench import Bench
from app.desktop.bench.stepping import Stepper
from review.workflow import comments, sources
from review.workflow.outbox import Parcel
from review.workflow.threads import Thread, place_on, threads_of
from storage.comments import Remark

# How much of the source's longer side lies on either side of a pin on empty space, when it is zoomed to.
_SURROUNDINGS: Final = 0.08


class Pins(QObject):
    changed = Signal()

    def __init__(self, bench: Bench, canvas: Canvas, stepper: Stepper) -> None:
        super().__init__(bench)
        self._bench, self._canvas, self._stepper = bench, canvas, stepper
        self.threads: tuple[Thread, ...] = ()
        self._current = ""
        # By token, until a view of their item has them.
        self._unsent: dict[str, Parcel] = {}
        # The tokens of the pins made since this item was opened.
        self._made: list[str] = []
        self._item_id = 0
        bench.changed.connect(self._follow)
        bench.desk.link.refused.connect(self._drop)

    @property
    def current(self) -> Thread | None:
        return next((one for one in self.threads if one.pin.token == self._current), None)

    @property
    def open(self) -> list[Thread]:
        return [one for one in self.threads if one.is_open]

    @property
    def last_made(self) -> Thread | None:
        return next((one for one in reversed(self.open) if one.pin.token in self._made), None)

    @property
    def may_comment(self) -> bool:
        view = self._bench.item.view if self._bench.item else None
        return bool(view and view.history.revisions and view.me.active and not view.archived)

    def place(self, thread: Thread) -> Point | None:
        if on_element := self.place_of(thread.pin.element_id):
            return on_element
        item, shown = self._bench.item, self._bench.shown
        if not (item and shown and thread.place):
            return None
        return sources.point_on(item.view.history, shown, thread.pin.revision, thread.place)

    def place_of(self, element_id: str) -> Point | None:
        if element_id not in self._canvas.editor.document.positions:
            return None
        return place_on(self._canvas.content.scene.figure(element_id).marks)

    def post(self, remark: Remark) -> None:
        bench = self._bench
        if bench.item and self.may_comment:
            parcel = Parcel("comment", bench.desk.place.member_id, bench.item.view.item, remark=remark)
            self._current = remark.pin_token or remark.token
            if remark.kind == "pin":
                self._made.append(remark.token)
            bench.desk.link.post(parcel, partial(self._landed, parcel))
            self._follow()

    def choose(self, thread: Thread) -> None:
        self._current = thread.pin.token
        self.changed.emit()

    def go_to(self, thread: Thread) -> None:
        canvas = self._canvas
        self._bench.leaving.emit()
        if thread.pin.element_id in canvas.editor.document.positions:
            self._stepper.show(thread.pin.element_id)
        else:
            canvas.editor.select(())
            if at := self.place(thread):
                x0, y0, x1, y1 = canvas.content.extent
                reach = _SURROUNDINGS * max(x1 - x0, y1 - y0)
                canvas.zoom_to((at[0] - reach, at[1] - reach, at[0] + reach, at[1] + reach))
            else:
                canvas.fit()
        self.choose(thread)

    def go_to_next(self) -> None:
        """Among the open ones or, with none left, among all."""
        among = self.open or [one for one in self.threads if not one.taken_back]
        after = self.current.number if self.current else 0
        if among:
            self.go_to(next((one for one in among if one.number > after), among[0]))

    def _landed(self, parcel: Parcel, _: Exception | None) -> None:
        if parcel.item.id == self._item_id:
            self._bench.refresh()

    def _drop(self, parcel: Parcel, _: Exception) -> None:
        if parcel.remark:
            self._unsent.pop(parcel.remark.token, None)
            self._follow()

    def _follow(self) -> None:
        view = self._bench.item.view if self._bench.item else None
        if (item_id := view.item.id if view else 0) != self._item_id:
            self._item_id, self._current, self._made = item_id, "", []
        self._unsent |= {one.remark.token: one for one in self._bench.desk.link.waiting if one.remark}
        self.threads = ()
        if view and view.history.revisions:
            for stored in view.history.comments:
                self._unsent.pop(stored.token, None)
            unsent = [
                (one.member_id, one.item, one.remark)
                for one in self._unsent.values()
                if one.remark and one.item.id == item_id
            ]
            self.threads = threads_of(comments.with_unsent(view.history.comments, unsent))
        self.changed.emit()
