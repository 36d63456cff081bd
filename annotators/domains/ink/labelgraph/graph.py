"""A label graph, and the symbols and relations that its edges imply."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import product
from typing import Final, TypeAlias

from annotators.core.errors import InputError

# One label as a rule; a stroke in a matrix also has those of its cell, row and column.
Labels: TypeAlias = frozenset[str]
Strokes: TypeAlias = frozenset[str]
Pair: TypeAlias = tuple[str, str]
Link: TypeAlias = tuple[Strokes, Strokes]

NO_LABEL: Final = "_"
NOTHING: Final[Labels] = frozenset()
MERGE_ERROR: Final = "MergeError"
MATRIX_PARTS: Final = frozenset({"*M", "*R", "*C", "*Cell"})
MAX_STROKES: Final = 20_000
MAX_EDGES: Final = 500_000
_MAX_LABELS: Final = 16
# Symbols that do not overlap need at most 2 * MAX_EDGES.
_MAX_WORK: Final = 6 * MAX_EDGES


@dataclass(frozen=True)
class LabelGraph:
    """Labels are as people write them: a comma is ",", not "COMMA"."""

    nodes: Mapping[str, Labels] = field(default_factory=dict)
    # Only the pairs that have a label. Both ends are among the nodes.
    edges: Mapping[Pair, Labels] = field(default_factory=dict)

    @cached_property
    def merges(self) -> Mapping[Pair, Labels]:
        """The edges that carry the class of both their ends, which makes these one symbol."""
        nodes = self.nodes
        return {
            pair: shared
            for pair, labels in self.edges.items()
            if not labels.isdisjoint(nodes[pair[0]]) and (shared := labels & nodes[pair[0]] & nodes[pair[1]])
        }

    @cached_property
    def symbols_at(self) -> Mapping[tuple[str, str], Strokes]:
        """By stroke and class: the stroke and its direct neighbours, for merging is not transitive."""
        members = {(stroke, label): {stroke} for stroke, labels in self.nodes.items() for label in labels}
        for (first, second), labels in self.merges.items():
            for label in labels:
                members[first, label].add(second)
                members[second, label].add(first)
        # Equal sets become one object, so that comparing them later costs nothing.
        distinct: dict[Strokes, Strokes] = {}
        return {key: distinct.setdefault(s := frozenset(found), s) for key, found in members.items()}

    @cached_property
    def symbols(self) -> Mapping[Strokes, Labels]:
        found: dict[Strokes, Labels] = {}
        for (_, label), strokes in self.symbols_at.items():
            found[strokes] = found[strokes] | {label} if strokes in found else _alone(label)
        return found

    @cached_property
    def relations(self) -> Mapping[Link, Labels]:
        """Two symbols are related by a label that all their stroke pairs have and that is not their class."""
        owners = defaultdict(list)
        for (stroke, _), strokes in self.symbols_at.items():
            owners[stroke].append(strokes)
        merges, found, work = self.merges, dict[Link, Labels](), 0
        for pair, labels in self.edges.items():
            if labels == merges.get(pair):
                continue
            for link in product(owners[pair[0]], owners[pair[1]]):
                work += 1
                if link not in found:
                    found[link], visited = self._common(link, labels)
                    work += visited
            if work > _MAX_WORK:
                raise InputError("The graph's symbols overlap in too many ways to find their relations.")
        return {link: labels for link, labels in found.items() if labels}

    def _common(self, link: Link, labels: Labels) -> tuple[Labels, int]:
        """Those of `labels` that relate two symbols, and how many pairs it took to find out."""
        visited = 0
        for first in link[0]:
            for second in link[1]:
                visited += 1
                if (own := self.edges.get((first, second), NOTHING)) is not labels:
                    labels &= own
                    if not labels:
                        return NOTHING, visited
        return labels - self.symbols[link[0]] - self.symbols[link[1]], visited

    @property
    def has_matrix(self) -> bool:
        return any(labels & MATRIX_PARTS for labels in self.nodes.values())


class Builder:
    """Collects a graph. A second label on a node or an edge is added to the first."""

    def __init__(self, start: LabelGraph | None = None) -> None:
        self.nodes = dict(start.nodes if start else {})
        self.edges = dict(start.edges if start else {})
        self._spent = len(self.edges)

    def node(self, stroke: str, label: str) -> None:
        known = self.nodes.get(stroke)
        self.nodes[stroke] = _joined(known, label) if known else _alone(label)

    def symbol(self, strokes: Strokes | tuple[str, ...], label: str) -> None:
        for stroke in strokes:
            self.node(stroke, label)
        if len(strokes) > 1:
            self.relate(strokes, strokes, label)

    def relate(self, parent: Strokes | tuple[str, ...], child: Strokes | tuple[str, ...], label: str) -> None:
        self._spent += len(parent) * len(child)
        if self._spent > MAX_EDGES:
            raise InputError(f"The graph labels more than {MAX_EDGES:,} stroke pairs, which is the limit.")
        if label == NO_LABEL:
            return
        edges, labels = self.edges, _alone(label)
        for first in parent:
            for second in child:
                if first != second:
                    known = edges.get((first, second))
                    edges[first, second] = _joined(known, label) if known else labels

    def finish(self) -> LabelGraph:
        for pair in self.edges:
            for stroke in pair:
                if stroke not in self.nodes:
                    self.node(stroke, NO_LABEL)
        if len(self.nodes) > MAX_STROKES:
            raise InputError(f"The graph has more than {MAX_STROKES:,} strokes, which is the limit.")
        return LabelGraph(self.nodes, self.edges)


@lru_cache(maxsize=1024)
def _alone(label: str) -> Labels:
    """Shared, since a set for each edge would take most of a graph's memory."""
    return frozenset({label})


def _joined(labels: Labels, label: str) -> Labels:
    if len(labels) >= _MAX_LABELS and label not in labels:
        raise InputError(f"A stroke or a pair of strokes has more than {_MAX_LABELS} labels, the limit.")
    return labels | {label}


def stroke_order(stroke: str) -> tuple[int, str]:
    """Puts 9 before 10."""
    return len(stroke), stroke


def in_order(strokes: Iterable[str]) -> list[str]:
    return sorted(strokes, key=stroke_order)


def symbol_order(strokes: Strokes) -> list[tuple[int, str]]:
    return sorted(map(stroke_order, strokes))
