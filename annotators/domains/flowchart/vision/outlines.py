"""The drawn shape round a point: a convex room between walls of ink, or a patch of colour."""

import math
from collections.abc import Iterator
from typing import Final, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import shapely
from shapely import Polygon, STRtree

from annotators.core.geometry import Point
from annotators.domains.flowchart.vision.naming import type_of
from annotators.domains.flowchart.vision.sheet import Mask, Parts, Sheet, grown, window
from annotators.domains.flowchart.vision.words import box_of

# By how much the walls are thickened to close the gaps of a pen, and whether dashes count as walls.
_TRIES: Final = ((0, False), (2, False), (4, False), (8, False), (14, False), (2, True), (6, True))
_SURE: Final = 0.93
_PLAUSIBLE: Final = 0.78


class Outline(NamedTuple):
    # Round the outside of the stroke.
    hull: Polygon
    type: str
    # From 0 to 1.
    fit: float


# The hulls and outlines of rooms, which no edit changes.
_worked_out: Final = WeakKeyDictionary[Sheet, tuple[dict[int, Polygon], dict[int, Outline | None]]]()


def outline_at(sheet: Sheet, point: Point, largest: float = math.inf) -> Outline | None:
    """Rooms whose box has more area than `largest` are passed over."""
    best, filled = None, _filled(sheet, point)
    for gap, all_ink in _TRIES:
        rooms = sheet.rooms(gap, all_ink=all_ink)
        for room in _rooms_near(rooms, point, gap + sheet.stroke + sheet.letter / 2, largest):
            found = _walled(sheet, rooms, room, gap, point)
            if found and (best is None or found.fit > best.fit + 0.03):
                best = found
        if filled or (best and best.fit >= _SURE):
            break
    if filled and (best is None or best.fit < _SURE or best.hull.area < 0.6 * filled.hull.area):
        return filled
    return best if best and best.fit >= _PLAUSIBLE else None


def outlines_apart(sheet: Sheet, known: STRtree) -> list[Polygon]:
    """The closed shapes that touch none of the known ones, as the paper between edges always does."""
    rooms, found = sheet.rooms(0), []
    hulls, outlines = _worked_out.setdefault(sheet, ({}, {}))
    sizes = (rooms.boxes[:, 2:] - rooms.boxes[:, :2]).min(axis=1)
    for room in np.flatnonzero(sizes > max(1.3 * sheet.letter, 24 * sheet.unit))[:200].tolist():
        if room not in hulls:
            area = window(box_of(rooms.boxes[[room]]))
            hulls[room] = hull_of(rooms.labels[area] == room, area)
        if not known.query(hull := hulls[room], "dwithin", 2).size:
            if room not in outlines:
                outlines[room] = _walled(sheet, rooms, room, 0, (hull.centroid.x, hull.centroid.y))
            if (outline := outlines[room]) and outline.fit >= _SURE:
                found.append(outline.hull)
    return found


def hull_of(mask: Mask, area: tuple[slice, slice]) -> Polygon:
    """Of a mask, not empty, that was cut from that area of the sheet."""
    rows = np.flatnonzero(mask.any(axis=1))
    left, right = mask[rows].argmax(axis=1), mask.shape[1] - mask[rows, ::-1].argmax(axis=1)
    xs, ys = np.concatenate([left, right, left, right]), np.concatenate([rows, rows, rows + 1, rows + 1])
    hull = shapely.linestrings(xs + area[1].start, ys + area[0].start).convex_hull
    assert isinstance(hull, Polygon)
    return hull


def _rooms_near(rooms: Parts, point: Point, reach: float, largest: float) -> Iterator[int]:
    """The largest few, since a click on a letter's loop means the shape round it."""
    counts = np.bincount(rooms.labels[window((*point, *point), reach)].ravel(), minlength=1)
    near = np.flatnonzero(counts[1:]) + 1
    areas = (rooms.boxes[near, 2:] - rooms.boxes[near, :2]).prod(axis=1)
    yield from [int(near[at]) for at in np.argsort(-areas) if areas[at] <= largest][:3]


def _filled(sheet: Sheet, point: Point) -> Outline | None:
    boxes = sheet.fills.boxes
    holding = ((boxes[:, :2] <= point) & (boxes[:, 2:] > point)).all(axis=1)
    holding &= (boxes[:, 2:] - boxes[:, :2]).min(axis=1) > 1.5 * sheet.letter
    for label in np.flatnonzero(holding)[::-1][:3]:
        area = window(box_of(boxes[[label]]))
        mask = sheet.fills.labels[area] == label
        hull = hull_of(mask, area)
        if mask.sum() > 0.4 * hull.area and _spanned(mask) > 0.9 * hull.area and _holds(hull, point):
            return Outline(hull, type_of(hull), 1.0)
    return None


def _walled(sheet: Sheet, rooms: Parts, room: int, gap: int, point: Point) -> Outline | None:
    (height, width), (x0, y0, x1, y1) = sheet.ink.shape, rooms.boxes[room]
    sides_reached = int(x0 == 0) + int(y0 == 0) + int(x1 == width) + int(y1 == height)
    if sides_reached > 1 or min(x1 - x0, y1 - y0) < 4:
        return None
    beside, stacked = _compartments(sheet, rooms, room, gap)
    for others in (*(group for group in (beside, stacked) if group), []):
        area = window(box_of(rooms.boxes[[room, *others]]))
        mask = np.isin(rooms.labels[area], [room, *others], kind="sort")
        inner = hull_of(mask, area)
        hull = inner.simplify(0.8).buffer(gap + sheet.stroke, join_style="mitre", mitre_limit=2.5)
        fit = _fit(sheet, inner, mask, gap) if _holds(hull, point) else 0
        if others and fit < _SURE:
            continue
        if fit < _PLAUSIBLE or _is_frame(sheet, area, mask, inner):
            return None
        kind = type_of(inner)
        if others is beside and len(beside) == 2 and kind == "rectangle":
            kind = "double-rectangle"
        elif others is stacked and stacked and _has_lid(rooms, [room, *stacked]):
            kind = "cylinder"
        return Outline(hull, kind, fit)
    return None


def _holds(hull: Polygon, point: Point) -> bool:
    return bool(shapely.intersects_xy(hull, *point))


def _compartments(sheet: Sheet, rooms: Parts, room: int, gap: int) -> tuple[list[int], list[int]]:
    """The rooms of equal height to its sides, and of equal width above and below, with one line between."""
    found = []
    for along, across in ((0, 1), (1, 0)):
        boxes, own = rooms.boxes, rooms.boxes[room]
        span = own[across + 2] - own[across]
        slack = 2 + gap + 0.07 * span
        level = (np.abs(boxes[:, across::2] - own[across::2]) <= slack).all(axis=1)
        apart = np.maximum(boxes[:, along] - own[along + 2], own[along] - boxes[:, along + 2])
        level &= apart <= 2 * gap + 1.5 * sheet.stroke + 1
        level[[0, room]] = False
        found.append(np.flatnonzero(level)[:4].tolist())
    return (found[0], found[1])


def _has_lid(rooms: Parts, stack: list[int]) -> bool:
    top, below, *_ = sorted(stack, key=lambda room: int(rooms.boxes[room, 1]))
    lid = rooms.labels[window(box_of(rooms.boxes[[top]]))] == top
    sags = rooms.boxes[top, 3] > rooms.boxes[below, 1]
    return bool(sags and lid.mean() < 0.9 and lid.shape[0] < 0.7 * lid.shape[1])


def _fit(sheet: Sheet, inner: Polygon, mask: Mask, gap: int) -> float:
    """How much of the hull runs along ink. Paper between edges has nodes jutting in, and scores low."""
    x0, y0, x1, y1 = inner.bounds
    short = min(x1 - x0, y1 - y0) + 2 * gap
    if short < 1.3 * sheet.letter or (solid := _spanned(mask) / inner.area) < 0.62:
        return 0.0
    reach = round(gap * 1.2 + 2 + min(0.04 * short, 4))
    area = window(inner.bounds, reach + 1)
    near = grown(sheet.ink[area], reach)
    ring = shapely.line_interpolate_point(inner.exterior, np.arange(80) / 80, normalized=True)
    xs, ys = (shapely.get_coordinates(ring) - (area[1].start, area[0].start)).astype(int).T
    along = near[ys.clip(0, near.shape[0] - 1), xs.clip(0, near.shape[1] - 1)].mean()
    return float(along - max(0.9 - solid, 0) * 0.5)


def _spanned(mask: Mask) -> int:
    """The area with holes and narrow bays filled."""
    every = min(mask.shape) // 100 + 1
    mask = mask[::every, ::every]
    both = [
        np.maximum.accumulate(mask, axis) & np.flip(np.maximum.accumulate(np.flip(mask, axis), axis), axis)
        for axis in (0, 1)
    ]
    return int(np.count_nonzero(both[0] | both[1]) * every**2)


def _is_frame(sheet: Sheet, area: tuple[slice, slice], own: Mask, inner: Polygon) -> bool:
    """Whether other shapes lie in it or jut into it, or it is large and bare: a lane, or a loop's inside."""
    labels, boxes = sheet.rooms(0)
    labels = labels[area][::4, ::4]
    ys, xs = np.mgrid[area[0].start : area[0].stop : 4, area[1].start : area[1].stop : 4]
    core = inner.buffer(-sheet.stroke - 2)
    shapely.prepare(core)
    within = shapely.contains_xy(core, xs, ys)
    written = np.count_nonzero(sheet.ink[area][::4, ::4][within]) * 16
    if min(own.shape) > 7 * sheet.letter and written < 0.004 * inner.area and sheet.small.sum() > 8:
        return True
    counts = np.bincount(labels[within], minlength=len(boxes)) * 16
    counts[0] = counts[labels[own[::4, ::4]]] = 0
    sizes = boxes[:, 2:] - boxes[:, :2]
    counts[sizes.min(axis=1) < 2.2 * sheet.letter] = 0
    # The paper outside, which a pen's hollow sides let into the hull, is larger than a node that juts in.
    jutting = (boxes[:, :2] < np.subtract(inner.bounds[:2], sheet.letter)).any(axis=1)
    jutting |= (boxes[:, 2:] > np.add(inner.bounds[2:], sheet.letter)).any(axis=1)
    jutting &= sizes.prod(axis=1) < own.size
    foreign = counts.sum() > min(0.1 * inner.area, 12 * sheet.letter**2)
    return bool(foreign or counts[jutting].sum() > max(0.015 * inner.area, sheet.letter**2))
