"""Reads PAGE XML of any version: one file for each image."""

import math
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Final

from annotators.core.errors import InputError
from annotators.core.files.decoding import Node, number, parse_xml, stated_size, with_plain_tags
from annotators.core.files.gathering import Gathering
from annotators.core.files.tree import Tree
from annotators.core.formats import ReadOptions
from annotators.core.geometry import Point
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
from annotators.domains.boxes.formats.layout_names import REGIONS, script_code
from annotators.domains.boxes.formats.layout_notes import ATTRIBUTES, OWN, parse_notes, values_in
from annotators.domains.boxes.formats.layout_parts import Part, add_parts, points_in
from annotators.domains.boxes.shapes import Level

# Transkribus adds TableCell.
_TIERS: Final[Mapping[str, Level]] = {
    **dict.fromkeys(("textregion", "tableregion", "tablecell"), "block"),
    "textline": "line",
    "word": "word",
    "glyph": "glyph",
}
_KINDS: Final = {tag.lower(): label for label, tag in REGIONS.items()}
_KNOWN_NOTES: Final = {OWN, ATTRIBUTES, "readingOrder", "structure", "language"}
_UNREAD: Final = {
    "border": "the page's border and print space",
    "printspace": "the page's border and print space",
    "textstyle": "text styles",
    "alternativeimage": "alternative images",
    "graphemes": "the graphemes of glyphs",
    "relations": "relations between regions",
    "layers": "layers",
    "roles": "the rows and columns of tables",
    "tablecell": "the rows and columns of tables",
    "userdefined": "user-defined values",
    "labels": "labels from other models",
}


def detect(tree: Tree) -> bool:
    return holds_xml(tree, "pcgts", ".page")


def read(tree: Tree, options: ReadOptions, report: Report) -> Collection:
    return read_sheets(tree, claim_xml(tree, "pcgts", ".page"), _sheets, options, report)


def _sheets(data: bytes, file: str, report: Report) -> list[Sheet]:
    root = with_plain_tags(parse_xml(data, file, report))
    if root.tag != "pcgts":
        raise InputError("This is not PAGE XML, which starts with <PcGts>.", file)
    return [
        Sheet(
            page.get("imageFilename", "").strip(),
            stated_size(page.get("imageWidth"), page.get("imageHeight")),
            partial(_read_page, page),
        )
        for page in root.iterfind("page")
    ]


def _read_page(node: Node, found: Gathering) -> None:
    found.expect(sum(map(_is_part, node.iter())))
    notes = parse_notes(node.get("custom", ""))
    found.mark_unvalidated(notes.get(OWN, {}).get(UNVALIDATED))
    found.properties = values_in(notes)
    for what in dict.fromkeys(_UNREAD[one.tag] for one in node.iter(*_UNREAD)):
        found.note(f"Not read: {what}.")
    order = dict.fromkeys(name for group in node.iterfind("readingorder") for name in _order(group, found))
    page = Part("", found.where, parts=_parts(node, {name: at for at, name in enumerate(order)}, found))
    page.take_language(node.get("primaryLanguage"))
    page.take_direction(node.get("readingDirection"), found)
    if script := node.get("primaryScript"):
        found.properties["script"] = script_code(script)
    add_parts(found, page)


def _is_part(node: Node) -> bool:
    return node.tag in _TIERS or node.tag.endswith("region")


def _index(node: Node, found: Gathering) -> float:
    try:
        return number(node.get("index"), "The index") if node.get("index") else math.inf
    except InputError as error:
        raise InputError(error.message, f"{found.where}:{node.sourceline}") from error


def _order(group: Node, found: Gathering) -> Iterator[str]:
    if name := group.get("regionRef"):
        yield name
    for member in sorted(group, key=lambda member: _index(member, found)):
        yield from _order(member, found)


def _parts(parent: Node, ranks: Mapping[str, int], found: Gathering) -> list[Part]:
    nodes = list(filter(_is_part, parent))
    if all(node.get("index", "").isdecimal() for node in nodes):
        nodes.sort(key=lambda node: _index(node, found))
    parts = []
    for node in ranked(nodes, ranks, "id"):
        found.report.progress.check()
        where = f"{found.where}:{node.sourceline}"
        part = Part(_TIERS.get(node.tag, ""), where, node.get("id", ""), parts=_parts(node, ranks, found))
        try:
            _fill(part, node, found)
            parts.append(part)
        except InputError as error:
            found.skip(where, error)
            parts += part.hand_down()
    return parts


def _fill(part: Part, node: Node, found: Gathering) -> None:
    notes = parse_notes(node.get("custom", ""))
    if notes.keys() - _KNOWN_NOTES:
        found.note("Not read: other programs' entries in “custom”, such as styles and tagged names.")
    part.outline = _points(node.find("coords"), "<Coords>")
    part.baseline = _points(node.find("baseline"), "<Baseline>")
    kind = _KINDS.get(node.tag, "")
    own_class = notes.get("structure", {}).get("type", "").strip() or node.get("type", "").strip()
    part.label = own_class or kind or part.tier or node.tag.removesuffix("region") or "unknown"
    if kind and kind != part.label:
        part.attributes["region"] = kind
    if script := node.get("primaryScript") or node.get("script"):
        part.attributes["script"] = script_code(script)
    language = node.get("primaryLanguage") or node.get("language") or notes.get("language", {}).get("type")
    part.take_language(language)
    part.take_direction(node.get("readingDirection"), found)
    _take_text(part, node, found)
    part.take_notes(notes)
    # An export fills in a parent's text from its parts. If it has been changed since, it is the parent's own.
    if notes.get(OWN, {}).get("text") == "parts" and part.text == part.text_of_parts:
        part.text = ""


def _take_text(part: Part, node: Node, found: Gathering) -> None:
    readings = node.findall("textequiv")
    if not readings:
        return
    main = min(readings, key=lambda reading: _index(reading, found))
    unicode, plain = main.find("unicode"), main.findtext("plaintext") or ""
    part.text = plain if unicode is None else "".join(map(str, unicode.itertext()))
    part.take_confidence(main.get("conf"), "The confidence")
    if plain.strip() and not part.text:
        found.note("Not read: a <PlainText> beside an empty <Unicode>.")
    if len(readings) > 1:
        found.note("Not read: further readings of a text. The one with the lowest index was kept.")


def _points(node: Node | None, what: str) -> tuple[Point, ...]:
    if node is None:
        return ()
    # Until 2010 each point was an element.
    listed = tuple((number(p.get("x"), "A point's x"), number(p.get("y"), "A point's y")) for p in node)
    return listed or points_in(node.get("points", ""), what)
