"""CROHME's label graphs: a class on each stroke and a label on each ordered pair of strokes."""

from annotators.domains.ink.labelgraph.documents import document_of, graph_of
from annotators.domains.ink.labelgraph.graph import LabelGraph
from annotators.domains.ink.labelgraph.reading import parse_lg
from annotators.domains.ink.labelgraph.writing import object_text, primitive_text

__all__ = ["LabelGraph", "document_of", "graph_of", "object_text", "parse_lg", "primitive_text"]
