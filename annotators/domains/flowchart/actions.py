"""The commands of the flowchart domain."""

from typing import Final

from msgspec.structs import replace

from annotators.core import edits
from annotators.core.document import Document, new_id
from annotators.core.errors import InputError
from annotators.core.report import Progress, counted
from annotators.core.suggestions import suggestion_actions
from annotators.core.tools import Action, Context, Edit
from annotators.domains.flowchart import fitting
from annotators.domains.flowchart.elements import Edge, Node


def accept(document: Document, context: Context, progress: Progress) -> Edit:
    from annotators.domains.flowchart.proposals import proposed

    progress.begin("Following the lines")
    found = proposed(context.image, document, context.deleted())
    progress.check()
    if not found:
        refused = ", except those that you deleted" if proposed(context.image, document) else ""
        raise InputError(f"The ink shows no further edges between the nodes{refused}.")
    ids = {element.id: new_id() for element in found}
    added = [edits.renamed(element, ids) for element in found]
    count = sum(isinstance(element, Edge) for element in added)
    news = f"Added {counted(count, 'edge')}. Check their arrowheads."
    return Edit(document.put(*added), frozenset(), news=news)


def reverse(document: Document, context: Context, progress: Progress) -> Edit:
    edges = (edge.reversed() for edge in context.chosen(document, Edge, "an edge"))
    return Edit(document.put(*edges), context.selection)


def toggle_arrow(document: Document, context: Context, progress: Progress) -> Edit:
    edges = context.chosen(document, Edge, "an edge")
    return Edit(document.put(*(replace(e, directed=not edges[0].directed) for e in edges)), context.selection)


def restyle(document: Document, context: Context, progress: Progress) -> Edit:
    edges = context.chosen(document, Edge, "an edge")
    return Edit(document.put(*edits.with_next_own_label(edges)), context.selection)


def fit(document: Document, context: Context, progress: Progress) -> Edit:
    """The selected nodes, or else all of which only the centre is known. Their types stay."""
    nodes = [n for n in document.of_kind(Node) if n.label != "point" and n.id not in context.out_of_reach]
    chosen = [n for n in nodes if n.id in context.selection] or [n for n in nodes if n.known == "centre"]
    progress.begin("Finding outlines", len(chosen))
    fitted = []
    for node in chosen:
        progress.step()
        if found := fitting.fitted(node, context.image):
            fitted.append(found)
    if not fitted:
        raise InputError("No outline was found there." if chosen else "Select a node that lies in its shape.")
    news = f"Found {len(fitted)} of {len(chosen)} outlines." if len(chosen) > 1 else ""
    return Edit(document.put(*fitted), context.selection, news=news)


ACTIONS: Final = (
    Action("accept", "Accept the proposed edges", ("P",), accept, slow=True),
    Action("reverse", "Reverse the edge", ("X",), reverse, "changeable"),
    Action("arrow", "Arrowhead on or off", ("U",), toggle_arrow, "changeable"),
    Action("restyle", "Next type of edge", ("V",), restyle, "changeable"),
    Action("fit_outline", "Fit nodes to their outlines", ("W",), fit, slow=True),
    Action("proposals", "Show proposed edges", ("Shift+P",), needs="item", switch=True),
    Action("tint", "Tint unexplained ink, or not", ("I",), needs="item"),
    *suggestion_actions(),
)
