"""Walks over graphs. None recurses, since a file may bring a path of any length."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

N = TypeVar("N", bound=Hashable)


def connected_parts(nodes: Sequence[N], links: Iterable[tuple[N, N]]) -> list[list[N]]:
    """The parts, and the nodes of each, keep the order of `nodes`."""
    leaders = {node: node for node in nodes}

    def leader(node: N) -> N:
        while leaders[node] != node:
            leaders[node] = leaders[leaders[node]]
            node = leaders[node]
        return node

    for one, other in links:
        leaders[leader(one)] = leader(other)
    parts = defaultdict[N, list[N]](list)
    for node in nodes:
        parts[leader(node)].append(node)
    return list(parts.values())


def depth_first(neighbours: Sequence[Sequence[int]], starts: Iterable[int]) -> Iterator[list[int]]:
    """For each start not yet seen, the new nodes of a depth-first walk in the order they were left."""
    seen = set()
    for start in starts:
        if start in seen:
            continue
        seen.add(start)
        left, stack = [], [(start, iter(neighbours[start]))]
        while stack:
            node = next((n for n in stack[-1][1] if n not in seen), None)
            if node is None:
                left.append(stack.pop()[0])
            else:
                seen.add(node)
                stack.append((node, iter(neighbours[node])))
        yield left
