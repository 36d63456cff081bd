"""The three steps of a layered drawing, on cells that are numbered from 0."""

from bisect import bisect, insort
from statistics import median
from typing import Final, TypeAlias

from annotators.core.graphs import depth_first

Link: TypeAlias = tuple[int, int]

_SWEEPS: Final = 8


def _neighbours(count: int, links: list[Link]) -> tuple[list[list[int]], list[list[int]]]:
    before: list[list[int]] = [[] for _ in range(count)]
    after: list[list[int]] = [[] for _ in range(count)]
    for a, b in links:
        after[a].append(b)
        before[b].append(a)
    return before, after


def _finishing_order(roots: list[int], after: list[list[int]]) -> list[int]:
    return [cell for walk in depth_first(after, roots) for cell in walk]


def ranked(count: int, links: list[Link]) -> list[int]:
    """The layer of each cell. Links lead down, except those that close a cycle."""
    before, after = _neighbours(count, links)
    order = _finishing_order(sorted(range(count), key=lambda cell: bool(before[cell])), after)[::-1]
    place = {cell: at for at, cell in enumerate(order)}
    before, after = _neighbours(count, [(a, b) if place[a] < place[b] else (b, a) for a, b in links])
    ranks = [0] * count
    for cell in order:
        ranks[cell] = max((ranks[other] + 1 for other in before[cell]), default=0)
    # What feeds in from the side belongs just above the step that it feeds.
    for cell in reversed(order):
        if len(after[cell]) > len(before[cell]):
            ranks[cell] = min(ranks[other] for other in after[cell]) - 1
    used = {rank: at for at, rank in enumerate(sorted(set(ranks)))}
    return [used[rank] for rank in ranks]


def ordered(ranks: list[int], links: list[Link]) -> list[list[int]]:
    """The cells of each layer from left to right, with few crossings. A link leads to the next layer."""
    before, after = _neighbours(len(ranks), links)
    rows: list[list[int]] = [[] for _ in range(max(ranks) + 1)]
    for cell in reversed(_finishing_order(sorted(range(len(ranks)), key=ranks.__getitem__), after)):
        rows[ranks[cell]].append(cell)
    places = {cell: (at + 0.5) / len(row) for row in rows for at, cell in enumerate(row)}
    best, fewest = rows, _crossings(rows, after, places)
    for sweep in range(_SWEEPS):
        if not fewest:
            break
        rows, pulls = [list(row) for row in rows], after if sweep % 2 else before
        for row in reversed(rows) if sweep % 2 else rows:
            wanted = {
                c: sum(places[o] for o in pulls[c]) / len(pulls[c]) if pulls[c] else places[c] for c in row
            }
            # Ties are turned round in some sweeps, to get out of a rut.
            if sweep % 4 > 1:
                row.reverse()
            row.sort(key=wanted.__getitem__)
            places |= {cell: (at + 0.5) / len(row) for at, cell in enumerate(row)}
        if (crossings := _crossings(rows, after, places)) < fewest:
            best, fewest = rows, crossings
    return best


def _crossings(rows: list[list[int]], after: list[list[int]], places: dict[int, float]) -> int:
    count = 0
    for row in rows:
        reached: list[float] = []
        for place in (place for cell in row for place in sorted(places[other] for other in after[cell])):
            count += len(reached) - bisect(reached, place)
            insort(reached, place)
    return count


def positioned(rows: list[list[int]], links: list[Link], sides: list[tuple[float, float]]) -> list[float]:
    """Each cell's x, near those that it is linked to. `sides` is the room it needs to its left and right."""
    before, after = _neighbours(len(sides), links)
    xs = [0.0] * len(sides)
    for sweep in range(5):
        pulls = after if sweep % 2 else before
        for row in reversed(rows) if sweep % 2 else rows:
            wanted = [median(xs[other] for other in pulls[cell]) if pulls[cell] else xs[cell] for cell in row]
            for cell, x in zip(row, _kept_apart(wanted, [sides[cell] for cell in row]), strict=True):
                xs[cell] = x
    return xs


def _kept_apart(wanted: list[float], sides: list[tuple[float, float]]) -> list[float]:
    """Cells that push each other move as one block, to the mean of their wishes."""
    offsets, end = [], 0.0
    blocks: list[tuple[float, int]] = []
    for x, (left, right) in zip(wanted, sides, strict=True):
        offsets.append(end + left)
        end += left + right
        total, count = x - offsets[-1], 1
        while blocks and blocks[-1][0] / blocks[-1][1] > total / count:
            pushed = blocks.pop()
            total, count = total + pushed[0], count + pushed[1]
        blocks.append((total, count))
    shifts = (total / count for total, count in blocks for _ in range(count))
    return [offset + shift for offset, shift in zip(offsets, shifts, strict=True)]
