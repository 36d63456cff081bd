"""Generated floor plans whose truth is known, because it is what was drawn."""

import random
from collections.abc import Callable
from functools import partial
from typing import Final

from msgspec.structs import replace
from PIL import Image, ImageDraw, ImageFont

from annotators.core.document import Document
from annotators.core.geometry import Bounds, Matrix, Point, corners
from annotators.core.labels import Attribute, Label, LabelSet, Tag, colour_for
from annotators.core.png import png_bytes
from annotators.core.samples import Collection, Sample, Source
from annotators.domains.boxes.shapes import Box, Polygon, RotatedBox, Shape

_SIZE: Final = (1200, 900)
# Drawn larger and reduced, since Pillow does not smooth its lines.
_SCALE: Final = 2
_PAPER: Final = 250
_INK: Final = 40
_ROOMS: Final = ("Kitchen", "Bedroom", "Study", "Living room", "Hall", "Studio", "Dining room", "Workshop")

_LABELS: Final = LabelSet(
    (
        Label("door", colour_for(0), (Attribute("hinge", "choice", ("left", "right")),)),
        Label("window", colour_for(1), (Attribute("panes", "number"),)),
        Label("table", colour_for(2), (Attribute("round", "yes-no"),)),
        Label("room name", colour_for(3), has_text=True),
        Label("sofa", colour_for(4), (Attribute("note", "text"),)),
    )
)
_PICTURE_PIXELS: Final = 96
_PRIMITIVES: Final = {"door": "lines and arcs", "window": "lines", "table": "lines", "sofa": "lines"}
_GUIDELINE: Final = """\
Mark every door, window, table, sofa and room name.

- A **door** includes its swing.
- A **table** that stands at an angle gets a rotated box.
- Outline a corner **sofa** with a polygon.
- Type each **room name** exactly as it is printed.
"""


def floor_plans(count: int) -> Collection:
    samples = []
    for number in range(1, count + 1):
        plan = _Plan(random.Random(number))
        plan.furnish()
        samples.append(
            Sample(f"plan-{number}.png", *_SIZE, plan.document, Source(partial(bytes, plan.png())))
        )
    labels = replace(_LABELS.holding(map(_with_model, _LABELS)), language="en")
    return Collection("boxes", samples, labels, "Floor plans", _GUIDELINE, "MIT", count)


def _with_model(label: Label) -> Label:
    if label.name not in _PRIMITIVES:
        return label
    tags = (Tag("domain", "architecture"), Tag("primitives", _PRIMITIVES[label.name]))
    return replace(label, picture=_Plan(random.Random(0), (500, 400)).model(label.name), tags=tags)


class _Plan:
    def __init__(self, chance: random.Random, size: tuple[int, int] = _SIZE) -> None:
        self._chance = chance
        self._image = Image.new("L", (size[0] * _SCALE, size[1] * _SCALE), _PAPER)
        self._pen = ImageDraw.Draw(self._image)
        self.document = Document()

    def furnish(self) -> None:
        chance = self._chance
        xs, ys = (70, chance.randint(500, 700), 1130), (70, chance.randint(410, 490), 830)
        rooms = [(xs[c], ys[r], xs[c + 1], ys[r + 1]) for r in range(2) for c in range(2)]
        for room in rooms:
            self._outline(corners(room), width=10)
        with_sofa = chance.randrange(len(rooms))
        for at, (room, name) in enumerate(zip(rooms, chance.sample(_ROOMS, 4), strict=True)):
            self._name(room, name)
            self._window(room, room[1] if at < 2 else room[3])
            self._door(room)
            (self._sofa if at == with_sofa else self._table)(room)

    def png(self) -> bytes:
        return png_bytes(self._image.reduce(_SCALE), compress_level=3)

    def model(self, name: str) -> bytes:
        """One symbol alone and unturned."""
        draw: dict[str, Callable[[Bounds], None]] = {
            "door": self._door,
            "window": partial(self._window, y=200),
            "table": partial(self._table, most_degrees=0),
            "sofa": self._sofa,
        }
        draw[name]((50, 50, 450, 350))
        x0, y0, x1, y1 = (edge * _SCALE for edge in self.document.of_kind(Shape)[0].bounds)
        picture = self._image.crop((x0 - 4, y0 - 4, x1 + 4, y1 + 4))
        picture.thumbnail((_PICTURE_PIXELS, _PICTURE_PIXELS))
        return png_bytes(picture, compress_level=3)

    def _add(self, shape: Shape) -> None:
        if shape.label in _PRIMITIVES:
            turn = shape.angle_degrees % 360 if isinstance(shape, RotatedBox) else 0.0
            shape = replace(shape, orientation_degrees=turn)
        self.document = self.document.put(replace(shape, id=f"e{len(self.document.elements) + 1}"))

    def _outline(self, points: tuple[Point, ...], width: int = 2, fill: int | None = None) -> None:
        scaled = [(x * _SCALE, y * _SCALE) for x, y in points]
        if fill is not None:
            self._pen.polygon(scaled, fill=fill)
        self._pen.line([*scaled, *scaled[:2]], fill=_INK, width=width * _SCALE, joint="curve")

    def _name(self, room: Bounds, name: str) -> None:
        at, font = ((room[0] + 40) * _SCALE, (room[1] + 55) * _SCALE), ImageFont.load_default(28 * _SCALE)
        self._pen.text(at, name, fill=_INK, font=font)
        x0, y0, x1, y1 = (float(edge // _SCALE) for edge in self._pen.textbbox(at, name, font=font))
        self._add(Box(x0 - 3, y0 - 3, x1 + 3, y1 + 3, id="", label="room name", text=name))

    def _window(self, room: Bounds, y: float) -> None:
        x, panes = room[2] - self._chance.randint(200, 240), self._chance.randint(2, 3)
        for pane in range(panes):
            self._outline(corners((x + pane * 50, y - 8, x + pane * 50 + 50, y + 8)), fill=_PAPER)
        self._add(
            Box(x - 2, y - 10, x + panes * 50 + 2, y + 10, id="", label="window", attributes={"panes": panes})
        )

    def _door(self, room: Bounds) -> None:
        x, y, size = room[0], room[3] - self._chance.randint(120, 150), 76
        self._pen.rectangle([v * _SCALE for v in (x - 6, y, x + 6, y + size)], fill=_PAPER)
        self._pen.arc([v * _SCALE for v in (x - size, y - size, x + size, y + size)], 0, 90, _INK, _SCALE)
        self._outline(((x, y), (x + size, y)), width=4)
        self._add(
            Box(x - 3, y - 4, x + size + 3, y + size + 3, id="", label="door", attributes={"hinge": "left"})
        )

    def _table(self, room: Bounds, most_degrees: int = 35) -> None:
        cx, cy = room[2] - self._chance.randint(150, 190), (room[1] + room[3]) / 2 + 30
        angle = float(self._chance.randint(-most_degrees, most_degrees))
        table = RotatedBox(cx, cy, 160.0, 84.0, angle, id="", label="table")
        self._outline(table.corners, fill=226)
        self._outline(replace(table, width=140.0, height=64.0).corners, width=1)
        self._add(replace(table, width=166.0, height=90.0))

    def _sofa(self, room: Bounds) -> None:
        shape = ((0, 0), (60, 0), (60, 170), (-150, 170), (-150, 110), (0, 110))
        ring = tuple(map(Matrix.shift(room[2] - 100, room[3] - 220).apply, shape))
        self._outline(ring, fill=212)
        self._add(Polygon((ring,), id="", label="sofa"))
