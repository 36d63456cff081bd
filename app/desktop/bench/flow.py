"""What moves an item through the workflow: submit, skip, judge, reopen, and settling a stale draft."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from annotators.core.document import Document
from annotators.core.editing import Editor
from annotators.core.report import Finding
from app.desktop.bench.bench import Bench, Past
from app.desktop.notice import Notice
from review.workflow import drafts, items, queue, revisions, verdicts
from review.workflow.errors import Refused
from review.workflow.items import OwnDraft
from review.workflow.workspace import Actor
from storage.records import Item

T = TypeVar("T")


class Flow(QObject):
    # A submission stopped at these findings.
    stopped = Signal(object)

    def __init__(self, bench: Bench, notice: Notice) -> None:
        super().__init__(bench)
        self._bench, self._desk, self._notice = bench, bench.desk, notice
        # The item, and its findings, that the member was last stopped at.
        self._warned: tuple[int, frozenset[tuple[str, str | None]]] = (0, frozenset())
        self._judged: defaultdict[tuple[int, int], list[Item]] = defaultdict(list)

    @property
    def can_undo_verdict(self) -> bool:
        return bool(self._own_verdicts) and not self._bench.busy

    @property
    def _own_verdicts(self) -> list[Item]:
        return self._judged[self._desk.place.member_id, self._desk.place.dataset_id]

    def was_warned_of(self, findings: list[Finding]) -> bool:
        """Whether submitting would now go ahead in spite of these."""
        item = self._bench.item
        shown = self._warned[1] if item and self._warned[0] == item.view.item.id else frozenset()
        return _passes(findings, shown)

    def submit(self) -> None:
        bench, actor, item = self._bench, self._desk.actor, self._bench.item
        if item is None:
            return
        bench.leaving.emit()
        view = item.view
        if view.item.state == "in-review" and not item.has_draft and view.item.quorum == view.dataset.quorum:
            bench.go(bench.next_finder(view.item.id))
            return
        item.count_activity()
        work, autosave = item.work(), bench.autosave
        shown = self._warned[1] if self._warned[0] == view.item.id else frozenset()

        def attempt() -> list[Finding] | None:
            # The labels are read anew: one may have been typed a moment ago.
            findings = revisions.check(items.view(actor, work.item_id).dataset, view.item, work.document)
            if not _passes(findings, shown):
                return findings
            revisions.submit(actor, work)
            return None

        def done(findings: list[Finding] | None) -> None:
            if findings is None:
                item.base, item.active_seconds, item.unlocked = work.base + 1, 0.0, False
                autosave.settle(item, work.serial)
                item.drop_journal()
                self._warned = (0, frozenset())
                self._move_on(actor, view.item)
                if not self._desk.alone:
                    self._notice.tell(f"Submitted {view.item.name} for review.")
            elif bench.item is item:
                self._warned = (view.item.id, frozenset((f.code, f.element_id) for f in findings))
                self.stopped.emit(findings)

        self._act(attempt, done)

    def skip(self) -> None:
        if item := self._current:
            self._act(partial(queue.skip, self._desk.actor, item), lambda _: self._bench.go_next())

    def approve(self) -> None:
        self._judge("Approved", verdicts.approve)

    def reject(self, reason: str) -> None:
        self._judge("Rejected", partial(verdicts.reject, reason=reason))

    def undo_verdict(self) -> None:
        if self.can_undo_verdict:
            self._withdraw(self._own_verdicts[-1])

    def withdraw(self) -> None:
        if item := self._current:
            self._withdraw(item)

    def reopen(self, reason: str, *, second_look: bool) -> None:
        if item := self._current:
            self._act(partial(verdicts.reopen, self._desk.actor, item, reason, second_look=second_look))

    def toggle_archived(self, chosen: list[Item] | None = None) -> None:
        if chosen := chosen or ([self._current] if self._current else []):
            self._act(partial(items.set_archived, self._desk.actor, chosen, not chosen[0].archived))

    def unlock(self) -> None:
        if self._bench.item:
            self._bench.item.unlocked = True
            self._bench.notify()

    def keep_mine(self) -> None:
        """The member has seen the newer revision, and builds on it with their own version."""
        if item := self._bench.item:
            item.base = item.view.item.head
            self._bench.autosave.touch(item)
            self._bench.autosave.save()
            self._bench.notify()

    def set_draft_aside(self) -> None:
        bench, item = self._bench, self._bench.item
        if item:
            bench.leaving.emit()
            work, autosave = item.work(), bench.autosave

            def done(_: object) -> None:
                autosave.settle(item, work.serial)
                item.drop_journal()
                self._notice.tell("Your draft is set aside. The item’s history still has it.")

            self._act(partial(drafts.save, self._desk.actor, work, aside=True), done)

    def look_at_revision(self, number: int) -> None:
        if item := self._bench.item:
            view = item.view
            load = partial(items.revision_document, self._desk.workspace, view.dataset, view.item, number)

            def show(document: Document) -> None:
                if self._bench.item is item:
                    self._bench.look_back(Past(f"Revision {number} of {view.item.head}", Editor(document)))

            self._desk.worker.run(load, show)

    def look_at_draft(self, draft: OwnDraft) -> None:
        self._bench.look_back(Past("A draft that you set aside", Editor(draft.document), draft))

    def take_up(self, draft: OwnDraft) -> None:
        self._bench.look_back(None)
        if item := self._bench.item:
            self.unlock()
            item.editor.apply(draft.document, borrowed=draft.row.borrowed)

    @property
    def _current(self) -> Item | None:
        return self._bench.item.view.item if self._bench.item else None

    def _judge(self, verb: str, give: Callable[[Actor, Item], Item]) -> None:
        actor, seen, history = self._desk.actor, self._current, self._own_verdicts
        if seen is None:
            return

        def done(after: Item) -> None:
            history.append(after)
            self._move_on(actor, after)
            outcome = " It is validated." if after.state == "validated" else ""
            self._notice.tell(f"{verb} {after.name}.{outcome}", [("Undo", self.undo_verdict)])

        self._act(partial(give, actor, seen), done)

    def _withdraw(self, seen: Item) -> None:
        self._own_verdicts[:] = [one for one in self._own_verdicts if one.id != seen.id]

        def done(after: Item) -> None:
            self._bench.open(after.id)
            self._notice.tell(f"Your verdict on {after.name} is withdrawn.")

        self._act(partial(verdicts.withdraw, self._desk.actor, seen), done)

    def _move_on(self, actor: Actor, after: Item) -> None:
        if (
            actor == self._desk.actor
            and self._current
            and self._current.id == after.id
            and not self._bench.loading
        ):
            self._bench.go(self._bench.next_finder(after.id))

    def _act(self, task: Callable[[], T], done: Callable[[T], object] | None = None) -> None:
        bench = self._bench
        if bench.busy:
            return

        def finish(then: Callable[[], object]) -> None:
            then()
            # Until the next item is there, keys meant for it must not land on this one.
            bench.hold_until_loaded()
            self._desk.recount()

        def fail(error: Exception) -> None:
            if isinstance(error, Refused) and error.code == "stale" and bench.task == "draw":
                error = Refused(
                    "stale", error.where, "Not submitted: there is a newer revision. Your work is kept."
                )
            finish(partial(self._desk.report, error))

        bench.set_busy(True)
        self._desk.worker.run(task, lambda result: finish(lambda: done and done(result)), fail)


def _passes(findings: list[Finding], shown: frozenset[tuple[str, str | None]]) -> bool:
    return all(one.severity == "warning" and (one.code, one.element_id) in shown for one in findings)
