"""The ink that is left between the nodes, and which node each place is near."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np
import shapely
from PIL import Image, ImageDraw
from shapely import Polygon, STRtree

from annotators.core.geometry import overlap
from annotators.core.pixels import Floats
from annotators.domains.flowchart.elements import Node
from annotators.domains.flowchart.shapes import outline
from annotators.domains.flowchart.vision.outlines import outline_at, outlines_apart
from annotators.domains.flowchart.vision.sheet import Ints, Mask, Sheet, grown, parts_of

# The id of a stand-in for a drawn shape that has no node, whose outline must not be taken for lines.
MISSED: Final = ""


@dataclass(frozen=True)
class Strokes:
    nodes: Sequence[Node]
    # Of each node: as it is drawn, and a little more.
    shapes: STRtree
    # All ink outside the nodes.
    rest: Mask
    # That without words, and without the shapes that have no node.
    marks: Mask
    # That without single letters and other small figures.
    lines: Mask

    def nearest(self, places: Floats, reach: float) -> dict[int, tuple[int, float]]:
        """For the places within reach of a node, by index: which node, and how far."""
        if not len(places) or not self.nodes:
            return {}
        (which, nodes), away = self.shapes.query_nearest(
            shapely.points(places), max_distance=reach, return_distance=True, all_matches=False
        )
        return dict(zip(which.tolist(), zip(nodes.tolist(), away.tolist(), strict=True), strict=True))


def strokes_between(sheet: Sheet, shaped: Sequence[tuple[Node, Polygon]]) -> Strokes:
    nodes, shapes = [node for node, _ in shaped], [shape for _, shape in shaped]
    inside = _covered(sheet, shapes)
    rest = sheet.ink & ~inside
    if missed := [hull.buffer(1.5 + sheet.stroke / 2) for hull in outlines_apart(sheet, STRtree(shapes))]:
        nodes += [Node(shape.bounds, id=MISSED) for shape in missed]
        shapes += missed
        inside |= _covered(sheet, missed)
    marks = sheet.ink & ~inside
    labels, boxes = parts_of(marks)
    owners = labels[marks]
    areas = np.bincount(owners, minlength=len(boxes))
    line = np.zeros(len(boxes), bool)
    line[labels[marks & (sheet.walls | grown(inside, 3))]] = True
    mark = (line | ~_in_words(sheet, boxes, line)) & (areas > 2)
    # A dash has no more ink than one stroke across its box.
    line |= areas <= np.hypot(*(boxes[:, 2:] - boxes[:, :2]).T) * (sheet.stroke + 1) * 1.1
    lines = marks.copy()
    lines[marks] = (line & mark)[owners]
    _draw_through_labels(sheet, lines, marks & ~lines)
    marks[marks] = mark[owners]
    return Strokes(nodes, STRtree(shapes), rest, marks, lines)


def _draw_through_labels(sheet: Sheet, lines: Mask, text: Mask) -> None:
    """Joins the stubs on opposite sides of a word, which may be too short to show a direction."""
    reach = round(sheet.letter * 0.8)
    boxes = parts_of(grown(text, 2)).boxes
    for box in boxes[(boxes[:, 2:] - boxes[:, :2]).min(axis=1) > 0.6 * sheet.letter + 4][:300].tolist():
        for view, (x0, y0, x1, y1) in ((lines, box), (lines.T, [box[1], box[0], box[3], box[2]])):
            top = max(y0 - reach, 0)
            before, after = view[top:y0, x0:x1], view[y1 : y1 + reach, x0:x1]
            shared = np.flatnonzero(before.any(axis=0) & after.any(axis=0))
            if len(shared) and np.ptp(shared) <= 2 * sheet.stroke + 1:
                x = int(shared[len(shared) // 2])
                first, last = top + np.flatnonzero(before[:, x])[-1], y1 + after[:, x].argmax()
                view[first:last, x0 + x] = True


def _covered(sheet: Sheet, shapes: Sequence[Polygon]) -> Mask:
    covered = Image.new("1", sheet.ink.shape[::-1])
    for shape in shapes:
        ring = (shapely.get_coordinates(shape) - 0.5).clip(-1e5, 1e5)
        ImageDraw.Draw(covered).polygon(ring.ravel().tolist(), fill=1)
    return np.asarray(covered) > 0


def _in_words(sheet: Sheet, boxes: Ints, line: Mask) -> Mask:
    """Which parts stand upright beside another, as letters do and dashes do not."""
    heights = boxes[:, 3] - boxes[:, 1]
    tall = np.flatnonzero(~line & (heights >= 0.55 * sheet.letter) & (heights < 2.8 * sheet.letter))
    x0, y0, x1, y1 = boxes[tall].T
    reach, trim = heights[tall] * 0.6, heights[tall] * 0.35
    own, other = STRtree(shapely.box(x0, y0, x1, y1)).query(
        shapely.box(x0 - reach, y0 + trim, x1 + reach, y1 - trim)
    )
    found = np.zeros(len(boxes), bool)
    found[tall[own[own != other]]] = True
    return found


def shape_of(sheet: Sheet, node: Node) -> Polygon:
    box, margin = sheet.box(node.bounds), 1.5 + sheet.stroke / 2
    if node.label == "no-box":
        return shapely.box(*box).buffer(1.5, join_style="mitre")
    largest = 1.5 * shapely.box(*box).area if node.known == "box" else math.inf
    drawn = outline_at(sheet, sheet.at(node.centre), largest)
    if drawn and (node.known == "centre" or overlap(drawn.hull.bounds, box) > 0.7):
        return drawn.hull.buffer(margin, quad_segs=2)
    # How round an oval's corners are, and which way a box slants, is not known.
    ring = outline(node.label if node.label in ("diamond", "circle") else "rectangle", box)[0].points
    return shapely.MultiPoint(ring).convex_hull.buffer(margin + 1, quad_segs=2)
