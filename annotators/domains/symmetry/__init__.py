"""Symmetry in images: reflection axes, rotation ellipses, lattices and friezes."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from annotators.core.checks import Setting
from annotators.core.document import Document
from annotators.core.domain import Domain
from annotators.core.formats import Format
from annotators.core.report import Finding
from annotators.core.samples import Collection
from annotators.domains.symmetry.actions import ACTIONS
from annotators.domains.symmetry.elements import Axis, Ellipse
from annotators.domains.symmetry.lattice import Frieze, Lattice
from annotators.domains.symmetry.look import look
from annotators.domains.symmetry.tools import TOOLS

if TYPE_CHECKING:
    from annotators.core.metrics import Metric
    from annotators.core.pairing import Pairing

_GUIDELINE = """\
- **Axis:** as long as the mirrored region, and no longer.
- **Ellipse:** the centre matters most. The rim encloses what turns; give the highest fold that holds.
- **Lattice:** tiles as small as the pattern allows, wherever all of a tile can be seen.
- **Frieze:** one row, for a pattern that repeats in one direction.
- Flag as **ambiguous** what another person might not mark.
"""


def _formats() -> tuple[Format, ...]:
    from annotators.domains.symmetry.formats import FORMATS

    return FORMATS


def _metrics() -> "tuple[Metric, ...]":
    from annotators.domains.symmetry.scoring import METRICS

    return METRICS


def _findings(document: Document, setting: Setting) -> Iterable[Finding]:
    from annotators.domains.symmetry.checks import findings

    return findings(document, setting)


def _pairing() -> "Pairing":
    from annotators.domains.symmetry.pairing import PAIRING

    return PAIRING


def _examples(count: int) -> Collection:
    from annotators.domains.symmetry.examples import patterns

    return patterns(count)


DOMAIN = Domain(
    key="symmetry",
    title="Symmetry",
    element_types=(Axis, Ellipse, Lattice, Frieze),
    tools=TOOLS,
    formats=_formats,
    findings=_findings,
    examples=_examples,
    pairing=_pairing,
    actions=ACTIONS,
    metrics=_metrics,
    look=look,
    abilities=frozenset({"move", "copy", "turn"}),
    guideline=_GUIDELINE,
)
