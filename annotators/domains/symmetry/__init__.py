"""Symmetry in images: reflection axes, rotation ellipses, lattices and friezes."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from annotators.core.checks import Setting
from annotators.core.document import Document
from annotators.core.domain import Domain
from annotators.core.formats import Format
from annotators.core.report import Finding
from annotators.core.samples import Collection
from annotators.domains.symmetry.elements import Axis, Ellipse
from annotators.domains.symmetry.lattice import Frieze, Lattice

if TYPE_CHECKING:
    from annotators.core.metrics import Metric


def _formats() -> tuple[Format, ...]:
    from annotators.domains.symmetry.formats import FORMATS

    return FORMATS


def _metrics() -> "tuple[Metric, ...]":
    from annotators.domains.symmetry.scoring import METRICS

    return METRICS


def _findings(document: Document, setting: Setting) -> Iterable[Finding]:
    from annotators.domains.symmetry.checks import findings

    return findings(document, setting)


def _examples(count: int) -> Collection:
    from annotators.domains.symmetry.examples import patterns

    return patterns(count)


DOMAIN = Domain(
    key="symmetry",
    title="Symmetry",
    element_types=(Axis, Ellipse, Lattice, Frieze),
    tools=(),
    formats=_formats,
    findings=_findings,
    examples=_examples,
    metrics=_metrics,
    abilities=frozenset({"move", "copy", "turn"}),
)
