"""Letters put together into words and blocks of text."""

import numpy as np

from annotators.core.geometry import Bounds, Point
from annotators.domains.flowchart.vision.sheet import Ints, Mask, Sheet

# No label is longer; it bounds the work on a page of noise.
_MOST_LETTERS = 300


def letter_near(sheet: Sheet, point: Point, reach: float) -> int | None:
    boxes = sheet.parts.boxes
    away = np.hypot(*np.maximum(np.maximum(boxes[:, :2] - point, point - boxes[:, 2:]), 0).T)
    away[~letters(sheet)] = np.inf
    # Of two boxes that hold the point, a leader's is the larger.
    nearest = int(np.argmin(away + (boxes[:, 2:] - boxes[:, :2]).max(axis=1) * 0.1))
    return nearest if away[nearest] <= reach else None


def letters(sheet: Sheet) -> Mask:
    boxes = sheet.parts.boxes
    return sheet.small & (boxes[:, 3] - boxes[:, 1] >= max(sheet.letter * 0.4, 4))


def text_from(sheet: Sheet, letter: int, *, block: bool = False, among: Mask | None = None) -> list[int]:
    """The labels of the letter's word, or of all the words and lines that stand with it."""
    x0, y0, x1, y1 = sheet.parts.boxes.T
    heights, free = y1 - y0, (sheet.small if among is None else among).copy()
    found, free[letter] = [letter], False
    for at in found:
        if heights[at] < 0.4 * heights[letter] or len(found) > _MOST_LETTERS:
            continue
        across = np.maximum(x0 - x1[at], x0[at] - x1)
        shared = np.minimum(y1, y1[at]) - np.maximum(y0, y0[at])
        taller = np.maximum(heights, heights[at])
        alike = (heights < 2 * heights[at]) & (heights > 0.45 * heights[at])
        beside = alike & (shared >= 0.65 * np.minimum(heights, heights[at]))
        near = beside & (across <= taller * (1.1 if block else 0.5))
        # Dots, commas and hyphens.
        slight = (heights <= 0.45 * heights[at]) & (x1 - x0 < 0.7 * heights[at])
        near |= slight & (shared > -0.3 * heights[at]) & (across <= 0.3 * heights[at])
        if block:
            near |= alike & (across < 0) & (shared > -0.8 * taller)
        new = np.flatnonzero(near & free)
        free[new] = False
        found += new.tolist()
    return found


def with_caught_letters(sheet: Sheet, word: Bounds) -> Bounds:
    """Widened by a first or last digit that touches its leader, and so is one part with the lines."""
    x0, y0, x1, y1 = map(round, word)
    height = y1 - y0
    for left, right in ((max(x0 - height, 0), x0), (x1, x1 + height)):
        slot = sheet.walls[y0:y1, left:right]
        above = sheet.walls[max(y0 - 4, 0) : max(y0 - 2, 0), left:right]
        passing = above.any() and sheet.walls[y1 + 2 : y1 + 4, left:right].any()
        stems = np.flatnonzero(slot.sum(axis=0) > 0.3 * height)
        if len(stems) and not passing and slot.any(axis=1).mean() > 0.85:
            x0, x1 = min(x0, left + int(stems[0])), max(x1, left + int(stems[-1]) + 1)
    return (x0, y0, x1, y1)


def box_of(boxes: Ints) -> Bounds:
    x0, y0, x1, y1 = map(float, (*boxes[:, :2].min(axis=0), *boxes[:, 2:].max(axis=0)))
    return (x0, y0, x1, y1)
