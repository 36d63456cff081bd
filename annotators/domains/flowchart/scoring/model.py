"""What a node map earns, as arrays. Pairing truth node i with result node k is cell i × columns + k."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Final, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from annotators.domains.flowchart.scoring.graphs import Graph, NodeMap

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
# Each is a row's number and one thing that the row has. It may have it several times.
Entries: TypeAlias = Iterable[tuple[int, Hashable]]
# Its two nodes, and all else that must be equal for it to match.
Arc: TypeAlias = tuple[int, int, Hashable]

_REFINEMENTS: Final = 6


@dataclass(frozen=True)
class Model:
    # Which nodes may pair, the truth's in rows.
    allowed: NDArray[np.bool_]
    # The loops that each pairing matches.
    loops: Floats
    # A bundle is all the edges between two nodes. A match of two needs both cells, and earns its weight.
    first: Integers
    second: Integers
    weights: Floats

    def assigned(self, gains: Floats) -> NodeMap:
        """The map that gains most. No gain is negative, so it pairs as many nodes as can be."""
        rows, columns = linear_sum_assignment((gains + 1) * self.allowed, maximize=True)
        kept = self.allowed[rows, columns]
        return dict(zip(rows[kept].tolist(), columns[kept].tolist(), strict=True))

    def cells(self, pairs: NodeMap) -> Floats:
        chosen = np.zeros(self.allowed.shape)
        chosen[list(pairs), list(pairs.values())] = 1
        return chosen


def model_of(truth: Graph, result: Graph) -> Model:
    allowed = _shared(enumerate(truth.labels), enumerate(result.labels), truth, result) > 0
    loops = _shared(_loops(truth), _loops(result), truth, result)
    # The result's bundles are there both ways round, so the truth's need not be.
    ours, our_entries = _bundles(arc for arc in _arcs(truth) if arc[0] < arc[1])
    theirs, their_entries = _bundles(_arcs(result))
    matches = _intersections(our_entries, their_entries, len(ours), len(theirs))
    first, second = (ours[matches.row, end] * len(result.labels) + theirs[matches.col, end] for end in (0, 1))
    return Model(allowed, loops, first, second, matches.data)


def hopes(model: Model, truth: Graph, result: Graph) -> Floats:
    """The most that each pairing can add: its loops, and half of each other edge that it could share."""
    ours, theirs = (((start, kind) for start, _, kind in _arcs(graph)) for graph in (truth, result))
    return model.loops + _shared(ours, theirs, truth, result) / 2


def likeness(truth: Graph, result: Graph) -> Floats:
    """Up to how many edges away each two nodes' surroundings look the same, by colour refinement."""
    arcs = [list(_arcs(graph)) for graph in (truth, result)]
    colours = [[0] * len(graph.labels) for graph in (truth, result)]
    depth = np.zeros((len(truth.labels), len(result.labels)))
    for _ in range(_REFINEMENTS):
        names: dict[Hashable, int] = {}
        for side, old in enumerate(colours):
            seen: list[Counter[Hashable]] = [Counter([own]) for own in old]
            for start, end, kind in arcs[side]:
                seen[start][kind, old[end]] += 1
            colours[side] = [names.setdefault(frozenset(around.items()), len(names)) for around in seen]
        depth += np.equal.outer(*colours)
    return depth


def _arcs(graph: Graph) -> Iterator[Arc]:
    """Each edge but the loops, as seen from either end."""
    for start, end, directed, label in graph.links:
        if start != end:
            yield start, end, (graph.labels[start], graph.labels[end], int(directed), label)
            yield end, start, (graph.labels[end], graph.labels[start], -int(directed), label)


def _loops(graph: Graph) -> Entries:
    return [
        (start, (graph.labels[start], directed, label))
        for start, end, directed, label in graph.links
        if start == end
    ]


def _bundles(arcs: Iterable[Arc]) -> tuple[Integers, Entries]:
    numbers: dict[tuple[int, int], int] = {}
    entries = [(numbers.setdefault((start, end), len(numbers)), kind) for start, end, kind in arcs]
    return np.array(list(numbers), dtype=np.int64).reshape(-1, 2), entries


def _shared(ours: Entries, theirs: Entries, truth: Graph, result: Graph) -> Floats:
    return _intersections(ours, theirs, len(truth.labels), len(result.labels)).toarray()


def _intersections(ours: Entries, theirs: Entries, rows: int, columns: int) -> "sparse.coo_array[np.float64]":
    """The size of the multiset intersection of each row of ours with each of theirs.

    A thing's second occurrence in a row is taken for another thing, which makes this one product.
    """
    things: dict[Hashable, int] = {}
    sides = []
    for entries in (ours, theirs):
        places = [
            (row, things.setdefault((thing, occurrence), len(things)))
            for (row, thing), count in Counter(entries).items()
            for occurrence in range(count)
        ]
        sides.append(np.array(places, dtype=np.int64).reshape(-1, 2))
    left, right = (
        sparse.csr_array((np.ones(len(side)), (side[:, 0], side[:, 1])), shape=(height, len(things)))
        for side, height in zip(sides, (rows, columns), strict=True)
    )
    return (left @ right.T).tocoo()
