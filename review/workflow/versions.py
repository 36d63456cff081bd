"""An item's earlier revisions: reading any of them, and taking one up again."""

from functools import partial
from typing import Literal, TypeAlias

from annotators.core.checks import Setting
from annotators.core.errors import InputError
from annotators.core.samples import Provenance, Sample, Source
from review.workflow import drafts, items, sources
from review.workflow.datasets import Dataset
from review.workflow.drafts import Work
from review.workflow.errors import Refused
from review.workflow.items import ItemView
from review.workflow.workspace import Actor, Workspace
from storage import history
from storage.history import History
from storage.records import Item

Version: TypeAlias = int | Literal["draft"]


def setting_of(dataset: Dataset, item: Item) -> Setting:
    """Enough for pairing elements, which never needs the source itself."""
    return Setting.of(item.width, item.height, dataset.labels)


def source_of(recorded: History, item: Item, version: Version) -> str:
    """The hash of the source that this version was drawn on."""
    return next((one.source for one in recorded.revisions if one.number == version), item.source)


def history_of(workspace: Workspace, item: Item) -> History:
    with workspace.store.reading() as tx:
        return history.of_items(tx, [item.id])[item.id]


def require(recorded: History, item: Item, number: int) -> None:
    """A member who works on the item blind has an empty history, and so no revision."""
    if not 1 <= number <= len(recorded.revisions):
        raise InputError(f"There is no revision {number}. `history` lists the revisions.", item.name)


def as_sample(workspace: Workspace, dataset: Dataset, recorded: History, item: Item, number: int) -> Sample:
    """On the source that it was drawn on. It carries its authors, and claims no validation."""
    require(recorded, item, number)
    then, names = sources.as_drawn(workspace, dataset, recorded, item, number), workspace.members()
    author_ids = {one.member_id for one in recorded.authors if one.revision <= number}
    authors = (*(one.name for one in names if one.id in author_ids), *recorded.outside_authors)
    return Sample(
        *(item.name, then.width, then.height, items.revision_document(workspace, dataset, item, number)),
        Source(partial(workspace.source_bytes, then.source), then.page),
        Provenance("open", number, authors=tuple(dict.fromkeys(authors))),
    )


def restore(actor: Actor, view: ItemView, number: int) -> Work:
    """Makes an old revision the member's draft. A draft that they had is set aside."""
    item = view.item
    require(view.history, item, number)
    if view.drawing_refusal:
        raise Refused(view.drawing_refusal, item.name, view.why_no_drawing)
    document = items.revision_document(actor.workspace, view.dataset, item, number)
    document = sources.carried_to_now(view.history, item, number, document)
    if document == view.document:
        raise InputError(f"There is nothing to restore: the item is as in revision {number}.", item.name)
    work = Work(item.id, item.head, document, restored=number)
    drafts.save(actor, work)
    return work
