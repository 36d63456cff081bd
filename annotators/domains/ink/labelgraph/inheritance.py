"""The forms of one layout: a strict tree, and the graph in which descendants inherit each relation."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from annotators.core.graphs import depth_first
from annotators.domains.ink.labelgraph.graph import NOTHING, Builder, LabelGraph, Labels, Link, Strokes


def with_inherited(graph: LabelGraph) -> LabelGraph:
    """Each symbol's relation to a child is passed on to all that can be reached from the child."""
    symbols = list(graph.symbols)
    builder = Builder(graph)
    for (parent, label), heirs in _heirs(symbols, graph.relations).items():
        for place in _bits(heirs):
            # What the file itself says of two symbols stands.
            if symbols[place] != parent and (parent, symbols[place]) not in graph.relations:
                builder.relate(parent, symbols[place], label)
    return builder.finish()


def inherited_links(relations: Mapping[Link, Labels]) -> dict[Link, Labels]:
    """Those of the relations that follow from the others. The second Inside edge of a root is one."""
    places = {symbol: at for at, symbol in enumerate(dict.fromkeys(s for link in relations for s in link))}
    heirs = _heirs(list(places), relations, skip_cycles=True)
    return {
        (parent, child): implied
        for (parent, child), labels in relations.items()
        if (implied := frozenset(x for x in labels if heirs[parent, x] >> places[child] & 1))
    }


def without_inherited(graph: LabelGraph) -> LabelGraph:
    edges = dict(graph.edges)
    for (parent, child), labels in inherited_links(graph.relations).items():
        for pair in ((first, second) for first in parent for second in child):
            edges[pair] = edges.get(pair, NOTHING) - labels
    return LabelGraph(graph.nodes, {pair: labels for pair, labels in edges.items() if labels})


def _heirs(
    symbols: list[Strokes], relations: Mapping[Link, Labels], *, skip_cycles: bool = False
) -> Mapping[tuple[Strokes, str], int]:
    """By parent and relation, what lies beyond its children: one bit for each of the symbols."""
    places = {symbol: place for place, symbol in enumerate(symbols)}
    children: list[list[int]] = [[] for _ in symbols]
    for parent, child in relations:
        children[places[parent]].append(places[child])
    reach = _reach(children)
    heirs: dict[tuple[Strokes, str], int] = defaultdict(int)
    for (parent, child), labels in relations.items():
        place = places[child]
        # In a cycle every edge would follow from the others.
        if not (skip_cycles and reach[place] >> place & 1):
            for label in labels:
                heirs[parent, label] |= reach[place]
    return heirs


def _reach(children: list[list[int]]) -> list[int]:
    """What each node leads to. The nodes of a cycle all lead to the same, so they are taken together."""
    parents: list[list[int]] = [[] for _ in children]
    for node, below in enumerate(children):
        for child in below:
            parents[child].append(node)
    # Kosaraju's method, which here yields each component after all those that it leads to.
    order = [node for walk in depth_first(parents, range(len(children))) for node in walk]
    reach = [0] * len(children)
    for component in depth_first(children, order[::-1]):
        bits = 0
        for node in component:
            for child in children[node]:
                bits |= reach[child] | 1 << child
        for node in component:
            reach[node] = bits
    return reach


def _bits(number: int) -> Iterator[int]:
    while number:
        lowest = number & -number
        yield lowest.bit_length() - 1
        number ^= lowest
