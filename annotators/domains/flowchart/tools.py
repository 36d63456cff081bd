"""The gestures that make nodes, edges and reference numerals."""

import math
from typing import Final

from msgspec.structs import replace

from annotators.core.document import Document, Mark, new_id
from annotators.core.geometry import Bounds, Matrix, clamp, enclose, rounded
from annotators.core.selecting import clicked, next_pointer, until_dragged
from annotators.core.tools import Context, Edit, Gesture, Pointer, Preview, Tool
from annotators.domains.flowchart import fitting, joining
from annotators.domains.flowchart.elements import Edge, Node


def draw_node(document: Document, context: Context, press: Pointer) -> Gesture:
    """A drag that starts in a node makes an edge, so a whole chart needs no other tool."""
    pointer = yield from until_dragged(document, press)
    start = None if press.alt else joining.node_at(document, press.at, press.reach, context.out_of_reach)
    if pointer is None:
        return (
            _found(document, context, press)
            if press.alt
            else _picked(document, context, press) or _found(document, context, press)
        )
    if start and start.known == "nothing":
        return (yield from _put_in_place(document, context, start, pointer))
    if start and press.shift:
        return (yield from _numeral(document, context, start, pointer))
    if start:
        return (yield from _edge(document, context, press, pointer))
    node_id, corner = new_id(), context.place(press, 0)
    while True:
        x0, y0, x1, y1 = bounds = enclose([corner, context.place(pointer, 0)])
        node = Node(bounds, id=node_id, label="rectangle")
        if pointer.kind == "release":
            break
        pointer = yield from next_pointer(Preview(document.put(node), hint="Release to finish. Esc cancels."))
    if max(x1 - x0, y1 - y0) < press.reach and not press.alt:
        # The hand slipped in a click.
        return _picked(document, context, press) or _found(document, context, press)
    if x0 == x1 or y0 == y1:
        return None
    if context.pixels:
        from annotators.domains.flowchart.vision import type_in

        node = replace(node, label=type_in(context.pixels, bounds))
    return _drawn(document.put(node), node)


def draw_edge(document: Document, context: Context, press: Pointer) -> Gesture:
    pointer = yield from until_dragged(document, press)
    if pointer is None:
        return _picked(document, context, press) or Edit(document, frozenset())
    return (yield from _edge(document, context, press, pointer))


def draw_numeral(document: Document, context: Context, press: Pointer) -> Gesture:
    pointer = yield from until_dragged(document, press)
    if pointer is None:
        return _picked(document, context, press) or Edit(document, frozenset())
    start = joining.node_at(document, press.at, press.reach, context.out_of_reach)
    if start is None:
        return Edit(
            document, context.selection, news="Begin the drag in the node that the numeral belongs to."
        )
    return (yield from _numeral(document, context, start, pointer))


def _picked(document: Document, context: Context, press: Pointer) -> Edit | None:
    where = (press.at, press.reach, context.out_of_reach)
    hit = joining.node_at(document, *where) or joining.edge_at(document, *where)
    return clicked(document, context, press, hit.id) if hit else None


def _found(document: Document, context: Context, press: Pointer) -> Edit:
    from annotators.domains.flowchart.vision import shape_at

    found = shape_at(context.pixels, press.at) if context.pixels else None
    if found is None:
        return Edit(document, frozenset(), news="No outline was found there. Drag a box around the shape.")
    # A click in a corner that the node's own outline cuts off means that node.
    if known := fitting.owner_of(document, found.bounds):
        if known.id in context.out_of_reach:
            return Edit(document, frozenset(), news="That shape has a node, which is hidden or locked.")
        if known.known == "centre" and (found.type != "no-box" or known.label == "no-box"):
            document = document.put(fitting.boxed(known, found.bounds))
        return Edit(document, frozenset({known.id}))
    node = Node(_as_floats(found.bounds), id=new_id(), label=found.type)
    return _drawn(document.put(node), node)


def _put_in_place(document: Document, context: Context, node: Node, pointer: Pointer) -> Gesture:
    while True:
        (x, y), gap = context.place(pointer, 0), 2 * pointer.reach
        moved = node.transformed(Matrix.shift(x - node.centre[0], y - node.centre[1]))
        if pointer.kind == "release":
            break
        hint = "Release in the middle of its shape. Esc cancels."
        pointer = yield from next_pointer(Preview(fitting.placed(document, moved, gap), (), hint, False))
    fitted = fitting.fitted(moved, context.pixels) if context.pixels else None
    return Edit(fitting.placed(document, fitted or moved, gap), frozenset({node.id}))


def _edge(document: Document, context: Context, press: Pointer, pointer: Pointer) -> Gesture:
    barred, edge_id, trail = context.out_of_reach, new_id(), [context.place(press, 0)]
    begun, start = joining.with_end_at(document, trail[0], press.reach, barred)
    while True:
        trail.append(context.place(pointer, 0))
        after, end = joining.with_end_at(begun, trail[-1], pointer.reach, barred)
        tolerance = max(2.5 * pointer.reach, 0.06 * math.dist(trail[0], trail[-1]))
        bends = joining.bends_of(trail, (start, end), tolerance)
        loose = len(after.elements) == len(begun.elements) + 1
        # A line that only comes back to where it began is a slip, and one that goes round is a loop.
        if end.id == start.id and len(bends) < 2:
            after, hint = document, "Release on a node, on an edge or on blank paper."
        else:
            edge = Edge(start.id, end.id, bends=bends, id=edge_id, label="plain")
            after = joining.joined(after, edge, 2 * pointer.reach)
            what = "a loose end" if loose else "a junction" if end.id not in begun.positions else "an edge"
            hint = f"Release for {what}. Corners of the drag become bends. Esc cancels."
        if pointer.kind == "release":
            return (
                _picked(document, context, press) if after is document else Edit(after, frozenset({edge_id}))
            )
        pointer = yield from next_pointer(Preview(after, hint=hint, precise=False))


def _numeral(document: Document, context: Context, start: Node, pointer: Pointer) -> Gesture:
    from annotators.domains.flowchart.vision import text_at

    while pointer.kind != "release":
        at = context.place(pointer, 0)
        leader = Mark((start.port(at), at), closed=False, style="wiggly")
        pointer = yield from next_pointer(Preview(document, (leader,), "Release on the numeral.", False))
    at = context.place(pointer, 0)
    numeral = joining.node_at(document, at, pointer.reach, context.out_of_reach)
    if numeral and (numeral is start or numeral.label != "no-box"):
        return Edit(document, context.selection, news="Release on the numeral, outside the other nodes.")
    if numeral is None:
        across, down = 2 * pointer.reach, pointer.reach
        box = enclose(
            rounded(clamp((at[0] + way * across, at[1] + way * down), context.extent), 0) for way in (-1, 1)
        )
        found = text_at(context.pixels, at) if context.pixels else None
        numeral = Node(
            _as_floats(found or box), id=new_id(), label="no-box", text=joining.next_numeral(document)
        )
    elif any(set(one.ends) == {start.id, numeral.id} for one in document.of_kind(Edge)):
        return _drawn(document, numeral)
    edge = Edge(start.id, numeral.id, directed=False, id=new_id(), label="wiggly")
    return _drawn(document.put(numeral, edge), numeral)


def _as_floats(bounds: Bounds) -> Bounds:
    return (*rounded(bounds[:2]), *rounded(bounds[2:]))


def _drawn(document: Document, node: Node) -> Edit:
    return Edit(document, frozenset({node.id}), drawn=node.id)


TOOLS: Final = (
    Tool(
        *("Node", "shape-outline", ("R",)),
        "Click in a shape, or drag a box. Drag from a node for an edge; with Shift, a numeral.",
        draw_node,
        grips=True,
    ),
    Tool(
        "Edge",
        "ray-start-arrow",
        ("C",),
        "Drag along the line, from a node, an edge or blank paper.",
        draw_edge,
        grips=True,
    ),
    Tool("Numeral", "numeric", ("G",), "Drag from a node to its reference numeral.", draw_numeral),
)
