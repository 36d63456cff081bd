"""Puts nodes on the outlines that the image shows."""

from msgspec.structs import replace

from annotators.core.document import Document
from annotators.core.geometry import Bounds, beyond, rounded
from annotators.core.pixels import Pixels
from annotators.domains.flowchart import joining
from annotators.domains.flowchart.elements import Edge, Node


def boxed(node: Node, bounds: Bounds) -> Node:
    x0, y0, x1, y1 = map(float, bounds)
    return replace(node, bounds=(*rounded((x0, y0)), *rounded((x1, y1))), known="box")


def fitted(node: Node, pixels: Pixels) -> Node | None:
    """On the outline around its centre. Its type stays."""
    from annotators.domains.flowchart.vision import shape_at, text_at

    if node.label == "no-box":
        bounds = text_at(pixels, node.centre)
    else:
        found = None if node.label == "point" else shape_at(pixels, node.centre)
        bounds = found.bounds if found and found.type != "no-box" else None
    return boxed(node, bounds) if bounds else None


def owner_of(document: Document, bounds: Bounds) -> Node | None:
    """The node that stands for this outline already. One well within it, as in a frame, does not."""
    width, height = bounds[2] - bounds[0], bounds[3] - bounds[1]
    middle = (bounds[0] + width / 4, bounds[1] + height / 4, bounds[2] - width / 4, bounds[3] - height / 4)
    for node in document.of_kind(Node):
        x0, y0, x1, y1 = node.bounds
        alike = node.known == "box" and 0.5 * width * height < (x1 - x0) * (y1 - y0) < 2 * width * height
        central = not beyond(node.centre, middle)
        if central and node.label != "point" and (alike or node.known == "centre"):
            return node
    return None


def placed(document: Document, node: Node, gap: float) -> Document:
    """For a node that had no place. The bends of its edges were made up for the place that it has left."""
    edges = [edge for edge in document.of_kind(Edge) if node.id in edge.ends and edge.bends]
    straight = {edge.id: replace(edge, bends=()) for edge in edges}
    document = document.put(node)
    for edge in straight.values():
        document = joining.joined(document, edge, gap)
    return document
