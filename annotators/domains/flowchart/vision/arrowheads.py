"""Arrowheads: ink that stands out on both sides of a line's end, and is nearer to no other line."""

import math
from collections.abc import Sequence
from typing import Final

import numpy as np
from scipy.spatial import KDTree

from annotators.core.pixels import Floats
from annotators.domains.flowchart.vision.sheet import Sheet, places_in
from annotators.domains.flowchart.vision.strokes import Strokes

HEAD_REACH: Final = 28
HEAD_LENGTH: Final = 40


def arrowheads(
    sheet: Sheet, strokes: Strokes, paths: Sequence[Floats], at_nodes: Sequence[tuple[bool, bool]]
) -> list[tuple[float, float]]:
    """For the start and end of each path. From 1 up it is a head."""
    if not paths:
        return []
    ink = places_in(strokes.marks).astype(float)
    tree = KDTree(np.concatenate(paths))
    away, nearest = map(np.asarray, tree.query(ink, distance_upper_bound=HEAD_REACH * sheet.unit))
    found, first = [], 0
    for path, (from_node, to_node) in zip(paths, at_nodes, strict=True):
        own = (nearest >= first) & (nearest < first + len(path))
        at, places = nearest[own] - first, ink[own]
        first += len(path)
        widths = np.bincount(at[away[own] <= sheet.stroke * 1.5 + 2])
        width = float(np.percentile(widths[widths > 0], 30)) if widths.any() else 1.0
        length = min(HEAD_LENGTH * sheet.unit, len(path) * 0.55)
        start = _head(sheet, path, places[at <= length], width, from_node)
        end = _head(sheet, path[::-1], places[at >= len(path) - 1 - length], width, to_node)
        found.append((start, end))
    # Where most lines are arrows, a hint of a head is enough.
    if sum(max(pair) >= 1 for pair in found) >= 0.4 * len(found):
        found = [
            (start * 2.5, end * 2.5) if all(ends) else (start, end)
            for (start, end), ends in zip(found, at_nodes, strict=True)
        ]
    return found


def _head(sheet: Sheet, path: Floats, ink: Floats, width: float, at_node: bool) -> float:
    # Thinning bends a line within its head, so the axis is taken from further back.
    near = min(round(10 * sheet.unit), len(path) // 3)
    dx, dy = path[min(near + round(16 * sheet.unit), len(path) - 1)] - path[near]
    if not (length := math.hypot(dx, dy)) or not len(ink):
        return 0.0
    along, side = (ink - path[0]) @ (dx, dy) / length, (ink - path[near]) @ (dy, -dx) / length
    # At a junction the very end belongs to the line that is met.
    chosen = along > (-np.inf if at_node else width / 2 + 1)
    rows = np.round(along[chosen] - along.min()).astype(int)
    sides = np.zeros((2, rows.max(initial=0) + 1))
    np.maximum.at(sides[0], rows, side[chosen])
    np.maximum.at(sides[1], rows, -side[chosen])
    beyond = np.minimum(sides.min(axis=0) - width / 2 + 0.25, sides.mean(axis=0) - width / 2 - 0.25)
    return float(beyond.clip(0, 2).sum() / (2 + width / 4))
