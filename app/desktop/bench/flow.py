"""What moves an item through the workflow: submit, skip, judge, reopen, and settling a stale draft."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from annotators.core.document import Document
from annotators.core.editing import Editor
from annotators.core.report import Finding
from app.desktop.bench.bench import Bench, Past
from app.desktop.link import Landed
from app.desktop.notice import Notice
from app.desktop.widgets import Offer
from review.workflow import drafts, items, outbox, questions, recalling, revisions, sources, verdicts
from review.workflow.items import ItemView, OwnDraft
from review.workflow.outbox import Deed, Parcel
from storage.records import Item

T = TypeVar("T")


class Flow(QObject):
    # A submission stopped at these findings.
    stopped = Signal(object)

    def __init__(self, bench: Bench, notice: Notice, refusals: Notice) -> None:
        super().__init__(bench)
        self._bench, self._desk, self._notice = bench, bench.desk, notice
        # The item, and its findings, that the member was last stopped at.
        self._warned: tuple[int, frozenset[tuple[str, str | None]]] = (0, frozenset())
        self._judged: defaultdict[tuple[int, int], list[Item]] = defaultdict(list)
        self.refusals = refusals
        self._desk.link.changed.connect(self._follow_link)
        self._desk.link.refused.connect(self._tell_refusal)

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
        bench, item = self._bench, self._bench.item
        if item is None or bench.busy:
            return
        bench.leaving.emit()
        view, dataset = item.view, self._desk.dataset or item.view.dataset
        if view.item.state == "in-review" and not item.has_draft and view.item.quorum == dataset.quorum:
            bench.move_on()
            return
        if item.is_on_earlier_source:
            self._notice.tell("Not submitted yet. Say first whether your draft fits the new source.")
            return
        item.count_activity()
        work, actor, autosave = item.work(), self._desk.actor, bench.autosave

        def landed(refusal: Exception | None) -> None:
            if refusal is None:
                item.continue_after(work)

        def checked(findings: list[Finding]) -> None:
            bench.set_busy(False)
            if bench.item is not item:
                return
            if not self.was_warned_of(findings):
                self._warned = (view.item.id, frozenset((f.code, f.element_id) for f in findings))
                self.stopped.emit(findings)
                return
            self._warned = (0, frozenset())
            parcel = outbox.submission(actor, dataset, view.item, work)
            news = "" if self._desk.alone else f"Submitted {view.item.name} for review."
            recall: Offer = ("Recall", partial(self.recall, replace(view.item, head=work.base + 1)))
            self._post(parcel, news, offers=[] if bench.fixing else [recall], landed=landed)
            # The parcel holds the work from here on.
            autosave.settle(item, work.serial)
            if parcel.name not in self._desk.link.at_risk:
                item.drop_journal()

        def failed(error: Exception) -> None:
            bench.set_busy(False)
            self._desk.report(error)

        bench.set_busy(True)
        check = partial(revisions.check, dataset, view.item, work.document, bench.pictures.source_bytes)
        self._desk.checker.run(check, checked, failed)

    def skip(self) -> None:
        if item := self._current:
            self._post(Parcel("skip", self._desk.place.member_id, item), "", then=self._bench.go_next)

    def park(self, question: str) -> None:
        if item := self._current:
            self._bench.leaving.emit()
            self._bench.autosave.save()
            parcel = Parcel("park", self._desk.place.member_id, item, question)
            self._post(parcel, f"Parked {item.name} until an admin answers.")

    def answer(self, question_id: int, text: str) -> None:
        if item := self._current:
            act = partial(questions.answer, self._desk.actor, item, text, question_id=question_id)
            self._act(act, lambda _: self._notice.tell(f"Answered. {item.name} is back in the queues."))

    def unpark(self) -> None:
        if item := self._current:
            self._act(partial(questions.withdraw, self._desk.actor, item))

    def recall(self, submitted: Item | None = None) -> None:
        """The item on the bench, unless another is named."""
        if item := submitted or self._current:

            def done(_: Item) -> None:
                self._notice.tell(f"Recalled {item.name}. It is yours again, until you submit it.")
                self._bench.go(lambda: item.id)

            self._bench.leaving.emit()
            self._bench.autosave.save()
            self._act(partial(recalling.recall, self._desk.actor, item), done)

    def approve(self) -> None:
        self._judge("approve", "Approved")

    def reject(self, reason: str) -> None:
        self._judge("reject", "Rejected", reason)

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

    def look_at_draft(self, draft: OwnDraft) -> None:
        if item := self._bench.item:
            editor = Editor(_carried(item.view, draft))
            self._bench.look_back(Past("A draft that you set aside", editor, draft))

    def take_up(self, draft: OwnDraft) -> None:
        self._bench.look_back(None)
        if item := self._bench.item:
            self.unlock()
            item.adopt_source()
            item.editor.apply(_carried(item.view, draft), borrowed=draft.row.borrowed, by_hand=False)

    @property
    def _current(self) -> Item | None:
        return self._bench.item.view.item if self._bench.item else None

    def _judge(self, deed: Deed, verb: str, reason: str = "") -> None:
        seen, history = self._current, self._own_verdicts
        if seen is None or self._bench.busy:
            return

        def landed(refusal: Exception | None) -> None:
            if refusal and seen in history:
                history.remove(seen)

        history.append(seen)
        parcel = Parcel(deed, self._desk.place.member_id, seen, reason)
        self._post(parcel, f"{verb} {seen.name}.", offers=[("Undo", self.undo_verdict)], landed=landed)

    def _withdraw(self, seen: Item) -> None:
        self._own_verdicts[:] = [one for one in self._own_verdicts if one.id != seen.id]
        parcel = Parcel("withdraw", self._desk.place.member_id, seen)
        self._post(
            parcel, f"Your verdict on {seen.name} is withdrawn.", then=partial(self._bench.open, seen.id)
        )

    def _post(
        self,
        parcel: Parcel,
        news: str,
        *,
        offers: Sequence[Offer] = (),
        then: Callable[[], object] | None = None,
        landed: Landed | None = None,
    ) -> None:
        """With a file, the member goes on once it has answered. With a server, at once."""
        bench, desk, from_item = self._bench, self._desk, self._bench.item

        def go_on() -> None:
            if (
                bench.item is from_item
                and parcel.member_id == desk.place.member_id
                and not (bench.loading and then is None)
            ):
                (then or bench.move_on)()
            if news:
                later = " It is sent when the server is back." if desk.link.offline else ""
                self._notice.tell(news + later, offers)

        def answered(refusal: Exception | None) -> None:
            if landed:
                landed(refusal)
            if desk.link.remote:
                bench.update_known(parcel.item.id)
            else:
                if refusal is None:
                    go_on()
                bench.hold_until_loaded()
            desk.recount()

        bench.leaving.emit()
        if parcel.deed not in ("skip", "park") and (known := bench.autosave.known(parcel.item.id)):
            known.sent = parcel.deed != "withdraw"
        bench.stock.finished(parcel.item.id)
        desk.link.post(parcel, answered)
        if desk.link.remote:
            go_on()
            bench.notify()
        else:
            bench.set_busy(True)

    def _tell_refusal(self, parcel: Parcel, refusal: Exception) -> None:
        """Apart from other news, and until dismissed: after an outage there may be several."""
        elsewhere = self._current is None or self._current.id != parcel.item.id
        show: Offer = ("Show it", partial(self._bench.open, parcel.item.id))
        self.refusals.add(outbox.describe(parcel, refusal), [show] if elsewhere else [])

    def _follow_link(self) -> None:
        """A file that cannot be written must not hold the bench for good. The parcel is tried again."""
        link = self._desk.link
        if link.failure and not link.remote and self._bench.busy:
            self._bench.set_busy(False)
            self._notice.complain(f"Not stored yet, but kept on this computer. {link.failure}")

    def _act(self, task: Callable[[], T], done: Callable[[T], object] | None = None) -> None:
        bench = self._bench
        if bench.busy:
            return

        def finish(then: Callable[[], object]) -> None:
            then()
            # Until the next item is there, keys meant for it must not land on this one.
            bench.hold_until_loaded()
            self._desk.recount()

        bench.set_busy(True)
        self._desk.worker.run(
            task,
            lambda result: finish(lambda: done and done(result)),
            lambda error: finish(partial(self._desk.report, error)),
        )


def _passes(findings: list[Finding], shown: frozenset[tuple[str, str | None]]) -> bool:
    return all(one.severity == "warning" and (one.code, one.element_id) in shown for one in findings)


def _carried(view: ItemView, draft: OwnDraft) -> Document:
    """Onto the item's present source, as an old revision is when it is restored."""
    drawn_on = sources.stamp_under(view.history, view.item, draft.row)
    return sources.carried_from(view.history, view.item, drawn_on, draft.document)
