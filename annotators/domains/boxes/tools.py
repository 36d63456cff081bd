"""The gestures that draw boxes, rotated boxes and polygons. All of them stay inside the image."""

import math
from typing import Final

from msgspec.structs import replace

from annotators.core.document import Document, Mark, new_id
from annotators.core.geometry import (
    Bounds,
    Point,
    beyond,
    clamp,
    corners,
    enclose,
    heading_degrees,
    midpoint,
    ring_area,
    rounded,
)
from annotators.core.tools import Context, Edit, Event, Gesture, Key, Pointer, Preview, Tool
from annotators.domains.boxes.nesting import with_drawn
from annotators.domains.boxes.shapes import Box, Polygon, RotatedBox, Shape


def draw_box(document: Document, context: Context, press: Pointer) -> Gesture:
    """One drag, or two clicks."""
    box_id, start = new_id(), context.place(press, 0)
    pointer, releases = press, 0
    while True:
        box = Box(*enclose([start, context.place(pointer, 0)]), id=box_id, label=context.label)
        if pointer.kind == "release":
            releases += 1
            if pointer.tells_apart(press.at, pointer.at):
                return _drawn(document, box) if box.x1 > box.x0 and box.y1 > box.y0 else None
            if releases > 1:
                return None
        step = "Click the opposite corner" if releases else "Release to finish"
        hint = f"{box.x1 - box.x0:g} × {box.y1 - box.y0:g} px. {step}; Esc cancels."
        event = yield Preview(document.put(box), hint=hint)
        pointer = event if isinstance(event, Pointer) else _resting(pointer)


def draw_rotated_box(document: Document, context: Context, press: Pointer) -> Gesture:
    """Along one side by a drag or two clicks, then a click for the depth."""
    start = end = clamp(press.at, context.extent)
    event: Event = press
    while not (
        isinstance(event, Pointer) and event.kind == "release" and event.tells_apart(press.at, event.at)
    ):
        event = yield Preview(document, (Mark((start, end), closed=False),), "Follow one side of the object.")
        if isinstance(event, Pointer):
            end = clamp(event.at, context.extent)
    if math.dist(start, end) < 1:
        return None
    box_id, pointer = new_id(), _resting(event)
    while True:
        box = _box_on_side(start, end, pointer.at, context, box_id)
        if pointer.kind == "release" and box.height >= 1:
            return _drawn(document, box)
        hint = f"{box.width:.0f} × {box.height:.0f} px at {box.angle_degrees:.1f}°. Click the opposite side."
        event = yield Preview(document.put(box), hint=hint)
        pointer = event if isinstance(event, Pointer) else _resting(pointer)


def draw_polygon(document: Document, context: Context, press: Pointer) -> Gesture:
    points, pointer = [context.place(press)], press
    polygon_id = new_id()
    closed: Edit | None = None
    while points:
        at = context.place(pointer)
        hint = (
            "Click to add a point. Enter, a double click or the first point closes; Backspace takes one back."
        )
        event = yield Preview(
            document, (Mark((*points, at), closed=False),), hint, so_far=closed.document if closed else None
        )
        count = len(points)
        if isinstance(event, Key):
            closing = event.name == "finish"
            if not closing:
                points.pop()
        else:
            pointer, at = event, context.place(event)
            on_first = len(points) >= 3 and math.dist(at, points[0]) < event.reach
            closing = event.kind == "double" or (event.kind == "press" and on_first)
            if event.kind == "press" and not on_first and at != points[-1]:
                points.append(at)
        if len(points) != count:
            polygon = Polygon((tuple(points),), id=polygon_id, label=context.label)
            closed = _drawn(document, polygon) if _has_area(points) else None
        if closing and closed:
            return closed
    return None


def draw_baseline(document: Document, context: Context, press: Pointer) -> Gesture:
    """One drag, or clicks. It goes to the line that it runs through, or else to the smallest shape."""
    points, pointer = [context.place(press, 0)], press
    done: Edit | None = None
    while points:
        at = context.place(pointer, 0)
        hint = "Click along the baseline. Enter or a double click ends it."
        trail = Mark((*points, at), closed=False)
        event = yield Preview(document, (trail,), hint, so_far=done.document if done else None)
        count, ending = len(points), isinstance(event, Key) and event.name == "finish"
        if isinstance(event, Pointer):
            dragged = event.kind == "release" and press.kind == "press"
            pointer, at = event, context.place(event, 0)
            if event.kind == "release" and event.tells_apart(at, points[-1]):
                points.append(at)
            ending = event.kind == "double" or (dragged and len(points) > count)
            press = _resting(press) if event.kind == "release" else press
        elif not ending:
            points.pop()
        if len(points) != count:
            done = _with_baseline(document, context, tuple(points)) if len(points) > 1 else None
        if ending and done:
            return done
    return None


def _with_baseline(document: Document, context: Context, line: tuple[Point, ...]) -> Edit:
    middle = midpoint(line[0], line[-1]) if len(line) == 2 else line[len(line) // 2]
    shapes = [shape for shape in document.of_kind(Shape) if shape.id not in context.out_of_reach]
    around = [s for s in shapes if beyond(middle, s.bounds) <= (s.bounds[3] - s.bounds[1]) / 10]
    if not around:
        return Edit(document, frozenset(), news="A baseline has to run through the shape that it belongs to.")
    shape = min(around, key=lambda one: (one.tier != "line", ring_area(corners(one.bounds))))
    return Edit(document.put(replace(shape, baseline=line)), frozenset({shape.id}))


def _has_area(points: list[Point]) -> bool:
    # Taken triangle by triangle, because the halves of a bow tie cancel.
    return any(ring_area((points[0], points[at], points[at + 1])) > 0 for at in range(1, len(points) - 1))


def _resting(pointer: Pointer) -> Pointer:
    return Pointer("move", pointer.at, pointer.reach)


def _drawn(document: Document, shape: Shape) -> Edit:
    return Edit(with_drawn(document, shape), frozenset({shape.id}), drawn=shape.id)


def _box_on_side(start: Point, end: Point, far: Point, context: Context, box_id: str) -> RotatedBox:
    width = math.dist(start, end)
    normal = ((start[1] - end[1]) / width, (end[0] - start[0]) / width)
    depth = (far[0] - start[0]) * normal[0] + (far[1] - start[1]) * normal[1]
    if depth < 0:
        normal, depth = (-normal[0], -normal[1]), -depth
    depth = min(depth, _room(start, normal, context.extent), _room(end, normal, context.extent))
    x, y = midpoint(start, end)
    cx, cy = rounded((x + normal[0] * depth / 2, y + normal[1] * depth / 2), 4)
    angle = round(heading_degrees(start, end), 4)
    return RotatedBox(cx, cy, round(width, 4), round(depth, 4), angle, id=box_id, label=context.label)


def _room(point: Point, direction: Point, extent: Bounds) -> float:
    """How far one can go from `point` before leaving the image."""
    return min(
        (extent[axis + 2 if direction[axis] > 0 else axis] - point[axis]) / direction[axis]
        for axis in (0, 1)
        if direction[axis]
    )


TOOLS: Final = (
    Tool("Box", "vector-square", ("R", "Ctrl+R"), "Drag a box, or click two corners.", draw_box),
    Tool(
        "Rotated",
        "rhombus-outline",
        ("O",),
        "Drag along one side, then click the other.",
        draw_rotated_box,
    ),
    Tool("Polygon", "vector-polygon", ("P",), "Click the first point of the outline.", draw_polygon),
    Tool(
        "Baseline",
        "format-underline",
        ("I",),
        "Drag along the foot of a line of text.",
        draw_baseline,
        minor=True,
    ),
)
