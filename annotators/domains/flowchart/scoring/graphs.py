"""A chart as one level of the score sees it: numbered nodes with labels, and the edges between them."""

import unicodedata
from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import Final, Literal, NamedTuple, TypeAlias

from annotators.core.document import Document, Element
from annotators.core.errors import InputError
from annotators.domains.flowchart.elements import Edge, Node

Level: TypeAlias = Literal["basic", "intermediate", "complete"]
# Only equal ones match.
Label: TypeAlias = tuple[str, ...]
# From the truth's nodes to the result's, by position.
NodeMap: TypeAlias = Mapping[int, int]

LEVELS: Final[tuple[Level, ...]] = ("basic", "intermediate", "complete")
# Up to these, no step that cannot be interrupted takes more than about a second.
MAX_NODES: Final = 1_000
MAX_EDGES: Final = 2_000


class Link(NamedTuple):
    start: int
    end: int
    directed: bool
    label: Label


class Graph(NamedTuple):
    labels: tuple[Label, ...]
    links: tuple[Link, ...]

    @property
    def size(self) -> int:
        return len(self.labels) + len(self.links)


def check_size(document: Document) -> None:
    for kind, name, limit in ((Node, "nodes", MAX_NODES), (Edge, "edges", MAX_EDGES)):
        if (count := sum(isinstance(element, kind) for element in document.elements)) > limit:
            raise InputError(f"The chart has {count:,} {name}, and at most {limit:,} can be scored.")


def label_at(element: Element, level: Level, ignore_case: bool) -> Label:
    if level != "complete":
        return () if level == "basic" else (element.label,)
    text = unicodedata.normalize("NFD", element.text).casefold() if ignore_case else element.text
    return (element.label, " ".join(unicodedata.normalize("NFC", text).split()))


def graph_of(
    document: Document, level: Level, *, ignore_direction: bool = False, ignore_case: bool = False
) -> Graph:
    """The nodes keep the document's order. An edge that does not join two nodes is left out."""
    label = partial(label_at, level=level, ignore_case=ignore_case)
    nodes = document.of_kind(Node)
    at = {node.id: position for position, node in enumerate(nodes)}
    links = (
        Link(at[edge.start], at[edge.end], edge.directed and not ignore_direction, label(edge))
        for edge in document.of_kind(Edge)
        if edge.start in at and edge.end in at
    )
    return Graph(tuple(map(label, nodes)), tuple(links))


def common_size(truth: Graph, result: Graph, pairs: NodeMap) -> int:
    """Counts the nodes and edges that a map has in common, from the graphs alone and not from the model."""
    if len(set(pairs.values())) < len(pairs) or any(
        truth.labels[i] != result.labels[k] for i, k in pairs.items()
    ):
        raise ValueError("The map must pair nodes of equal labels, one to one.")
    moved = (
        link._replace(start=pairs[link.start], end=pairs[link.end])
        for link in truth.links
        if link.start in pairs and link.end in pairs
    )
    return len(pairs) + (Counter(map(_ordered, moved)) & Counter(map(_ordered, result.links))).total()


def _ordered(link: Link) -> Link:
    return link if link.directed or link.start <= link.end else link._replace(start=link.end, end=link.start)
