"""The nearest true axis or centre that each detection qualifies for."""

from collections.abc import Callable, Sequence
from typing import Final

import numpy as np

from annotators.core.pixels import Floats
from annotators.core.report import Progress
from annotators.domains.symmetry.elements import Axis, Ellipse
from annotators.domains.symmetry.scoring.counting import Match

_PAIRS_AT_ONCE: Final = 200_000


def match_axes(
    truths: Sequence[Axis], detections: Sequence[Axis], degrees: float, share: float, progress: Progress
) -> list[Match | None]:
    true, given = (np.array([(*a.start, *a.end) for a in side], float) for side in (truths, detections))

    def distances(part: slice) -> Floats:
        (x0, y0, x1, y1), (u0, v0, u1, v1) = true.T, given[part].T[:, :, None]
        dx, dy, du, dv = x1 - x0, y1 - y0, u1 - u0, v1 - v0
        angle = np.degrees(np.arctan2(np.abs(dx * dv - dy * du), np.abs(dx * du + dy * dv)))
        x, y = (u0 + u1) / 2 - x0, (v0 + v1) / 2 - y0
        along = np.clip((x * dx + y * dy) / (dx * dx + dy * dy), 0, 1)
        distance = np.hypot(x - along * dx, y - along * dy)
        reach = share * np.minimum(np.hypot(dx, dy), np.hypot(du, dv))
        return np.where((angle < degrees) & (distance < reach), distance, np.inf)

    return _nearest(len(truths), len(detections), distances, progress)


def match_centres(
    truths: Sequence[Ellipse], detections: Sequence[Ellipse], radius: float, progress: Progress
) -> list[Match | None]:
    true, given = (np.array([one.centre for one in side], float) for side in (truths, detections))

    def distances(part: slice) -> Floats:
        distance = np.hypot(given[part, :1] - true[:, 0], given[part, 1:] - true[:, 1])
        return np.where(distance < radius, distance, np.inf)

    return _nearest(len(truths), len(detections), distances, progress)


def _nearest(
    truths: int, detections: int, distances: Callable[[slice], Floats], progress: Progress
) -> list[Match | None]:
    """`distances` has a row for each of some detections, and is infinite where one does not qualify."""
    if not truths:
        return [None] * detections
    matches: list[Match | None] = []
    rows = max(1, _PAIRS_AT_ONCE // truths)
    for first in range(0, detections, rows):
        progress.check()
        # An axis without length gives NaN, which qualifies for nothing.
        with np.errstate(all="ignore"):
            table = distances(slice(first, first + rows))
        nearest, qualifies = table.argmin(axis=1).tolist(), np.isfinite(table.min(axis=1)).tolist()
        matches += [Match(at) if good else None for at, good in zip(nearest, qualifies, strict=True)]
    return matches
