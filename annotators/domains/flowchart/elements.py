"""The nodes of a flowchart, and the edges that hang on them. A label is the type that CLEF-IP gives it."""

from collections.abc import Mapping
from itertools import pairwise
from typing import ClassVar, Final, Literal, Self

from msgspec.structs import replace

from annotators.core.document import Document, Element, Handle, LineStyle, Link, Mark
from annotators.core.geometry import (
    Bounds,
    Matrix,
    Point,
    centre_of,
    corners,
    distance_to_segment,
    enclose,
    midpoint,
    rounded,
)
from annotators.domains.flowchart.shapes import EDGE_TYPES, NODE_TYPES, leaving, outline

# Document properties. The second holds a file's MN lines and their edges, verbatim.
TITLE: Final = "title"
META_NODES: Final = "meta-nodes"

_STYLES: Final[Mapping[str, LineStyle]] = {"dotted": "dashed", "wiggly": "wiggly", "unknown": "thin"}
_HALF_OF_FORMER_POINT: Final = (30, 18)


class Node(Element, frozen=True, tag="node"):
    own_labels: ClassVar[tuple[str, ...] | None] = NODE_TYPES

    # A point has no size, but one that was a shape keeps its bounds, for when it becomes one again.
    bounds: Bounds
    # How much of the bounds is truth. The rest was made up, so that the node can be seen and dragged.
    known: Literal["box", "centre", "nothing"] = "box"
    # Its id in the file that it came from, which an export keeps if no other node has it.
    number: int | None = None

    @property
    def centre(self) -> Point:
        return centre_of(self.bounds)

    def marks(self, document: Document) -> tuple[Mark, ...]:
        return () if self.known == "nothing" else outline(self.label, self.bounds)

    def extent(self, document: Document) -> Bounds | None:
        return None if self.known == "nothing" else self.footing(document)

    def footing(self, document: Document) -> Bounds:
        return self.bounds if self.known == "box" and self.label != "point" else (*self.centre, *self.centre)

    def with_own_label(self, name: str) -> Self:
        """A point that becomes a shape needs a size to be seen and gripped."""
        if name == "point" or self.bounds[:2] != self.bounds[2:]:
            return replace(self, label=name)
        (x, y), (across, down) = self.centre, _HALF_OF_FORMER_POINT
        known = "centre" if self.known == "box" else self.known
        return replace(self, label=name, bounds=(x - across, y - down, x + across, y + down), known=known)

    def after_losing_link(self, document: Document) -> Document:
        """A point goes with its last edge, and a line that it has cut in two is whole again."""
        if self.label != "point" or self.text:
            return document
        edges = [edge for edge in document.of_kind(Edge) if self.id in edge.ends]
        if not edges:
            return document.remove({self.id})
        whole = _rejoined(document, self, *edges) if len(edges) == 2 else None
        return document.put(whole).remove({self.id}) if whole else document

    def transformed(self, matrix: Matrix) -> Self:
        """Moving a node that had no place gives it one."""
        known = "centre" if self.known == "nothing" else self.known
        return replace(self, bounds=enclose(map(matrix.apply, corners(self.bounds))), known=known)

    def carried(self, matrix: Matrix) -> Self:
        return replace(self.transformed(matrix), known=self.known)

    def handles(self, reach: float) -> tuple[Handle, ...]:
        return (
            () if self.label == "point" else tuple(Handle(at, n) for n, at in enumerate(corners(self.bounds)))
        )

    def dragged(self, handle: Handle, to: Point) -> Self:
        x0, y0, x1, y1 = bounds = enclose([corners(self.bounds)[(handle.number + 2) % 4], rounded(to, 0)])
        return replace(self, bounds=bounds, known="box") if x1 > x0 and y1 > y0 else self

    def port(self, towards: Point, *, square: bool = False) -> Point:
        """Where a line to a point outside leaves the outline. With `square`, upright or level if it can."""
        (x, y), (x0, y0, x1, y1) = self.centre, self.bounds
        if square and x0 < towards[0] < x1:
            x = towards[0]
        elif square and y0 < towards[1] < y1:
            y = towards[1]
        return leaving(outline(self.label, self.bounds)[0].points, (x, y), towards)


class Edge(Link, frozen=True, tag="edge"):
    own_labels: ClassVar[tuple[str, ...] | None] = EDGE_TYPES

    directed: bool = True
    bends: tuple[Point, ...] = ()

    @property
    def one_way(self) -> bool:
        return self.directed

    def reversed(self) -> Self:
        return replace(self, start=self.end, end=self.start, bends=self.bends[::-1])

    def nodes(self, document: Document) -> list[Node]:
        return self.linked(document, Node)

    def path(self, document: Document) -> tuple[Point, ...]:
        """From outline to outline, also between nodes whose places were made up."""
        if len(nodes := self.nodes(document)) < 2:
            return ()
        start, end = nodes
        bends = _loop(start) if start is end and len(self.bends) < 2 else self.bends
        if bends:
            return (start.port(bends[0], square=True), *bends, end.port(bends[-1], square=True))
        return (start.port(end.centre), end.port(start.centre))

    def line(self, document: Document) -> tuple[Mark, ...]:
        path = self.path(document)
        return (Mark(path, False, _STYLES.get(self.label, "plain"), self.directed),) if path else ()

    def marks(self, document: Document) -> tuple[Mark, ...]:
        return () if any(node.known == "nothing" for node in self.nodes(document)) else self.line(document)

    def footing(self, document: Document) -> Bounds | None:
        return enclose(self.bends) if self.bends else None

    def transformed(self, matrix: Matrix) -> Self:
        return replace(self, bends=tuple(map(matrix.apply, self.bends)))

    def handles(self, reach: float) -> tuple[Handle, ...]:
        return tuple(Handle(bend, at) for at, bend in enumerate(self.bends))

    def link_handles(self, document: Document) -> tuple[Handle, ...]:
        if self.start == self.end and len(self.bends) < 2:
            return ()
        pieces = pairwise(self.path(document))
        return tuple(Handle(midpoint(a, b), at, "insert") for at, (a, b) in enumerate(pieces))

    def dragged(self, handle: Handle, to: Point) -> Self:
        rest = handle.number + (handle.role != "insert")
        return replace(self, bends=(*self.bends[: handle.number], rounded(to, 0), *self.bends[rest:]))

    def without_handle(self, handle: Handle) -> Self:
        if self.start == self.end and len(self.bends) == 2:
            return self
        kept = (bend for at, bend in enumerate(self.bends) if at != handle.number or handle.role == "insert")
        return replace(self, bends=tuple(kept))


def _rejoined(document: Document, point: Node, first: Edge, second: Edge) -> Edge | None:
    """None unless one edge can say all that the two do."""
    first, second = (second, first) if first.directed else (first, second)
    if first.directed or (second.directed and second.start != point.id):
        return None
    if first.label != second.label or (first.text and second.text):
        return None
    first = first if first.end == point.id else first.reversed()
    second = second if second.start == point.id else second.reversed()
    before, after = first.path(document), second.path(document)
    if point.id in (first.start, second.end) or not (before and after):
        return None
    corner = (point.centre,) if distance_to_segment(point.centre, before[-2], after[1]) > 1.5 else ()
    bends = (*first.bends, *corner, *second.bends)
    return replace(
        first, end=second.end, directed=second.directed, text=first.text or second.text, bends=bends
    )


def _loop(node: Node) -> tuple[Point, ...]:
    (x, y), (_, y0, x1, y1) = node.centre, node.bounds
    size = max((y1 - y0) / 2, 12.0)
    return ((x1 + size, y), (x1 + size, y0 - size), (x, y0 - size))
