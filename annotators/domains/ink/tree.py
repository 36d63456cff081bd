"""A document as rows of symbols. Whatever graph its relations make, each symbol appears once."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from annotators.core.document import Document
from annotators.domains.ink.elements import RELATIONS, Relation, Symbol


@dataclass(eq=False, slots=True)
class Node:
    """A symbol with the rows that hang on it, by relation. `Right` is the order within a row."""

    label: str
    # None if it was read from LaTeX.
    id: str | None = None
    rows: "dict[str, Row]" = field(default_factory=dict, repr=False)


Row: TypeAlias = list[Node]


@dataclass(frozen=True)
class Tree:
    # Left to right, as are each symbol's children.
    roots: tuple[Symbol, ...]
    # The relation that holds each symbol but the roots, by the symbol's id.
    parents: Mapping[str, Relation]
    # By the parent's id and the relation's label.
    children: Mapping[tuple[str, str], list[Symbol]]


def usable_relations(document: Document) -> list[Relation]:
    """Those that have a known label and a symbol at both ends."""
    ids = {symbol.id for symbol in document.of_kind(Symbol)}
    return [r for r in document.of_kind(Relation) if r.label in RELATIONS and r.start in ids and r.end in ids]


def tree_of(document: Document) -> Tree:
    """Of two parents the one by `Right` counts, or else the first. A cycle is cut at its leftmost symbol."""
    symbols = sorted(document.of_kind(Symbol), key=lambda s: s.bounds[0] if s.bounds else math.inf)
    ranks = {symbol.id: rank for rank, symbol in enumerate(symbols)}
    parents: dict[str, Relation] = {}
    for relation in sorted(usable_relations(document), key=lambda r: r.label != "Right"):
        parents.setdefault(relation.end, relation)
    seen: set[str] = set()
    for symbol in symbols:
        at, path = symbol.id, []
        while at not in seen and at in parents:
            seen.add(at)
            path.append(at)
            at = parents[at].start
        if at in path:
            del parents[min(path[path.index(at) :], key=ranks.__getitem__)]
    children: defaultdict[tuple[str, str], list[Symbol]] = defaultdict(list)
    for symbol in symbols:
        if held := parents.get(symbol.id):
            children[held.start, held.label].append(symbol)
    return Tree(tuple(s for s in symbols if s.id not in parents), parents, dict(children))


def rows_of(document: Document) -> list[Row]:
    """One new row for each detached part, left to right. Two children by one relation share a row."""
    tree = tree_of(document)
    parts: list[Row] = [[] for _ in tree.roots]
    waiting = list(zip(tree.roots, parts, strict=True))
    while waiting:
        symbol, row = waiting.pop()
        node = Node(symbol.label, symbol.id)
        row.append(node)
        for relation in RELATIONS:
            for child in reversed(tree.children.get((symbol.id, relation), ())):
                waiting.append((child, row if relation == "Right" else node.rows.setdefault(relation, [])))
    return parts


def rows_within(row: Row) -> Iterator[tuple[Row, int]]:
    """The row and all below it, each with its depth. A row may be changed when it is yielded."""
    waiting = [(row, 0)]
    while waiting:
        row, depth = waiting.pop()
        yield row, depth
        waiting.extend((inner, depth + 1) for node in row for inner in node.rows.values())


def walk(row: Row) -> Iterator[Node]:
    """Each symbol, followed by what hangs on it."""
    waiting = row[::-1]
    while waiting:
        node = waiting.pop()
        yield node
        for relation in reversed(RELATIONS):
            waiting.extend(reversed(node.rows.get(relation, ())))
