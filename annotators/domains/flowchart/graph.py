"""A chart as a networkx graph."""

import networkx as nx

from annotators.core.document import Document
from annotators.core.geometry import Bounds
from annotators.domains.flowchart.arranging import without_made_up_bends
from annotators.domains.flowchart.elements import TITLE, Edge, Node


def graph_of(document: Document, extent: Bounds) -> "nx.MultiDiGraph[str]":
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
    for edge in without_made_up_bends(document, extent).of_kind(Edge):
        if edge.start in graph and edge.end in graph:
            graph.add_edge(
                edge.start,
                edge.end,
                edge.id,
                type=edge.label,
                text=edge.text,
                directed=edge.directed,
                bends=edge.bends,
            )
    return graph
