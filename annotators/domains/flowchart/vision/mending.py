"""Makes whole lines of a skeleton: barbs off, gaps bridged, ends tied to nodes, the rest dropped."""

import math
from collections import defaultdict
from collections.abc import Collection

import numpy as np
import shapely
from scipy.spatial import KDTree

from annotators.core.geometry import Point, enclose
from annotators.domains.flowchart.vision.sheet import Sheet, window
from annotators.domains.flowchart.vision.skeleton import Chain, Graph, Pixel, chains, cut, join, walk
from annotators.domains.flowchart.vision.strokes import Strokes


def mend(sheet: Sheet, strokes: Strokes, graph: Graph, pinned: Collection[Pixel]) -> dict[Pixel, int]:
    """Changes the graph, and returns the pixels at which it reaches a node, with that node's index."""
    odd = [pixel for pixel, others in graph.items() if len(others) != 2]
    touching = strokes.nearest(np.array(odd) + 0.5, sheet.stroke + 3 * sheet.unit)
    tied = {odd[at]: node for at, (node, _) in touching.items()}
    for _ in range(2):
        _drop_doubles(sheet, graph, tied, pinned)
        _trim(sheet, graph, tied, pinned)
    _bridge(sheet, strokes, graph, tied, pinned)
    _tie_stranded(sheet, strokes, graph, tied, pinned)
    for _ in range(3):
        _drop_loose(graph, {*tied, *pinned})
        if not _drop_doubles(sheet, graph, tied, pinned):
            break
    _drop_loose(graph, {*tied, *pinned})
    return tied


def heading(chain: Chain, length: float) -> Point:
    """The direction in which the chain runs out at its first pixel."""
    back = next((pixel for pixel in chain if math.dist(pixel, chain[0]) >= length), chain[-1])
    away = math.dist(back, chain[0]) or 1
    return ((chain[0][0] - back[0]) / away, (chain[0][1] - back[1]) / away)


def _trim(sheet: Sheet, graph: Graph, tied: dict[Pixel, int], pinned: Collection[Pixel]) -> None:
    """Takes off short side branches, except one that carries a line straight on."""
    at_fork: dict[Pixel, list[Chain]] = defaultdict(list)
    for chain in chains(graph, {*tied, *pinned}):
        for run in (chain, chain[::-1]):
            if len(graph[run[0]]) > 2:
                at_fork[run[0]].append(run)
    for runs in at_fork.values():
        longest = max(runs, key=len)
        short = [
            run
            for run in runs
            if run is not longest and len(run) < 34 * sheet.unit
            if len(graph[run[-1]]) == 1 and run[-1] not in tied and run[-1] not in pinned
        ]
        ahead = np.array([heading(run, 12) for run in runs if run not in short])
        for run in short:
            if (ahead @ heading(run, 12)).min() > -0.92:
                cut(graph, run)


def _bridge(
    sheet: Sheet, strokes: Strokes, graph: Graph, tied: dict[Pixel, int], pinned: Collection[Pixel]
) -> None:
    ends = [pixel for pixel, others in graph.items() if len(others) == 1 and pixel not in pinned]
    dots = [pixel for pixel, others in graph.items() if not others and _is_dot(sheet, pixel)]
    tails = {end: walk(graph, end, graph[end][0], most=round(40 * sheet.unit)) for end in ends}
    # Of a piece that only just shows beyond a node, the outer end is free.
    for end, tail in tails.items():
        if end in tied and tied.get(tail[-1]) == tied[end] and len(graph[tail[-1]]) == 1:
            shape = strokes.shapes.geometries[tied[end]]
            if shape.distance(shapely.Point(end)) > shape.distance(shapely.Point(tail[-1])) + 1:
                del tied[end]
    ends = [end for end in ends if end not in tied]
    ways = {end: heading(tails[end], 14 * sheet.unit) for end in ends if len(tails[end]) > 3}
    if not (ends := ends + dots):
        return
    offers: list[tuple[float, Pixel, Pixel | int]] = []
    places = np.array(ends)
    _, closest = KDTree(places).query(places, k=12, distance_upper_bound=110 * sheet.unit)
    for end, row in zip(ends, np.asarray(closest).tolist(), strict=True):
        for other in (ends[at] for at in row if at < len(ends)):
            own = end in tails and tails[end][-1] == other
            if other != end and not own and (cost := _gap_cost(sheet, strokes, end, other, ways)):
                offers.append((cost, end, other))
    for at, (node, away) in strokes.nearest(places + 0.5, 70 * sheet.unit).items():
        end = ends[at]
        if cost := _node_cost(sheet, strokes, node, away, tails.get(end, [end]), ways.get(end)):
            offers.append((cost, end, node))
    room = dict.fromkeys(ends, 1) | dict.fromkeys(dots, 2)
    for _, end, to in sorted(offers, key=lambda offer: offer[:2]):
        if room[end] and isinstance(to, int):
            tied[end], room[end] = to, room[end] - 1
        elif room[end] and not isinstance(to, int) and room[to] and to not in graph[end]:
            join(graph, end, to)
            room[end], room[to] = room[end] - 1, room[to] - 1
    for end, way in ways.items():
        if room[end] and (
            len(tails[end]) > 30 * sheet.unit or len(walk(graph, end, graph[end][0], most=40)) > 25
        ):
            _run_into_line(sheet, graph, tails[end], way)


def _is_dot(sheet: Sheet, pixel: Pixel) -> bool:
    x0, y0, x1, y1 = sheet.parts.boxes[sheet.parts.labels[pixel[::-1]]]
    return bool(max(x1 - x0, y1 - y0) <= 2 * sheet.stroke + 3)


def _gap_cost(sheet: Sheet, strokes: Strokes, a: Pixel, b: Pixel, ways: dict[Pixel, Point]) -> float | None:
    dx, dy, length = b[0] - a[0], b[1] - a[1], math.dist(a, b)
    facing = min(
        (
            sign * (ways[end][0] * dx + ways[end][1] * dy) / length
            for sign, end in ((1, a), (-1, b))
            if end in ways
        ),
        default=0.9,
    )
    both = a in ways and b in ways
    cost = length * (3 - 2 * facing)
    if length <= sheet.stroke + 5 * sheet.unit and facing > -0.3:
        return cost
    if length <= 18 * sheet.unit + sheet.stroke and facing > (0.3 if both else 0.6):
        return cost
    if both and facing > 0.96 and length <= 32 * sheet.unit:
        return cost
    return cost if facing > (0.96 if both else 0.985) and _label_between(strokes, a, b) else None


def _label_between(strokes: Strokes, a: Point, b: Point) -> bool:
    between = window(enclose([a, b]), 4)
    return bool((strokes.rest[between] & ~strokes.lines[between]).any())


def _node_cost(
    sheet: Sheet, strokes: Strokes, node: int, away: float, tail: Chain, way: Point | None
) -> float | None:
    shape, (x, y) = strokes.shapes.geometries[node], tail[0]
    if way is None:
        return away + 1 if away < 10 * sheet.unit else None
    if shape.distance(shapely.Point(tail[-1])) < away:
        return None
    long = len(tail) >= 30 * sheet.unit
    if away < (22 if long or strokes.nodes[node].label == "no-box" else 10) * sheet.unit:
        return away * 1.2 + 1
    ahead = (x + way[0] * away, y + way[1] * away)
    reach = (70 if long or _label_between(strokes, tail[0], ahead) else 20) * sheet.unit
    ray = shapely.LineString([(x, y), (x + way[0] * reach, y + way[1] * reach)])
    return away * 1.5 if shape.distance(ray) < 4 * sheet.unit else None


def _run_into_line(sheet: Sheet, graph: Graph, tail: Chain, way: Point) -> None:
    for step in range(2, round(16 * sheet.unit + sheet.stroke)):
        x, y = round(tail[0][0] + way[0] * step), round(tail[0][1] + way[1] * step)
        for pixel in ((x, y), (x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)):
            if graph.get(pixel) and pixel not in tail:
                join(graph, tail[0], pixel)
                return


def _tie_stranded(
    sheet: Sheet, strokes: Strokes, graph: Graph, tied: dict[Pixel, int], pinned: Collection[Pixel]
) -> None:
    """A long line that leads nowhere may end in a tangle of barbs, a little short of its node."""
    seen: set[Pixel] = set()
    for seed in [pixel for pixel, others in graph.items() if len(others) == 1]:
        if seed in seen:
            continue
        seen.update(piece := _distances(graph, seed))
        held = [pixel for pixel in piece if pixel in tied or pixel in pinned]
        reached = {tied.get(pixel, pixel) for pixel in held}
        if len(piece) < 30 * sheet.unit or len(reached) > 1:
            continue
        start = held[0] if held else next(reversed(piece))
        for _ in range(2 - len(reached)):
            steps = _distances(graph, start)
            start = next(reversed(steps))
            far = [
                pixel
                for pixel, n in steps.items()
                if n > max(steps[start] - 50 * sheet.unit, steps[start] / 2)
            ]
            near = strokes.nearest(np.array(far[::2]) + 0.5, min(45 * sheet.unit, steps[start] * 0.6))
            if offers := [(away, at, node) for at, (node, away) in near.items() if node not in reached]:
                _, at, node = min(offers)
                tied[far[2 * at]] = node
                reached.add(node)


def _distances(graph: Graph, start: Pixel) -> dict[Pixel, int]:
    """In steps, nearest first."""
    steps, queue = {start: 0}, [start]
    for pixel in queue:
        for other in graph[pixel]:
            if other not in steps:
                steps[other] = steps[pixel] + 1
                queue.append(other)
    return steps


def _drop_loose(graph: Graph, held: Collection[Pixel]) -> None:
    loose = [pixel for pixel, others in graph.items() if len(others) == 1]
    for pixel in loose:
        if len(graph[pixel]) == 1 and pixel not in held:
            other = graph[pixel].pop()
            graph[other].remove(pixel)
            loose.append(other)


def _drop_doubles(sheet: Sheet, graph: Graph, tied: dict[Pixel, int], pinned: Collection[Pixel]) -> bool:
    """Of two short ways between the same places, one is a barb or the side of a hollow arrowhead."""
    seen, dropped = set(), False
    for chain in sorted(chains(graph, {*tied, *pinned}), key=len):
        ends = frozenset(tied.get(end, end) for end in (chain[0], chain[-1]))
        between_nodes = chain[0] in tied and chain[-1] in tied and len(ends) == 2
        short = len(chain) < 70 * sheet.unit and not between_nodes
        if chain[0] == chain[-1] or (short and (ends in seen or len(ends) == 1)):
            cut(graph, chain)
            dropped = True
        seen.add(ends)
    return dropped
