"""Carries the truth along when its source is bent, turned and scaled.

An element's own `transformed` does most of it. Here is what that would leave loose or wrong.
"""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Final

import numpy as np
from msgspec.structs import replace

from annotators.core.document import Document, Element
from annotators.core.geometry import Matrix, Point, centre_of, corners, enclose, midpoint
from annotators.degrade.bending import Bend
from annotators.domains.boxes.kept import Circle, Dots, Line, Mask
from annotators.domains.boxes.shapes import Box, Polygon, RotatedBox, Shape, Thing
from annotators.domains.flowchart.elements import Edge, Node

_PIECES_PER_SIDE: Final = 24


def carried(document: Document, size: tuple[int, int], bend: Bend, matrix: Matrix) -> Document:
    if not bend and matrix == Matrix():
        return document
    step = max(size) / _PIECES_PER_SIDE

    def one(element: Element) -> Element:
        if isinstance(element, Node):
            return _node(element, document, bend, matrix, step)
        return _placed(_bent(element, document, bend, step) if bend else element, matrix)

    return replace(document, elements=tuple(map(one, document.elements)))


def _placed(element: Element, matrix: Matrix) -> Element:
    scale, angle = math.hypot(matrix.a, matrix.c), math.degrees(math.atan2(matrix.c, matrix.a))
    if isinstance(element, Thing):
        if element.orientation_degrees is not None:
            element = replace(
                element, orientation_degrees=round(element.orientation_degrees + angle, 4) % 360
            )
        if element.scale is not None:
            element = replace(element, scale=element.scale * scale)
    if isinstance(element, Box) and round(angle, 6) % 90:
        # An upright box around the turned one would take in its neighbours.
        element = element.turned(0)
    return element.transformed(matrix)


def _node(node: Node, document: Document, bend: Bend, matrix: Matrix, step: float) -> Node:
    """A node is always upright, and its centre is part of the truth."""
    x, y = matrix.apply(bend.points([node.centre])[0])
    if node.known == "box" and node.label != "point":
        outline = node.marks(document)[0].points
        x0, y0, x1, y1 = enclose(map(matrix.apply, bend.points(_divided([*outline, outline[0]], step))))
        across, down = max(x - x0, x1 - x), max(y - y0, y1 - y)
    else:
        x0, y0, x1, y1 = node.bounds
        across, down = (side / 2 * math.hypot(matrix.a, matrix.c) for side in (x1 - x0, y1 - y0))
    return replace(node, bounds=(x - across, y - down, x + across, y + down))


def _bent(element: Element, document: Document, bend: Bend, step: float) -> Element:
    def path(points: Sequence[Point]) -> tuple[Point, ...]:
        return bend.points(_divided(points, step))

    def ring(points: Sequence[Point]) -> tuple[Point, ...]:
        return path([*points, points[0]])[:-1]

    baseline = path(element.baseline) if isinstance(element, Shape) and element.baseline else ()
    bent: Element
    match element:
        case Box():
            bent = element.spanning(*ring(corners(element.bounds)))
        case RotatedBox():
            turn = Matrix.turn(element.angle_degrees, (0, 0))
            x0, y0, x1, y1 = enclose(
                map(Matrix.turn(-element.angle_degrees, (0, 0)).apply, ring(element.corners))
            )
            cx, cy = turn.apply(midpoint((x0, y0), (x1, y1)))
            bent = replace(element, cx=cx, cy=cy, width=x1 - x0, height=y1 - y0)
        case Polygon():
            bent = replace(element, rings=tuple(map(ring, element.rings)))
        case Circle():
            shared = {name: getattr(element, name) for name in Shape.__struct_fields__}
            bent = Polygon((bend.points(element.outlines[0].points),), **shared)
        case Line():
            bent = replace(element, points=path(element.points))
        case Dots():
            bent = replace(element, points=bend.points(element.points))
        case Mask():
            bent = _bent_mask(element, bend, ring)
        case Edge():
            bent = replace(element, bends=bend.points(element.bends))
        case _:
            bent = element.transformed(_shift(element, document, bend))
    return replace(bent, baseline=baseline) if baseline else bent


def _divided(points: Sequence[Point], step: float) -> list[Point]:
    """With more points on long sides, which do not stay straight."""
    result = [points[0]]
    for (x0, y0), (x1, y1) in pairwise(points):
        count = min(max(math.ceil(math.hypot(x1 - x0, y1 - y0) / step), 1), 2 * _PIECES_PER_SIDE)
        result += [(x0 + (x1 - x0) * n / count, y0 + (y1 - y0) * n / count) for n in range(1, count + 1)]
    return result


def _bent_mask(mask: Mask, bend: Bend, ring: Callable[[Sequence[Point]], tuple[Point, ...]]) -> Mask:
    grid = (mask.left, mask.top, mask.left + mask.columns, mask.top + mask.rows)
    left, top, right, bottom = map(round, enclose(ring(corners(grid))))
    ys, xs = np.mgrid[top:bottom, left:right] + 0.5
    x, y = np.floor(bend.backward(xs, ys)).astype(int)
    row, column = np.clip(y - mask.top + 1, 0, mask.rows + 1), np.clip(x - mask.left + 1, 0, mask.columns + 1)
    x0, y0, x1, y1 = enclose(ring(corners(mask.bounds)))
    return replace(mask, x0=x0, y0=y0, x1=x1, y1=y1).with_pixels(
        np.pad(mask.pixels, 1)[row, column], left, top
    )


def _shift(element: Element, document: Document, bend: Bend) -> Matrix:
    """A kind that cannot bend goes where its middle goes."""
    if (extent := element.extent(document)) is None:
        return Matrix()
    x, y = centre_of(extent)
    ((to_x, to_y),) = bend.points([(x, y)])
    return Matrix.shift(to_x - x, to_y - y)
