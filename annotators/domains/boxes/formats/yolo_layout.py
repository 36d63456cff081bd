"""Which folder each image of a YOLO export goes to."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final

from annotators.core.files.names import subset_of
from annotators.core.report import Report

_SUBSETS: Final = ("train", "val", "test")
_NO_SUBSET: Final = "unsplit"


@dataclass(frozen=True, slots=True)
class Layout:
    # From item to image path.
    paths: Mapping[str, str]
    # From subset to its folders, for data.yaml.
    folders: Mapping[str, list[str]]


def lay_out(
    files: Mapping[str, str],
    split: tuple[int, int, int] | None,
    report: Report,
    released: Mapping[str, str] | None = None,
) -> Layout:
    """`files` maps each item to its file name, and `released` to its split in a release."""
    # Trainers find a label file by changing the last "images" of a path, so there may be only one.
    below = {item: _without_images(file) for item, file in files.items()}
    subsets = {item: subset_of(parts[0]) if len(parts) > 1 else None for item, parts in below.items()}
    settled = {}
    if released and any(released.values()):
        settled = {item: subset_of(name) or _NO_SUBSET for item, name in released.items()}
        for item in (item for item, subset in settled.items() if subset == _NO_SUBSET):
            report.tally(item, f"The item is in no split, and went to images/{_NO_SUBSET}.")
    if chosen := settled or (split and _drawn(list(files), split)):
        for item, subset in chosen.items():
            below[item] = [subset, *below[item][1 if subsets[item] else 0 :]]
    elif any(subsets.values()):
        for item in (item for item, subset in subsets.items() if not subset):
            report.tally(
                item, "The item is in no train, val or test folder as others are, and went to train."
            )
            below[item].insert(0, "train")
    folders: dict[str, list[str]] = {}
    for top in sorted({parts[0] for parts in below.values() if len(parts) > 1}):
        if found := subset_of(top):
            folders.setdefault(found, []).append(f"images/{top}")
    if settled and "train" not in folders:
        # Filling the gap would train on what is meant for measuring.
        report.warn("data.yaml", "The release has no training split, so a trainer cannot start from this.")
    elif "train" not in folders or "val" not in folders:
        shared = folders.get("train") or folders.get("val") or ["images"]
        folders |= {"train": shared, "val": shared}
        advice = "" if split or released else " Split the export (--split 80/10/10) to keep them apart."
        report.warn("data.yaml", f"Training and validation use the same images.{advice}")
    paths = {item: "/".join(["images", *parts]) for item, parts in below.items()}
    return Layout(paths, {subset: folders[subset] for subset in _SUBSETS if subset in folders})


def _without_images(file: str) -> list[str]:
    *folders, name = file.split("/")
    return [*(folder for folder in folders if folder.lower() != "images"), name]


def split_counts(total: int, split: tuple[int, int, int]) -> list[int]:
    counts = [total * share // 100 for share in split]
    by_remainder = sorted(range(3), key=lambda at: -(total * split[at] % 100))
    for at in by_remainder[: total - sum(counts)]:
        counts[at] += 1
    # Training cannot start without images to train on and images to validate on.
    for needed in (0, 1):
        donor = max(range(3), key=lambda at: counts[at] - (at < 2 and at < needed))
        if split[needed] and not counts[needed] and counts[donor] > (donor < needed):
            counts[donor] -= 1
            counts[needed] += 1
    return counts


def _drawn(items: list[str], split: tuple[int, int, int]) -> dict[str, str]:
    """Shuffled by a hash of the name: the same every time, and mostly so after items are added."""
    shuffled = sorted(items, key=lambda item: hashlib.sha256(item.encode()).digest())
    counts = split_counts(len(items), split)
    subsets = (subset for subset, count in zip(_SUBSETS, counts, strict=True) for _ in range(count))
    return dict(zip(shuffled, subsets, strict=True))
