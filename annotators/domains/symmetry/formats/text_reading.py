"""Symmetry text and axis lists: which files they are, and which image each line is about."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Final

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.assembly import Entry
from annotators.core.files.decoding import decode_text, filled_lines, has_more_lines, shortened, whole_number
from annotators.core.files.tree import Tree
from annotators.core.formats import ReadOptions
from annotators.core.images import IMAGE_SUFFIXES
from annotators.core.report import Report
from annotators.core.samples import Collection
from annotators.domains.symmetry.formats.listing import Images, Listed, Listing, collected
from annotators.domains.symmetry.formats.text_lines import FIELDS, Line, fields_of, read_lines

SIGNATURE: Final = "# Truthmark symmetry-text"
VERSION: Final = 1

_SIZES: Final = "height_width.txt"
_LONGEST_LINE: Final = 10_000
# Room for the most elements and the most vertices together.
_MOST_LINES_OF_IMAGE: Final = 750_000
_MAX_FAULTS: Final = 1_000
_NUMBER: Final = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_NAME: Final = re.compile(r'\s*(?:"((?:[^"]|"")*)"|([^\s"]\S*))(?:\s+|$)')
_OWN: Final = re.compile(
    rf"(?:axis|cent(?:re|er)|ellipse|lattice|frieze|size|vertex|erased)\s+{_NUMBER}[\s,]+{_NUMBER}|nothing\s*$",
    re.IGNORECASE,
)
_LISTED: Final = re.compile(rf"{_NUMBER} ?, ?{_NUMBER}\s+{_NUMBER} ?, ?{_NUMBER}(?:\s+{_NUMBER})?\s*$")
_PAIRS: Final = re.compile(r"([^\s,]+) ?, ?([^\s,]+)\s+([^\s,]+) ?, ?([^\s,]+)((?:\s+\S+)*)$")
_NAMELESS: Final = re.compile(rf"\s*{_NUMBER}(?:\s*,\s*{_NUMBER}){{3,4}}\s*$")
_COMMENT: Final = re.compile(r"\s#.*")
_VERSION: Final = re.compile(rf"{SIGNATURE} ([0-9]{{1,6}})")


def detect(tree: Tree) -> bool:
    return any(_is_ours(tree, file) for file in tree.with_suffix(".txt"))


def read(tree: Tree, options: ReadOptions, report: Report) -> Collection:
    if tree.only:
        files = [] if tree.is_image(tree.only) else [tree.only]
    else:
        files = [file for file in tree.with_suffix(".txt") if _is_ours(tree, file)]
        files = files or [file for file in tree.with_suffix(".txt", ".csv") if _is_nameless(tree.start(file))]
    return collected(tree, files, partial(_entries, Images(tree, report), report), options, report)


def _content(text: str) -> Iterator[tuple[int, str]]:
    for number, line in filled_lines(text):
        if (line := line.strip()).strip(",;") and not line.startswith("#"):
            yield number, line


def _first_lines(start: str) -> list[str]:
    return [line[:500] for _, line in islice(_content(start.replace("\r", "\n")), 20)]


def _is_ours(tree: Tree, file: str) -> bool:
    start = tree.start(file)
    if start.lstrip().startswith(SIGNATURE):
        return True
    lines = _first_lines(start)
    rests = [line[name.end() :] for line in lines if (name := _NAME.match(line))]
    fitting = [rest for rest in rests if _OWN.match(rest) or _LISTED.match(rest)]
    if 2 * len(fitting) >= len(lines) and any(rest.lower() != "nothing" for rest in fitting):
        return True
    if lines and all(_says_nothing(tree, line) for line in lines):
        return True
    # Four numbers are as often a box, so only the name tells.
    return names.base_of(file).lower().startswith("label_ref") and _is_nameless(start)


def _says_nothing(tree: Tree, line: str) -> bool:
    """A list of words has a tab before its "nothing", and a transcription has no image's name before it."""
    name = _NAME.match(line)
    if name is None or "\t" in line or line[name.end() :].lower() != "nothing":
        return False
    stated = name[1] or name[2] or ""
    stem = names.folded(names.base_of(stated))
    return names.suffix_of(stated) in IMAGE_SUFFIXES or any(
        names.folded(names.stem_of(image)) == stem for image in tree.images
    )


def _is_nameless(start: str) -> bool:
    lines = _first_lines(start)
    return bool(lines) and 2 * sum(bool(_NAMELESS.match(line)) for line in lines) >= len(lines)


def _entries(images: Images, report: Report, file: str) -> list[Entry]:
    text = decode_text(images.tree.read(file), file, report)
    if (version := _VERSION.match(text.lstrip())) and int(version[1]) > VERSION:
        raise InputError(f"This is version {version[1]} of the format. Update Truthmark to read it.")
    listing = Listing[Line](images, file)
    if _is_nameless(text[:16_384]):
        if has_more_lines(text, _MOST_LINES_OF_IMAGE):
            raise InputError(f"The file has more than {_MOST_LINES_OF_IMAGE:,} lines, which is the limit.")
        _read_nameless(images, listing, list(_content(text)), report)
        return listing.entries(read_lines)
    in_order: list[Listed[Line] | None] = []
    faults = 0
    for number, content in _content(text):
        report.progress.check()
        item = None
        try:
            stated, rest = _name_and_rest(content)
            item = listing.item(stated)
            _take(item, _line(number, rest))
        except InputError as error:
            report.error(f"{file}:{number}", error.message)
            if item:
                item.rows.append(Line(number, "", []))
            if (faults := faults + 1) >= _MAX_FAULTS:
                raise InputError(f"Not read: {_MAX_FAULTS:,} lines or more are faulty.") from error
        if item and len(item.rows) > _MOST_LINES_OF_IMAGE:
            raise InputError(f"{item.name} has more than {_MOST_LINES_OF_IMAGE:,} lines, which is the limit.")
        in_order.append(item)
    if not in_order:
        report.warn(file, "The file lists no images.")
    _read_sizes(images.tree, file, in_order, report)
    return listing.entries(read_lines)


def _name_and_rest(content: str) -> tuple[str, str]:
    if len(content) > _LONGEST_LINE:
        raise InputError(f"The line has more than {_LONGEST_LINE:,} letters, which is the limit.")
    name = _NAME.match(content)
    if name is None:
        raise InputError("The quotes around the image's name are not closed, or no space follows them.")
    stated = name[2] or name[1].replace('""', '"')
    return stated, _COMMENT.sub("", f" {content[name.end() :]}").strip()


def _line(number: int, rest: str) -> Line:
    first, *words = rest.split() or [""]
    kind = "centre" if first.lower() == "center" else first.lower()
    if kind in FIELDS:
        return Line(number, kind, words)
    if pairs := _PAIRS.match(rest):
        return Line(number, "axis", [*pairs.groups()[:4], *pairs[5].split()])
    found = f"“{shortened(first)}”" if first else "the end of the line"
    raise InputError(
        f"After the image's name comes {found}, not X1,Y1 X2,Y2 or one of: {', '.join(FIELDS)}. "
        "A name with spaces needs double quotes."
    )


def _take(item: Listed[Line], line: Line) -> None:
    if line.kind == "size" and (size := _size(*fields_of(line)[0])):
        if item.size not in (None, size):
            raise InputError("An earlier line gives this image another size.")
        item.size = size
    item.rows.append(line)


def _size(width: str, height: str) -> tuple[int, int] | None:
    size = whole_number(width, "The width"), whole_number(height, "The height")
    if size != (0, 0) and min(size) < 1:
        raise InputError("Width and height must be above 0, or both 0 if unknown.")
    return size if any(size) else None


def _read_sizes(tree: Tree, file: str, in_order: list[Listed[Line] | None], report: Report) -> None:
    """Line n of height_width.txt goes with line n of the list beside it."""
    sizes = tree.find(names.under(names.folder_of(file), _SIZES))
    if sizes is None or sizes == file or all(item is None or item.size for item in in_order):
        return
    tree.used.add(sizes)
    where, found = sizes, dict[str, tuple[int, int] | None]()
    try:
        lines = list(_content(decode_text(tree.read(sizes), sizes, report)))
        if len(lines) != len(in_order):
            raise InputError(f"It has {len(lines):,} lines, and the list has {len(in_order):,}.")
        for item, (number, content) in zip(in_order, lines, strict=True):
            where, words = f"{sizes}:{number}", content.replace(",", " ").split()
            if len(words) != 2:
                raise InputError("A line must hold the height and the width.")
            size = _size(words[1], words[0])
            if item and found.setdefault(item.name, size) != size:
                raise InputError(f"It gives {item.name} two sizes.")
    except InputError as error:
        report.warn(where, f"The sizes were not used for {file}. {error.message}")
        return
    for item in filter(None, in_order):
        item.size = item.size or found[item.name]


def _read_nameless(
    images: Images, listing: Listing[Line], lines: list[tuple[int, str]], report: Report
) -> None:
    """All lines are about the image with the file's name, or else line n is about the n-th image."""
    file, folder = listing.file, names.folder_of(listing.file)
    below = [image.removeprefix(names.under(folder, "")) for image in _images_of(images.tree, folder)]
    if twin := images.finder.twin(file):
        stated = ["../" * file.count("/") + twin.name] * len(lines)
    elif len(below) == len(lines):
        stated = below
        if below != sorted(below):
            report.warn(
                file, "The lines were paired with the images in natural order: 2 before 10, a before B."
            )
    else:
        raise InputError(
            f"The lines name no images, so there must be one image for each, or one with this file's name. "
            f"There are {len(lines):,} lines and {len(below):,} images."
        )
    for name, (number, content) in zip(stated, lines, strict=True):
        report.progress.check()
        listing.item(name).rows.append(
            Line(number, "axis", [word.strip() or "…" for word in content.split(",")])
        )


def _images_of(tree: Tree, folder: str) -> list[str]:
    beside = [image for image in tree.images if names.folder_of(image) == folder]
    return beside or [
        image
        for image in tree.images
        if names.folder_of(own := names.folder_of(image)) == folder
        and names.base_of(own).lower() in names.IMAGE_FOLDERS
    ]
