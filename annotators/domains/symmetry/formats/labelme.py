"""The lines of labelme files, as axes."""

from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from msgspec.structs import replace

from annotators.core.errors import InputError
from annotators.core.files.assembly import Entry, Samples, skim_entries
from annotators.core.files.decoding import number, shortened, stated_size
from annotators.core.files.gathering import Gathering
from annotators.core.files.labelme import embedded, is_labelme, parse
from annotators.core.files.lookup import ImageFinder, expected_image
from annotators.core.files.tree import Tree
from annotators.core.formats import ReadOptions
from annotators.core.report import Report
from annotators.core.samples import Collection
from annotators.domains.symmetry.formats import values
from annotators.domains.symmetry.formats.listing import truth_first


def detect(tree: Tree) -> bool:
    return tree.holds(".json", is_labelme)


def read(tree: Tree, options: ReadOptions, report: Report) -> Collection:
    files = truth_first(tree.claim(".json", is_labelme))
    entries = skim_entries(tree, files, _skim, partial(_entries, tree, ImageFinder(tree, report)), report)
    samples = Samples(tree, entries, options, report, apart=True)
    return Collection("symmetry", samples, size=samples.size)


class _Facts(NamedTuple):
    image: str
    size: tuple[int, int]
    embeds: bool


def _skim(tree: Tree, file: str, report: Report) -> _Facts:
    content = parse(tree, file, report).value
    stated = path.strip() if isinstance(path := content.get("imagePath"), str) else ""
    size = stated_size(content.get("imageWidth"), content.get("imageHeight"))
    return _Facts(stated, size, bool(content.get("imageData")))


def _entries(tree: Tree, finder: ImageFinder, file: str, facts: _Facts) -> list[Entry]:
    stated, size, embeds = facts
    inner = partial(embedded, tree, file) if embeds else None
    image, name = finder.for_file(file, stated), expected_image(file, stated, "")
    return [Entry(file, image, name, partial(_read_file, tree), size if any(size) else None, inner)]


def _read_file(tree: Tree, found: Gathering) -> None:
    # The first pass over the file has reported on its encoding.
    parsed = parse(tree, found.where, Report())
    shapes = parsed.entries("shapes")
    found.expect(len(shapes))
    for index, shape in enumerate(shapes):
        found.report.progress.check()
        try:
            _read_shape(shape, found)
        except InputError as error:
            found.skip(parsed.place("shapes", index), InputError(f"Shape {index + 1}: {error.message}"))
    # A file of other shapes does not say that there is no symmetry.
    found.annotated = bool(found.elements) or not shapes


def _read_shape(shape: Any, found: Gathering) -> None:
    points = shape.get("points") if isinstance(shape, dict) else None
    if not isinstance(points, list) or not all(isinstance(one, list) and len(one) == 2 for one in points):
        raise InputError("It needs “points”, a list of [x, y].")
    kind = shortened(shape.get("shape_type") or ("polygon" if len(points) > 2 else "line")).strip().lower()
    if kind not in ("line", "linestrip"):
        found.note(f"Not read: a shape of the type “{kind}” is no axis.")
        return
    if len(points) < 2:
        raise InputError("A line needs two points.")
    found.expect(len(found.elements) + len(points) - 1)
    confidence = None if shape.get("score") is None else number(shape["score"], "The score")
    ambiguous = isinstance(flags := shape.get("flags"), dict) and flags.get("ambiguous") is True
    for axis in [values.axis((*start, *end), "") for start, end in pairwise(points)]:
        found.add(replace(axis, id=found.next_id, confidence=confidence, ambiguous=ambiguous))
    if shape.get("label"):
        found.note("An axis has no label, so that of the line was not kept.")
