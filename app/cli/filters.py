"""filter list, save and delete."""

from typing import Any

import msgspec
from cyclopts import App

from app.cli.common import NO_OPTIONS, Common, UsageError, table
from app.cli.where import ANYWHERE, Where
from app.wording import counted
from review.workflow import datasets, filters, queue, saved_filters
from review.workflow.datasets import Dataset
from review.workflow.saved_filters import Saved
from review.workflow.workspace import Actor

group = App(name="filter", help="List, save and delete the filters that --filter names.")


@group.command(name="list")
def list_filters(dataset: str, /, *, common: Common = NO_OPTIONS) -> int:
    """List a dataset's saved filters, and how many items each has now."""
    with common.workspace() as workspace:
        found, actor = (
            datasets.named(workspace, dataset),
            Actor(workspace, common.known_member(workspace) or 0),
        )
        listed = [_as_json(actor, found, one) for one in saved_filters.all_of(workspace, found.id)]
    rows = [[one["name"], counted(one["items"], "item"), one["member"], one["description"]] for one in listed]
    return common.finish(table(rows) or "No filter is saved yet.", {"filters": listed})


@group.command
def save(dataset: str, name: str, /, *, where: Where = ANYWHERE, common: Common = NO_OPTIONS) -> int:
    """Save conditions under a name, for all members. It replaces your filter of that name."""
    if not where:
        raise UsageError("Give at least one condition, such as --tag language=ta.")
    with common.actor() as actor:
        found = datasets.named(actor.workspace, dataset)
        saved_filters.save(actor, found, name, where.criteria(actor.workspace, found))
        now = _as_json(actor, found, saved_filters.named(actor.workspace, found, name))
    text = f"Saved “{now['name']}”: {counted(now['items'], 'item')} {now['description']}."
    return common.finish(text, {"filter": now})


@group.command
def delete(dataset: str, name: str, /, *, common: Common = NO_OPTIONS) -> int:
    """Delete a filter of your own or, as an admin, anyone's."""
    with common.actor() as actor:
        saved_filters.delete(actor, datasets.named(actor.workspace, dataset), name)
    return common.finish(f"Deleted “{name}”.", {"deleted": name})


def _as_json(actor: Actor, dataset: Dataset, saved: Saved) -> dict[str, Any]:
    chosen = filters.resolved(actor.workspace, dataset, saved.criteria, actor.member_id)
    return {
        "name": saved.name,
        "member": saved.member,
        "items": queue.count(actor, chosen),
        "description": saved.criteria.words,
        "conditions": msgspec.to_builtins(saved.criteria),
    }
