"""Writes symmetry text: one file for the whole set."""

import re
from collections.abc import Iterator
from typing import Final

from annotators.core.files.encoding import numbers_text
from annotators.core.files.output import Output
from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from annotators.core.samples import Collection
from annotators.domains.symmetry.elements import UNKNOWN_FOLD, Axis, Ellipse, Symmetry
from annotators.domains.symmetry.formats.exporting import placed, summary
from annotators.domains.symmetry.formats.text_reading import SIGNATURE, VERSION
from annotators.domains.symmetry.lattice import Frieze, Lattice

FILE: Final = "symmetry.txt"

_HEADER: Final = f"""\
{SIGNATURE} {VERSION}
# Continuous pixels from the top left corner, x right, y down: the first pixel's middle is 0.5 0.5.
#   NAME size WIDTH HEIGHT [unvalidated=STATE]
#   NAME nothing
#   NAME axis X1 Y1 X2 Y2
#   NAME centre X Y [fold=N]
#   NAME ellipse X Y A B ANGLE FOLD [middle=X,Y]
#   NAME lattice X Y T1X T1Y T2X T2Y COLUMNS ROWS [vertices=N]
#   NAME frieze X Y T1X T1Y T2X T2Y COLUMNS [vertices=N]
#   NAME vertex ROW COLUMN X Y [pinned]
#   NAME erased ROW COLUMN
# A symmetry's numbers may be followed by a confidence, and by "ambiguous".
# Ellipse: X Y is the centre of rotation, and the rim's middle unless that is given. A and B are semi-axes.
# A lies along ANGLE, in degrees clockwise on screen from the x axis. FOLD 0 is continuous, and 1 unknown.
# Lattice: X Y is the origin, T1 leads to the next column and T2 to the next row. The counts are of tiles.
# Where vertex lines follow they are the lattice, and its own line only sums them up.
"""
_PLAIN_NAME: Final = re.compile(r'[^\s"#\ufeff][^\s"]*')


def write(collection: Collection, output: Output, options: WriteOptions, report: Report) -> None:
    lines = [_HEADER]
    for image, sample, elements in placed(collection, output, options, report):
        name = image if _PLAIN_NAME.fullmatch(image) else '"{}"'.format(image.replace('"', '""'))
        mark = f" unvalidated={sample.unvalidated}" if sample.unvalidated else ""
        lines.append(f"{name} size {sample.width} {sample.height}{mark}")
        if sample.document and sample.document.answer == "nothing" and not elements:
            lines.append(f"{name} nothing")
        lines += (f"{name} {line}" for element in elements for line in _lines(element))
    output.write(FILE, "\n".join([*lines, ""]).encode())


def _lines(element: Symmetry) -> Iterator[str]:
    tail = "" if element.confidence is None else f" {numbers_text(element.confidence)}"
    tail += " ambiguous" * element.ambiguous
    if isinstance(element, Axis):
        yield f"axis {numbers_text(*element.start, *element.end)}{tail}"
    elif isinstance(element, Ellipse):
        yield _ellipse(element, tail)
    elif isinstance(element, Lattice):
        origin, t1, t2, columns, rows = summary(element)
        counts = (columns,) if isinstance(element, Frieze) else (columns, rows)
        numbers = numbers_text(*origin, *(round(value, 4) for value in (*t1, *t2)), *counts)
        yield f"{element.kind} {numbers}{tail} vertices={len(element.vertices)}"
        for one in element.vertices:
            yield f"vertex {numbers_text(one.row, one.column, one.x, one.y)}{' pinned' * one.pinned}"
        yield from (f"erased {row} {column}" for row, column in element.erased)


def _ellipse(ellipse: Ellipse, tail: str) -> str:
    if ellipse.middle != ellipse.centre:
        tail += f" middle={numbers_text(*ellipse.middle).replace(' ', ',')}"
    elif not any(ellipse.semi_axes) and not ellipse.angle_degrees:
        fold = "" if ellipse.fold == UNKNOWN_FOLD else f" fold={ellipse.fold}"
        return f"centre {numbers_text(*ellipse.centre)}{tail}{fold}"
    numbers = numbers_text(*ellipse.centre, *ellipse.semi_axes, ellipse.angle_degrees, ellipse.fold)
    return f"ellipse {numbers}{tail}"
