"""An expression set in type, as outlines that know their symbols. Not for several threads at once."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Final, TypeAlias
from xml.etree.ElementTree import Element, fromstring

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.geometry import Bounds, Point, along, enclose
from annotators.domains.ink.elements import Symbol
from annotators.domains.ink.latex_reading import read_latex
from annotators.domains.ink.presentation import MAX_DEPTH, OWNER, TOO_DEEP, of_document, of_rows
from annotators.domains.ink.tree import walk

if TYPE_CHECKING:
    from ziafont.glyph import SimpleGlyph
    from ziamath.drawable import Drawable

MAX_SYMBOLS: Final = 500
# The height of the type, in the units of the outlines.
EM: Final = 24.0

_MAX_LATEX_CHARACTERS: Final = 5_000
# ziamath sets each row twice, so its work doubles with every row within a row.
_MAX_WORK: Final = 20_000
_CURVE_STEPS: Final = 8
_SEGMENT: Final = re.compile(r"([MLQC])([^MLQCZ]*)")
_MACRO: Final = re.compile(r"\\(?:def|let|(?:re)?new[a-z]+|Declare[A-Za-z]+)(?![A-Za-z])")

Outline: TypeAlias = tuple[Point, ...]


@dataclass(frozen=True)
class Piece:
    symbol_id: str | None
    bounds: Bounds
    # Closed polygons, y down, to be filled together by the non-zero winding rule.
    outlines: tuple[Outline, ...]
    # The label, if the math font lacks some of its letters. It reads better in another font, within `bounds`.
    text: str = ""


@dataclass(frozen=True)
class Typeset:
    # The pieces lie between (0, 0) and this.
    size: tuple[float, float]
    pieces: tuple[Piece, ...]


def typeset(document: Document) -> Typeset:
    """One piece for each symbol. Raises InputError if the expression is too large or too deeply nested."""
    if len(document.of_kind(Symbol)) > MAX_SYMBOLS:
        raise InputError(f"At most {MAX_SYMBOLS} symbols can be typeset.")
    owners: list[str] = []
    return _set(of_document(document, owners), owners)


def typeset_latex(latex: str) -> Typeset | None:
    """None if it is empty, too large or cannot be set."""
    if len(latex) > _MAX_LATEX_CHARACTERS or _MACRO.search(latex):
        return None
    reading = read_latex(latex)
    if not 0 < sum(1 for _ in walk(reading.row)) <= MAX_SYMBOLS:
        return None
    try:
        # Set like a document where that is possible, so that equal expressions look equal.
        result = _set(of_rows([reading.row], []) if reading.understood else _converted(latex), [])
    except InputError:
        return None
    return result if result.pieces else None


def _converted(latex: str) -> Element:
    from ziamath.tex import tex2mml

    # Without braces around a matrix, the converter cannot put a script on it.
    latex = re.sub(r"\\begin\s*", r"{\\begin", latex.replace("$", ""))
    latex = re.sub(r"\\end\s*(\{[A-Za-z*]*\})", r"\\end\1}", latex)
    try:
        return fromstring(tex2mml(latex))
    # The converter's errors have no common base.
    except Exception as error:
        raise InputError("This LaTeX cannot be typeset.") from error


def _check_work(math: Element) -> None:
    work, waiting = 0, [(math, 1, 0)]
    while waiting:
        element, times, depth = waiting.pop()
        work += times
        if work > _MAX_WORK or depth > 3 * MAX_DEPTH:
            raise InputError(TOO_DEEP)
        doubles = element.tag.endswith(("math", "mrow", "mtd")) or (
            element.tag.endswith("msqrt") and len(element) > 1
        )
        waiting.extend((child, times * 2 if doubles else times, depth + 1) for child in element)


def _set(math: Element, owners: list[str]) -> Typeset:
    if not len(math):
        return Typeset((0.0, 0.0), ())
    _check_work(math)
    from ziamath.drawable import Glyph
    from ziamath.zmath import Math

    try:
        root = Math(math, size=EM).node
    # ziamath fails in many ways on MathML that it does not expect.
    except Exception as error:
        raise InputError("This expression cannot be typeset.") from error
    # By the element that draws them, so that a root sign and its rule are one piece.
    outlines: defaultdict[Element, list[Outline]] = defaultdict(list)
    lacking: set[Element] = set()
    for element, drawable, x, y in _leaves(root, math):
        if found := _outlines(drawable):
            outlines[element] += (_moved(outline, x, y) for outline in found)
        if isinstance(drawable, Glyph) and drawable.glyph.index == 0:
            lacking.add(element)
    if not outlines:
        return Typeset((0.0, 0.0), ())
    x0, y0, x1, y1 = enclose([point for found in outlines.values() for outline in found for point in outline])
    pieces = []
    for element, drawn in outlines.items():
        placed = tuple(_moved(outline, -x0, -y0) for outline in drawn)
        owner = owners[int(element.attrib[OWNER])] if owners and OWNER in element.attrib else None
        text = (element.text or "").strip() if element in lacking else ""
        pieces.append(Piece(owner, enclose([point for outline in placed for point in outline]), placed, text))
    return Typeset((x1 - x0, y1 - y0), tuple(pieces))


def _leaves(root: "Drawable", math: Element) -> Iterator[tuple[Element, "Drawable", float, float]]:
    from ziamath.nodes.mnode import Mnode

    waiting = [(math, root, 0.0, 0.0)]
    while waiting:
        element, node, x, y = waiting.pop()
        if isinstance(node, Mnode):
            placed = [*zip(node.nodes, node.nodexy, strict=False)]
            waiting.extend((node.element, child, x + dx, y + dy) for child, (dx, dy) in reversed(placed))
        elif not getattr(node, "phantom", False):
            yield element, node, x, y


def _moved(outline: Outline, dx: float, dy: float) -> Outline:
    return tuple((x + dx, y + dy) for x, y in outline)


def _outlines(drawable: "Drawable") -> tuple[Outline, ...]:
    from ziamath.drawable import Box, Glyph, HLine, VLine

    if isinstance(drawable, Glyph):
        return _contours(drawable.glyph, drawable.size)
    if isinstance(drawable, HLine) and drawable.lw:
        return (_rule(0, 0, drawable.length, drawable.lw),)
    if isinstance(drawable, VLine):
        return (_rule(-drawable.lw / 2, 0, drawable.lw / 2, drawable.height),)
    if isinstance(drawable, Box):
        return _frame(0, -drawable.height, drawable.width, 0, drawable.lw)
    return ()


def _rule(x0: float, y0: float, x1: float, y1: float) -> Outline:
    """Wound as the font's contours are, so that it leaves no hole where it overlaps one."""
    return (x0, y0), (x1, y0), (x1, y1), (x0, y1)


def _frame(x0: float, y0: float, x1: float, y1: float, line: float) -> tuple[Outline, ...]:
    return _rule(x0, y0, x1, y1), _rule(x0 + line, y0 + line, x1 - line, y1 - line)[::-1]


@lru_cache(maxsize=1024)
def _contours(glyph: "SimpleGlyph", size: float) -> tuple[Outline, ...]:
    # The path's numbers are rounded, so it is asked for at a larger size.
    zoom = 100
    path = glyph.svgpath(0, 0, zoom * size / glyph.DFLT_SIZE_PT)
    # A tall bracket is a group of several paths.
    drawing = "" if path is None else "".join(part.get("d", "") for part in path.iter())
    contours: list[list[Point]] = []
    for command, text in _SEGMENT.findall(drawing):
        numbers = [float(number) / zoom for number in text.replace(",", " ").split()]
        points = list(zip(numbers[::2], numbers[1::2], strict=True))
        if command == "M":
            contours.append(points)
        elif command == "L":
            contours[-1] += points
        else:
            controls = [contours[-1][-1], *points]
            contours[-1] += [_on_curve(controls, step / _CURVE_STEPS) for step in range(1, _CURVE_STEPS + 1)]
    return tuple(tuple(contour) for contour in contours if len(contour) > 2)


def _on_curve(points: list[Point], t: float) -> Point:
    while len(points) > 1:
        points = [along(a, b, t) for a, b in pairwise(points)]
    return points[0]
