"""Elements from the numbers of a file, whatever its format."""

from collections.abc import Sequence
from typing import Final

from annotators.core.errors import InputError
from annotators.core.files.decoding import number, whole_number
from annotators.core.geometry import Point
from annotators.domains.symmetry.elements import MAX_FOLD, Axis
from annotators.domains.symmetry.lattice import MAX_VERTICES, Vertex

# MATLAB has the middle of the first pixel at 1, and we have it at 0.5.
MATLAB_SHIFT: Final = -0.5


def point(x: object, y: object, what: str, shift: float = 0.0) -> Point:
    at = number(x, f"The x of {what}"), number(y, f"The y of {what}")
    # Rounding takes away the noise that the sum adds.
    return (round(at[0] + shift, 10), round(at[1] + shift, 10)) if shift else at


def axis(row: Sequence[object], element_id: str, shift: float = 0.0) -> Axis:
    if len(row) not in (4, 5):
        raise InputError(
            f"An axis is x1, y1, x2, y2 and perhaps a confidence, but this has {len(row)} values."
        )
    start, end = point(row[0], row[1], "the start", shift), point(row[2], row[3], "the end", shift)
    confidence = number(row[4], "The confidence") if len(row) == 5 else None
    return Axis(start, end, id=element_id, confidence=confidence)


def semi_axes(first: object, second: object) -> tuple[float, float]:
    lengths = number(first, "The first semi-axis"), number(second, "The second semi-axis")
    if min(lengths) < 0:
        raise InputError("A semi-axis cannot be negative.")
    return lengths


def fold(value: object) -> int:
    result = whole_number(value, "The fold")
    if not 0 <= result <= MAX_FOLD:
        raise InputError(f"The fold is {result}, but must be 0 (continuous), 1 (unknown) or 2 to {MAX_FOLD}.")
    return result


def vertex(row: Sequence[object], *, pinned: bool) -> Vertex:
    place = whole_number(row[0], "The row"), whole_number(row[1], "The column")
    return Vertex(*place, *point(row[2], row[3], "the vertex"), pinned)


def check_vertex_count(count: int) -> None:
    if count > MAX_VERTICES:
        raise InputError(f"A lattice can have at most {MAX_VERTICES:,} vertices; this has {count:,}.")


def distinct(vertices: Sequence[Vertex]) -> tuple[Vertex, ...]:
    check_vertex_count(len(vertices))
    if len({(one.row, one.column) for one in vertices}) < len(vertices):
        raise InputError("Two vertices of the lattice have the same row and column.")
    return tuple(vertices)
