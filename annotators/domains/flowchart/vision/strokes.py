"""The ink that is left between the nodes, and which node each place is near."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from PIL import Image, ImageDraw
from shapely import Polygon, STRtree

from annotators.core.pixels import Floats
from annotators.core.report import Progress
from annotators.domains.flowchart.elements import Node
from annotators.domains.flowchart.shapes import outline
from annotators.domains.flowchart.vision.outlines import outline_at, overlap
from annotators.domains.flowchart.vision.sheet import Ints, Mask, Sheet, grown, parts_of


@dataclass(frozen=True)
class Strokes:
    nodes: Sequence[Node]
    # Of each node: as it is drawn, and a little more.
    shapes: STRtree
    # All ink outside the nodes.
    rest: Mask
    # That without what looks like text.
    lines: Mask

    def nearest(self, places: Floats, reach: float) -> dict[int, tuple[int, float]]:
        """For the places within reach of a node, by index: which node, and how far."""
        if not len(places) or not self.nodes:
            return {}
        (which, nodes), away = self.shapes.query_nearest(
            shapely.points(places), max_distance=reach, return_distance=True, all_matches=False
        )
        return dict(zip(which.tolist(), zip(nodes.tolist(), away.tolist(), strict=True), strict=True))


def strokes_between(sheet: Sheet, nodes: Sequence[Node], progress: Progress) -> Strokes:
    nodes = [node for node in nodes if node.label != "point" and node.known != "nothing"]
    shapes = []
    for node in nodes:
        progress.check()
        shapes.append(_shape(sheet, node))
    covered = Image.new("1", sheet.ink.shape[::-1])
    for shape in shapes:
        ImageDraw.Draw(covered).polygon([(x - 0.5, y - 0.5) for x, y in shape.exterior.coords], fill=1)
    inside = np.asarray(covered) > 0
    rest = sheet.ink & ~inside
    labels, boxes = parts_of(rest)
    sizes = boxes[:, 2:] - boxes[:, :2]
    owners = labels[rest]
    areas = np.bincount(owners, minlength=len(boxes))
    keep = np.zeros(len(boxes), bool)
    keep[labels[rest & (sheet.walls | grown(inside, 3))]] = True
    # A dash has no more ink than one stroke across its box.
    keep |= (areas <= np.hypot(*sizes.T) * (sheet.stroke + 1) * 1.1) & ~_in_words(sheet, boxes)
    keep &= areas > 2
    lines = rest.copy()
    lines[rest] = keep[owners]
    return Strokes(nodes, STRtree(shapes), rest, lines)


def _in_words(sheet: Sheet, boxes: Ints) -> Mask:
    """Which parts stand upright beside another, as letters do and dashes do not."""
    heights = boxes[:, 3] - boxes[:, 1]
    tall = np.flatnonzero((heights >= 0.55 * sheet.letter) & (heights < 2.8 * sheet.letter))
    x0, y0, x1, y1 = boxes[tall].T
    reach, trim = heights[tall] * 0.6, heights[tall] * 0.35
    own, other = STRtree(shapely.box(x0, y0, x1, y1)).query(
        shapely.box(x0 - reach, y0 + trim, x1 + reach, y1 - trim)
    )
    found = np.zeros(len(boxes), bool)
    found[tall[own[own != other]]] = True
    return found


def _shape(sheet: Sheet, node: Node) -> Polygon:
    box, margin = sheet.box(node.bounds), 1.5 + sheet.stroke / 2
    if node.label == "no-box":
        return shapely.box(*box).buffer(1.5, join_style="mitre")
    drawn = outline_at(sheet, sheet.at(node.centre))
    if drawn and (node.known == "centre" or overlap(drawn.hull.bounds, box) > 0.7):
        return drawn.hull.buffer(margin, quad_segs=2)
    # How round an oval's corners are, and which way a box slants, is not known.
    ring = outline(node.label if node.label in ("diamond", "circle") else "rectangle", box)[0].points
    return shapely.MultiPoint(ring).convex_hull.buffer(margin + 1, quad_segs=2)
