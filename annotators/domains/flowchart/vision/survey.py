"""What lies between a chart's nodes. It is kept, since most edits move no node and few move many."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Final, TypeAlias
from weakref import WeakKeyDictionary

from shapely import Polygon

from annotators.core.geometry import Bounds
from annotators.core.report import Progress
from annotators.domains.flowchart.elements import Node
from annotators.domains.flowchart.vision.sheet import Sheet
from annotators.domains.flowchart.vision.strokes import Strokes, shape_of, strokes_between
from annotators.domains.flowchart.vision.tracing import Line, traced

# A node's type, and its place as far as that is known.
_Form: TypeAlias = tuple[str, str, Bounds]


@dataclass
class Survey:
    """It must not hold its sheet, which would then never go."""

    # Without their text, which changes with every key.
    nodes: Sequence[Node]
    shapes: Mapping[_Form, Polygon]
    strokes: Strokes
    _lines: Sequence[Line] | None = None

    def lines(self, sheet: Sheet, progress: Progress) -> Sequence[Line]:
        if self._lines is None:
            self._lines = traced(sheet, self.strokes, self.nodes, progress)
        return self._lines


# Two threads at worst work out the same thing.
_latest: Final[WeakKeyDictionary[Sheet, Survey]] = WeakKeyDictionary()


def survey_of(sheet: Sheet, nodes: Sequence[Node], progress: Progress) -> Survey:
    nodes = [Node(n.bounds, n.known, id=n.id, label=n.label) for n in nodes if n.known != "nothing"]
    before = _latest.get(sheet)
    if before and before.nodes == nodes:
        return before
    shapes, shaped = {}, []
    for node in (one for one in nodes if one.label != "point"):
        progress.check()
        form: _Form = (node.label, node.known, node.bounds)
        shapes[form] = before.shapes[form] if before and form in before.shapes else shape_of(sheet, node)
        shaped.append((node, shapes[form]))
    survey = _latest[sheet] = Survey(nodes, shapes, strokes_between(sheet, shaped))
    return survey
