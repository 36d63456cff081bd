"""The formats that hold flowcharts."""

from functools import partial

from annotators.core.formats import Format
from annotators.domains.flowchart.formats import clef_reading, clef_writing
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
)
