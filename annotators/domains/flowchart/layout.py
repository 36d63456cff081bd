"""A drawing from top to bottom, for nodes without places. Until it is fitted, its unit is one letter."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Final

from annotators.core.geometry import Bounds, Point
from annotators.core.graphs import connected_parts
from annotators.domains.flowchart import layers
from annotators.domains.flowchart.elements import Edge, Node

_GAP: Final = 4.0
_LEADER: Final = 4.0
_LETTER_PIXELS: Final = 10.0
# Long edges get a lane past the layers between their ends, until they have this many stops in all.
_STOPS: Final = 10_000


@dataclass
class _Drawing:
    centres: dict[str, Point] = field(default_factory=dict)
    routes: dict[str, list[Point]] = field(default_factory=dict)
    width: float = 0.0
    height: float = 0.0


def half_size(node: Node) -> Point:
    """In letters. Long text is taken to be wrapped."""
    letters = min(len(node.text), 120)
    lines = math.ceil(math.sqrt(letters / 12)) or 1
    across, down = letters / lines / 2 + 1, lines + 1.0
    match node.label:
        case "point":
            return (0.0, 0.0)
        case "no-box":
            return (max(across, 2.0), down - 0.7)
        case "circle":
            return (max(across * 0.7, 2.5),) * 2
        case "diamond":
            return (max(across * 1.4, 5.0), down * 1.5)
        case "cylinder":
            return (max(across + 1, 4.0), down * 1.5)
    return (max(across + 1, 5.0), down)


def laid_out(
    nodes: list[Node], edges: list[Edge], room: Bounds | None
) -> tuple[dict[str, Bounds], dict[str, tuple[Point, ...]]]:
    """The bounds of the nodes, and the bends of those edges that have to go round something."""
    sizes = {node.id: half_size(node) for node in nodes}
    edges = [edge for edge in edges if edge.start != edge.end]
    numerals = _numerals(nodes, edges)
    beside = {numeral for own in numerals.values() for numeral in own}
    flow = [edge for edge in edges if beside.isdisjoint(edge.ends)]
    parts = [
        _drawn(ids, own, sizes, numerals, _STOPS * len(ids) // len(nodes))
        for ids, own in _parts([node.id for node in nodes if node.id not in beside], flow)
    ]
    whole = _packed(parts, (room[2] - room[0]) / (room[3] - room[1]) if room else 1.0)
    x0, y0, x1, y1 = room or (0.0, 0.0, whole.width * _LETTER_PIXELS, whole.height * _LETTER_PIXELS)
    fits = ((x1 - x0) / whole.width, (y1 - y0) / whole.height)
    letter = min(*fits, max(x1 - x0, y1 - y0) / 70 if room else math.inf)
    across, down = min(fits[0], letter * 2), min(fits[1], letter * 1.5)

    def fitted(point: Point) -> Point:
        x, y = point[0] - whole.width / 2, point[1] - whole.height / 2
        return ((x0 + x1) / 2 + x * across, (y0 + y1) / 2 + y * down)

    bounds = {}
    for name, centre in whole.centres.items():
        (x, y), half_width, half_height = fitted(centre), sizes[name][0] * letter, sizes[name][1] * letter
        bounds[name] = (x - half_width, y - half_height, x + half_width, y + half_height)
    return bounds, {name: tuple(map(fitted, route)) for name, route in whole.routes.items()}


def _numerals(nodes: list[Node], edges: list[Edge]) -> dict[str, list[str]]:
    """By the node that each belongs to."""
    labels, links = {node.id: node.label for node in nodes}, defaultdict(list)
    for edge in edges:
        links[edge.start].append((edge, edge.end))
        links[edge.end].append((edge, edge.start))
    numerals = defaultdict(list)
    for node in nodes:
        if node.label == "no-box" and len(links[node.id]) == 1:
            edge, host = links[node.id][0]
            if labels[host] != "no-box" and (edge.label == "wiggly" or not edge.directed):
                numerals[host].append(node.id)
    return numerals


def _parts(ids: list[str], edges: list[Edge]) -> list[tuple[list[str], list[Edge]]]:
    groups = connected_parts(ids, ((edge.start, edge.end) for edge in edges))
    parts = [(group, list[Edge]()) for group in groups]
    edges_of = {name: own for group, own in parts for name in group}
    for edge in edges:
        edges_of[edge.start].append(edge)
    return parts


def _drawn(
    ids: list[str], edges: list[Edge], sizes: dict[str, Point], numerals: dict[str, list[str]], stops: int
) -> _Drawing:
    """One connected part. A cell is a node with its numerals, or a stop of a long edge."""
    index = {name: at for at, name in enumerate(ids)}
    ranks = layers.ranked(len(ids), [(index[edge.start], index[edge.end]) for edge in edges])
    chains = _chains(edges, index, ranks, stops)
    links = [(a, b) if ranks[a] < ranks[b] else (b, a) for c in chains.values() for a, b in pairwise(c)]
    rows = layers.ordered(ranks, links)
    lefts, rights = [0.0] * len(ranks), [0.0] * len(ranks)
    reaches = [1.0] * len(rows)
    for at, name in enumerate(ids):
        own = [sizes[numeral] for numeral in numerals.get(name, ())]
        lefts[at] = sizes[name][0]
        rights[at] = lefts[at] + (_LEADER + 2 * max(size[0] for size in own) if own else 0)
        reaches[ranks[at]] = max(reaches[ranks[at]], sizes[name][1], sum(size[1] + 0.5 for size in own))
    xs = layers.positioned(
        rows, links, [(a + _GAP / 2, b + _GAP / 2) for a, b in zip(lefts, rights, strict=True)]
    )
    start = min(x - left for x, left in zip(xs, lefts, strict=True)) - _GAP
    xs = [x - start for x in xs]
    drawing, ys = _Drawing(width=max(x + right for x, right in zip(xs, rights, strict=True)) + _GAP), []
    for row, reach in zip(rows, reaches, strict=True):
        # Wide rows have flatter edges between them, which need more room.
        gap = _GAP / 2 + min(len(row), 8) / 4
        ys.append(drawing.height + gap + reach)
        drawing.height += 2 * (gap + reach)
    for at, name in enumerate(ids):
        x, y = drawing.centres[name] = (xs[at], ys[ranks[at]])
        y -= sum(sizes[numeral][1] + 0.5 for numeral in numerals.get(name, ()))
        for numeral in numerals.get(name, ()):
            across, down = sizes[numeral]
            drawing.centres[numeral] = (x + lefts[at] + _LEADER + across, y + down + 0.5)
            y += 2 * down + 1

    def in_the_way(chain: list[int]) -> bool:
        first, last = chain[0], chain[-1]
        slope = (xs[last] - xs[first]) / (ys[ranks[last]] - ys[ranks[first]])
        for rank in (ranks[stop] for stop in chain[1:-1]):
            x, slack = xs[first] + slope * (ys[rank] - ys[ranks[first]]), abs(slope) * reaches[rank] + 1
            if any(
                xs[c] - lefts[c] - slack < x < xs[c] + rights[c] + slack for c in rows[rank] if c < len(ids)
            ):
                return True
        return False

    for name, chain in chains.items():
        if len(chain) > 2 and in_the_way(chain):
            way = 1 if ranks[chain[0]] < ranks[chain[-1]] else -1
            lane = [
                (xs[c], ys[ranks[c]] + side * reaches[ranks[c]]) for c in chain[1:-1] for side in (-way, way)
            ]
            drawing.routes[name] = _corners(lane)
    return drawing


def _chains(edges: list[Edge], index: dict[str, int], ranks: list[int], stops: int) -> dict[str, list[int]]:
    """The cells that each edge passes. The stops are appended to `ranks`."""
    chains = {}
    for edge in sorted(edges, key=lambda edge: abs(ranks[index[edge.start]] - ranks[index[edge.end]])):
        first, last = index[edge.start], index[edge.end]
        between = range(ranks[first], ranks[last], 1 if ranks[first] < ranks[last] else -1)[1:]
        if len(between) > stops:
            break
        stops -= len(between)
        chains[edge.id] = [first, *range(len(ranks), len(ranks) + len(between)), last]
        ranks += between
    return chains


def _corners(lane: list[Point]) -> list[Point]:
    """Without the points within a stretch that is nearly upright."""
    kept = [lane[0]]
    for point, following in pairwise(lane[1:]):
        if max(abs(point[0] - kept[-1][0]), abs(following[0] - kept[-1][0])) > _GAP / 3:
            kept.append(point)
    return [*kept, lane[-1]]


def _packed(parts: list[_Drawing], aspect: float) -> _Drawing:
    """On shelves, the tallest first."""
    parts = sorted(parts, key=lambda part: -part.height)
    area = sum(part.width * part.height for part in parts)
    limit = max(math.sqrt(area * aspect), parts[0].height * aspect, *(part.width for part in parts))
    whole, left, top = _Drawing(), 0.0, 0.0
    for part in parts:
        if left + part.width > limit:
            left, top = 0.0, whole.height
        whole.centres |= {name: (left + x, top + y) for name, (x, y) in part.centres.items()}
        whole.routes |= {name: [(left + x, top + y) for x, y in way] for name, way in part.routes.items()}
        left += part.width
        whole.width, whole.height = max(whole.width, left), max(whole.height, top + part.height)
    return whole
