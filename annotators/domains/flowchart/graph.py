"""A chart as a networkx graph."""

import networkx as nx

from annotators.core.document import Document
from annotators.domains.flowchart.elements import TITLE, Edge, Node


def graph_of(document: Document) -> "nx.MultiDiGraph[str]":
    """What was only made up for showing the chart is left out."""
    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph(title=str(document.properties.get(TITLE, "")))
    for node in document.of_kind(Node):
        graph.add_node(
            node.id,
            type=node.label,
            text=node.text,
            centre=None if node.known == "nothing" else node.centre,
            bounds=node.bounds if node.known == "box" else None,
            number=node.number,
        )
    for edge in document.of_kind(Edge):
        if edge.start in graph and edge.end in graph:
            bends = edge.bends if edge.marks(document) else ()
            graph.add_edge(
                edge.start,
                edge.end,
                edge.id,
                type=edge.label,
                text=edge.text,
                directed=edge.directed,
                bends=bends,
            )
    return graph
