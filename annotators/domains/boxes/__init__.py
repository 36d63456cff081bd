"""Boxes, rotated boxes and polygons with labels and text."""

from typing import TYPE_CHECKING

from annotators.core.domain import Domain
from annotators.core.formats import Format
from annotators.core.samples import Collection
from annotators.domains.boxes.actions import ACTIONS, fields
from annotators.domains.boxes.checks import findings
from annotators.domains.boxes.kept import Circle, Dots, Line, Mask
from annotators.domains.boxes.shapes import Box, Polygon, RotatedBox, WholeImage
from annotators.domains.boxes.tools import TOOLS

if TYPE_CHECKING:
    from annotators.core.metrics import Metric
    from annotators.core.pairing import Pairing


def _formats() -> tuple[Format, ...]:
    from annotators.domains.boxes.formats import FORMATS

    return FORMATS


def _metrics() -> "tuple[Metric, ...]":
    from annotators.domains.boxes.scoring import METRICS

    return METRICS


def _pairing() -> "Pairing":
    from annotators.domains.boxes.pairing import PAIRING

    return PAIRING


def _examples(count: int) -> Collection:
    from annotators.domains.boxes.examples import floor_plans

    return floor_plans(count)


def _pages(count: int) -> Collection:
    from annotators.domains.boxes.example_pages import pages

    return pages(count)


DOMAIN = Domain(
    key="boxes",
    title="Boxes and text",
    element_types=(Box, RotatedBox, Polygon, Circle, Line, Dots, Mask, WholeImage),
    tools=TOOLS,
    formats=_formats,
    findings=findings,
    examples=_examples,
    pairing=_pairing,
    more_examples=(_pages,),
    actions=ACTIONS,
    metrics=_metrics,
    fields=fields,
)
