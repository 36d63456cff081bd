"""A member's work in progress. A draft that something else displaces is set aside, never deleted."""

import secrets
from dataclasses import dataclass, field

from annotators.core.document import Document
from review.workflow import datasets, sources
from review.workflow.errors import Refused
from review.workflow.items import ItemView, document_at, read_document
from review.workflow.workspace import Actor
from storage import attempts, drafts
from storage.attempts import Serving
from storage.errors import StorageError
from storage.records import Draft, Item
from storage.store import Transaction


@dataclass(frozen=True, slots=True)
class Work:
    item_id: int
    # The revision that the work started from.
    base: int
    document: Document
    # Members whose work was pasted in. They become authors with the submission.
    borrowed: frozenset[int] = frozenset()
    active_seconds: float = 0.0
    # Names one spell of editing, and counts its edits.
    writer: str = field(default_factory=lambda: secrets.token_hex(8))
    serial: int = 0
    # The writer and serial of the draft that it started from.
    seen: tuple[str, int] | None = None
    # The old revision that it was restored from; 0 for none.
    restored: int = 0
    # The stamp of the source that its coordinates belong to; empty for whichever the item has.
    drawn_on: str = ""


def resume(view: ItemView) -> Work:
    """The member's draft if there is one, and otherwise a start from the current revision."""
    if view.draft is None:
        return Work(view.item.id, view.item.head, view.document, drawn_on=sources.stamp_of(view.item))
    row = view.draft.row
    return work_on(row, view.draft.document, sources.stamp_under(view.history, view.item, row))


def work_on(row: Draft, document: Document, drawn_on: str = "") -> Work:
    return Work(
        *(row.item_id, row.base, document, row.borrowed, row.active_seconds),
        seen=(row.writer, row.serial),
        restored=row.restored,
        drawn_on=drawn_on or row.drawn_on,
    )


def save(actor: Actor, work: Work, *, aside: bool = False) -> bool:
    """No rule refuses this. Returns whether another window's draft had to be set aside."""
    try:
        return _save(actor, work, aside)
    except Refused as refusal:
        if refusal.code != "stale":
            # No rule of the workflow: this login is not the member's.
            raise StorageError(str(refusal)) from refusal
    # Another window of this member saved at the same moment.
    return _save(actor, work, aside)


def _save(actor: Actor, work: Work, aside: bool) -> bool:
    with actor.writing() as tx:
        stamp = drafts.current_stamp(tx, work.item_id, actor.member_id)
        if stamp and stamp[1] == work.writer and stamp[2] > work.serial:
            return False
        dataset, item = datasets.with_item(tx, work.item_id)
        if work.base == 0 and item.head and (served := serving(actor, item, tx)):
            # Blind work never meets the revision. What comes after its end is only kept.
            stored, aside = Document(), aside or not served.is_open
            if served.abandoned is False:
                stored = read_document(dataset, attempts.document(tx, item.id, actor.member_id), item.name)
        else:
            stored = document_at(tx, dataset, item, item.head)
        changed = dataset.labels.current(work.document) != stored
        # A window that has nothing to keep, or puts its own work away, leaves another's draft alone.
        displaced = _make_way(tx, work, stamp, displace=changed and not aside)
        if changed:
            drafts.insert(
                tx,
                item.id,
                actor.member_id,
                base=work.base,
                stamp=(work.writer, work.serial),
                borrowed=work.borrowed,
                active_seconds=work.active_seconds,
                answer=work.document.answer,
                document=dataset.rules.codec.encode_checked(work.document),
                aside=aside,
                restored=work.restored,
                drawn_on=work.drawn_on or sources.stamp_of(item),
            )
        return displaced


def serving(actor: Actor, item: Item, tx: Transaction) -> Serving | None:
    return attempts.serving_of(tx, item.id, actor.member_id)


def clear(tx: Transaction, actor: Actor, work: Work, *, displace: bool = True) -> bool:
    """Makes way for `work`. Only a draft that `work` grew out of is deleted."""
    stamp = drafts.current_stamp(tx, work.item_id, actor.member_id)
    return _make_way(tx, work, stamp, displace=displace)


def _make_way(tx: Transaction, work: Work, stamp: tuple[int, str, int] | None, *, displace: bool) -> bool:
    if stamp is None:
        return False
    draft_id, writer, serial = stamp
    if writer == work.writer or (writer, serial) == work.seen:
        drafts.delete(tx, draft_id)
        return False
    if displace:
        drafts.set_aside(tx, draft_id)
    return displace
