"""Sends truth that the results cast doubt on back to review."""

from typing import NamedTuple

from annotators.core.errors import InputError
from annotators.core.samples import Sample
from review.workflow import datasets, verdicts
from review.workflow.errors import Refused
from review.workflow.workspace import Actor, Workspace, clean_text
from storage import history, items
from storage.records import Item


class Suspect(NamedTuple):
    # The item whose truth people made: for a degraded copy, its original.
    item: Item
    dataset: str
    is_original: bool


def item_of(workspace: Workspace, dataset_id: int, sample: Sample) -> Item:
    with workspace.store.reading() as tx:
        found = items.named(tx, dataset_id, [sample.name]).get(sample.name)
    if found is None:
        raise InputError("The dataset no longer has this item.", sample.name)
    return found


def send_back(actor: Actor, item: Item, reason: str, *, scored: Sample | None = None) -> Suspect:
    """For a second look. With `scored`, it is refused if the truth has been revised since that was taken."""
    if not clean_text(reason):
        raise Refused("no-reason", item.name)
    with actor.workspace.store.reading() as tx:
        recipe = history.of_items(tx, [item.id])[item.id].recipe
        revision = scored.provenance.revision if scored and scored.provenance else None
        if recipe and recipe.from_item is None:
            message = "Its truth was generated, so there is no work of a designer to look at again."
            raise InputError(message, item.name)
        if recipe and recipe.from_item:
            item, revision = items.get(tx, recipe.from_item), recipe.from_revision
        dataset = datasets.load(tx, item.dataset_id).name
    where = f"{dataset}, {item.name}"
    if revision is not None and item.head != revision:
        message = (
            f"Its truth has changed since: revision {revision} was scored, and it is at {item.head} now."
        )
        raise InputError(message, where)
    if item.state == "in-review":
        raise InputError("It is in review already.", where)
    return Suspect(verdicts.reopen(actor, item, reason, second_look=True), dataset, recipe is not None)
