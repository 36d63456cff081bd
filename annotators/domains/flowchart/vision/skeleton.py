"""Ink thinned to lines of one pixel, as a graph of those pixels."""

from collections.abc import Collection
from itertools import pairwise
from typing import Final, TypeAlias

import numpy as np

from annotators.domains.flowchart.vision.sheet import Mask

# Column and row.
Pixel: TypeAlias = tuple[int, int]
Graph: TypeAlias = dict[Pixel, list[Pixel]]
Chain: TypeAlias = list[Pixel]

# Anticlockwise from the east.
_AROUND: Final = ((1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1))
_DEEPEST: Final = 20
# More line than this is a texture, not a chart, and would take long to follow.
_MOST_PIXELS: Final = 60_000


def _removable(code: int, turn: int) -> bool:
    """Guo and Hall's rule for one of its two passes."""
    on = [bool(code >> (bit + turn) % 8 & 1) for bit in range(9)]
    sides = range(0, 8, 2)
    crossings = sum(not on[at] and (on[at + 1] or on[at + 2]) for at in sides)
    around = min(sum(on[at] or on[at + 1] for at in sides), sum(on[at + 1] or on[at + 2] for at in sides))
    return crossings == 1 and 2 <= around <= 3 and not ((on[1] or on[2] or not on[7]) and on[0])


_PASSES: Final = [np.array([_removable(code, turn) for code in range(256)]) for turn in (0, 4)]


def skeleton(mask: Mask) -> Graph:
    padded = np.pad(mask, 1).astype(np.uint8, order="C")
    flat, width = padded.ravel(), padded.shape[1]
    left = np.flatnonzero(flat)
    for _ in range(_DEEPEST):
        before = len(left)
        for table in _PASSES:
            gone = table[sum(flat[left + y * width + x] << bit for bit, (x, y) in enumerate(_AROUND))]
            flat[left[gone]] = 0
            left = left[~gone]
        if len(left) == before:
            break
    if len(left) > _MOST_PIXELS:
        return {}
    graph: Graph = {(at % width - 1, at // width - 1): [] for at in left.tolist()}
    for dx, dy in _AROUND[:4]:
        linked = flat[left + dy * width + dx] > 0
        if dx and dy:
            # A diagonal beside two straight steps would make a triangle.
            linked &= (flat[left + dx] == 0) & (flat[left + dy * width] == 0)
        for at in left[linked].tolist():
            x, y = at % width - 1, at // width - 1
            graph[x, y].append((x + dx, y + dy))
            graph[x + dx, y + dy].append((x, y))
    return graph


def chains(graph: Graph, stops: Collection[Pixel] = ()) -> list[Chain]:
    """The runs between ends, forks and stops."""
    found, walked = [], set()
    for start, neighbours in graph.items():
        if len(neighbours) != 2 or start in stops:
            for first in neighbours:
                if (start, first) not in walked:
                    found.append(chain := walk(graph, start, first, stops))
                    walked.add((chain[-1], chain[-2]))
    return found


def walk(graph: Graph, start: Pixel, first: Pixel, stops: Collection[Pixel] = (), most: int = 10**6) -> Chain:
    chain = [start, first]
    while len(onward := graph[chain[-1]]) == 2 and chain[-1] not in stops and len(chain) < most:
        chain.append(onward[onward[0] == chain[-2]])
    return chain


def cut(graph: Graph, chain: Chain) -> None:
    for a, b in pairwise(chain):
        if b in graph[a]:
            graph[a].remove(b)
            graph[b].remove(a)


def join(graph: Graph, a: Pixel, b: Pixel) -> None:
    if a != b and b not in graph[a]:
        graph[a].append(b)
        graph[b].append(a)
