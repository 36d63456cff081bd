"""Taking a submission back before anyone has judged it."""

from dataclasses import replace
from functools import partial
from typing import Final

from review.workflow import datasets, drafts, items, revisions
from review.workflow.errors import Refused
from review.workflow.workspace import Actor
from storage import blobs
from storage import drafts as stored_drafts
from storage import items as stored_items
from storage.records import Item

ORIGIN: Final = "recalled"


def recall(actor: Actor, seen: Item) -> Item:
    """The work becomes an unsubmitted revision of the member's, and the submission stays in history."""
    with actor.writing(seen.name) as tx:
        dataset, item = datasets.with_item(tx, seen.id)
        if not 0 < seen.head <= item.head:
            raise Refused("not-recallable", seen.name)
        document = items.document_at(tx, dataset, item, seen.head)
        findings = revisions.check(dataset, item, document, partial(blobs.get, tx))
        revisions.append(
            *(tx, actor, dataset, item, seen.head + 1, document, findings), submitted=False, origin=ORIGIN
        )
        own = stored_drafts.of_member(tx, actor.member_id, [item.id])
        recalled = stored_items.get(tx, item.id)
    for row in own:
        if not row.set_aside and row.base == seen.head:
            # What they began on top of the submission is not stale: the new revision holds the same.
            work = drafts.work_on(row, items.read_document(dataset, row.document, item.name))
            drafts.save(actor, replace(work, base=recalled.head))
    return recalled
