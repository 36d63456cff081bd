"""Two designers mean the same shape if theirs overlap enough and are of one level."""

from collections.abc import Iterator, Sequence
from typing import Any, Final

from annotators.core.checks import Setting
from annotators.core.document import Element
from annotators.core.pairing import Candidate, Pairing, meeting
from annotators.domains.boxes.shapes import LEVELS, Box, Shape, Thing, WholeImage

# Intersection over union.
LEAST_OVERLAP: Final = 0.5
# Lines and points have no area, so they are widened by this many pixels.
_REACH: Final = 5.0


def _candidates(first: Sequence[Element], second: Sequence[Element], setting: Setting) -> Iterator[Candidate]:
    wholes = [[at for at, e in enumerate(side) if isinstance(e, WholeImage)] for side in (first, second)]
    yield from ((i, j, 1.0) for i in wholes[0] for j in wholes[1])
    for level in ("", *LEVELS):
        ones, others = (
            [(at, e) for at, e in enumerate(side) if isinstance(e, Shape) and e.tier == level]
            for side in (first, second)
        )
        for i, j, share in _overlapping([e for _, e in ones], [e for _, e in others]):
            if share >= LEAST_OVERLAP:
                yield ones[i][0], others[j][0], share


def _overlapping(ones: Sequence[Shape], others: Sequence[Shape]) -> Iterator[Candidate]:
    regions = [[None if isinstance(e, Box) else _region(e) for e in side] for side in (ones, others)]
    bounds = [
        [region.bounds if region else shape.bounds for shape, region in zip(side, known, strict=True)]
        for side, known in zip((ones, others), regions, strict=True)
    ]
    for i, j, share in meeting(*bounds):
        a, b = regions[0][i], regions[1][j]
        if a is None and b is None:
            yield i, j, share
        else:
            a, b = a or _region(ones[i]), b or _region(others[j])
            shared = a.intersection(b).area
            yield i, j, shared / (a.area + b.area - shared) if shared else 0.0


def _region(shape: Shape) -> Any:
    import shapely

    parts: list[Any] = []
    for points, closed, *_ in shape.outlines:
        if closed and len(points) > 2:
            parts.append(
                shapely.make_valid(shapely.polygons(points), method="structure", keep_collapsed=False)
            )
        else:
            line = shapely.LineString(points) if len(points) > 1 else shapely.Point(points[0])
            parts.append(line.buffer(_REACH))
    return parts[0] if len(parts) == 1 else shapely.union_all(parts)


def _remark(element: Element) -> str:
    return "don’t care" if isinstance(element, Thing) and element.dont_care else ""


PAIRING: Final = Pairing(_candidates, remark=_remark)
