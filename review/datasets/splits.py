"""Which split each item is in. A release fixes that for the item, and for every copy of its image."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Final

from annotators.core.errors import InputError
from annotators.core.files.names import folder_of
from annotators.core.graphs import connected_parts
from annotators.core.report import some
from review.workflow.tags import SPLIT
from review.workflow.workspace import Workspace
from storage import blobs, releases, tags
from storage.records import folded
from storage.releases import Candidate
from storage.store import Transaction

SPLITS: Final = ("train", "validation", "test")
GROUPINGS: Final = ("item", "folder", "file")
_SPELLINGS: Final = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
    **dict.fromkeys(("", "none"), ""),
}


@dataclass
class Standing:
    """All by the item's id."""

    splits: dict[int, str] = field(default_factory=dict)
    # Those that a release has settled.
    fixed: dict[int, str] = field(default_factory=dict)
    # Why an item can be in no split.
    conflicts: dict[int, str] = field(default_factory=dict)
    # The last draw's seed, shares and grouping. Items that came later are in their group's split.
    drawn: str = ""


@dataclass(frozen=True, slots=True)
class Overview:
    # By the item's name.
    splits: Mapping[str, str]
    fixed: int
    conflicts: tuple[str, ...]
    drawn: str

    @property
    def sizes(self) -> dict[str, int]:
        return in_order(Counter(self.splits.values()))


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
    tagged = {one: split for one, split in tags.values(tx, dataset_id, SPLIT).items() if split in SPLITS}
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
    found.drawn = tags.last_draw(tx, dataset_id)
    by = grouping_of(found.drawn)
    if by != "item" and found.splits:
        for group in groups(tx, dataset_id, everything, by):
            if split := commonest(group, found.splits):
                newcomers = (one.id for one in group if one.id not in found.splits)
                found.splits.update({one: split for one in newcomers if one not in found.conflicts})
    return found


def groups(
    tx: Transaction, dataset_id: int, everything: Iterable[Candidate], by: str
) -> list[list[Candidate]]:
    """`by` is one of GROUPINGS, or "tag:" and a name. An image that two groups show joins them."""
    tagged = tags.values(tx, dataset_id, by.removeprefix("tag:")) if by.startswith("tag:") else {}
    tagged = {one: folded(value) for one, value in tagged.items()}
    alike = copies(everything)
    first: dict[str, int] = {}
    links = []
    for at, same in enumerate(alike):
        for one in same:
            key = (
                folder_of(one.name) if by == "folder" else one.source if by == "file" else tagged.get(one.id)
            )
            if key is not None:
                links.append((at, first.setdefault(key, at)))
    return [[one for at in part for one in alike[at]] for part in connected_parts(range(len(alike)), links)]


def grouping_of(drawn: str) -> str:
    return drawn.partition(", by ")[2] or "item"


def commonest(group: Iterable[Candidate], known: Mapping[int, str]) -> str:
    counted = Counter(known[one.id] for one in group if one.id in known)
    return max(SPLITS, key=counted.__getitem__) if counted else ""


def spelled(text: str) -> str:
    """A split as people write it. Empty for "none"."""
    split = _SPELLINGS.get(folded(text.strip()))
    if split is None:
        raise InputError(f"“{text[:40]}” is no split. Give train, validation, test or none.")
    return split


def overview(workspace: Workspace, dataset_id: int) -> Overview:
    with workspace.store.reading() as tx:
        everything = releases.candidates(tx, dataset_id)
        now = standing(tx, dataset_id, everything)
    return Overview(
        {one.name: now.splits.get(one.id, "") for one in everything if not one.archived},
        len(now.fixed),
        tuple(dict.fromkeys(now.conflicts.values())),
        now.drawn,
    )


def straddling(claims: Iterable[tuple[str, str]]) -> str:
    """Takes names, each with its split."""
    by_split = defaultdict(list)
    for name, split in claims:
        by_split[split].append(name)
    sides = "; ".join(f"{some(names)} in {split or 'none'}" for split, names in by_split.items())
    return f"Identical images cannot be in two splits: {sides}."
