"""Our own MAT layout: a struct array with one entry for each image."""

import io
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Final, TypeAlias

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from annotators.core.errors import InputError
from annotators.core.files.assembly import Entry
from annotators.core.files.decoding import number, stated_size, whole_number
from annotators.core.files.gathering import Gathering
from annotators.core.files.output import Output
from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample
from annotators.domains.symmetry.elements import Axis, Ellipse, Symmetry
from annotators.domains.symmetry.formats import mat_v5, values
from annotators.domains.symmetry.formats.exporting import placed, summary
from annotators.domains.symmetry.formats.listing import Images, Listing
from annotators.domains.symmetry.formats.mat_arrays import Array, Budget
from annotators.domains.symmetry.formats.mat_layouts import matrix, name_of, structs
from annotators.domains.symmetry.lattice import Frieze, Lattice

Record: TypeAlias = Mapping[str, Array]

FILE: Final = "symmetry.mat"
VERSION: Final = 1

_ITEM_FIELDS: Final = ("name", "size", "annotated", "unvalidated", "axes", "ellipses", "lattices")
_LATTICE_FIELDS: Final = (
    "kind",
    "origin",
    "t1",
    "t2",
    "vertices",
    "erased",
    "confidence",
    "ambiguous",
    "order",
)
_CONVENTIONS: Final = (
    "Continuous pixels from the top left corner, y down: add 0.5 to positions to plot them over imshow. "
    "size: width height. axes: x1 y1 x2 y2 confidence ambiguous order. "
    "ellipses: centre_x centre_y a b angle fold middle_x middle_y confidence ambiguous order; a and b are "
    "semi-axes, a along the angle, in degrees clockwise on screen; fold 0 is continuous and 1 unknown. "
    "vertices: row column x y pinned. erased: row column. t1 leads to the next column, t2 to the next row. "
    "A confidence of NaN is none."
)
# Without the date, equal exports are equal files.
_TITLE: Final = b"MATLAB 5.0 MAT-file, written by Truthmark".ljust(116)


def write(collection: Collection, output: Output, options: WriteOptions, report: Report) -> None:
    from scipy.io import savemat

    items = [_item(*one) for one in placed(collection, output, options, report)]
    variables = {
        "truthmark_version": float(VERSION),
        "conventions": _CONVENTIONS,
        "symmetry": _struct_array(items, _ITEM_FIELDS),
    }
    stream = io.BytesIO()
    savemat(stream, variables, do_compression=True)  # type: ignore[arg-type]  # The stubs know only paths.
    data = _TITLE + stream.getvalue()[len(_TITLE) :]
    try:
        mat_v5.load(data, variables, Budget(report.progress))
    except InputError as error:
        raise InputError(
            f"This could not be read back. {error.message} Choose another format.", FILE
        ) from error
    output.write(FILE, data)


def _struct_array(records: Sequence[Sequence[object]], fields: Sequence[str]) -> NDArray[Any]:
    array = np.empty((len(records), 1), [(name, object) for name in fields])
    for at, record in enumerate(records):
        for name, value in zip(fields, record, strict=True):
            array[name][at, 0] = value
    return array


def _rows(rows: Sequence[Sequence[float]], columns: int) -> NDArray[Any]:
    return np.array(rows, float).reshape(-1, columns)


def _item(image: str, sample: Sample, elements: list[Symmetry]) -> tuple[object, ...]:
    axes, ellipses, lattices = [], [], []
    for order, one in enumerate(elements, 1):
        tail = (
            math.nan if one.confidence is None else float(one.confidence),
            float(one.ambiguous),
            float(order),
        )
        if isinstance(one, Axis):
            axes.append((*one.start, *one.end, *tail))
        elif isinstance(one, Ellipse):
            ellipses.append((*one.centre, *one.semi_axes, one.angle_degrees, one.fold, *one.middle, *tail))
        elif isinstance(one, Lattice):
            basis = (_rows([vector], 2) for vector in summary(one)[:3])
            vertices = _rows([(v.row, v.column, v.x, v.y, v.pinned) for v in one.vertices], 5)
            lattices.append((one.kind, *basis, vertices, _rows(one.erased, 2), *tail))
    annotated = bool(elements or (sample.document and sample.document.answer))
    about = (image, _rows([(sample.width, sample.height)], 2), annotated, sample.unvalidated)
    return (*about, _rows(axes, 7), _rows(ellipses, 11), _struct_array(lattices, _LATTICE_FIELDS))


def entries(images: Images, file: str, variables: Record, report: Report) -> list[Entry]:
    if _scalar(variables, "truthmark_version", VERSION) != VERSION:
        raise InputError("This is another version of the layout. Update Truthmark to read it.")
    listing = Listing[tuple[int, Record]](images, file)
    for at, record in enumerate(structs(variables.get("symmetry"), "symmetry"), 1):
        report.progress.check()
        try:
            size = matrix(record.get("size", np.zeros(0)), "size", 2)[:1].tolist()
            item = listing.item(name_of(record.get("name"), "name"))
        except InputError as error:
            report.error(file, f"In symmetry({at}): {error.message}")
            continue
        if size and any(stated := stated_size(*size[0])):
            item.size = stated
        item.rows.append((at, record))
    return listing.entries(_read_records)


def _scalar(record: Record, name: str, default: float) -> float:
    value = record.get(name, np.zeros(0))
    if not isinstance(value, np.ndarray) or value.size > 1:
        raise InputError(f"{name} must be one number.")
    return float(value.item()) if value.size else default


def _read_records(records: list[tuple[int, Record]], found: Gathering) -> None:
    ordered: list[tuple[float, Symmetry]] = []
    for at, record in records:
        for what, make in _makers(record, f"symmetry({at})", found):
            try:
                element, (confidence, ambiguous, order) = make()
                stated = None if math.isnan(confidence) else number(confidence, "The confidence")
                element = replace(element, confidence=stated, ambiguous=bool(number(ambiguous, "ambiguous")))
                ordered.append((number(order, "The order"), element))
            except InputError as error:
                found.skip(found.where, InputError(f"In {what}: {error.message}"))
        if isinstance(state := record.get("unvalidated"), str):
            found.mark_unvalidated(state)
    for _, element in sorted(ordered, key=lambda pair: pair[0]):
        found.add(replace(element, id=found.next_id))
    found.annotated = bool(ordered) or any(_scalar(record, "annotated", 1) for _, record in records)


# An element, and its confidence, ambiguous flag and order.
Made: TypeAlias = tuple[Symmetry, Sequence[float]]


def _makers(record: Record, what: str, found: Gathering) -> Iterator[tuple[str, Callable[[], Made]]]:
    none = np.zeros(0)
    axes = matrix(record.get("axes", none), f"{what}.axes", 7)
    ellipses = matrix(record.get("ellipses", none), f"{what}.ellipses", 11)
    lattices = structs(record.get("lattices", none), f"{what}.lattices")
    found.expect(len(axes) + len(ellipses) + len(lattices))
    for at, row in enumerate(axes.tolist(), 1):
        yield f"{what}.axes, row {at}", partial(_axis, row)
    for at, row in enumerate(ellipses.tolist(), 1):
        yield f"{what}.ellipses, row {at}", partial(_ellipse, row)
    for at, lattice in enumerate(lattices, 1):
        found.report.progress.check()
        yield f"{what}.lattices({at})", partial(_lattice, lattice)


def _axis(row: list[float]) -> Made:
    return values.axis(row[:4], ""), row[4:]


def _ellipse(row: list[float]) -> Made:
    centre, middle = values.point(row[0], row[1], "the centre"), values.point(row[6], row[7], "the middle")
    semi_axes, angle = values.semi_axes(row[2], row[3]), number(row[4], "The angle")
    return Ellipse(centre, middle, semi_axes, angle, values.fold(row[5]), id=""), row[8:]


def _lattice(record: Record) -> Made:
    kind = record.get("kind", "lattice")
    if not isinstance(kind, str) or kind not in ("lattice", "frieze"):
        raise InputError("kind must be “lattice” or “frieze”.")
    rows, holes = (
        matrix(record.get("vertices"), "vertices", 5),
        matrix(record.get("erased", np.zeros(0)), "erased", 2),
    )
    values.check_vertex_count(max(len(rows), len(holes)))
    vertices = values.distinct([values.vertex(row, pinned=bool(row[4])) for row in rows.tolist()])
    erased = tuple((whole_number(r, "The row"), whole_number(c, "The column")) for r, c in holes.tolist())
    tail = (
        _scalar(record, "confidence", math.nan),
        _scalar(record, "ambiguous", 0),
        _scalar(record, "order", 0),
    )
    return (Frieze if kind == "frieze" else Lattice)(vertices, erased, id=""), tail
