"""Boxes, rotated boxes and polygons with labels and text."""

from annotators.core.domain import Domain
from annotators.core.formats import Format
from annotators.core.samples import Collection
from annotators.domains.boxes.checks import findings
from annotators.domains.boxes.kept import Circle, Dots, Line, Mask
from annotators.domains.boxes.shapes import Box, Polygon, RotatedBox
from annotators.domains.boxes.tools import TOOLS


def _formats() -> tuple[Format, ...]:
    from annotators.domains.boxes.formats import FORMATS

    return FORMATS


def _examples(count: int) -> Collection:
    from annotators.domains.boxes.examples import floor_plans

    return floor_plans(count)


DOMAIN = Domain(
    key="boxes",
    title="Boxes and text",
    element_types=(Box, RotatedBox, Polygon, Circle, Line, Dots, Mask),
    tools=TOOLS,
    formats=_formats,
    findings=findings,
    examples=_examples,
)
