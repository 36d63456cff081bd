"""The formats that hold flowcharts."""

from functools import partial

from annotators.core.formats import Format
from annotators.domains.flowchart.formats import (
    clef_reading,
    clef_writing,
    dot,
    graphml_reading,
    graphml_writing,
    mermaid,
)
from annotators.domains.flowchart.formats.exporting import write_charts

FORMATS: tuple[Format, ...] = (
    Format(
        "clef-ip",
        "CLEF-IP text",
        "Nodes, edges, text and centres, in a text file for each image; no sizes, bends or history.",
        clef_reading.detect,
        clef_reading.read,
        partial(write_charts, ".txt", clef_writing.content),
        ("no_positions",),
    ),
    Format(
        "graphml",
        "GraphML",
        "Whole charts with their boxes and bends, for networkx and other graph tools; no history.",
        graphml_reading.detect,
        graphml_reading.read,
        partial(write_charts, ".graphml", graphml_writing.content),
    ),
    Format(
        "dot",
        "Graphviz DOT",
        "Shapes, edges and text for Graphviz to lay out; no positions, and can only be written.",
        lambda tree: False,
        None,
        partial(write_charts, ".dot", dot.content),
    ),
    Format(
        "mermaid",
        "Mermaid",
        "Shapes, edges and text for Mermaid to lay out; no positions, and can only be written.",
        lambda tree: False,
        None,
        partial(write_charts, ".mmd", mermaid.content),
    ),
)
