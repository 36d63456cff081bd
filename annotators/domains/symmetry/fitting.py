"""Axes and ellipses from points that were clicked."""

import math
from collections.abc import Sequence

import numpy as np

from annotators.core.geometry import Bounds, Point, clamp, rounded


def axis_between(pairs: Sequence[tuple[Point, Point]], extent: Bounds) -> tuple[Point, Point] | None:
    """The line that best mirrors each point onto its partner, about as long as the points are spread."""
    first, second = np.array(pairs).transpose(1, 0, 2)
    gaps, middles = second - first, (first + second) / 2
    centre = middles.mean(axis=0)
    along = np.linalg.eigh(gaps.T @ gaps - 4 * (middles - centre).T @ (middles - centre))[1][:, 0]
    places = (middles - centre) @ along
    spare = max(float(np.hypot(*gaps.T).max()) - float(np.ptp(places)), 0.0) / 2
    low, high = places.min() - spare, places.max() + spare
    for axis in (0, 1):
        if abs(along[axis]) > 1e-9:
            near, far = sorted((extent[side] - centre[axis]) / along[axis] for side in (axis, axis + 2))
            low, high = max(low, near), min(high, far)
    start, end = (rounded(clamp(tuple(centre + along * place), extent)) for place in (low, high))
    return (start, end) if math.dist(start, end) >= 1 else None


def ellipse_through(points: Sequence[Point]) -> tuple[Point, tuple[float, float], float] | None:
    """The middle, semi-axes and angle. Fewer than five points give a circle; None if they give neither."""
    array = np.array(points)
    mean, scale = array.mean(axis=0), float(array.std(axis=0).max()) or 1.0
    (x, y), ones = ((array - mean) / scale).T, np.ones(len(points))
    if len(points) < 5:
        a, d, e, f = np.linalg.svd(np.column_stack([x * x + y * y, x, y, ones]))[2][-1]
        b, c = 0.0, a
    else:
        a, b, c, d, e, f = np.linalg.svd(np.column_stack([x * x, x * y, y * y, x, y, ones]))[2][-1]
    form = np.array([[a, b / 2], [b / 2, c]])
    if np.linalg.det(form) < 1e-6:
        return None
    middle = np.linalg.solve(form, [-d / 2, -e / 2])
    level = middle @ form @ middle - f
    values, directions = np.linalg.eigh(form / (level or 1.0))
    if values[0] <= 0:
        return None
    semi_axes = rounded(tuple(scale / np.sqrt(values)))
    angle = round(math.degrees(math.atan2(directions[1, 0], directions[0, 0])) % 180, 2)
    return (rounded(tuple(mean + middle * scale)), semi_axes, angle) if min(semi_axes) >= 1 else None
