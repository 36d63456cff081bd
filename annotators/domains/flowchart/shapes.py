"""The outline of each type of node."""

import math
from itertools import pairwise
from typing import Final

from annotators.core.document import Mark
from annotators.core.geometry import Bounds, Point, centre_of, corners

NODE_TYPES: Final = (
    *("rectangle", "oval", "diamond", "parallelogram", "circle"),
    *("double-rectangle", "cylinder", "no-box", "point", "unknown"),
)
EDGE_TYPES: Final = ("plain", "dotted", "wiggly", "unknown")

_ARC_STEPS: Final = 16


def outline(node_type: str, bounds: Bounds) -> tuple[Mark, ...]:
    """The first mark is the outer one."""
    x0, y0, x1, y1 = bounds
    (x, y), width, height = centre_of(bounds), x1 - x0, y1 - y0
    inset = min(width, height) / 2
    match node_type:
        case "point":
            return (Mark(((x, y),), closed=False),)
        case "oval":
            # Round ends lie between an ellipse and a box with round corners, both of which are ovals.
            round_end = min(inset * 1.5, width / 2)
            right, left = (
                _arc((x1 - round_end, y), round_end, height / 2, -90),
                _arc((x0 + round_end, y), round_end, height / 2, 90),
            )
            return (Mark(right + left),)
        case "circle":
            return (Mark(_arc((x, y), width / 2, height / 2, -90) + _arc((x, y), width / 2, height / 2, 90)),)
        case "diamond":
            return (Mark(((x, y0), (x1, y), (x, y1), (x0, y))),)
        case "parallelogram":
            slant = min(height * 0.4, width / 4)
            return (Mark(((x0 + slant, y0), (x1, y0), (x1 - slant, y1), (x0, y1))),)
        case "double-rectangle":
            sides = (Mark(((at, y0), (at, y1)), closed=False) for at in (x0 + inset / 3, x1 - inset / 3))
            return (Mark(corners(bounds)), *sides)
        case "cylinder":
            lid = min(height / 6, width / 5)
            hull = _arc((x, y0 + lid), width / 2, lid, 180) + _arc((x, y1 - lid), width / 2, lid, 0)
            return (Mark(hull), Mark(_arc((x, y0 + lid), width / 2, lid, 0), closed=False))
        case "no-box":
            return (Mark(corners(bounds), style="dashed"),)
        case "unknown":
            notch = inset / 2
            return (Mark(((x0, y0), (x1 - notch, y0), (x1, y0 + notch), (x1, y1), (x0, y1))),)
    return (Mark(corners(bounds)),)


def leaving(ring: tuple[Point, ...], inside: Point, towards: Point) -> Point:
    """Where the way from `inside` crosses the ring; `inside` itself if it does not."""
    (x, y), dx, dy = inside, towards[0] - inside[0], towards[1] - inside[1]
    shares = [0.0]
    for (ax, ay), (bx, by) in pairwise((*ring, ring[0])):
        if cross := dx * (by - ay) - dy * (bx - ax):
            share, along = (
                ((ax - x) * (by - ay) - (ay - y) * (bx - ax)) / cross,
                ((ax - x) * dy - (ay - y) * dx) / cross,
            )
            shares += [share] if -1e-9 <= along <= 1 + 1e-9 and share <= 1 else []
    return (x + dx * max(shares), y + dy * max(shares))


def _arc(centre: Point, across: float, down: float, from_degrees: float) -> tuple[Point, ...]:
    """Half an ellipse, clockwise on screen."""
    angles = (math.radians(from_degrees + 180 * step / _ARC_STEPS) for step in range(_ARC_STEPS + 1))
    return tuple(
        (centre[0] + across * math.cos(angle), centre[1] + down * math.sin(angle)) for angle in angles
    )
