"""MATLAB files. NumPy, SciPy and h5py are imported only when there is such a file."""

import re
from functools import partial
from typing import Final

from annotators.core.errors import InputError
from annotators.core.files.assembly import Entry
from annotators.core.files.output import Output
from annotators.core.files.tree import Tree
from annotators.core.formats import ReadOptions, WriteOptions
from annotators.core.report import Report
from annotators.core.samples import Collection
from annotators.domains.symmetry.formats.listing import Images, collected

VARIABLES: Final = (
    "truthmark_version",
    "symmetry",
    "new_cell_GT",
    "gt",
    "gtS",
    "gtM",
    "segments",
    "img_detected_refs",
)

_START_BYTES: Final = 262_144
# A set of another kind may have a MAT file for each of its many images.
_FILES_TRIED: Final = 200
_TELLING: Final = frozenset(VARIABLES) - {"gt", "symmetry", "segments"}
_TELLING_IN_HDF5: Final = re.compile(rf"\0(?:{'|'.join(sorted(_TELLING))}|segments|ax)\0".encode())


def detect(tree: Tree) -> bool:
    return any(file == tree.only or _is_ours(tree, file) for file in tree.with_suffix(".mat")[:_FILES_TRIED])


def read(tree: Tree, options: ReadOptions, report: Report) -> Collection:
    entries_of = partial(_entries, Images(tree, report), report)
    return collected(tree, tree.with_suffix(".mat"), entries_of, options, report)


def write(collection: Collection, output: Output, options: WriteOptions, report: Report) -> None:
    from annotators.domains.symmetry.formats import mat_own

    mat_own.write(collection, output, options, report)


def _is_hdf5(start: bytes) -> bool:
    return b"\x89HDF" in (start[:4], start[512:516])


def _is_ours(tree: Tree, file: str) -> bool:
    from annotators.domains.symmetry.formats import mat_v5

    start = tree.first_bytes(file, _START_BYTES)
    if _is_hdf5(start):
        return bool(_TELLING_IN_HDF5.search(start))
    found = mat_v5.beginnings(start)
    # Other sets use these two names too, but for a matrix or with other fields.
    return (
        not _TELLING.isdisjoint(found)
        or b"ax\0" in found.get("gt", b"")
        or mat_v5.is_cell(found.get("segments", b""))
    )


def _entries(images: Images, report: Report, file: str) -> list[Entry]:
    from annotators.domains.symmetry.formats import mat_layouts, mat_own, mat_v5, mat_v73
    from annotators.domains.symmetry.formats.mat_arrays import Budget

    data = images.tree.read(file)
    if not _is_hdf5(data) and data[126:128] not in (b"IM", b"MI"):
        raise InputError("This is not a MAT file of version 5 or later. Save it in MATLAB with -v7.")
    load = mat_v73.load if _is_hdf5(data) else mat_v5.load
    variables = load(data, VARIABLES, Budget(report.progress))
    if "truthmark_version" in variables:
        return mat_own.entries(images, file, variables, report)
    if variables.keys() - {"symmetry"}:
        return mat_layouts.entries(images, file, variables, report)
    known = ", ".join(VARIABLES[2:])
    message = f"The file has no variable that holds symmetries: {known}, or symmetry with truthmark_version."
    if file == images.tree.only:
        raise InputError(message)
    report.tally(file, f"Not read. {message}")
    return []
