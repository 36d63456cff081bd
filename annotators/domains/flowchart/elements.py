"""The nodes of a flowchart, and the edges that hang on them. A label is the type that CLEF-IP gives it."""

from collections.abc import Mapping
from itertools import pairwise
from typing import ClassVar, Final, Literal, Self

from msgspec.structs import replace

from annotators.core.document import Document, Element, Handle, LineStyle, Mark
from annotators.core.geometry import Bounds, Matrix, Point, corners, enclose, midpoint, rounded
from annotators.domains.flowchart.shapes import EDGE_TYPES, NODE_TYPES, leaving, outline

# Document properties. The second holds a file's MN lines and their edges, verbatim.
TITLE: Final = "title"
META_NODES: Final = "meta-nodes"

_STYLES: Final[Mapping[str, LineStyle]] = {"dotted": "dashed", "wiggly": "wiggly", "unknown": "thin"}


class Node(Element, frozen=True, tag="node"):
    own_labels: ClassVar[tuple[str, ...] | None] = NODE_TYPES

    # A point's have no size.
    bounds: Bounds
    # How much of the bounds is truth. The rest was made up, so that the node can be seen and dragged.
    known: Literal["box", "centre", "nothing"] = "box"
    # Its id in the file that it came from, which an export keeps if no other node has it.
    number: int | None = None

    @property
    def centre(self) -> Point:
        return midpoint(self.bounds[:2], self.bounds[2:])

    def marks(self, document: Document) -> tuple[Mark, ...]:
        return () if self.known == "nothing" else outline(self.label, self.bounds)

    def extent(self, document: Document) -> Bounds | None:
        return {"box": self.bounds, "centre": (*self.centre, *self.centre), "nothing": None}[self.known]

    def footing(self, document: Document) -> Bounds:
        return self.bounds if self.known == "box" else (*self.centre, *self.centre)

    def transformed(self, matrix: Matrix) -> Self:
        """Moving a node that had no place gives it one."""
        known = "centre" if self.known == "nothing" else self.known
        return replace(self, bounds=enclose(map(matrix.apply, corners(self.bounds))), known=known)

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


class Edge(Element, frozen=True, tag="edge"):
    own_labels: ClassVar[tuple[str, ...] | None] = EDGE_TYPES

    start: str
    end: str
    directed: bool = True
    bends: tuple[Point, ...] = ()

    @property
    def ends(self) -> tuple[str, ...]:
        return (self.start, self.end)

    def relinked(self, ids: Mapping[str, str]) -> Self:
        return replace(self, start=ids.get(self.start, self.start), end=ids.get(self.end, self.end))

    def nodes(self, document: Document) -> list[Node]:
        """Its start and end, as far as they are there."""
        found = (document.get(end) for end in self.ends if end in document.positions)
        return [node for node in found if isinstance(node, Node)]

    def path(self, document: Document) -> tuple[Point, ...]:
        """From outline to outline, also between nodes whose places were made up."""
        if len(nodes := self.nodes(document)) < 2:
            return ()
        start, end = nodes
        bends = self.bends or (_loop(start) if start is end else ())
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
        pieces = list(pairwise(self.path(document)))[: len(self.bends) + 1]
        return tuple(Handle(midpoint(a, b), at, "insert") for at, (a, b) in enumerate(pieces))

    def dragged(self, handle: Handle, to: Point) -> Self:
        rest = handle.number + (handle.role != "insert")
        return replace(self, bends=(*self.bends[: handle.number], rounded(to, 0), *self.bends[rest:]))

    def without_handle(self, handle: Handle) -> Self:
        kept = (bend for at, bend in enumerate(self.bends) if at != handle.number or handle.role == "insert")
        return replace(self, bends=tuple(kept))


def _loop(node: Node) -> tuple[Point, ...]:
    (x, y), (_, y0, x1, y1) = node.centre, node.bounds
    size = max((y1 - y0) / 2, 12.0)
    return ((x1 + size, y), (x1 + size, y0 - size), (x, y0 - size))
