"""The formats that hold symmetries."""

from annotators.core.formats import Format
from annotators.domains.symmetry.formats import text_reading, text_writing

FORMATS: tuple[Format, ...] = (
    Format(
        "symmetry-text",
        "Symmetry text",
        "Axes, ellipses, lattices and friezes as lines of one text file, with confidences; no history.",
        text_reading.detect,
        text_reading.read,
        text_writing.write,
    ),
)
