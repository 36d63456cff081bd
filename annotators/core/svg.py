"""SVG and VEC files as drawings that hold nothing but themselves. Only these ever reach the renderer."""

import base64
import io
import math
import re
from dataclasses import dataclass
from typing import Final
from urllib.parse import unquote

from lxml import etree
from PIL import Image

from annotators.core.errors import InputError
from annotators.core.files.decoding import Node, decode_markup, parse_xml_text, shortened
from annotators.core.limits import (
    MAX_DRAWING_BYTES,
    MAX_DRAWING_NESTING,
    MAX_DRAWING_PARTS,
    MAX_DRAWING_PIXELS,
    MAX_DRAWING_SIDE,
)
from annotators.core.report import Report
from annotators.core.vec import read_vec, svg_of

NAMESPACE: Final = "http://www.w3.org/2000/svg"
_SMALLEST_SIDE: Final = 16
_PIXELS_PER_UNIT: Final = {"": 1, "px": 1, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "pt": 4 / 3, "pc": 16}
_FONT_UNITS: Final = {"em": 16, "ex": 8}
_LENGTH: Final = re.compile(r"([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?)\s*([a-z]*)")
_NEVER_DRAWN: Final = frozenset({"script", "foreignObject", "metadata"})
_PICTURES: Final = frozenset({"image", "feImage"})
_EMBEDDED: Final = re.compile(r"data:[^,]{0,200};base64,", re.IGNORECASE)
_LINKED_PICTURE: Final = "A picture or part that the drawing links to is not shown. Embed it in the file."
_ODD_PICTURE: Final = "An embedded picture is not shown: it is damaged, or not PNG, JPEG, GIF or WebP."


@dataclass(frozen=True, slots=True)
class Drawing:
    # An <svg> element of a fixed size, without links, scripts or entities.
    markup: bytes
    # The item's pixels, and how many of them one of the element's takes.
    width: int
    height: int
    scale: float
    has_text: bool
    # What whoever imports it should know.
    notes: tuple[str, ...]


def vec_drawing(data: bytes) -> Drawing:
    return _drawing(etree.fromstring(svg_of(read_vec(data)), etree.XMLParser(huge_tree=True)))


def svg_drawing(data: bytes) -> Drawing:
    if len(data) > MAX_DRAWING_BYTES:
        raise InputError(f"The drawing has {len(data):,} bytes; the limit is {MAX_DRAWING_BYTES:,}.")
    try:
        root = parse_xml_text(decode_markup(data, "", Report()), "", MAX_DRAWING_NESTING)
    except InputError as error:
        line = error.where.lstrip(":")
        raise InputError(f"Line {line}: {error.message}" if line else error.message) from error
    if _name(root) != "svg":
        raise InputError("This is not an SVG drawing.")
    return _drawing(root)


def _drawing(root: Node) -> Drawing:
    width, height = _size(root)
    notes = _sanitise(root)
    _check_copies(root)
    for name in ("x", "y", "transform"):
        root.attrib.pop(name, "")
    root.attrib.update({"width": repr(width), "height": repr(height), "overflow": "visible"})
    scale = _scale(width, height)
    if scale != 1:
        how = "small" if scale > 1 else "large"
        notes.append(f"The drawing is too {how} in its own units, so they are multiplied by {scale:g}.")
    has_text = next(root.iter("{*}text"), None) is not None
    pixels = max(round(width * scale), 1), max(round(height * scale), 1)
    return Drawing(etree.tostring(root, encoding="utf-8"), *pixels, scale, has_text, tuple(notes))


def _name(node: Node) -> str:
    """Empty in another namespace. Many programs, SESYD's among them, write none at all."""
    namespace, _, name = str(node.tag).rpartition("}")
    return name if namespace[1:] in ("", NAMESPACE) else ""


def _size(root: Node) -> tuple[float, float]:
    width, height = _length(root, "width"), _length(root, "height")
    if width is None or height is None:
        try:
            _, _, across, down = map(float, root.get("viewBox", "").replace(",", " ").split())
        except ValueError as error:
            raise InputError(
                "The drawing has no size. Give it a width and a height, or a viewBox."
            ) from error
        if not (across > 0 and down > 0):
            raise InputError("The width and the height of the drawing's viewBox must be above 0.")
        factor = width / across if width is not None else height / down if height is not None else 1
        width, height = across * factor, down * factor
    if not all(1e-6 <= side <= 1e9 for side in (width, height)):
        raise InputError(f"The drawing's size is {width:g} × {height:g}; a side must be from 1e-6 to 1e9.")
    return width, height


def _length(root: Node, name: str) -> float | None:
    text = root.get(name, "").strip().lower()
    if text in ("", "auto") or text.endswith("%"):
        return None
    match, units = _LENGTH.fullmatch(text), _PIXELS_PER_UNIT | _FONT_UNITS
    if not match or match[2] not in units:
        raise InputError(f"The drawing's {name} is “{shortened(text)}”, which is not a length.")
    return float(match[1]) * units[match[2]]


def _scale(width: float, height: float) -> float:
    """A power of ten, so that the file's own numbers can still be recognised."""
    longer = max(width, height)
    if longer < _SMALLEST_SIDE:
        return 10.0 ** math.ceil(math.log10(200 / longer))
    excess = max(longer / MAX_DRAWING_SIDE, math.sqrt(width * height / MAX_DRAWING_PIXELS), 1)
    return 10.0 ** -math.ceil(math.log10(excess))


def _sanitise(root: Node) -> list[str]:
    """The renderer follows `href` alone: in styles it knows only references within the file."""
    notes: dict[str, None] = {}
    unwanted, pixels = [], 0
    for count, node in enumerate(root.iter()):
        if count > MAX_DRAWING_PARTS:
            raise _too_many_parts()
        name = _name(node)
        if not name or name in _NEVER_DRAWN:
            unwanted.append(node)
        for key in _links(node):
            link = str(node.attrib.pop(key)).strip()
            # To a picture, "#a" would be the name of a file.
            if link.startswith("#") and name not in _PICTURES:
                node.set(key, link)
            elif name in _PICTURES and (picture := _embedded(link)):
                node.set(key, picture[0])
                pixels += picture[1]
            elif link and name in (*_PICTURES, "use"):
                notes[_ODD_PICTURE if link[:5].lower() == "data:" else _LINKED_PICTURE] = None
    if pixels > MAX_DRAWING_PIXELS:
        limit = MAX_DRAWING_PIXELS // 10**6
        raise InputError(f"The drawing's pictures have {pixels:,} pixels; the limit is {limit} megapixels.")
    for node in unwanted:
        tail = node.tail
        node.clear()
        node.tag, node.tail = f"{{{NAMESPACE}}}desc", tail
    return list(notes)


def _links(node: Node) -> list[str]:
    return [key for key in map(str, node.attrib) if key.rpartition("}")[2] == "href"]


def _embedded(link: str) -> tuple[str, int] | None:
    """The link written anew, with the type that its content has, and the picture's count of pixels."""
    if not (start := _EMBEDDED.match(link)):
        return None
    try:
        data = base64.b64decode(unquote(link[start.end() :]) + "==")
        with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "GIF", "WEBP")) as image:
            kind = "jpeg" if image.format == "MPO" else str(image.format).lower()
            return f"data:image/{kind};base64,{base64.b64encode(data).decode()}", image.width * image.height
    except Exception:
        # Pillow's decoders raise many types on damaged data.
        return None


def _check_copies(root: Node) -> None:
    """A few lines of <use> can stand for billions of parts."""
    if next(root.iter("{*}use"), None) is None:
        return
    by_id = {f"#{node.get('id')}": node for node in root.iter() if node.get("id")}
    counts: dict[Node, int] = {}

    def parts(node: Node, depth: int) -> int:
        if depth > MAX_DRAWING_NESTING:
            raise InputError(f"A part of the drawing uses itself, or is nested more than {depth - 1} deep.")
        if node not in counts:
            links = (node.get(key, "") for key in _links(node)) if _name(node) == "use" else ()
            total = 1
            for part in (*node, *(by_id[link] for link in links if link in by_id)):
                total += parts(part, depth + 1)
            if total > MAX_DRAWING_PARTS:
                raise _too_many_parts()
            counts[node] = total
        return counts[node]

    parts(root, 1)


def _too_many_parts() -> InputError:
    return InputError(f"The drawing has more than {MAX_DRAWING_PARTS:,} parts, which is the limit.")
