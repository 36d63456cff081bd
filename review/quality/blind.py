"""Blind duplicates and gold checks: items served as if nobody had drawn on them.

The member sees revision 0 of a served item. So work on it is `Work(item.id, 0, document)`, and
`revisions.submit` stores that as their attempt, outside the item's history.
"""

from dataclasses import replace
from datetime import timedelta
from typing import Final

from annotators.core.checks import Setting
from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.ink import Ink
from review.workflow import drafts, items
from review.workflow.datasets import Dataset
from review.workflow.drafts import Work
from review.workflow.errors import Refused
from review.workflow.workspace import Actor, Workspace
from storage import attempts, blind_offers, history
from storage import drafts as stored_drafts
from storage.attempts import Kind, Outcome, Sampling, Serving
from storage.records import Item

# After this long a duplicate that was not finished may go to another designer.
PATIENCE: Final = timedelta(days=1)


def sampling(workspace: Workspace, dataset_id: int) -> Sampling:
    return workspace.store.at_once(lambda tx: attempts.sampling_of(tx, dataset_id)) or Sampling()


def set_sampling(
    actor: Actor, dataset: Dataset, *, duplicate_percent: int | None = None, gold_percent: int | None = None
) -> Sampling:
    """An admin's change, on record. A share that is not given stays."""
    with actor.writing(dataset.name) as tx:
        before = attempts.sampling_of(tx, dataset.id) or Sampling()
        shares = Sampling(
            before.duplicate_percent if duplicate_percent is None else duplicate_percent,
            before.gold_percent if gold_percent is None else gold_percent,
        )
        if not all(0 <= share <= 100 for share in shares):
            raise InputError("A share must be between 0 and 100 percent.", dataset.name)
        if shares != before:
            attempts.add_sampling(tx, dataset.id, actor.member_id, shares)
        return shares


def serve(actor: Actor, item: Item, kind: Kind) -> None:
    """`item` is as it really stands. From now on the member sees it as untouched."""
    with actor.writing(item.name) as tx:
        attempts.add_serving(tx, item.id, actor.member_id, kind, item.head)
        # Asked after the insert, whose guard waited for any other designer's.
        if kind == "duplicate" and blind_offers.is_duplicated(tx, item.id, actor.member_id, PATIENCE):
            raise Refused("stale", item.name, "Another designer is drawing this item a second time.")


def store(actor: Actor, dataset: Dataset, item: Item, served: Serving, work: Work, ink: Ink | None) -> None:
    """The attempt, with its agreement. Sent twice, it counts once."""
    document = dataset.labels.current(work.document)
    try:
        _store(actor, dataset, item, served, replace(work, document=document), ink)
    except Refused as refusal:
        now = actor.at_once(lambda tx: attempts.serving_of(tx, item.id, actor.member_id))
        if now is None or now.is_open:
            raise
        if now.abandoned or attempt_document(actor.workspace, dataset, item, actor.member_id) != document:
            raise Refused("stale", item.name) from refusal


def _store(actor: Actor, dataset: Dataset, item: Item, served: Serving, work: Work, ink: Ink | None) -> None:
    from annotators.core.agreement import agreement_of

    if item.archived or dataset.archived:
        raise Refused("archived", item.name)
    with actor.reading() as tx:
        first = items.document_at(tx, dataset, item, served.revision)
        drawn_on = history.of_items(tx, [item.id])[item.id].revisions[served.revision - 1].source
    if drawn_on != item.source:
        # The image was replaced, so there is nothing to compare with.
        abandon(actor, item)
        raise Refused("stale", item.name)
    setting = Setting.of(item.width, item.height, dataset.labels, ink)
    found = agreement_of(dataset.rules, first, work.document, setting)
    outcome = Outcome(
        found.matched, found.wrong_label, found.only_first, found.only_second, found.label_pairs
    )
    encoded = dataset.rules.codec.encode_checked(work.document)
    with actor.writing(item.name) as tx:
        attempts.add(tx, item.id, actor.member_id, outcome, encoded, work.active_seconds, work.borrowed)
        drafts.clear(tx, actor, work)


def abandon(actor: Actor, item: Item, member_id: int | None = None) -> bool:
    """Ends the member's own serving or, for an admin, another's. Returns whether one was open."""
    whose = member_id or actor.member_id
    try:
        with actor.writing(item.name) as tx:
            if whose != actor.member_id:
                actor.require(tx, "admin")
            if not attempts.is_hidden(tx, item.id, whose):
                return False
            attempts.abandon(tx, item.id, whose)
            if whose == actor.member_id and (stamp := stored_drafts.current_stamp(tx, item.id, whose)):
                stored_drafts.set_aside(tx, stamp[0])
            return True
    except Refused as refusal:
        if refusal.code != "history":
            raise
    # It was submitted or given up at the same moment.
    return False


def open_servings(workspace: Workspace, dataset_id: int) -> list[Serving]:
    return workspace.store.at_once(lambda tx: attempts.open_servings(tx, dataset_id))


def unfinished_by_others(actor: Actor, dataset_id: int) -> list[tuple[Serving, Item]]:
    """Without any on an item that the actor was served too, which they would give away."""
    found = open_servings(actor.workspace, dataset_id)
    own = {one.item_id for one in found if one.member_id == actor.member_id}
    return [(one, items.by_id(actor.workspace, one.item_id)) for one in found if one.item_id not in own]


def attempt_document(workspace: Workspace, dataset: Dataset, item: Item, member_id: int) -> Document:
    stored = workspace.store.at_once(lambda tx: attempts.document(tx, item.id, member_id))
    return items.read_document(dataset, stored, item.name)
