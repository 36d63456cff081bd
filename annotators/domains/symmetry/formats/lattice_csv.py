"""The results of Park's lattice detector: a folder of matrices, named like the image beside it."""

from functools import partial
from typing import Final

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.assembly import Entry
from annotators.core.files.companions import LATTICE_FILES
from annotators.core.files.decoding import decode_text, number, shortened
from annotators.core.files.gathering import Gathering
from annotators.core.files.lookup import Match
from annotators.core.files.tree import Tree
from annotators.core.formats import ReadOptions
from annotators.core.report import Report
from annotators.core.samples import Collection
from annotators.domains.symmetry.formats import values
from annotators.domains.symmetry.formats.listing import Images, collected
from annotators.domains.symmetry.lattice import Lattice, Vertex

# The detector's first proposal, which the vertices supersede.
_PROPOSAL: Final = ("t1.csv", "t2.csv")
_BORDER: Final = 100
_MAX_BYTES: Final = 20_000_000


def _folders(tree: Tree) -> dict[str, str]:
    """Each with one of its matrices."""
    files = (file for file in tree.with_suffix(".csv") if names.base_of(file).lower() in LATTICE_FILES)
    return {names.folder_of(file): file for file in files}


def detect(tree: Tree) -> bool:
    return any(
        sum(tree.find(names.under(folder, name)) is not None for name in LATTICE_FILES) > 1
        for folder in _folders(tree)
    )


def read(tree: Tree, options: ReadOptions, report: Report) -> Collection:
    return collected(tree, _folders(tree).values(), partial(_entries, Images(tree, report)), options, report)


def _entries(images: Images, file: str) -> list[Entry]:
    tree, folder = images.tree, names.folder_of(file)
    present = {name: tree.find(names.under(folder, name)) for name in (*LATTICE_FILES, *_PROPOSAL)}
    tree.used.update(filter(None, present.values()))
    if missing := [name for name in LATTICE_FILES if not present[name]]:
        raise InputError(f"The lattice cannot be read without {' and '.join(missing)}.", folder or tree.title)
    image, name = images.named(folder, names.base_of(folder) or tree.title)
    if not folder and image is None and len(tree.images) == 1:
        image = Match(tree.images[0], sure=False)
    files = [present[name] or name for name in LATTICE_FILES]
    return [Entry(files[0], image, name, partial(_read_folder, tree, files), companions=tuple(files))]


def _matrix(tree: Tree, file: str, report: Report) -> list[tuple[int, list[str]]]:
    text = decode_text(tree.read(file, _MAX_BYTES), file, report)
    mark = next((mark for mark in ";\t," if mark in text), None)
    rows = [
        (at, [cell.strip().strip('"') for cell in line.strip().rstrip(";,").split(mark)])
        for at, line in enumerate(text.split("\n"), 1)
        if line.strip(' \t;,"') and not line.lower().startswith(("#", "sep="))
    ]
    if not rows:
        raise InputError("The file is empty.", file)
    for at, row in rows:
        if len(row) != len(rows[0][1]):
            raise InputError(
                f"This row has {len(row)} values, and the first {len(rows[0][1])}.", f"{file}:{at}"
            )
    return rows


def _read_folder(tree: Tree, files: list[str], found: Gathering) -> None:
    xs, ys, good = (_matrix(tree, file, found.report) for file in files)
    shapes = [f"{len(rows)} × {len(rows[0][1])}" for rows in (xs, ys, good)]
    if len(set(shapes)) > 1:
        sizes = ", ".join(f"{name} is {shape}" for name, shape in zip(LATTICE_FILES, shapes, strict=True))
        raise InputError(f"The matrices must have one size, but {sizes}.")
    vertices = []
    for row, (line, flags) in enumerate(good):
        found.report.progress.check()
        for column, flag in enumerate(flags):
            if flag != "0" and _is_good(flag, f"{files[2]}:{line}"):
                x, y = _position(xs[row], column, files[0]), _position(ys[row], column, files[1])
                vertices.append(Vertex(row, column, x, y))
                values.check_vertex_count(len(vertices))
    if vertices:
        found.add(Lattice(tuple(vertices), id=found.next_id))


def _is_good(flag: str, where: str) -> bool:
    try:
        return {0.0: False, 1.0: True}[number(flag, "")]
    except (InputError, KeyError) as error:
        raise InputError(f"“{shortened(flag)}” is neither 0 nor 1.", where) from error


def _position(row: tuple[int, list[str]], column: int, file: str) -> float:
    try:
        return round(number(row[1][column], f"Value {column + 1}") - _BORDER + values.MATLAB_SHIFT, 10)
    except InputError as error:
        raise InputError(error.message, f"{file}:{row[0]}") from error
