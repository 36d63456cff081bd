"""“Fix it myself”: a validator edits the item in review, without leaving the review queue."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from app.desktop.bench.autosave import OpenItem
from app.desktop.bench.bench import Bench
from app.desktop.widgets import confirm
from review.workflow import fixing


class Fixer(QObject):
    def __init__(self, parent: QWidget, bench: Bench) -> None:
        super().__init__(parent)
        self._parent, self._bench = parent, bench
        self._reminded: OpenItem | None = None
        bench.changed.connect(self._follow_bench)

    @property
    def possible(self) -> bool:
        bench, item = self._bench, self._bench.item
        return bool(
            item and bench.task == "review" and not (bench.busy or item.sent) and fixing.may_fix(item.view)
        )

    def ask(self) -> None:
        if item := self._bench.item:
            begin = partial(self._begin, item.view.item.id)
            confirm(self._parent, "Fix it yourself?", fixing.consequences(item.view), "Fix it", begin)

    def back_out(self) -> None:
        bench, item = self._bench, self._bench.item
        bench.leaving.emit()
        if item and item.has_draft:
            detail = "The item stays as it was submitted, and you do not become an author."
            confirm(self._parent, "Discard your changes?", detail, "Discard", partial(self._discard, item))
        else:
            self._end()

    def _begin(self, item_id: int) -> None:
        bench, item = self._bench, self._bench.item
        if item and item.view.item.id == item_id and self.possible:
            selected = bench.editor.selection
            bench.fixing = True
            bench.look_back(None)
            item.editor.select(one for one in selected if one in item.editor.document.positions)

    def _discard(self, item: OpenItem) -> None:
        if self._bench.item is item:
            # A draft that equals the revision is deleted when it is saved.
            item.base = item.view.item.head
            item.editor.apply(item.view.document, ())
            self._bench.autosave.save()
            self._end()

    def _end(self) -> None:
        self._bench.leaving.emit()
        self._bench.fixing = False
        self._bench.notify()

    def _follow_bench(self) -> None:
        bench, item = self._bench, self._bench.item
        if item and bench.fixing and not fixing.may_fix(item.view):
            self._end()
            bench.told.emit("This item is no longer yours to fix. Your changes are kept as a draft.")
        elif item is not self._reminded:
            self._reminded = item
            if item and self.possible and item.has_draft:
                bench.told.emit(
                    "You have unsubmitted changes to this item. “Fix it myself” brings them back."
                )
