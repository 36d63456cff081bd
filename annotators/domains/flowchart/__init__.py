"""Flowcharts: a graph of typed nodes and edges over the image, as in the CLEF-IP task."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from annotators.core.checks import Setting
from annotators.core.document import Document
from annotators.core.domain import Domain
from annotators.core.formats import Format
from annotators.core.report import Finding
from annotators.core.samples import Collection
from annotators.domains.flowchart.actions import ACTIONS
from annotators.domains.flowchart.elements import Edge, Node
from annotators.domains.flowchart.look import look
from annotators.domains.flowchart.tools import TOOLS

if TYPE_CHECKING:
    from annotators.core.metrics import Metric
    from annotators.core.pairing import Pairing

_GUIDELINE = """\
A type says how a thing is **drawn**, never what it means.

- **oval:** an ellipse, or a box with round corners. **circle:** only a true one.
- **rectangle:** sharp corners. **double-rectangle:** its left and right sides are doubled.
- **diamond:** also a box whose corners are cut off. **parallelogram:** a slanted box.
- **cylinder:** a drum. **unknown:** any other shape. Lines inside a shape do not count.
- **no-box:** text without a frame that an edge leads to. Other loose text is left out.
- **point:** where a line runs into another, or ends on blank paper. It cuts the line that is met in two.
- An edge is directed only if it has an arrowhead of its own.
- A reference numeral is a no-box. Its leader is wiggly and undirected, even if it is drawn straight.
  A numeral without a leader is left out.
- Type text as it stands, on one line. The figure’s caption is the title.
"""


def _formats() -> tuple[Format, ...]:
    from annotators.domains.flowchart.formats import FORMATS

    return FORMATS


def _metrics() -> "tuple[Metric, ...]":
    from annotators.domains.flowchart.scoring import METRICS

    return METRICS


def _findings(document: Document, setting: Setting) -> Iterable[Finding]:
    from annotators.domains.flowchart.checks import findings

    return findings(document, setting)


def _placed_on(document: Document, setting: Setting) -> Document:
    from annotators.domains.flowchart.arranging import arranged

    return arranged(document, setting.extent)


def _pairing() -> "Pairing":
    from annotators.domains.flowchart.pairing import PAIRING

    return PAIRING


def _examples(count: int) -> Collection:
    from annotators.domains.flowchart.examples import charts

    return charts(count)


DOMAIN = Domain(
    key="flowchart",
    title="Flowcharts",
    element_types=(Node, Edge),
    tools=TOOLS,
    formats=_formats,
    findings=_findings,
    examples=_examples,
    pairing=_pairing,
    actions=ACTIONS,
    metrics=_metrics,
    look=look,
    abilities=frozenset({"move", "copy", "text"}),
    guideline=_GUIDELINE,
    placed_on=_placed_on,
    remembers_deleted=True,
)
