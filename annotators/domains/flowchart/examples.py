"""Generated charts in the manner of patent drawings. Their truth is known, because it is what was drawn."""

import random
from functools import partial
from typing import Final, NamedTuple

from annotators.core.document import Document
from annotators.core.geometry import Point
from annotators.core.samples import Collection, Sample, Source
from annotators.domains.flowchart.elements import TITLE, Edge, Node
from annotators.domains.flowchart.example_drawing import SIZE, png

_PITCH: Final = 134
_HALF_SIZES: Final = {"oval": (85, 26), "diamond": (135, 46), "circle": (28, 28), "cylinder": (85, 44)}


class _Process(NamedTuple):
    """Six steps, one below the other, each as "type: text". "NO" leads back up, or out to the side."""

    steps: tuple[str, ...]
    # The step that the loop leaves, and the one that it returns above.
    loop: tuple[int, int]
    # The step that a dotted line leaves, and what it leads to.
    aside: tuple[int, str]
    # A decision, and the step taken instead of the one that follows it.
    detour: tuple[int, str] | None = None


_PROCESSES: Final = (
    _Process(
        (
            *("oval: START", "parallelogram: READ SOIL MOISTURE", "diamond: SOIL DRY?"),
            *("rectangle: OPEN THE VALVE", "double-rectangle: METER THE WATER", "oval: END"),
        ),
        (2, 1),
        (4, "cylinder: WATER LOG"),
    ),
    _Process(
        (
            *("oval: BEGIN", "rectangle: WEIGH THE PARCEL", "diamond: SCALE STEADY?"),
            *("diamond: UNDER 2 KG?", "rectangle: PRINT LETTER RATE", "circle: A"),
        ),
        (2, 1),
        (1, "cylinder: TARE TABLE"),
        (3, "rectangle: PRINT FREIGHT RATE"),
    ),
    _Process(
        (
            *("circle: B", "double-rectangle: PREHEAT THE KILN", "rectangle: RAISE HEAT ONE STEP"),
            *("parallelogram: READ THE PROBE", "diamond: AT PEAK?", "oval: COOL DOWN"),
        ),
        (4, 2),
        (3, "unknown: FIRING REPORT"),
    ),
    _Process(
        (
            *("oval: START", "parallelogram: SCAN THE TICKET", "diamond: CODE LEGIBLE?"),
            *("diamond: FARE PAID?", "rectangle: RELEASE THE GATE", "oval: DONE"),
        ),
        (2, 1),
        (1, "no-box: TO AUDIT UNIT"),
        (3, "double-rectangle: CALL AN ATTENDANT"),
    ),
    _Process(
        (
            *("oval: POWER ON", "diamond: LID CLOSED?", "rectangle: LOCK THE ROTOR BAY"),
            *("rectangle: SPIN FOR ONE MINUTE", "diamond: LAYERS APART?", "oval: STOP"),
        ),
        (4, 3),
        (4, "cylinder: RUN HISTORY"),
        (1, "unknown: CLOSE BY MOTOR"),
    ),
    _Process(
        (
            *("oval: START", "rectangle: PLUCK THE STRING", "double-rectangle: ESTIMATE THE PITCH"),
            *("rectangle: TURN THE PEG", "diamond: IN TUNE?", "circle: C"),
        ),
        (4, 1),
        (2, "parallelogram: SHOW THE NOTE"),
    ),
    _Process(
        (
            *("circle: D", "parallelogram: TAKE A BOOK", "diamond: TAG FOUND?"),
            *("rectangle: ROUTE TO ITS SHELF", "diamond: BIN EMPTY?", "oval: RETURN"),
        ),
        (4, 1),
        (1, "cylinder: CATALOGUE"),
        (2, "rectangle: DROP IN THE TRAY"),
    ),
)


def charts(count: int) -> Collection:
    samples = []
    for number in range(1, count + 1):
        document = _Chart(number).document
        samples.append(Sample(f"chart-{number}.png", *SIZE, document, Source(partial(png, document))))
    return Collection("flowchart", samples, name="Flowcharts", licence="MIT", size=count)


class _Chart:
    def __init__(self, number: int) -> None:
        chance, process = random.Random(number), _PROCESSES[(number - 1) % len(_PROCESSES)]
        self._nodes: list[Node] = []
        self._edges: list[Edge] = []
        self._numeral = 100 * ((number - 1) % 9 + 1)
        x, top = chance.randint(370, 450), chance.randint(70, 90)
        left, right = x - chance.randint(200, 250), x + chance.randint(430, 480)
        steps = [self._step(step, (x, top + row * _PITCH)) for row, step in enumerate(process.steps)]
        joins = {process.loop[1]: (steps[process.loop[0]], left, "NO")}
        if process.detour:
            row, step = process.detour
            detour = self._step(step, (right, steps[row].centre[1]))
            self._edge(steps[row], detour, text="NO")
            joins[row + 2] = (detour, right, "")
        row, step = process.aside
        self._edge(steps[row], self._step(step, (right, steps[row].centre[1])), "dotted")
        for row in range(1, len(steps)):
            self._descend(steps[row - 1], steps[row], joins.get(row))
        self.document = Document((*self._nodes, *self._edges), properties={TITLE: f"FIG. {number}"})

    def _descend(self, above: Node, below: Node, join: tuple[Node, int, str] | None) -> None:
        answer = "YES" if above.label == "diamond" else ""
        if join is None:
            self._edge(above, below, text=answer)
            return
        source, x, text = join
        y = (above.bounds[3] + below.bounds[1]) // 2 - 4
        point = self._node("point", "", (above.centre[0], y), (0, 0))
        self._edge(above, point, text=answer, directed=False)
        self._edge(point, below)
        bends = ((float(x), source.centre[1]), (float(x), y))
        self._edge(source, point, text=text, bends=bends[x == source.centre[0] :])

    def _step(self, step: str, centre: Point) -> Node:
        label, text = step.split(": ")
        half = (80, 14) if label == "no-box" else _HALF_SIZES.get(label, (145, 29))
        node = self._node(label, text, centre, half)
        if label not in ("no-box", "circle"):
            self._numeral += 2
            at = (node.bounds[2] + (25 if label == "diamond" else 70), centre[1] - 38)
            self._edge(node, self._node("no-box", str(self._numeral), at, (22, 13)), "wiggly", directed=False)
        return node

    def _node(self, label: str, text: str, centre: Point, half: tuple[int, int]) -> Node:
        x, y = map(float, centre)
        bounds = (x - half[0], y - half[1], x + half[0], y + half[1])
        self._nodes.append(Node(bounds, id=f"n{len(self._nodes) + 1}", label=label, text=text))
        return self._nodes[-1]

    def _edge(
        self,
        start: Node,
        end: Node,
        label: str = "plain",
        *,
        text: str = "",
        directed: bool = True,
        bends: tuple[Point, ...] = (),
    ) -> None:
        name = f"e{len(self._edges) + 1}"
        self._edges.append(Edge(start.id, end.id, directed, bends, id=name, label=label, text=text))
