"""The flags on the item under review. They come after it, and never hold it up."""

import time
from functools import partial
from typing import Final

from PySide6.QtCore import QObject, Signal

from annotators.core.document import Document
from annotators.core.report import Finding
from app.desktop.background import Worker
from app.desktop.desk import Desk
from review.quality import flags
from review.quality.flags import Norms
from storage.records import Item

# What is usual changes slowly. The norms are kept this many times as long as they took to count.
_KEPT: Final = 200


class Flags(QObject):
    norms_changed = Signal()
    # With the document and its flags.
    found = Signal(object, object)

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._desk, self.worker = desk, Worker(self)
        self.norms = Norms()
        self._due, self._counting = 0.0, False
        desk.leaving.connect(self._forget)
        desk.closed.connect(partial(self.worker.close, finish=False))

    def renew(self) -> None:
        dataset, began = self._desk.dataset, time.monotonic()
        if dataset is None or self._counting or began < self._due:
            return

        def arrive(norms: Norms) -> None:
            self._counting = False
            if dataset.id != self._desk.place.dataset_id:
                self.renew()
                return
            self._due = began + (time.monotonic() - began) * _KEPT
            if norms != self.norms:
                self.norms = norms
                self.norms_changed.emit()

        self._counting = True
        self.worker.run(partial(flags.norms, self._desk.workspace, dataset), arrive, self._failed)

    def look_at(self, item: Item, document: Document) -> None:
        def arrive(found: list[Finding]) -> None:
            self.found.emit(document, tuple(found))

        task = partial(flags.on_item, self._desk.workspace, item, document, self.norms)
        self.worker.run(task, arrive, self._failed)
        self.renew()

    def _forget(self) -> None:
        self.norms, self._due = Norms(), 0.0

    def _failed(self, error: Exception) -> None:
        self._counting = False
        self._desk.report_unless_offline(error)
