"""The axes in the MAT files of published sets. They count pixels from 1."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from annotators.core.errors import InputError
from annotators.core.files.assembly import Entry
from annotators.core.files.gathering import Gathering
from annotators.core.files.lookup import expected_image
from annotators.core.report import Report
from annotators.domains.symmetry.formats import values
from annotators.domains.symmetry.formats.listing import Images, Listing
from annotators.domains.symmetry.formats.mat_arrays import Array, Cells, Structs

# An array of axes, and how MATLAB would address it.
Block: TypeAlias = tuple[str, Array]


def matrix(array: Array, what: str, *columns: int) -> NDArray[Any]:
    if not isinstance(array, np.ndarray) or (array.size and array.shape[1] not in columns):
        raise InputError(f"{what} must be a matrix with {' or '.join(map(str, columns))} columns.")
    return array


def structs(array: Array, what: str) -> list[dict[str, Array]]:
    if isinstance(array, np.ndarray) and not array.size:
        return []
    if not isinstance(array, Structs):
        raise InputError(f"{what} must be a struct array.")
    return array.items


def name_of(array: Array, what: str) -> str:
    if isinstance(array, Cells) and len(array.items) == 1:
        array = array.items[0]
    if not isinstance(array, str):
        raise InputError(f"{what} must be the name of an image.")
    return array


def entries(images: Images, file: str, variables: Mapping[str, Array], report: Report) -> list[Entry]:
    layouts = {"gtS" if name == "gtM" else name for name in variables} - {"symmetry"}
    if len(layouts) > 1:
        raise InputError(
            f"The file holds both {' and '.join(sorted(layouts))}. Save each in a file of its own."
        )
    if layouts & {"segments", "img_detected_refs"}:
        read = partial(_read_blocks, _of_one_image(variables))
        return [Entry(file, images.finder.for_file(file), expected_image(file, "", ""), read)]
    listing = Listing[Block](images, file)
    for name, (what, axes) in _named(variables, file, report):
        report.progress.check()
        try:
            listing.item(name_of(name, f"The name for {what}").strip(" \0")).rows.append((what, axes))
        except InputError as error:
            report.error(file, error.message)
    return listing.entries(_read_blocks)


def _of_one_image(variables: Mapping[str, Array]) -> list[Block]:
    if "img_detected_refs" in variables:
        return [("img_detected_refs", variables["img_detected_refs"])]
    cells = variables["segments"]
    if isinstance(cells, np.ndarray) and not cells.size:
        return []
    if not isinstance(cells, Cells):
        raise InputError("segments must be a cell array of [x1 y1; x2 y2].")
    return [
        (
            f"segments{{{at}}}",
            one.reshape(1, 4) if isinstance(one, np.ndarray) and one.shape == (2, 2) else one,
        )
        for at, one in enumerate(cells.items, 1)
    ]


def _named(variables: Mapping[str, Array], file: str, report: Report) -> Iterator[tuple[Array, Block]]:
    if "new_cell_GT" in variables:
        cells = variables["new_cell_GT"]
        if not isinstance(cells, Cells) or len(cells.items) != 2 * cells.rows:
            raise InputError("new_cell_GT must be a cell array with two columns: names and axes.")
        for at in range(cells.rows):
            yield cells.items[at], (f"new_cell_GT{{{at + 1},2}}", cells.items[cells.rows + at])
    elif "gt" in variables:
        for at, record in enumerate(structs(variables["gt"], "gt"), 1):
            if not record.keys() >= {"name", "ax"}:
                raise InputError("gt must have the fields “name” and “ax”.")
            yield record["name"], (f"gt({at}).ax", record["ax"])
    else:
        single, multiple = (list(_test_set(variables, name)) for name in ("gtS", "gtM"))
        both = {name for name, _ in single} & {name for name, _ in multiple}
        if both:
            report.warn(file, "Names that are in both gtS and gtM were put under single/ and multiple/.")
        for folder, rows in (("single", single), ("multiple", multiple)):
            yield from ((f"{folder}/{name}" if name in both else name, block) for name, block in rows)


def _test_set(variables: Mapping[str, Array], what: str) -> Iterator[tuple[str, Block]]:
    """The names of the two fields are not known."""
    for record in structs(variables[what], what) if what in variables else ():
        names = next((one.items for one in record.values() if isinstance(one, Cells)), None)
        axes = next((one for one in record.values() if isinstance(one, np.ndarray)), None)
        if names is None or axes is None or len(names) != len(axes):
            raise InputError(f"{what} must hold a cell array of names, and a matrix with one row for each.")
        for at, name in enumerate(names):
            where = f"row {at + 1} of {what}"
            yield name_of(name, f"The name in {where}").strip(" \0"), (where, axes[at : at + 1])


def _read_blocks(blocks: list[Block], found: Gathering) -> None:
    for what, array in blocks:
        try:
            rows = matrix(array, what, 4, 5)
        except InputError as error:
            found.skip(found.where, error)
            continue
        found.expect(len(found.elements) + len(rows))
        for at, row in enumerate(rows.tolist(), 1):
            try:
                found.add(values.axis(row, found.next_id, values.MATLAB_SHIFT))
            except InputError as error:
                place = f"{what}, row {at}" if len(rows) > 1 else what
                found.skip(found.where, InputError(f"In {place}: {error.message}"))
