"""The drawn lines between nodes, cut where they meet, with their arrowheads."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.spatial import KDTree

from annotators.core.geometry import Point
from annotators.core.pixels import Floats
from annotators.core.report import Progress
from annotators.domains.flowchart.elements import Node
from annotators.domains.flowchart.vision.arrowheads import arrowheads
from annotators.domains.flowchart.vision.mending import heading, mend
from annotators.domains.flowchart.vision.sheet import Sheet
from annotators.domains.flowchart.vision.skeleton import Chain, Graph, Pixel, chains, skeleton
from annotators.domains.flowchart.vision.strokes import MISSED, Strokes

# A node's id, or a junction that has no node.
Place: TypeAlias = str | Pixel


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
    if not graph:
        return []
    progress.check()
    points = {node.id: sheet.at(node.centre) for node in nodes if node.label == "point"}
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
    lines = _joined(_single(sheet, lines))
    heads = arrowheads(
        sheet,
        strokes,
        [dense(line.chain) for line in lines],
        [(isinstance(line.start, str), isinstance(line.end, str)) for line in lines],
    )
    lines = _uncrossed([line._replace(heads=pair) for line, pair in zip(lines, heads, strict=True)])
    return _joined([line for line in lines if MISSED not in line[:2]])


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
    if len(places := dense(line.chain)[::4]) < 25 * sheet.unit:
        return False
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
    while loose := set(_forks(lines, 1)):
        lines = [line for line in lines if loose.isdisjoint(line[:2])]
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


def _single(sheet: Sheet, lines: list[Line]) -> list[Line]:
    """A line that runs close beside a shorter one between the same places is a barb of it."""
    kept: dict[frozenset[Place], list[Line]] = defaultdict(list)
    for line in sorted(lines, key=lambda line: len(line.chain)):
        twins = kept[frozenset(line[:2])]
        if not any(
            np.median(KDTree(twin.chain).query(np.array(line.chain))[0]) < 9 * sheet.unit for twin in twins
        ):
            twins.append(line)
    return [line for twins in kept.values() for line in twins]
