"""The rows of the item list, fetched from the database a page at a time."""

from functools import partial
from typing import Any, Final, TypeAlias

from PySide6.QtCore import QAbstractListModel, Qt, Signal

from app.desktop.desk import Desk
from app.desktop.widgets import ROOT, Index
from review.workflow import queue
from review.workflow.workspace import Actor
from storage.listing import Filter
from storage.records import Listed

Pages: TypeAlias = dict[int, list[Listed]]

_PAGE_ROWS: Final = 100
_MOST_PAGES: Final = 50


class ItemModel(QAbstractListModel):
    # Fresh rows have arrived.
    reloaded = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._filter: Filter | None = None
        self._count = 0
        self._pages: Pages = {}
        self._asked: set[int] = set()
        self._generation = 0

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._count

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.AccessibleTextRole and (row := self.listed(index.row())):
            return (
                f"{row.item.name}, {row.item.state}{', parked' * row.parked}{', predicted' * row.predicted}"
            )
        return None

    def listed(self, row: int) -> Listed | None:
        """None until its page has arrived."""
        number, at = divmod(row, _PAGE_ROWS)
        page = self._pages.get(number)
        if page is None and self._filter and number not in self._asked:
            self._asked.add(number)
            above = self._pages.get(number - 1)
            offset, after = (0, above[-1].item) if above else (number * _PAGE_ROWS, None)
            fetch = partial(queue.page, self._desk.actor, self._filter, offset, _PAGE_ROWS, after)
            self._desk.lister.run(fetch, partial(self._take_page, self._generation, number))
        return page[at] if page and at < len(page) else None

    def row_of(self, item_id: int) -> int | None:
        """Among the pages at hand."""
        rows = (
            (number * _PAGE_ROWS + at, one)
            for number, page in self._pages.items()
            for at, one in enumerate(page)
        )
        return next((row for row, listed in rows if listed.item.id == item_id), None)

    def correct(self, listed: Listed) -> None:
        """At once, for a row that must not be seen as it was while the list is fetched again."""
        for page in self._pages.values():
            page[:] = [listed if one.item.id == listed.item.id else one for one in page]

    def reload(self, chosen: Filter, first_row_in_view: int) -> None:
        """The old rows stay until the new ones are there, so nothing flickers."""
        self._generation += 1
        numbers = {first_row_in_view // _PAGE_ROWS, (first_row_in_view + 40) // _PAGE_ROWS}
        fetch = partial(self._fetch, self._generation, self._desk.actor, chosen, numbers)
        self._desk.lister.run(fetch, partial(self._take_all, self._generation, chosen))

    def _fetch(self, generation: int, actor: Actor, chosen: Filter, numbers: set[int]) -> tuple[int, Pages]:
        if generation != self._generation:
            return 0, {}
        pages = {number: queue.page(actor, chosen, number * _PAGE_ROWS, _PAGE_ROWS) for number in numbers}
        return queue.count(actor, chosen), pages

    def _take_all(self, generation: int, chosen: Filter, fetched: tuple[int, Pages]) -> None:
        if generation != self._generation:
            return
        count, pages = fetched
        self._pages, self._asked = pages, set(pages)
        if chosen != self._filter or count < self._count:
            self.beginResetModel()
            self._filter, self._count = chosen, count
            self.endResetModel()
        elif count > self._count:
            self.beginInsertRows(ROOT, self._count, count - 1)
            self._count = count
            self.endInsertRows()
        self.reloaded.emit()

    def _take_page(self, generation: int, number: int, page: list[Listed]) -> None:
        if generation == self._generation and page:
            self._pages[number] = page
            if len(self._pages) > _MOST_PAGES:
                oldest = next(iter(self._pages))
                del self._pages[oldest]
                self._asked.discard(oldest)
            self.dataChanged.emit(
                self.index(number * _PAGE_ROWS), self.index(number * _PAGE_ROWS + len(page) - 1)
            )
