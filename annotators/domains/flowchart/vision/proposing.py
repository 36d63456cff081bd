"""The edges and junctions that the ink shows between given nodes."""

import math
from collections.abc import Container, Iterator, Sequence
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
import shapely

from annotators.core.geometry import Point
from annotators.core.pixels import Pixels
from annotators.core.report import Progress
from annotators.domains.flowchart.elements import Edge, Node
from annotators.domains.flowchart.vision.sheet import Sheet, sheet_of
from annotators.domains.flowchart.vision.skeleton import Chain
from annotators.domains.flowchart.vision.survey import survey_of
from annotators.domains.flowchart.vision.tracing import Place


class Proposal(NamedTuple):
    edges: tuple[Edge, ...]
    # The junctions that the edges need besides the given nodes.
    points: tuple[Node, ...]


def proposed_edges(pixels: Pixels, nodes: Sequence[Node], progress: Progress) -> Proposal:
    sheet = sheet_of(pixels)
    lines = survey_of(sheet, nodes, progress).lines(sheet, progress)
    types = {node.id: node.label for node in nodes}
    point_ids, edge_ids = _ids("p", types), _ids("e", types)
    points: dict[Place, Node] = {}
    for x, y in sorted({end for line in lines for end in (line.start, line.end) if not isinstance(end, str)}):
        at = sheet.source_point((x + 0.5, y + 0.5))
        points[x, y] = Node((*at, *at), id=next(point_ids), label="point")
    edges = []
    for line in lines:
        # A leader's curl can look a little like a head.
        leader = "no-box" in (types.get(str(line.start)), types.get(str(line.end)))
        directed = max(line.heads) >= (4 if leader else 1)
        if line.heads[0] > line.heads[1] if directed else types.get(str(line.start)) == "no-box":
            line = line.turned()
        start, end = (place if isinstance(place, str) else points[place].id for place in line[:2])
        label = "dotted" if _is_dotted(line.chain) else "plain"
        if leader and not directed:
            label = "wiggly"
        bends = () if label == "wiggly" else _bends(sheet, line.chain)
        edges.append(Edge(start, end, directed, bends, id=next(edge_ids), label=label))
    return Proposal(tuple(edges), tuple(points.values()))


def _ids(prefix: str, taken: Container[str]) -> Iterator[str]:
    return (name for number in count(1) if (name := f"{prefix}{number}") not in taken)


def _is_dotted(chain: Chain) -> bool:
    steps = [math.dist(a, b) for a, b in pairwise(chain)]
    gaps = [step for step in steps if step > 2]
    return len(gaps) >= 3 and sum(gaps) > 0.2 * sum(steps)


def _bends(sheet: Sheet, chain: Chain) -> tuple[Point, ...]:
    slack = 5 * sheet.unit + sheet.stroke
    path = list(shapely.get_coordinates(shapely.LineString(chain).simplify(slack)) + 0.5)
    # A rounded corner comes out as two bends, and a hook at an arrowhead as one.
    at = 1
    while at < len(path) - 2:
        a, b, c, d = path[at - 1 : at + 3]
        sides = np.column_stack([b - a, d - c])
        if math.dist(b, c) < 4 * slack and abs(np.linalg.det(sides)) > 0.7 * math.dist(a, b) * math.dist(
            c, d
        ):
            path[at : at + 2] = [a + (b - a) * np.linalg.solve(sides, d - a)[0]]
        at += 1
    kept = (
        bend for bend in path[1:-1] if min(math.dist(bend, path[0]), math.dist(bend, path[-1])) > 1.5 * slack
    )
    return tuple(sheet.source_point((float(x), float(y))) for x, y in kept)
