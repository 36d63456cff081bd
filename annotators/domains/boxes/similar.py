"""“Find similar”: proposes further copies of a boxed symbol."""

import math
from typing import Final

from annotators.core.document import Document, new_id
from annotators.core.errors import InputError
from annotators.core.geometry import Bounds, clamp, corners, rounded
from annotators.core.report import Progress
from annotators.core.tools import Context, Edit
from annotators.domains.boxes.shapes import Box, Polygon, RotatedBox, Shape
from annotators.domains.boxes.similar_search import MOST_COPIES, copies
from annotators.domains.boxes.taken import Taken

_NAME: Final = "Find similar"
# Of the smaller box. Upright boxes round turned neighbours overlap a good deal.
_SAME_PLACE: Final = 0.6


def propose_copies(document: Document, context: Context, progress: Progress) -> Edit:
    chosen = document.pick(context.selection)
    original = chosen[0] if len(chosen) == 1 else None
    if not isinstance(original, Box | RotatedBox | Polygon):
        raise InputError("Select one box round a symbol first.")
    taken = Taken(shape.bounds for shape in document.of_kind(Shape) if shape.label == original.label)
    outline = original.rings[0] if isinstance(original, Polygon) and len(original.rings) == 1 else None
    outline = original.corners if isinstance(original, RotatedBox) else outline or corners(original.bounds)
    found, boxes = copies(context.image, outline, progress), []
    for copy in found:
        bounds = _within(copy.bounds, context.extent)
        if taken.share(bounds) < _SAME_PLACE:
            taken.add(bounds)
            boxes.append(
                Box(
                    *bounds,
                    id=new_id(),
                    label=original.label,
                    orientation_degrees=_turned(original.orientation_degrees, copy.turn_degrees),
                    scale=_scaled(original.scale, copy.size),
                    confidence=math.floor(min(copy.score, 1.0) * 100) / 100,
                    suggested_by=_NAME,
                    pending=True,
                )
            )
    if not boxes:
        return Edit(document, context.selection, news="No further copy was found.")
    boxes.sort(key=lambda box: (box.y0, box.x0))
    news = f"Found {len(boxes):,} more {'copies' if len(boxes) > 1 else 'copy'}."
    if len(found) >= MOST_COPIES:
        news += f" The search stops at {MOST_COPIES:,}."
    return Edit(document.put(*boxes), frozenset(box.id for box in boxes), news=news)


def _turned(degrees: float | None, turn_degrees: float) -> float | None:
    """An orientation counts from the model, so a turn from an original without one tells none."""
    return None if degrees is None else round(degrees + round(turn_degrees), 2) % 360


def _scaled(scale: float | None, size: float) -> float | None:
    """The original's, unless the copy's size differs by more than the fit can err."""
    return scale if scale is None or abs(size - 1) < 0.03 else float(f"{scale * size:.3g}")


def _within(bounds: Bounds, extent: Bounds) -> Bounds:
    return (*clamp(rounded(bounds[:2], 0), extent), *clamp(rounded(bounds[2:], 0), extent))
