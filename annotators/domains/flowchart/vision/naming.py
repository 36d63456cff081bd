"""The type of node that a convex outline looks like."""

import math

import numpy as np
import shapely
from shapely import Polygon

from annotators.core.pixels import Floats


def type_of(hull: Polygon) -> str:
    x0, y0, x1, y1 = hull.bounds
    width, height = x1 - x0, y1 - y0
    ring = shapely.get_coordinates(hull.simplify(0.4))[:-1]
    if len(ring) < 3:
        return "unknown"
    eight = _reduced(ring, 8)
    six = _reduced(eight, 6)
    four = _widened(_reduced(six, 4), ring)
    fullness, squareness = hull.area / (width * height), _area(four) / hull.area
    if _area(_reduced(four, 3)) > 0.85 * hull.area:
        return "unknown"
    if fullness < 0.68 and squareness > 0.74 and _on_a_tip(four):
        return "diamond"
    left, right, tilt = _slants(four)
    slant = (left + right) / 2 + tilt
    if squareness > 0.85 and abs(slant) > 11 and left * right > 0 and not _round_corners(hull):
        return "parallelogram"
    gaps = _corner_gaps(hull)
    if gaps[2] < 0.8 and gaps[3] > max(0.1 * min(width, height), 4):
        return "unknown"
    spare = width * height - hull.area
    if squareness < 0.97 and fullness < 0.96 and hull.area - _area(eight) < 0.08 * spare:
        cut = hull.area - _area(_reduced(six, 5)) > 0.2 * spare
        if cut and _centred(hull) and max(width, height) > 60 and gaps[0] > 0.1 * min(width, height):
            return "diamond"
    if squareness > 0.87 and not _round_corners(hull):
        return "unknown" if left * right < 0 and min(abs(left), abs(right)) > 12 else "rectangle"
    return "circle" if 0.75 < width / height < 1.33 and fullness < 0.86 else "oval"


def _centred(hull: Polygon) -> bool:
    return bool(hull.centroid.distance(hull.envelope.centroid) < 0.01 * math.sqrt(hull.area))


def _corner_gaps(hull: Polygon) -> Floats:
    """By how much it falls short of the corners of its tightest frame, least first."""
    frame = shapely.get_coordinates(shapely.oriented_envelope(hull))
    return np.sort(shapely.distance(shapely.points(frame[:4]), hull))


def _round_corners(hull: Polygon) -> bool:
    """Small gaps count only if they are as even as print."""
    least, *_, most = _corner_gaps(hull)
    x0, y0, x1, y1 = hull.bounds
    return bool(least > max(1.3, most - 1.5) or least > max(0.09 * min(x1 - x0, y1 - y0), 0.45 * most))


def _on_a_tip(four: Floats) -> bool:
    sides = np.abs(np.roll(four, -1, axis=0) - four) / np.ptp(four, axis=0)
    return bool(np.sort(sides.min(axis=1))[1] > 0.2)


def _slants(four: Floats) -> tuple[float, float, float]:
    """In degrees: of the left and right sides from upright, and of the other two from level."""
    four = np.roll(four, -int(np.argmin(four.sum(axis=1))), axis=0)
    sides = np.roll(four, -1, axis=0) - four
    if len(sides) < 4:
        return (0, 0, 0)
    first = int(np.abs(sides[::2, 1]).sum() < np.abs(sides[1::2, 1]).sum())
    left, right = (math.degrees(math.atan(x / (y or 1e-9))) for x, y in sides[first::2])
    return (left, right, sum(math.degrees(math.atan(y / (x or 1e-9))) for x, y in sides[1 - first :: 2]) / 2)


def _reduced(ring: Floats, count: int) -> Floats:
    """Without the corners that add the least area."""
    while len(ring) > count:
        a, b = np.roll(ring, 1, axis=0) - ring, np.roll(ring, -1, axis=0) - ring
        ring = np.delete(ring, np.argmin(np.abs(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0])), axis=0)
    return ring


def _widened(corners: Floats, ring: Floats) -> Floats:
    """Each corner moved to the point of the ring that gives the most area."""
    corners = corners.copy()
    for at in [*range(len(corners))] * 2:
        before, (dx, dy) = corners[at - 1], corners[(at + 1) % len(corners)] - corners[at - 1]
        own = (corners[at] - before) @ (dy, -dx)
        corners[at] = ring[np.argmax((ring - before) @ (dy, -dx) * np.sign(own))]
    return corners


def _area(ring: Floats) -> float:
    x, y = ring.T
    return abs(float(x @ np.roll(y, 1) - y @ np.roll(x, 1))) / 2
