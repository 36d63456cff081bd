"""What the two symbol protocols share: which result answers which image, and which box which symbol."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Final

import numpy as np
from numpy.typing import NDArray

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.geometry import Bounds
from annotators.core.metrics import Loaded, Side
from annotators.core.report import Progress
from annotators.core.samples import Sample
from annotators.domains.boxes.formats.grec_files import TEST, test_of
from annotators.domains.boxes.shapes import Thing

OVERLAPS: Final = {"union": "their union", "enclosing": "the box around both", "truth": "the true box"}
_MAX_PAIRS: Final = 100_000_000
_MAX_OVERLAPPING: Final = 2_000_000


def load(side: Side) -> list[Loaded]:
    """A result file names its test and each image, but not the images' folder."""
    loaded = side.samples(side.format_key)
    by_base = defaultdict(list)
    for item in side.truth:
        by_base[names.base_of(item.name)].append(item)
    given = {item.name for item in loaded}

    def placed(item: Loaded) -> Loaded:
        test = item.value.document.properties.get(TEST) if item.value else None
        if not isinstance(test, str):
            return item
        alike, image = by_base[names.base_of(item.name)], item.name.removeprefix(f"{test}/")
        alike = [true for true in alike if f"/{true.name}".endswith(f"/{image}")]
        if len(alike) > 1:
            alike = [true for true in alike if test_of(true.where) == test]
        return replace(item, name=alike[0].name) if len(alike) == 1 and alike[0].name not in given else item

    return [placed(item) for item in loaded] if side.truth else loaded


def things_of(sample: Sample | None) -> list[Thing]:
    return sample.of_kind(Thing) if sample else []


def check_counts(truths: int, results: int) -> None:
    if truths * results > _MAX_PAIRS:
        raise InputError(f"{truths:,} symbols times {results:,} results exceed the limit of {_MAX_PAIRS:,}.")


def as_array(boxes: Sequence[Bounds]) -> NDArray[np.float64]:
    return np.array(boxes, dtype=float).reshape(-1, 4)


def overlaps(true: Bounds, given: NDArray[np.float64], over: str) -> NDArray[np.float64]:
    """`over` is one of OVERLAPS, or "result"."""
    starts, ends = given[:, :2], given[:, 2:]
    common = (np.minimum(ends, true[2:]) - np.maximum(starts, true[:2])).clip(0).prod(axis=1)
    own, theirs = (true[2] - true[0]) * (true[3] - true[1]), (ends - starts).prod(axis=1)
    if over == "enclosing":
        whole = (np.maximum(ends, true[2:]) - np.minimum(starts, true[:2])).prod(axis=1)
    else:
        whole = {"union": own + theirs - common, "truth": np.full_like(theirs, own), "result": theirs}[over]
    shares: NDArray[np.float64] = np.divide(common, whole, out=np.zeros_like(common), where=whole > 0)
    return shares


def best_first(
    truths: Sequence[Bounds], results: Sequence[Bounds], over: str, above: float, progress: Progress
) -> dict[int, tuple[int, float]]:
    """For each truth that gets one, its result and their overlap. A higher `above` only drops pairs."""
    given, pairs = as_array(results), list[tuple[float, int, int]]()
    for at, true in enumerate(truths):
        progress.check()
        shares = overlaps(true, given, over)
        pairs += [(-float(shares[other]), at, int(other)) for other in np.flatnonzero(shares > above)]
        if len(pairs) > _MAX_OVERLAPPING:
            raise InputError(f"More than {_MAX_OVERLAPPING:,} pairs of boxes overlap, which is the limit.")
    matched: dict[int, tuple[int, float]] = {}
    taken = set()
    for share, at, other in sorted(pairs):
        if at not in matched and other not in taken:
            matched[at] = other, -share
            taken.add(other)
    return matched
