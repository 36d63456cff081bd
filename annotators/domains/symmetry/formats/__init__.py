"""The formats that hold symmetries."""

from annotators.core.formats import Format
from annotators.domains.symmetry.formats import labelme, lattice_csv, mat, text_reading, text_writing

FORMATS: tuple[Format, ...] = (
    Format(
        "symmetry-text",
        "Symmetry text",
        "Axes, ellipses, lattices and friezes as lines of one text file, with confidences; no history.",
        text_reading.detect,
        text_reading.read,
        text_writing.write,
    ),
    Format(
        "mat",
        "MATLAB",
        "Axes, ellipses, lattices and friezes in one MAT file; also reads the axes of published sets.",
        mat.detect,
        mat.read,
        mat.write,
    ),
    Format(
        "lattice-csv",
        "Lattice detector CSV",
        "A lattice detector's results, in a folder beside each image; can only be read.",
        lattice_csv.detect,
        lattice_csv.read,
    ),
    Format(
        "labelme",
        "labelme",
        "Lines and line strips, as axes; can only be read.",
        labelme.detect,
        labelme.read,
    ),
)
