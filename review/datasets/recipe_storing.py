"""Stores generated truth with its recipe."""

from collections.abc import Mapping
from typing import Any

import msgspec

from annotators.core.document import Document
from review.datasets.releases_choosing import records_of
from review.workflow import revisions
from review.workflow.datasets import Dataset
from review.workflow.errors import Refused
from review.workflow.recipes import Original, Recipe
from review.workflow.workspace import Actor
from storage import datasets, history, members, recipes
from storage.records import Item, RecipeRow, folded
from storage.store import Transaction


def store(
    tx: Transaction,
    actor: Actor,
    dataset: Dataset,
    item: Item,
    document: Document,
    steps: Mapping[str, Any],
    original: Item | None = None,
) -> None:
    """`item` has no revision yet. `original` is the validated item that it was degraded from."""
    revisions.append(tx, actor, dataset, item, 1, document, (), submitted=False, origin="generated")
    by, place = actor.member(tx).name, (item.id, 1, actor.member_id)
    if original is None:
        body = msgspec.json.encode(Recipe("generated", by, dict(steps))).decode()
        recipes.add(tx, RecipeRow(*place, "generated", body, None, None, None))
        return
    if original.state != "validated":
        raise Refused("not-degradable", original.name)
    judged = (original.id, original.head, original.round)
    (record,) = records_of(tx, [judged])
    named = (datasets.get(tx, original.dataset_id).name, original.name)
    was = Original(*named, record.provenance, record.submitted, record.validated)
    body = msgspec.json.encode(Recipe("degraded", by, dict(steps), was)).decode()
    recipes.add(tx, RecipeRow(*place, "degraded", body, *judged))
    _carry_outsiders(tx, item, record.provenance.authors)


def _carry_outsiders(tx: Transaction, item: Item, authors: tuple[str, ...]) -> None:
    """The guards copy only those who are members."""
    known = {folded(member.name) for member in members.all_members(tx)}
    history.add_outside_authors(tx, item.id, 1, [name for name in authors if folded(name) not in known])
