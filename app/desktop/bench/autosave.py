"""Keeps a member's edits safe: each goes to the journal at once, and to the database within a second."""

import contextlib
import time
from dataclasses import replace
from functools import partial
from typing import Final

from msgspec import Struct
from PySide6.QtCore import QObject, QTimer, Signal

from annotators.core.changes import Change, difference
from annotators.core.document import Document, Element
from annotators.core.editing import Editor
from app.desktop.background import explain
from app.desktop.desk import Desk
from review.workflow import drafts, jottings, queue, sources
from review.workflow.drafts import Work
from review.workflow.items import ItemView
from review.workflow.journal import Journal
from review.workflow.workspace import Actor
from storage.errors import NoSuchItem, Offline

_SAVE_MILLISECONDS: Final = 600
_RETRY_MILLISECONDS: Final = 3000
# A longer pause between two edits counts as this much work.
_PAUSE_SECONDS: Final = 30.0
_MOST_KEPT_OPEN: Final = 40


class Clip(Struct, frozen=True):
    elements: list[Element]
    domain: str
    item_id: int
    # Whose work it is. Pasting it into another item makes them authors there.
    authors: frozenset[int]


class OpenItem:
    def __init__(self, actor: Actor, view: ItemView) -> None:
        self.view, self._actor = view, actor
        self._start = drafts.resume(view)
        self.base, self.active_seconds = self._start.base, self._start.active_seconds
        self.drawn_on = self._start.drawn_on
        # The draft before and after it was scaled, each with its source. Undo and redo pass through both.
        self._carrying: list[tuple[Document, str]] = []
        self.editor = Editor(self._start.document)
        # The current revision, for looking at it when the member's own draft is not wanted.
        self.revision = Editor(view.document)
        self.serial = self.saved_serial = 0
        # The member chose to edit it although it is in review.
        self.unlocked = False
        self.at_risk = False
        # A submission or verdict is on its way, and `view` is from before it.
        self.sent = False
        self.journal = Journal(actor, self._start, view.dataset.rules.codec)
        self._journaled = self._start.document
        self._active_at = time.monotonic()
        if view.dataset.rules.remembers_deleted:
            self.editor.deleted_before = jottings.kept_deleted(actor, view.item.id, view.dataset.rules.codec)
        self._deleted = self.editor.deleted_before

    @property
    def unsaved(self) -> bool:
        return self.serial > self.saved_serial

    @property
    def has_draft(self) -> bool:
        return self.view.dataset.labels.current(self.editor.document) != self.view.document

    @property
    def is_stale(self) -> bool:
        return self.base < self.view.item.head

    @property
    def is_on_earlier_source(self) -> bool:
        """It stays so, over edits and restarts, until the member says how the draft fits the new one."""
        return sources.is_replaced(self.view.item, self.drawn_on)

    def adopt_source(self) -> None:
        self.drawn_on, self._carrying = sources.stamp_of(self.view.item), []

    def carry_to_source(self) -> None:
        """Scales and turns the draft as its source was. Undoing that opens the question again."""
        view, before = self.view, self.editor.document
        after = sources.carried_from(view.history, view.item, self.drawn_on, before)
        self._carrying = [(after, sources.stamp_of(view.item)), (before, self.drawn_on)]
        self.editor.apply(after, by_hand=False)

    def work(self) -> Work:
        return replace(
            self._start,
            base=self.base,
            document=self.editor.document,
            borrowed=self._start.borrowed | self.editor.borrowed,
            active_seconds=self.active_seconds,
            serial=self.serial,
            restored=self.editor.restored or self._start.restored,
            drawn_on=self.drawn_on,
        )

    def continue_after(self, submitted: Work) -> None:
        self.base, self.active_seconds, self.unlocked = submitted.base + 1, 0.0, False
        # A restoring belongs to that revision, and later ones must not note it.
        self._start = replace(self._start, restored=0)
        self.editor.forget_restoring()

    def count_activity(self) -> None:
        now = time.monotonic()
        self.active_seconds += min(now - self._active_at, _PAUSE_SECONDS)
        self._active_at = now

    def record(self, document: Document) -> None:
        self.drawn_on = next((stamp for one, stamp in self._carrying if one == document), self.drawn_on)
        self._follow_source()
        self._remember_deleted()
        before, self._journaled = self._journaled, document
        if before is document and not self.unsaved:
            return
        try:
            self.journal.record(replace(self.work(), document=document), difference(before, document))
            self.at_risk = False
        except OSError:
            self.at_risk = True

    def drop_journal(self) -> None:
        # One that stays behind is harmless: recovering it finds nothing new.
        with contextlib.suppress(OSError):
            self.journal.discard(self.work())
        self._journaled = self.editor.document

    def continues(self, view: ItemView) -> bool:
        """Whether the editor, with its undo steps, still holds the latest of the member's work."""
        if view is self.view:
            return True
        stored = drafts.resume(view)
        return self.unsaved or (stored.base, stored.document) == (
            self.base,
            view.dataset.labels.current(self.editor.document),
        )

    def follow(self, view: ItemView) -> None:
        if view.document != self.revision.document:
            self.revision = Editor(view.document)
        if view.dataset.labels.renames != self.view.dataset.labels.renames:
            self.editor.apply(view.dataset.labels.current(self.editor.document), by_hand=False)
        self.view = view
        self._follow_source()

    def _remember_deleted(self) -> None:
        rules = self.view.dataset.rules
        if rules.remembers_deleted and (deleted := tuple(self.editor.deleted())) != self._deleted:
            self._deleted = deleted
            jottings.keep_deleted(self._actor, self.view.item.id, rules.codec, deleted)

    def _follow_source(self) -> None:
        if self.is_on_earlier_source and not self.has_draft:
            self.drawn_on = sources.stamp_of(self.view.item)


class Autosave(QObject):
    """One for each member, so that drafts, undo and the clipboard never pass to the next one."""

    status_changed = Signal()
    # An item came to have a draft, or ceased to.
    draft_changed = Signal()

    def __init__(self, parent: QObject, desk: Desk) -> None:
        super().__init__(parent)
        self._desk, self._actor = desk, desk.actor
        self.clip: Clip | None = None
        self.failure = ""
        self._open: dict[int, OpenItem] = {}
        self._current: OpenItem | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.save)
        desk.link.restored.connect(self.save)
        desk.closed.connect(self._close_journals)

    @property
    def unsaved(self) -> list[OpenItem]:
        return [item for item in self._open.values() if item.unsaved]

    def known(self, item_id: int) -> OpenItem | None:
        return self._open.get(item_id)

    def open(self, view: ItemView) -> OpenItem:
        item = self._open.pop(view.item.id, None)
        if item and item.continues(view):
            item.follow(view)
        else:
            if item:
                item.drop_journal()
            item = OpenItem(self._actor, view)
            item.editor.listeners.append(partial(self._on_edit, item))
        self._open[view.item.id] = item
        if item is not self._current:
            self.leave()
            self._current = item
        for old in list(self._open.values())[:-_MOST_KEPT_OPEN]:
            if not old.unsaved:
                del self._open[old.view.item.id]
        return item

    def leave(self) -> None:
        item, self._current = self._current, None
        if item and item.unsaved:
            self.save()
        elif item:
            item.unlocked = False
            item.drop_journal()

    def touch(self, item: OpenItem) -> None:
        item.serial += 1
        item.count_activity()
        item.record(item.editor.document)
        if not self._timer.isActive():
            self._timer.start(_SAVE_MILLISECONDS)
        self.status_changed.emit()

    def save(self) -> None:
        self._timer.stop()
        for item in self.unsaved:
            work = item.work()
            task = partial(self._store, work, hold=item is self._current)
            self._desk.worker.run(task, partial(self._saved, item, work), partial(self._failed, item))

    def settle(self, item: OpenItem, serial: int) -> None:
        """The database has the work up to this edit, as a draft or otherwise."""
        item.saved_serial = max(item.saved_serial, serial)
        if not item.unsaved and item is not self._current:
            item.drop_journal()
        if not self.unsaved:
            self.failure = ""
        self.status_changed.emit()

    def shut_down(self) -> None:
        """Saves on the worker, which is then waited for. If that fails, the journal stays for next time."""
        self._timer.stop()
        for item in self.unsaved:
            self._desk.worker.run(partial(self._save_last, item))

    def _save_last(self, item: OpenItem) -> None:
        if item.unsaved:
            drafts.save(self._actor, item.work())
            item.saved_serial = item.serial

    def _close_journals(self) -> None:
        for item in self._open.values():
            if not item.unsaved:
                item.drop_journal()
            item.journal.close()

    def _on_edit(self, item: OpenItem, change: Change | None) -> None:
        if change:
            self.touch(item)

    def _store(self, work: Work, *, hold: bool) -> bool:
        displaced = drafts.save(self._actor, work)
        # On a server, the stock holds the lease.
        if hold and not self._desk.link.remote:
            queue.hold(self._actor, work.item_id)
        return displaced

    def _saved(self, item: OpenItem, work: Work, displaced: bool) -> None:
        self.settle(item, work.serial)
        if displaced:
            self._desk.problem.emit(
                f"Another window had a draft of {item.view.item.name}. It is kept: see the item’s history."
            )
        if displaced or item.has_draft != item.view.listed.has_draft:
            self.draft_changed.emit()

    def _failed(self, item: OpenItem, error: Exception) -> None:
        if isinstance(error, NoSuchItem):
            self._desk.problem.emit(f"{item.view.item.name} was purged, and your draft with it.")
            self.settle(item, item.serial)
            return
        first, self.failure = not self.failure, explain(error)
        if first and not isinstance(error, Offline):
            self._desk.problem.emit(f"Your draft is not in the workspace yet. {self.failure}")
        self._timer.start(_RETRY_MILLISECONDS)
        self.status_changed.emit()
