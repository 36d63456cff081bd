"""The gestures that draw symmetries. Each point is placed by a click, or by the end of a drag."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Final, TypeAlias

from msgspec.structs import replace

from annotators.core.document import Document, Mark, new_id
from annotators.core.geometry import (
    Point,
    along,
    beyond,
    cross,
    enclose,
    heading_degrees,
    ring_contains,
    rounded,
)
from annotators.core.selecting import next_pointer
from annotators.core.tools import Context, Edit, Event, Gesture, Key, Pointer, Preview, Tool
from annotators.domains.symmetry.elements import UNKNOWN_FOLD, Axis, Ellipse, Symmetry
from annotators.domains.symmetry.lattice import Frieze, Index, Lattice, Vertex

Maker: TypeAlias = Callable[[Sequence[Point], Context, str], Symmetry | None]


def _by_points(
    make: Maker, hints: Sequence[str], document: Document, context: Context, press: Pointer
) -> Gesture:
    """`hints` has one for each point after the first. A last point that gives no shape is not taken."""
    points, shape_id = [context.place(press)], new_id()
    at = points[0]
    # What fewer points already give, such as a circle. Enter keeps it, and so does leaving.
    so_far: Edit | None = None
    while points:
        count = len(points)
        shape = make([*points, at], context, shape_id) if at != points[-1] else None
        last = len(points) == len(hints)
        hint = hints[len(points) - 1] + (
            " Not here: that gives no shape." if last and not shape and at != points[-1] else ""
        )
        trail = () if shape and last else (Mark((*points, at), closed=False),)
        event: Event = yield Preview(
            document.put(shape) if shape else document,
            trail,
            f"{hint} {'Enter keeps a circle' if so_far else 'Esc cancels'}.",
            so_far=so_far.document if so_far else None,
        )
        if isinstance(event, Key):
            if so_far and event.name == "finish":
                return so_far
            points = points[:-1] if event.name == "back" else points
        else:
            at = context.place(event)
            if event.kind == "release" and event.tells_apart(at, points[-1]):
                if not last:
                    points.append(at)
                elif shape := make([*points, at], context, shape_id):
                    return _drawn(document, shape, context)
        if len(points) != count:
            shape = make(points, context, shape_id) if len(points) > 1 else None
            so_far = _drawn(document, shape, context) if shape else None
    return None


def draw_by_pairs(document: Document, context: Context, press: Pointer) -> Gesture:
    points, axis_id = [context.place(press)], new_id()
    at = points[0]
    so_far: Edit | None = None
    while points:
        shown = [*points, at] if len(points) % 2 else points
        links = tuple(Mark(pair, closed=False) for pair in zip(shown[::2], shown[1::2], strict=True))
        axis = _axis_by_pairs(shown, context, axis_id)
        hint = "Click its mirror image." if len(points) % 2 else "Click another pair to refine it, or Enter."
        event = yield Preview(
            document.put(axis) if axis else document, links, hint, so_far=so_far.document if so_far else None
        )
        count = len(points)
        if isinstance(event, Pointer):
            at = context.place(event)
            if event.kind == "release" and event.tells_apart(at, points[-1]):
                points.append(at)
        elif event.name == "back":
            points.pop()
        if len(points) != count:
            axis = _axis_by_pairs(points, context, axis_id)
            so_far = _drawn(document, axis, context) if axis else None
        if so_far and (event.kind == "double" if isinstance(event, Pointer) else event.name == "finish"):
            return so_far
    return None


def edit_tiles(document: Document, context: Context, press: Pointer) -> Gesture:
    """A drag that starts on a tile erases, and one that starts beside the lattice adds."""
    from annotators.domains.symmetry.extending import with_tile_at

    lattices = [one for one in document.of_kind(Lattice) if one.id not in context.out_of_reach and one.tiles]
    lattices.sort(key=lambda one: one.id not in context.selection)
    under = [one for one in lattices if _tiles_under(one, [press.at])]
    beside = (one for one in lattices if with_tile_at(one, press.at) != one)
    lattice, pointer, earlier = under[0] if under else next(beside, None), press, press.at
    while True:
        steps = min(math.ceil(math.dist(earlier, pointer.at) / pointer.reach), 50) or 1
        way = [along(earlier, pointer.at, (step + 1) / steps) for step in range(steps)]
        if lattice and under and (gone := _tiles_under(lattice, way)):
            kept = lattice.tiles.keys() - gone
            lattice = lattice.keeping(kept) if kept else lattice
        for at in way if not under else ():
            if lattice and (larger := with_tile_at(lattice, at)) is not lattice:
                lattice = larger.trimmed(context.extent, lattice)
        after = document.put(lattice) if lattice else document
        if pointer.kind == "release":
            if lattice is None:
                return Edit(
                    document, context.selection, news="Start on a lattice’s tile, or right beside one."
                )
            stays = under and after == document
            news = "A lattice keeps one tile. Delete it as a whole instead." if stays else ""
            return Edit(after, frozenset({lattice.id}), news=news)
        earlier = pointer.at
        pointer = yield from next_pointer(Preview(after, precise=False))


def _tiles_under(lattice: Lattice, points: Sequence[Point]) -> set[Index]:
    x0, y0, x1, y1 = enclose(points)
    return {
        tile
        for tile, (a, b, c, d) in lattice.tiles.items()
        if min(a[0], b[0], c[0], d[0]) <= x1
        and max(a[0], b[0], c[0], d[0]) >= x0
        and min(a[1], b[1], c[1], d[1]) <= y1
        and max(a[1], b[1], c[1], d[1]) >= y0
        and any(ring_contains((a, b, c, d), at) for at in points)
    }


def _drawn(document: Document, shape: Symmetry, context: Context) -> Edit:
    news = ""
    if isinstance(shape, Ellipse) and context.pixels:
        from annotators.domains.symmetry.matching import likely_fold

        shape = replace(shape, fold=likely_fold(context.pixels, shape))
        news = "" if shape.fold == UNKNOWN_FOLD else "The fold is a guess from the image. Check it."
    return Edit(document.put(shape), frozenset({shape.id}), news=news)


def _axis(points: Sequence[Point], context: Context, shape_id: str) -> Axis:
    return Axis(points[0], points[1], id=shape_id)


def _axis_by_pairs(points: Sequence[Point], context: Context, shape_id: str) -> Axis | None:
    from annotators.domains.symmetry.fitting import axis_between

    pairs = list(zip(points[::2], points[1::2], strict=False))
    ends = axis_between(pairs, context.extent) if pairs else None
    return Axis(*ends, id=shape_id) if ends else None


def _ellipse(points: Sequence[Point], context: Context, shape_id: str) -> Ellipse | None:
    """A third point near the first axis leaves it a circle."""
    centre = points[0]
    first = math.dist(centre, points[1])
    second = abs(cross(centre, points[1], points[-1])) / first if first else 0.0
    semi_axes = rounded((first, second if second > first / 10 else first))
    angle = round(heading_degrees(centre, points[1]) % 360, 2)
    return Ellipse(centre, centre, semi_axes, angle, id=shape_id) if min(semi_axes) >= 1 else None


def _ellipse_by_rim(points: Sequence[Point], context: Context, shape_id: str) -> Ellipse | None:
    from annotators.domains.symmetry.fitting import ellipse_through

    found = ellipse_through(points) if len(points) > 2 else None
    if found is None or beyond(found[0], context.extent):
        return None
    return Ellipse(found[0], *found, id=shape_id)


def _tile(kind: type[Lattice], points: Sequence[Point], context: Context, shape_id: str) -> Lattice | None:
    """From the origin and the tips of T1 and T2."""
    if len(points) < 3:
        return None
    origin, first, second = points
    across = rounded((first[0] + second[0] - origin[0], first[1] + second[1] - origin[1]))
    if beyond(across, context.extent) or not _is_convex((origin, first, across, second)):
        return None
    placed = (Vertex(0, 0, *origin, True), Vertex(0, 1, *first, True), Vertex(1, 0, *second, True))
    return kind((*placed, Vertex(1, 1, *across)), id=shape_id)


def _tile_by_corners(points: Sequence[Point], context: Context, shape_id: str) -> Lattice | None:
    if len(points) < 4 or not _is_convex(points):
        return None
    indices = ((0, 0), (0, 1), (1, 1), (1, 0))
    return Lattice(
        tuple(Vertex(*at, *p, True) for at, p in sorted(zip(indices, points, strict=True))), id=shape_id
    )


def _is_convex(quad: Sequence[Point]) -> bool:
    turns = [cross(quad[at - 1], quad[at - 2], quad[at]) for at in range(4)]
    return min(turns) > 1 or max(turns) < -1


def _tool(name: str, icon: str, key: str, make: Maker, *hints: str, minor: bool = False) -> Tool:
    return Tool(name, icon, (key,), hints[0], partial(_by_points, make, hints[1:]), grips=True, minor=minor)


_ORIGIN: Final = "Click a point of the pattern that you can find again."
_NEXT: Final = "Click the same point in the next tile."
TOOLS: Final = (
    _tool("Axis", "reflect-horizontal", "R", _axis, "Drag along the axis.", "Go to its other end."),
    Tool(
        *("Axis by pairs", "arrow-left-right", ("P",), "Click a point, then its mirror image."),
        draw_by_pairs,
        grips=True,
        minor=True,
    ),
    _tool(
        *("Ellipse", "ellipse-outline", "O", _ellipse, "Drag from the centre to the rim."),
        *("Go to the rim.", "Click the rim at the side."),
    ),
    _tool(
        *(
            "Ellipse by rim",
            "vector-ellipse",
            "I",
            _ellipse_by_rim,
            "Click five points on the rim, far apart.",
        ),
        *(f"Click point {number} of 5 on the rim." for number in range(2, 6)),
        minor=True,
    ),
    _tool("Lattice", "grid", "G", partial(_tile, Lattice), _ORIGIN, _NEXT, "Click it in the next row."),
    _tool(
        *("Lattice in perspective", "perspective-less", "Shift+G", _tile_by_corners),
        "Click the four corners of one tile, going round it.",
        *(f"Click corner {number} of 4." for number in range(2, 5)),
        minor=True,
    ),
    _tool(
        *("Frieze", "view-week-outline", "Y", partial(_tile, Frieze), "Click a point on the band’s edge."),
        *(_NEXT, "Click across the band from the first point."),
        minor=True,
    ),
    Tool(
        *("Tiles", "eraser", ("U",), "Drag over tiles to erase them, or from beside a lattice to add some."),
        edit_tiles,
        minor=True,
    ),
)
