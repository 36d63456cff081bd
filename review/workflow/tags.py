"""Tags on items, such as their writer. A tag is no part of the ground truth, and makes no revision."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Final

from annotators.core.errors import InputError
from review.workflow import datasets
from review.workflow.errors import Refused
from review.workflow.workspace import Actor, Workspace, clean_name
from storage import releases, tags
from storage.records import folded, sort_key
from storage.store import Transaction

# This tag has rules of its own, in review.datasets.splits.
SPLIT: Final = "split"


def tag_name(typed: str) -> str:
    return folded(clean_name(typed, "A tag"))


def tag_value(typed: str) -> str:
    """Spaces of any kind count alike, or one writer would become two groups."""
    return clean_name(" ".join(typed.split()), "A tag") if typed.strip() else ""


@contextmanager
def tagging(actor: Actor, dataset_id: int) -> Iterator[Transaction]:
    """Others who tag or release this dataset wait until it ends."""
    with actor.writing() as tx:
        member = actor.member(tx)
        if not member.active or member.roles.isdisjoint(("admin", "contributor", "designer")):
            raise Refused("not-tagger", member.name)
        dataset = datasets.load_to_change(tx, dataset_id)
        if dataset.archived:
            raise Refused("archived", dataset.name)
        yield tx


def put(tx: Transaction, name: str, by_item: Mapping[int, str]) -> None:
    """An empty value takes the tag off."""
    if tag_name(name) == SPLIT:
        raise InputError("Splits are set by their own rules.")
    tags.put(tx, tag_name(name), {one: tag_value(value) for one, value in by_item.items()})


def of_items(tx: Transaction, item_ids: Collection[int]) -> dict[int, tuple[tuple[str, str], ...]]:
    """As a sample carries them: without the split. For some hundreds of items at a time."""
    found = tags.of_items(tx, item_ids)
    return {one: tuple(tag for tag in own if tag[0] != SPLIT) for one, own in found.items()}


def of_item(workspace: Workspace, item_id: int) -> dict[str, str]:
    """The split too."""
    return dict(workspace.store.at_once(lambda tx: tags.of_items(tx, [item_id])).get(item_id, ()))


def counts(
    workspace: Workspace, dataset_id: int, among: Collection[str] | None = None
) -> dict[str, tuple[int, int]]:
    """For each tag but the split, how many items have it and how many values it takes."""
    if among is None:
        found = workspace.store.at_once(lambda tx: tags.counts(tx, dataset_id))
    else:
        given = defaultdict(list)
        for item, name, value in workspace.store.at_once(lambda tx: tags.every(tx, dataset_id)):
            if item in among:
                given[name].append(value)
        found = {name: (len(own), len(set(own))) for name, own in sorted(given.items())}
    return {name: counted for name, counted in found.items() if name != SPLIT}


def spread(workspace: Workspace, dataset_id: int) -> dict[str, dict[str, int]]:
    """For each tag, the split too, how many items have each value. Both are in natural order."""
    rows = workspace.store.at_once(lambda tx: tags.spread(tx, dataset_id))
    found: dict[str, dict[str, int]] = {}
    # Values that differ only in letter case are one.
    first: dict[tuple[str, str], str] = {}
    for name, value, count in sorted(rows, key=lambda row: (row[0], sort_key(row[1]), row[1])):
        own, spelled = found.setdefault(name, {}), first.setdefault((name, folded(value)), value)
        own[spelled] = own.get(spelled, 0) + count
    return found


def values(workspace: Workspace, dataset_id: int, name: str) -> dict[str, str]:
    """By the item's name, in page order."""
    with workspace.store.reading() as tx:
        tagged, everything = tags.values(tx, dataset_id, tag_name(name)), releases.candidates(tx, dataset_id)
    return {one.name: tagged[one.id] for one in everything if one.id in tagged and not one.archived}


def by_item(workspace: Workspace, dataset_id: int) -> dict[str, dict[str, str]]:
    """Each tagged item's tags but the split, by its name."""
    found: dict[str, dict[str, str]] = {}
    for item, name, value in workspace.store.at_once(lambda tx: tags.every(tx, dataset_id)):
        if name != SPLIT:
            found.setdefault(item, {})[name] = value
    return found
