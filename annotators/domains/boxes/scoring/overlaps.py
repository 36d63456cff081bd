"""Pairs detections with targets by the Robust Reading rules."""

from collections.abc import Iterator, Sequence
from typing import Any, Final, NamedTuple

import numpy as np

from annotators.core.errors import InputError
from annotators.core.report import Progress
from annotators.domains.boxes.shapes import Shape

DONT_CARE_SHARE: Final = 0.5
# In one image, of shapes whose enclosing boxes meet.
MAX_PAIRS: Final = 500_000
# A ratio that equals its limit must not pass by the dust of turned corners.
_DUST: Final = 1e-9


class Pairing(NamedTuple):
    # The target of each detection that has one, by position.
    targets: dict[int, int]
    set_aside: set[int]
    # Outlines that cross themselves or enclose nothing.
    repaired: int


def pair(
    targets: Sequence[Shape],
    dont_care: Sequence[Shape],
    found: Sequence[Shape],
    threshold: float,
    progress: Progress,
) -> Pairing:
    """Each target in turn claims the first free detection that fits, which need not be the best."""
    areas, valid = [], []
    for shape in (*dont_care, *targets, *found):
        progress.check()
        area, sound = _area(shape)
        areas.append(area)
        valid.append(sound)
    truths = len(dont_care) + len(targets)
    pairing = Pairing({}, set(), valid.count(False))
    for at, others, shared, sizes in _meetings(areas[:truths], areas[truths:], progress):
        if at < len(dont_care):
            pairing.set_aside.update(others[shared > (DONT_CARE_SHARE + _DUST) * sizes].tolist())
            continue
        for other in others[shared > (threshold + _DUST) * (areas[at].area + sizes - shared)].tolist():
            if other not in pairing.targets and other not in pairing.set_aside:
                pairing.targets[other] = at - len(dont_care)
                break
    return pairing


def _meetings(truths: list[Any], found: list[Any], progress: Progress) -> Iterator[tuple[int, Any, Any, Any]]:
    """For each truth: the detections near it, in order, the areas shared with them, and their own."""
    import shapely

    tree, pairs = shapely.STRtree(found), 0
    sizes = shapely.area(tree.geometries)
    for at, truth in enumerate(truths):
        progress.check()
        others = np.sort(tree.query(truth))
        if (pairs := pairs + len(others)) > MAX_PAIRS:
            raise InputError(f"More than {MAX_PAIRS:,} pairs of shapes overlap, which is the limit.")
        if len(others):
            yield (
                at,
                others,
                shapely.area(shapely.intersection(truth, tree.geometries[others])),
                sizes[others],
            )


def _area(shape: Shape) -> tuple[Any, bool]:
    """What its outlines enclose, and whether they needed no repair."""
    import shapely

    rings: list[Any] = [shapely.polygons(m.points) for m in shape.outlines if m.closed and len(m.points) > 2]
    sound = bool(rings) and all(ring.is_valid for ring in rings)
    if not sound:
        rings = [shapely.make_valid(ring, method="structure", keep_collapsed=False) for ring in rings]
    return rings[0] if len(rings) == 1 else shapely.union_all(rings), sound
