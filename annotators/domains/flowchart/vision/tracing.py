"""The drawn lines between nodes, cut where they meet, with their arrowheads."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Final, NamedTuple, TypeAlias

import numpy as np
from scipy.spatial import KDTree

from annotators.core.geometry import Point
from annotators.core.pixels import Floats
from annotators.core.report import Progress
from annotators.domains.flowchart.elements import Node
from annotators.domains.flowchart.vision.mending import heading, mend
from annotators.domains.flowchart.vision.sheet import Sheet
from annotators.domains.flowchart.vision.skeleton import Chain, Graph, Pixel, chains, skeleton
from annotators.domains.flowchart.vision.strokes import Strokes

# A node's id, or a junction that has no node.
Place: TypeAlias = str | Pixel

# More line than this is a texture, not a chart, and would take long to follow.
_MOST_PIXELS: Final = 150_000
HEAD_REACH: Final = 22


class Line(NamedTuple):
    start: Place
    end: Place
    chain: Chain
    # At the start and the end. From 1 up it is an arrowhead.
    heads: tuple[float, float] = (0, 0)

    def turned(self) -> "Line":
        return Line(self.end, self.start, self.chain[::-1], self.heads[::-1])


def traced(sheet: Sheet, strokes: Strokes, nodes: Sequence[Node], progress: Progress) -> list[Line]:
    graph = skeleton(strokes.lines)
    if not 0 < len(graph) <= _MOST_PIXELS:
        return []
    progress.check()
    points = {
        node.id: sheet.at(node.centre) for node in nodes if node.label == "point" and node.known != "nothing"
    }
    pinned = _pinned(sheet, graph, points)
    tied = mend(sheet, strokes, graph, pinned)
    progress.check()
    names: dict[Pixel, Place] = {pixel: strokes.nodes[node].id for pixel, node in tied.items()}
    names.update(pinned)
    lines = [
        Line(names.get(run[0], run[0]), names.get(run[-1], run[-1]), run) for run in chains(graph, names)
    ]
    lines = _joined(_merged(sheet, lines))
    lines = [line for line in lines if line.start != line.end or _is_loop(sheet, strokes, line)]
    return _uncrossed(_with_heads(sheet, strokes, _joined(lines)))


def dense(chain: Chain) -> Floats:
    """With its bridges filled in."""
    path = np.array(chain, float)
    along = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(path, axis=0).T))])
    steps = np.linspace(0, along[-1], max(round(along[-1]), 1) + 1)
    return np.column_stack([np.interp(steps, along, path[:, axis]) for axis in (0, 1)])


def _pinned(sheet: Sheet, graph: Graph, points: dict[str, Point]) -> dict[Pixel, str]:
    """The pixel that each point stands for: a fork or an end if one is near."""
    pixels, found = list(graph), {}
    tree = KDTree(pixels) if points else None
    for name, at in points.items():
        if tree and (near := [pixels[n] for n in tree.query_ball_point(at, 14 * sheet.unit)]):
            ranked = ((len(graph[p]) < 3, len(graph[p]) != 1, math.dist(p, at), p) for p in near)
            found[min(ranked)[-1]] = name
    return found


def _merged(sheet: Sheet, lines: list[Line]) -> list[Line]:
    """Thinning makes two forks of a crossing, and a fork of two lines that reach a node together."""
    same: dict[Place, Place] = {}

    def final(place: Place) -> Place:
        while place in same:
            place = same[place]
        return place

    kept = []
    for line in lines:
        fork, other = sorted((final(line.start), final(line.end)), key=lambda place: isinstance(place, str))
        short = len(dense(line.chain)) < 2 * sheet.stroke + 8 * sheet.unit
        if not short or isinstance(fork, str):
            kept.append(line)
        elif fork != other:
            same[fork] = other
    return [line._replace(start=final(line.start), end=final(line.end)) for line in kept]


def _is_loop(sheet: Sheet, strokes: Strokes, line: Line) -> bool:
    """Whether it leaves its node, unlike a stray piece of the outline."""
    places = np.array(line.chain[::4], float)
    return isinstance(line.start, str) and len(strokes.nearest(places, 20 * sheet.unit)) < 0.7 * len(places)


def _arms(lines: Sequence[Line], fork: Place) -> list[Line]:
    return [arm for line in lines if fork in line[:2] for arm in (line, line.turned()) if arm.start == fork]


def _forks(lines: Sequence[Line], arms: int) -> list[Pixel]:
    counts: dict[Pixel, int] = defaultdict(int)
    for line in lines:
        for place in (line.start, line.end):
            if not isinstance(place, str):
                counts[place] += 1
    return [fork for fork, count in counts.items() if count == arms]


def _through(a: Line, b: Line) -> Line:
    return Line(a.end, b.end, a.chain[::-1] + b.chain, (a.heads[1], b.heads[1]))


def _joined(lines: list[Line]) -> list[Line]:
    for fork in _forks(lines, 1):
        lines = [line for line in lines if fork not in line[:2]]
    for fork in _forks(lines, 2):
        a, b = _arms(lines, fork)
        lines = [line for line in lines if fork not in line[:2]] + [_through(a, b)] * (a.end != fork)
    return lines


def _uncrossed(lines: list[Line]) -> list[Line]:
    arrows = any(max(line.heads) >= 1 for line in lines)
    for fork in _forks(lines, 4):
        first, *others = arms = _arms(lines, fork)
        way = heading(first.chain, 15)
        opposite, *across = sorted(others, key=lambda arm: float(np.dot(way, heading(arm.chain, 15))))
        pairs = [_through(first, opposite), _through(*across)]
        if any(arm.heads[0] >= 1 or arm.end == fork for arm in arms):
            continue
        # Two branches that leave a trunk, or join it, do not make one arrow between them.
        whole = [line for line in pairs if isinstance(line.start, str) and isinstance(line.end, str)]
        if not (arrows and any((line.heads[0] >= 1) == (line.heads[1] >= 1) for line in whole)):
            lines = [line for line in lines if fork not in line[:2]] + pairs
    return lines


def _with_heads(sheet: Sheet, strokes: Strokes, lines: list[Line]) -> list[Line]:
    """An arrowhead is ink that stands out on both sides of a line's end and is nearer to no other line."""
    if not lines:
        return []
    paths = [dense(line.chain) for line in lines]
    ink = np.argwhere(strokes.lines)[:, ::-1]
    away, nearest = KDTree(np.concatenate(paths)).query(ink, distance_upper_bound=HEAD_REACH * sheet.unit)
    starts = np.cumsum([0, *map(len, paths)])
    found = []
    for line, path, (first, last) in zip(lines, paths, pairwise(starts), strict=True):
        own = (nearest >= first) & (nearest < last)
        at, places, out = nearest[own] - first, ink[own], away[own]
        widths = np.bincount(at[out <= sheet.stroke * 1.5 + 1], minlength=len(path))
        width = min(float(np.percentile(widths[widths > 0], 35)), sheet.stroke * 2) if widths.any() else 1
        heads = (
            _head(sheet, path, at, places, out, width),
            _head(sheet, path[::-1], len(path) - 1 - at, places, out, width),
        )
        found.append(line._replace(heads=heads))
    return found


def _head(sheet: Sheet, path: Floats, at: Floats, places: Floats, out: Floats, width: float) -> float:
    length = min(36 * sheet.unit, len(path) * 0.6)
    dx, dy = path[min(round(length * 0.6), len(path) - 1)] - path[0]
    side = (places - path[at.astype(int)]) @ (dy, -dx) / (math.hypot(dx, dy) or 1)
    # What lies at the very end is the outline or the line that is met.
    chosen = (at <= length) & (at > 0) & (out > width / 2 + 0.9) & (np.abs(side) > width / 2 + 0.6)
    left, right = (int(np.count_nonzero(chosen & (side * sign > 0))) for sign in (1, -1))
    return (min(left, right) + 0.1 * min(max(left, right), 4 * min(left, right) + 10)) / (2 + width)
