"""Prints an example chart, black on white."""

import math
from functools import cache
from itertools import pairwise
from typing import Final

from PIL import Image, ImageDraw, ImageFont

from annotators.core.document import Document
from annotators.core.geometry import Point
from annotators.core.png import png_bytes
from annotators.domains.flowchart.elements import TITLE, Edge, Node
from annotators.domains.flowchart.shapes import outline

SIZE: Final = (1200, 900)

_PEN: Final = 3
_HEAD: Final = 15


def png(document: Document) -> bytes:
    image = Image.new("L", SIZE, 255)
    pen = ImageDraw.Draw(image)
    for node in document.of_kind(Node):
        if node.label not in ("no-box", "point"):
            for mark in outline(node.label, node.bounds):
                pen.line([*mark.points, *mark.points[: 2 * mark.closed]], 0, _PEN)
        x, y = node.centre
        _print(pen, node.text, (x, y + 8 * (node.label == "cylinder")), 22 if node.text.isdigit() else 19)
    for edge in document.of_kind(Edge):
        _draw_edge(pen, edge, edge.path(document))
    _print(pen, str(document.properties[TITLE]), (SIZE[0] / 2, SIZE[1] - 55), 40)
    return png_bytes(image, compress_level=1)


@cache
def _lettering(text: str, size: int) -> Image.Image:
    font = ImageFont.load_default(size)
    left, top, right, bottom = font.getbbox(text)
    mask = Image.new("L", (math.ceil(right - left), math.ceil(bottom - top)))
    ImageDraw.Draw(mask).text((-left, -top), text, 255, font)
    return mask


def _print(pen: ImageDraw.ImageDraw, text: str, centre: Point, size: int) -> None:
    if text:
        mask = _lettering(text, size)
        pen.bitmap((round(centre[0] - mask.width / 2), round(centre[1] - mask.height / 2)), mask, 0)


def _beside(start: Point, end: Point, along: float, across: float = 0) -> Point:
    length = math.dist(start, end)
    dx, dy = (end[0] - start[0]) / length, (end[1] - start[1]) / length
    return (round(start[0] + dx * along + dy * across), round(start[1] + dy * along - dx * across))


def _draw_edge(pen: ImageDraw.ImageDraw, edge: Edge, path: tuple[Point, ...]) -> None:
    for start, end in pairwise(path):
        length = math.dist(start, end)
        if edge.label == "wiggly":
            wave = [_beside(start, end, length * n / 16, 6 * math.sin(math.tau * n / 16)) for n in range(17)]
            pen.line(wave, 0, 2)
        elif edge.label == "dotted":
            for at in range(0, int(length) - 6, 13):
                pen.line([_beside(start, end, at), _beside(start, end, at + 6)], 0, _PEN)
        else:
            pen.line([_beside(start, end, 0), _beside(start, end, length)], 0, _PEN)
    if edge.directed:
        pen.polygon([path[-1], *(_beside(path[-1], path[-2], _HEAD, side) for side in (-6, 6))], 0)
    (x, y), onward = path[:2]
    if abs(onward[0] - x) < 1:
        _print(pen, edge.text, (x + 36, y + 9), 17)
    else:
        _print(pen, edge.text, (x + math.copysign(28, onward[0] - x), y + 16), 17)
