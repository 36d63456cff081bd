"""Which split each item is in. A release fixes that for the item, and for every copy of its image."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Final

from storage import blobs, releases, tags
from storage.releases import Candidate
from storage.store import Transaction

TAG: Final = "split"
SPLITS: Final = ("train", "validation", "test")
_MOST_NAMED: Final = 5


@dataclass
class Standing:
    """All by the item's id."""

    splits: dict[int, str] = field(default_factory=dict)
    # Those that a release has settled.
    fixed: dict[int, str] = field(default_factory=dict)
    # Why an item can be in no split.
    conflicts: dict[int, str] = field(default_factory=dict)


def in_order(sizes: Mapping[str, int]) -> dict[str, int]:
    """The empty name stands for no split, and comes last."""
    return {split: sizes[split] for split in (*SPLITS, "") if sizes.get(split)}


def copies(everything: Iterable[Candidate]) -> list[list[Candidate]]:
    """The items that are in use, with those that show the same image together."""
    by_image = defaultdict(list)
    for one in everything:
        if not one.archived and one.source != blobs.PURGED:
            by_image[one.source, one.page].append(one)
    return list(by_image.values())


def standing(tx: Transaction, dataset_id: int, everything: Sequence[Candidate]) -> Standing:
    tagged = {one: split for one, split in tags.values(tx, dataset_id, TAG).items() if split in SPLITS}
    of_item, of_image = {}, {}
    for item_id, source, page, split in releases.fixed_splits(tx, dataset_id):
        of_item[item_id] = of_image[source, page] = split
    found = Standing()
    for same in copies(everything):
        released = [(one.name, of_item[one.id]) for one in same if one.id in of_item]
        if image := of_image.get((same[0].source, same[0].page)):
            released.append(("the image as released", image))
        claims = released or [(one.name, tagged[one.id]) for one in same if one.id in tagged]
        ids = [one.id for one in same]
        if len({split for _, split in claims}) > 1:
            way_out = "Archive the item that got it later." if released else "Put them in one split."
            found.conflicts.update(dict.fromkeys(ids, f"{straddling(claims)} {way_out}"))
        elif claims:
            found.splits.update(dict.fromkeys(ids, claims[0][1]))
            if released:
                found.fixed.update(dict.fromkeys(ids, claims[0][1]))
    return found


def straddling(claims: Iterable[tuple[str, str]]) -> str:
    """Takes names, each with its split."""
    by_split = defaultdict(list)
    for name, split in claims:
        by_split[split].append(name)
    sides = "; ".join(f"{some(names)} in {split or 'none'}" for split, names in by_split.items())
    return f"Identical images cannot be in two splits: {sides}."


def some(names: Sequence[str], most: int = _MOST_NAMED) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
