"""The lines of one image in symmetry text, turned into elements."""

from collections.abc import Iterator
from typing import Final, NamedTuple

from msgspec.structs import replace

from annotators.core.errors import InputError
from annotators.core.files.decoding import number, shortened, whole_number
from annotators.core.files.gathering import Gathering
from annotators.domains.symmetry.elements import Ellipse, Symmetry
from annotators.domains.symmetry.formats import values
from annotators.domains.symmetry.lattice import MAX_VERTICES, Frieze, Lattice, Vertex

# The numbers that each kind of line needs.
FIELDS: Final = {
    "size": "WIDTH HEIGHT",
    "nothing": "",
    "axis": "X1 Y1 X2 Y2",
    "centre": "X Y",
    "ellipse": "X Y A B ANGLE FOLD",
    "lattice": "X Y T1X T1Y T2X T2Y COLUMNS ROWS",
    "frieze": "X Y T1X T1Y T2X T2Y COLUMNS",
    "vertex": "ROW COLUMN X Y",
    "erased": "ROW COLUMN",
}
_OPTIONS: Final = {
    "size": ("unvalidated=",),
    "axis": ("ambiguous", "confidence="),
    "centre": ("ambiguous", "confidence=", "fold="),
    "ellipse": ("ambiguous", "confidence=", "middle="),
    "lattice": ("ambiguous", "confidence=", "vertices="),
    "frieze": ("ambiguous", "confidence=", "vertices="),
    "vertex": ("pinned",),
}
# One short line can stand for a whole grid.
_MAX_ITEM_VERTICES: Final = 10 * MAX_VERTICES


class Line(NamedTuple):
    number: int
    # Empty for a line that was refused already.
    kind: str
    words: list[str]


def fields_of(line: Line) -> tuple[list[str], dict[str, str]]:
    """The numbers that the line needs, and its options."""
    count, allowed = len(FIELDS[line.kind].split()), _OPTIONS.get(line.kind, ())
    needed, options = line.words[:count], dict[str, str]()
    form = f"NAME {line.kind} {FIELDS[line.kind]}".strip()
    if any("," in word for word in needed):
        raise InputError(f"Put spaces between numbers, and a point before decimals: {form}.")
    if len(needed) < count:
        raise InputError(f"The line has too few numbers. Write: {form}.")
    for at, word in enumerate(line.words[count:]):
        key, sign, value = word.lower().partition("=")
        if at == 0 and not word[0].isalpha():
            key, sign, value = "confidence", "=", word
        if key + sign not in allowed or key in options:
            more = f", then perhaps {', '.join(allowed)}" if allowed else ""
            raise InputError(f"“{shortened(word)}” does not belong here. Write: {form}{more}.")
        options[key] = value
    return needed, options


def read_lines(lines: list[Line], found: Gathering) -> None:
    for line in lines:
        if line.kind == "size":
            found.mark_unvalidated(fields_of(line)[1].get("unvalidated"))
    lines = [line for line in lines if line.kind != "size"]
    found.annotated = bool(lines)
    found.partial = any(not line.kind for line in lines)
    vertices, nothing = 0, False
    for line, parts in _with_parts(lines):
        found.report.progress.check()
        try:
            if line.kind == "nothing":
                fields_of(line)
                nothing = True
                continue
            element = _element(line, parts, found)
            found.add(element)
        except InputError as error:
            found.skip(f"{found.where}:{line.number}", error)
            continue
        vertices += len(element.vertices) if isinstance(element, Lattice) else 0
        if vertices > _MAX_ITEM_VERTICES:
            message = f"The lattices of one image can have at most {_MAX_ITEM_VERTICES:,} vertices."
            raise InputError(message, f"{found.where}:{line.number}")
    if nothing and found.elements:
        found.note("An image is said to have nothing, but also has symmetries, which were kept.")


def _with_parts(lines: list[Line]) -> Iterator[tuple[Line, list[Line]]]:
    """Each line, with the vertex and erased lines that belong to it."""
    groups: list[tuple[Line, list[Line]]] = []
    for line in lines:
        is_part = line.kind in ("vertex", "erased")
        if is_part and groups and groups[-1][0].kind in ("lattice", "frieze", "vertex", "erased", ""):
            groups[-1][1].append(line)
        else:
            groups.append((line, []))
    # Vertices after a refused line may be those of another lattice.
    return (group for group in groups if group[0].kind)


def _element(line: Line, parts: list[Line], found: Gathering) -> Symmetry:
    if line.kind in ("vertex", "erased"):
        raise InputError("This line must follow a lattice or frieze of the same image.")
    row, options = fields_of(line)
    element: Symmetry
    if line.kind == "axis":
        element = values.axis(row, found.next_id)
    elif line.kind in ("centre", "ellipse"):
        element = _ellipse(row, options, found.next_id)
    else:
        element = _lattice(row, options, parts, found)
    confidence = number(options["confidence"], "The confidence") if "confidence" in options else None
    return replace(element, confidence=confidence, ambiguous="ambiguous" in options)


def _ellipse(row: list[str], options: dict[str, str], element_id: str) -> Ellipse:
    centre = middle = values.point(row[0], row[1], "the centre")
    if "middle" in options:
        if options["middle"].count(",") != 1:
            raise InputError("Write the middle as middle=X,Y.")
        x, y = options["middle"].split(",")
        middle = values.point(x, y, "the middle")
    a, b, angle, fold = row[2:] or ("0", "0", "0", options.get("fold", "1"))
    semi_axes = values.semi_axes(a, b)
    return Ellipse(centre, middle, semi_axes, number(angle, "The angle"), values.fold(fold), id=element_id)


def _lattice(row: list[str], options: dict[str, str], parts: list[Line], found: Gathering) -> Lattice:
    vertices, erased = [], []
    for part in parts:
        try:
            numbers, flags = fields_of(part)
            if part.kind == "vertex":
                vertices.append(values.vertex(numbers, pinned="pinned" in flags))
            else:
                erased.append((whole_number(numbers[0], "The row"), whole_number(numbers[1], "The column")))
        except InputError as error:
            raise InputError(error.message, f"{found.where}:{part.number}") from error
    if "vertices" in options and whole_number(options["vertices"], "“vertices”") != len(vertices):
        raise InputError(f"The line announces {options['vertices']} vertices, but {len(vertices)} follow.")
    if not vertices and "vertices" not in options:
        vertices = _regular(row)
    kind = Lattice if len(row) == 8 else Frieze
    return kind(values.distinct(vertices), tuple(erased), id=found.next_id)


def _regular(row: list[str]) -> list[Vertex]:
    x, y = values.point(row[0], row[1], "the origin")
    t1, t2 = values.point(row[2], row[3], "T1"), values.point(row[4], row[5], "T2")
    columns = whole_number(row[6], "The number of columns")
    rows = whole_number(row[7], "The number of rows") if len(row) == 8 else 1
    if min(columns, rows) < 1:
        raise InputError("Columns and rows count tiles, and must be 1 or more.")
    values.check_vertex_count((columns + 1) * (rows + 1))
    return [
        values.vertex((r, c, x + c * t1[0] + r * t2[0], y + c * t1[1] + r * t2[1]), pinned=False)
        for r in range(rows + 1)
        for c in range(columns + 1)
    ]
