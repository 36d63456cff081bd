"""Reads hOCR, which is HTML whose classes and titles describe a page. Nothing that it links is fetched."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Final

from lxml import etree

from annotators.core.errors import InputError
from annotators.core.files.decoding import Node, check_tag_count, decode_markup, number, stated_size
from annotators.core.files.gathering import Gathering
from annotators.core.files.tree import Tree
from annotators.core.formats import ReadOptions
from annotators.core.geometry import Point, corners, enclose, rounded
from annotators.core.limits import MAX_ATTRIBUTES, MAX_NESTING
from annotators.core.report import Report
from annotators.core.samples import Collection
from annotators.domains.boxes.formats.layout_files import Sheet, read_sheets
from annotators.domains.boxes.formats.layout_parts import Part, add_parts, points_in
from annotators.domains.boxes.shapes import Level

_SUFFIXES: Final = (".hocr", ".html", ".htm", ".xhtml")
_SIGN: Final = re.compile(r"""(class\s*=\s*["']?[\w ]{0,80}\bocr_page|name\s*=\s*["']?ocr-system)""", re.I)
_PROPERTY: Final = re.compile(r'(?:"[^"]*"|[^;])+')
# XHTML may close these at once, but to an HTML parser all that follows would be their text.
_EMPTY_TAG: Final = re.compile(r"<(title|script|style)\b[^<>]*/>", re.IGNORECASE)
_ATTRIBUTE: Final = r"""[\s/]*+[^\s/>][^\s/>=]*+(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+"""
# Its group is an attribute too many. The parser takes quadratic time over them.
_START_TAG: Final = re.compile(rf"<[A-Za-z][^\s/>]*+(?:{_ATTRIBUTE}){{0,{MAX_ATTRIBUTES}}}+({_ATTRIBUTE})?")
_SPACE: Final = re.compile(r"[ \t\n\f]+")
_TOO_DEEP: Final = etree.XPath(f"boolean({'/*' * (MAX_NESTING + 1)})")
_TIERS: Final[Mapping[str, Level]] = {
    **dict.fromkeys(("ocr_line", "ocrx_line"), "line"),
    **dict.fromkeys(("ocrx_word", "ocr_word"), "word"),
    **dict.fromkeys(("ocrx_cinfo", "ocr_cinfo", "ocr_glyph"), "glyph"),
    **dict.fromkeys(("ocr_photo", "ocr_image", "ocr_linedrawing", "ocr_separator", "ocr_noise"), ""),
}
_LABELS: Final = {"ocr_photo": "image", "ocr_linedrawing": "line drawing", "ocr_table": "table"}
# Tesseract uses these in place of ocr_line; by the standard they hold lines.
_LINES_OR_BLOCKS: Final = ("ocr_header", "ocr_footer", "ocr_caption", "ocr_textfloat")
_AREAS: Final = ("ocr_carea", "ocr_column", "ocrx_block")


def _files(tree: Tree) -> Iterator[str]:
    for file in tree.with_suffix(*_SUFFIXES, ".xml"):
        may_be = not file.lower().endswith(".xml") or "html" in tree.signs(file)
        if file.lower().endswith(".hocr") or (may_be and _SIGN.search(tree.start(file))):
            yield file


def detect(tree: Tree) -> bool:
    return any(_files(tree))


def read(tree: Tree, options: ReadOptions, report: Report) -> Collection:
    files = [tree.only] if tree.only and not tree.is_image(tree.only) else list(_files(tree))
    tree.used.update(files)
    return read_sheets(tree, files, _sheets, options, report)


def _parse(data: bytes, file: str, report: Report) -> Node:
    text = decode_markup(data, file, report)
    check_tag_count(text, file)
    if any(tag[1] for tag in _START_TAG.finditer(text)):
        raise InputError(f"A tag has more than {MAX_ATTRIBUTES:,} attributes, which is the limit.", file)
    if text.lstrip().startswith("<?xml") and "</html" not in text.lower():
        raise InputError("The file ends before </html>, so it is incomplete.", file)
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, huge_tree=True, remove_comments=True)
    try:
        root: Node | None = etree.fromstring(_EMPTY_TAG.sub("", text).encode(errors="replace"), parser)
    except etree.XMLSyntaxError:
        root = None
    if root is None:
        raise InputError("The file is empty.", file)
    if _TOO_DEEP(root):
        raise InputError(f"The file is nested more than {MAX_NESTING} deep, which is the limit.", file)
    etree.strip_elements(root, "script", "style", "del", with_tail=False)
    return root


def _sheets(data: bytes, file: str, report: Report) -> list[Sheet]:
    sheets = []
    for node in _parse(data, file, report).iter():
        if _kind(node) == "ocr_page":
            stated = _properties(node)
            image, index = stated.get("image", "").strip("\"'"), stated.get("ppageno", "")[:9]
            # Tesseract's names for an image that came through a pipe.
            image = "" if image in ("unknown", "stdin", "-") else image
            size = stated_size(*["", "", *stated.get("bbox", "").split()][-2:])
            sheets.append(
                Sheet(image, size, partial(_read_page, node), int(index) + 1 if index.isdecimal() else None)
            )
    if not sheets:
        raise InputError("This is not hOCR: no element has the class ocr_page.", file)
    return sheets


def _kind(node: Node) -> str:
    classes = node.get("class", "").lower().split() if isinstance(node.tag, str) else []
    return next((name for name in classes if name.startswith(("ocr_", "ocrx_"))), "")


def _properties(node: Node) -> dict[str, str]:
    pairs = (entry.split(None, 1) for entry in _PROPERTY.findall(node.get("title", "")))
    return {pair[0].lower(): pair[1].strip() for pair in pairs if len(pair) == 2}


def _read_page(node: Node, found: Gathering) -> None:
    found.expect(sum(bool(_kind(one)) for one in node.iterdescendants()))
    page = Part("", found.where, parts=_parts(node, found))
    page.take_language(node.get("lang") or node.get("xml:lang"))
    page.take_direction(node.get("dir"), found)
    if _loose_text(node).strip():
        found.note("Not read: text that is in no block, line or word.")
    add_parts(found, page)


def _parts(parent: Node, found: Gathering) -> list[Part]:
    parts = []
    for node in parent:
        found.report.progress.check()
        kind = _kind(node)
        if kind == "ocr_page" or _is_choice(node):
            continue
        within = _parts(node, found)
        if not kind:
            parts += within
            continue
        holds_lines = any(part.tier in ("block", "line") for part in within)
        tier = _TIERS.get(kind, "line" if kind in _LINES_OR_BLOCKS and not holds_lines else "block")
        label = _LABELS.get(kind) or ("" if tier else kind.removeprefix("ocr_"))
        part = Part(tier, f"{found.where}:{node.sourceline}", node.get("id", ""), label, parts=within)
        try:
            _fill(part, node, found)
        except InputError as error:
            found.skip(part.where, error)
            parts += part.hand_down()
            continue
        # The paragraphs are the blocks; an area round them would count each one twice.
        only_groups = kind in _AREAS and within and all(one.tier == "block" for one in within)
        parts += part.hand_down() if only_groups and not part.text else [part]
    return parts


def _is_choice(node: Node) -> bool:
    """Tesseract can list the characters that it also thought of. They have no place."""
    return _kind(node) == "ocrx_cinfo" and not {"bbox", "x_bboxes"} & _properties(node).keys()


def _fill(part: Part, node: Node, found: Gathering) -> None:
    stated = _properties(node)
    box = points_in(
        stated.get("bbox") or (stated.get("x_bboxes", "") if part.tier == "glyph" else ""), "bbox"
    )
    if "bbox" in stated and len(box) != 2:
        raise InputError("bbox needs four numbers.")
    part.outline = points_in(stated.get("poly", ""), "poly") or (corners(enclose(box)) if box else ())
    if box and "baseline" in stated and stated.get("textangle", "0") == "0":
        part.baseline = _baseline(stated["baseline"], box)
    part.take_confidence(stated.get("x_wconf") or stated.get("x_conf"), "The confidence", 100)
    part.take_language(node.get("lang") or node.get("xml:lang"))
    part.take_direction(node.get("dir"), found)
    if _loose_text(node).strip():
        part.text = _SPACE.sub(" ", _all_text(node)).strip(" ")
    elif part.tier == "word":
        part.text = part.text_of_parts


def _loose_text(node: Node) -> str:
    return (node.text or "") + "".join(("" if _kind(n) else _loose_text(n)) + (n.tail or "") for n in node)


def _all_text(node: Node) -> str:
    return (node.text or "") + "".join(("" if _is_choice(n) else _all_text(n)) + (n.tail or "") for n in node)


def _baseline(stated: str, box: tuple[Point, ...]) -> tuple[Point, ...]:
    """A slope and an offset from the box's bottom left corner. Of a curve, only these last terms count."""
    slope, offset = [0.0, *(number(word, "A number of the baseline") for word in stated.split())][-2:]
    x0, _, x1, y1 = enclose(box)
    return (rounded((x0, y1 + offset)), rounded((x1, y1 + offset + slope * (x1 - x0))))
