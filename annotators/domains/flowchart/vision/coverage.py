"""The ink that no element of a document stands for."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from annotators.core.document import Document
from annotators.core.pixels import Floats, Patch, Pixels
from annotators.core.report import Progress
from annotators.domains.flowchart.elements import TITLE, Edge, Node
from annotators.domains.flowchart.vision.arrowheads import HEAD_LENGTH, HEAD_REACH
from annotators.domains.flowchart.vision.sheet import Mask, Sheet, grown, parts_of, places_in, sheet_of
from annotators.domains.flowchart.vision.strokes import MISSED, Strokes
from annotators.domains.flowchart.vision.survey import survey_of
from annotators.domains.flowchart.vision.tracing import Line, Place, dense
from annotators.domains.flowchart.vision.words import letters, text_from


def unexplained(pixels: Pixels, document: Document) -> Patch:
    """255 on and just round such ink, else 0."""
    sheet, progress = sheet_of(pixels), Progress()
    survey, edges = survey_of(sheet, document.of_kind(Node), progress), document.of_kind(Edge)
    strokes, lines = survey.strokes, survey.lines(sheet, progress) if edges else []
    used: set[int] = set()
    paths = []
    for edge in edges:
        route = _route(lines, edge, used)
        used.update(route)
        if route:
            paths.append((edge, np.concatenate([dense(lines[at].chain) for at in route])))
        elif len(drawn := edge.path(document)) > 1:
            on_sheet = np.clip([sheet.at(point) for point in drawn], 0, max(sheet.ink.shape))
            paths.append((edge, dense([(round(x), round(y)) for x, y in on_sheet])))
    left = strokes.rest.copy()
    others = [dense(line.chain) for at, line in enumerate(lines) if at not in used]
    _clear_lines(sheet, strokes, left, [path for _, path in paths], others)
    for edge, path in paths:
        if edge.text:
            _clear_label(sheet, left, path)
    if title := str(document.properties.get(TITLE) or ""):
        _clear_caption(sheet, left, title)
    _clear_crumbs(sheet, strokes, left)
    return Patch(grown(left, 2).astype(np.uint8) * np.uint8(255), sheet.step)


def _route(lines: Sequence[Line], edge: Edge, used: set[int]) -> list[int]:
    """The lines from its start to its end, through junctions that have no node. Unused ones come first."""
    onward: dict[Place, list[tuple[int, Line]]] = defaultdict(list)
    for at, line in enumerate(lines):
        for way in (line, line.turned()):
            onward[way.start].append((at, way))
    routes: list[tuple[Place, list[int]]] = [(edge.start, [])]
    seen, found = set(), []
    for place, route in routes:
        for at, way in onward[place]:
            if way.end == edge.end and at not in route:
                found.append((way.heads[0] > max(way.heads[1], 1), at in used, [*route, at]))
            elif not isinstance(way.end, str) and way.end not in seen:
                seen.add(way.end)
                routes.append((way.end, [*route, at]))
    return min(found, key=lambda offer: offer[:2])[2] if found else []


def _clear_lines(
    sheet: Sheet, strokes: Strokes, left: Mask, paths: list[Floats], others: list[Floats]
) -> None:
    if not paths:
        return
    xs, ys = places_in(left).T
    explained = np.concatenate(paths)
    away, nearest = KDTree(np.concatenate([explained, *others])).query(
        np.column_stack([xs, ys]), distance_upper_bound=HEAD_REACH * sheet.unit
    )
    gone = (nearest < len(explained)) & (strokes.lines[ys, xs] | (away <= sheet.stroke + 1))
    # An arrowhead may stand apart from its line.
    tips = KDTree([path[end] for path in paths for end in (0, -1)])
    at_tip = tips.query(np.column_stack([xs, ys]))[0] < HEAD_LENGTH * sheet.unit
    gone |= at_tip & strokes.marks[ys, xs] & (nearest < len(explained))
    left[ys[gone], xs[gone]] = False


def _loose_letters(sheet: Sheet, left: Mask) -> Mask:
    loose = np.zeros_like(sheet.small)
    loose[sheet.parts.labels[left]] = True
    return loose & sheet.small


def _clear(sheet: Sheet, left: Mask, labels: list[int]) -> None:
    for label in labels:
        x0, y0, x1, y1 = sheet.parts.boxes[label]
        left[y0:y1, x0:x1] &= sheet.parts.labels[y0:y1, x0:x1] != label


def _clear_label(sheet: Sheet, left: Mask, path: Floats) -> None:
    """Only the nearest text, so that a numeral beside the edge still shows."""
    loose = _loose_letters(sheet, left)
    if len(candidates := np.flatnonzero(loose & letters(sheet))):
        boxes = sheet.parts.boxes[candidates]
        away = np.asarray(KDTree(path).query((boxes[:, :2] + boxes[:, 2:]) / 2)[0])
        if away.min() < 4 * sheet.letter:
            _clear(sheet, left, text_from(sheet, int(candidates[away.argmin()]), block=True, among=loose))


def _clear_caption(sheet: Sheet, left: Mask, title: str) -> None:
    """The caption is the loose text with the largest letters and about as many of them as the title."""
    loose, wanted = _loose_letters(sheet, left), len("".join(title.split())) or 1
    heights = sheet.parts.boxes[:, 3] - sheet.parts.boxes[:, 1]
    blocks: list[tuple[float, list[int]]] = []
    while len(blocks) < 30 and loose.any():
        tallest = int(np.argmax(heights * loose))
        block = text_from(sheet, tallest, block=True, among=loose)
        loose[block] = False
        blocks.append((heights[tallest] * min(len(block) / wanted, wanted / len(block)) ** 0.5, block))
    if blocks:
        _clear(sheet, left, max(blocks)[1])


def _clear_crumbs(sheet: Sheet, strokes: Strokes, left: Mask) -> None:
    """Specks, and the bits of an outline that stick out of its node."""
    labels, boxes = parts_of(left)
    sizes = (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
    crumb = sizes < max(sheet.stroke, 3)
    touching = np.unique(labels[left & sheet.walls & grown(sheet.ink & ~strokes.rest, 1)])
    for label in touching[sizes[touching] < 200 * sheet.unit]:
        x0, y0, x1, y1 = boxes[label]
        places = np.argwhere(labels[y0:y1, x0:x1] == label)[:, ::-1] + boxes[label, :2] + 0.5
        places = places[:: len(places) // 12 + 1]
        near = strokes.nearest(places, 14 * sheet.unit)
        nodes = {node for node, _ in near.values()}
        crumb[label] |= (
            len(near) == len(places) and len(nodes) == 1 and strokes.nodes[min(nodes)].id != MISSED
        )
    left[left] = ~crumb[labels[left]]
