"""Reads ALTO, versions 1 to 4."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Final

from annotators.core.errors import InputError
from annotators.core.files.decoding import Node, number, parse_xml, shortened, stated_size, with_plain_tags
from annotators.core.files.gathering import Gathering
from annotators.core.files.tree import Tree
from annotators.core.formats import ReadOptions
from annotators.core.geometry import Matrix, Point, corners, enclose
from annotators.core.report import Report
from annotators.core.samples import Collection
from annotators.domains.boxes.formats.fields import UNVALIDATED
from annotators.domains.boxes.formats.layout_files import (
    Sheet,
    claim_xml,
    holds_xml,
    ranked,
    read_sheets,
)
from annotators.domains.boxes.formats.layout_notes import MADE_UP, OWN, Notes, parse_notes, values_in
from annotators.domains.boxes.formats.layout_parts import Part, add_parts, points_in
from annotators.domains.boxes.shapes import Level

_TIERS: Final[Mapping[str, Level]] = {
    "composedblock": "block",
    "textblock": "block",
    "textline": "line",
    "string": "word",
    "glyph": "glyph",
    "illustration": "",
    "graphicalelement": "",
}
_LABELS: Final = {"illustration": "image", "graphicalelement": "separator"}
_SIDES: Final = ("HPOS", "VPOS", "WIDTH", "HEIGHT")


@dataclass(frozen=True, slots=True)
class _File:
    unit: str
    # By the tag's id.
    classes: Mapping[str, str]
    # By the id of the element that they are about.
    notes: Mapping[str, Notes]
    ranks: Mapping[str, int]
    # Whether no line has a second String, as when eScriptorium writes each line as one.
    whole_lines: bool


def detect(tree: Tree) -> bool:
    return holds_xml(tree, "alto", ".alto")


def read(tree: Tree, options: ReadOptions, report: Report) -> Collection:
    return read_sheets(tree, claim_xml(tree, "alto", ".alto"), _sheets, options, report)


def _sheets(data: bytes, where: str, report: Report) -> list[Sheet]:
    root = with_plain_tags(parse_xml(data, where, report))
    if root.tag != "alto":
        raise InputError("This is not ALTO, which starts with <alto>.", where)
    unit = (root.findtext("description/measurementunit") or "").strip().lower()
    if unit not in ("", "pixel", "mm10", "inch1200"):
        raise InputError(f"The unit is “{shortened(unit)}”, not pixel, mm10 or inch1200.", where)
    tags = root.findall("tags/*")
    order = dict.fromkeys(n for ref in root.iterfind("readingorder//*") for n in ref.get("REF", "").split())
    file = _File(
        unit,
        {tag.get("ID", ""): tag.get("LABEL", "").strip() for tag in tags if tag.get("TYPE") != OWN},
        {t.get("LABEL", ""): parse_notes(t.get("DESCRIPTION", "")) for t in tags if t.get("TYPE") == OWN},
        {name: at for at, name in enumerate(order)},
        all(len(line.findall("string")) < 2 for line in root.iter("textline")),
    )
    image = (root.findtext("description/sourceimageinformation/filename") or "").strip()
    return [
        Sheet(
            image,
            stated_size(page.get("WIDTH"), page.get("HEIGHT")),
            partial(_read_page, page, file),
            int(stated) if (stated := page.get("PHYSICAL_IMG_NR", "")[:9]).isdecimal() else None,
            in_pixels=unit == "pixel",
        )
        for page in root.iterfind("layout/page")
    ]


def _read_page(node: Node, file: _File, found: Gathering) -> None:
    found.expect(sum(1 for _ in node.iter(*_TIERS)))
    notes = file.notes.get(node.get("ID", ""), {})
    found.mark_unvalidated(notes.get(OWN, {}).get(UNVALIDATED))
    found.properties = values_in(notes)
    if node.find(".//alternative") is not None or node.find(".//*[@SUBS_CONTENT]") is not None:
        found.note("Not read: other readings of a word, and the whole form of a hyphenated one.")
    if node.find(".//*[@STYLEREFS]") is not None:
        found.note("Not read: text styles.")
    scale = _scale(node, file.unit, found)
    page = Part("", found.where, parts=_parts(node, file, found))
    page.take_language(node.get("LANG"))
    add_parts(found, page, scale)


def _scale(page: Node, unit: str, found: Gathering) -> Matrix | None:
    width, height = stated_size(page.get("WIDTH"), page.get("HEIGHT"))
    if unit == "pixel" or not (unit or width):
        return None
    if not width:
        raise InputError(f"The unit is {unit}, and <Page> has no WIDTH and HEIGHT to turn it into pixels by.")
    if (found.width, found.height) in ((width, height), (0, 0)):
        if unit:
            found.note(
                f"The numbers were left in {unit}: only an image of another size can give their scale."
            )
        return None
    across, down = found.width / width, found.height / height
    if abs(across / down - 1) > 0.02:
        found.note("The page's proportions are not the image's: check where the shapes lie.")
    if not unit:
        found.note("The file states no unit, so the page was scaled to the image.")
    return Matrix(across, 0, 0, down, 0.0, 0.0)


def _members(parent: Node) -> Iterator[Node]:
    """The print space and the margins only sort a page's blocks."""
    for node in parent:
        if node.tag in _TIERS:
            yield node
        elif parent.tag == "page":
            yield from _members(node)


def _parts(parent: Node, file: _File, found: Gathering) -> list[Part]:
    parts = []
    for node in ranked(_members(parent), file.ranks, "ID"):
        found.report.progress.check()
        where = f"{found.where}:{node.sourceline}"
        part = Part(_TIERS[node.tag], where, node.get("ID", ""), parts=_parts(node, file, found))
        try:
            _fill(part, node, file, found)
        except InputError as error:
            found.skip(where, error)
            parts += part.hand_down()
            continue
        # Tesseract puts a ComposedBlock without a type round every paragraph.
        only_groups = node.tag == "composedblock" and part.parts and not part.label
        parts += part.hand_down() if only_groups else [part]
    return parts


def _fill(part: Part, node: Node, file: _File, found: Gathering) -> None:
    classes = [file.classes[name] for name in node.get("TAGREFS", "").split() if file.classes.get(name)]
    if len(classes) > 1:
        found.note("Not read: an element's further tags. The first became its label.")
    part.label = classes[0] if classes else node.get("TYPE", "").strip() or _LABELS.get(node.tag, "")
    box = _box(node)
    polygon = node.find("shape/polygon")
    part.outline = (() if polygon is None else points_in(polygon.get("POINTS", ""), "POINTS")) or box
    part.baseline = _baseline(node.get("BASELINE", ""), part.outline)
    part.text = node.get("CONTENT", "")
    if node.tag == "string" and (after := node.getnext()) is not None and after.tag == "hyp":
        part.text += "" if part.text.endswith(hyphen := after.get("CONTENT", "-")) else hyphen
    part.take_language(node.get("LANG") or node.get("language"))
    part.take_direction(node.get("BASEDIRECTION"), found)
    part.take_confidence(node.get("WC") or node.get("GC"), "The confidence")
    notes = file.notes.get(part.id, {})
    part.take_notes(notes)
    how = notes.get(OWN, {}).get("text")
    if len(part.parts) == 1 and _only_carries_text(part.parts[0], node, box, file):
        carrier = part.parts.pop()
        part.text, part.fields = part.text or carrier.text, carrier.fields | part.fields
    elif node.tag == "textline":
        spaced = _spaced(node)
        if how == "own" or (node.find("sp") is not None and spaced.split() != part.text_of_parts.split()):
            part.text = spaced
    elif how == "own":
        part.text = part.text_of_parts
    elif how == "parts" and part.text == part.text_of_parts:
        part.text = ""


def _only_carries_text(part: Part, parent: Node, box: tuple[Point, ...], file: _File) -> bool:
    if part.parts or part.id.startswith(MADE_UP):
        return not part.parts
    string = parent.find("string")
    if string is None or part.label or _box(string) not in ((), box):
        return False
    # An export marks a word that fills its line and could be taken for it.
    return part.id not in file.notes and (" " in part.text.strip() or (file.whole_lines and not part.id))


def _spaced(line: Node) -> str:
    text = ""
    for node in line:
        content = " " if node.tag == "sp" else node.get("CONTENT", "")
        text += "" if node.tag == "hyp" and text.endswith(content) else content
    return text


def _box(node: Node) -> tuple[Point, ...]:
    if not any(node.get(side) for side in _SIDES[2:]):
        return ()
    x, y, width, height = (number(node.get(side), side) for side in _SIDES)
    # Sums of decimals would otherwise end in noise.
    return corners(enclose([(x, y), (round(x + width, 6), round(y + height, 6))]))


def _baseline(stated: str, outline: tuple[Point, ...]) -> tuple[Point, ...]:
    if len(stated.replace(",", " ").split()) != 1:
        return points_in(stated, "BASELINE")
    # Before version 4.2 it was one height.
    y = number(stated, "BASELINE")
    return ((min(outline)[0], y), (max(outline)[0], y)) if outline else ()
