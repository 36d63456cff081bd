"""VEC, the vector format of the GREC contests. Its y runs down, and its degrees run clockwise from +x."""

import math
import re
from dataclasses import astuple, dataclass
from typing import Final
from xml.sax.saxutils import escape

from annotators.core.errors import InputError
from annotators.core.files.decoding import decode_text, filled_lines, has_more_lines, number, shortened
from annotators.core.files.encoding import NOT_IN_A_LINE, numbers_text
from annotators.core.limits import MAX_DRAWING_BYTES, MAX_DRAWING_PARTS
from annotators.core.report import Report

_FIELDS: Final = {
    "L": ("x1", "y1", "x2", "y2", "width"),
    "A": ("x", "y", "radius", "start", "end", "width"),
    "C": ("x", "y", "radius", "width"),
    "T": ("x1", "y1", "x2", "y2", "orientation", "height", "width factor", "stroke width"),
}
_LINE_END: Final = re.compile("[\r\n]")


@dataclass(frozen=True, slots=True)
class VecLine:
    x1: float
    y1: float
    x2: float
    y2: float
    width: float
    dashed: bool = False


@dataclass(frozen=True, slots=True)
class VecArc:
    x: float
    y: float
    radius: float
    start: float
    end: float
    width: float
    dashed: bool = False

    @property
    def sweep(self) -> float:
        """From 0 to 360 is a whole turn."""
        return (self.end - self.start) % 360 or (360 if self.end != self.start else 0)

    def point(self, degrees: float) -> tuple[float, float]:
        angle = math.radians(degrees)
        return self.x + self.radius * math.cos(angle), self.y + self.radius * math.sin(angle)


@dataclass(frozen=True, slots=True)
class VecCircle:
    x: float
    y: float
    radius: float
    width: float
    dashed: bool = False


@dataclass(frozen=True, slots=True)
class VecText:
    # The insertion point, and the opposite corner of the text's box.
    x1: float
    y1: float
    x2: float
    y2: float
    orientation: float = 0
    # -1 where unknown.
    height: float = -1
    width_factor: float = -1
    stroke_width: float = -1
    text: str = ""


@dataclass(frozen=True, slots=True)
class VecDrawing:
    size: tuple[float, float]
    dpi: float | None = None
    lines: tuple[VecLine, ...] = ()
    arcs: tuple[VecArc, ...] = ()
    circles: tuple[VecCircle, ...] = ()
    texts: tuple[VecText, ...] = ()


def read_vec(data: bytes, where: str = "") -> VecDrawing:
    if len(data) > MAX_DRAWING_BYTES:
        raise InputError(f"The drawing has {len(data):,} bytes; the limit is {MAX_DRAWING_BYTES:,}.", where)
    header: tuple[tuple[float, float], float | None] | None = None
    parts: list[VecLine | VecArc | VecCircle | VecText] = []
    text = decode_text(data, where, Report())
    if has_more_lines(text, MAX_DRAWING_PARTS + 1):
        raise InputError(f"The drawing has more than {MAX_DRAWING_PARTS:,} parts, which is the limit.", where)
    for position, line in filled_lines(text):
        try:
            if header is None:
                header = _header(line)
            else:
                parts.append(_part(line))
        except InputError as error:
            if where:
                raise InputError(error.message, f"{where}:{position}") from error
            raise InputError(f"Line {position}: {error.message}") from error
    if header is None:
        raise InputError("The file is empty.", where)
    return VecDrawing(
        *header,
        tuple(part for part in parts if isinstance(part, VecLine)),
        tuple(part for part in parts if isinstance(part, VecArc)),
        tuple(part for part in parts if isinstance(part, VecCircle)),
        tuple(part for part in parts if isinstance(part, VecText)),
    )


def _header(line: str) -> tuple[tuple[float, float], float | None]:
    mark, *values = line.split(maxsplit=4)
    if not mark.upper().startswith("%VEC") or len(values) not in (2, 3):
        raise InputError("A VEC file starts with “%VEC-1.0 width height”, which a resolution may follow.")
    size = number(values[0], "The width"), number(values[1], "The height")
    if min(size) <= 0:
        raise InputError("The width and the height must be above 0.")
    return size, number(values[2], "The resolution") if values[2:] else None


def _part(line: str) -> VecLine | VecArc | VecCircle | VecText:
    kind = line.split(maxsplit=1)[0].upper()
    if kind not in _FIELDS:
        raise InputError(f"“{shortened(kind)}” is not a VEC record. Those are L, A, C and T.")
    record, mark, text = line.partition("%") if kind == "T" else (line, "", "")
    values, fields = record.split(maxsplit=12)[1:], _FIELDS[kind]
    if kind == "T" and not mark:
        raise InputError("A T record needs a “%” before its text, even if that is empty.")
    style = values.pop(0).upper() if kind != "T" and values else ""
    if kind != "T" and style not in ("C", "D"):
        raise InputError(f"After {kind} comes C for continuous or D for dashed.")
    if len(values) != len(fields):
        raise InputError(f"{kind} takes {len(fields)} numbers: {', '.join(fields)}.")
    v = [number(value, f"The {field}") for value, field in zip(values, fields, strict=True)]
    if kind == "T":
        return VecText(v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], text.strip())
    if v[-1] < 0 or (kind != "L" and v[2] < 0):
        raise InputError("A width or a radius cannot be negative.")
    if kind == "L":
        return VecLine(v[0], v[1], v[2], v[3], v[4], style == "D")
    if kind == "A":
        return VecArc(v[0], v[1], v[2], v[3], v[4], v[5], style == "D")
    return VecCircle(v[0], v[1], v[2], v[3], style == "D")


def write_vec(drawing: VecDrawing) -> bytes:
    rows = [f"%VEC-1.0 {numbers_text(*drawing.size, *([] if drawing.dpi is None else [drawing.dpi]))}"]
    for kind, parts in (("L", drawing.lines), ("A", drawing.arcs), ("C", drawing.circles)):
        rows += [
            f"{kind} {'D' if part.dashed else 'C'} {numbers_text(*astuple(part)[:-1])}" for part in parts
        ]
    rows += [f"T {numbers_text(*astuple(t)[:-1])} %{_LINE_END.sub(' ', t.text)}" for t in drawing.texts]
    return "\n".join([*rows, ""]).encode(errors="replace")


def svg_of(drawing: VecDrawing) -> bytes:
    """Black strokes with round ends. One of width 0 is a thousandth of the longer side."""
    hair = max(drawing.size) / 1000

    def pen(part: VecLine | VecArc | VecCircle) -> str:
        width = part.width or hair
        dash = max(width, 2 * hair) * 3
        return f'stroke-width="{width}"' + (f' stroke-dasharray="{dash} {dash}"' if part.dashed else "")

    width, height = drawing.size
    rows = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">',
        '<g fill="none" stroke="black" stroke-linecap="round">',
        *(f'<line x1="{p.x1}" y1="{p.y1}" x2="{p.x2}" y2="{p.y2}" {pen(p)}/>' for p in drawing.lines),
        *(f'<path d="{_path(arc)}" {pen(arc)}/>' for arc in drawing.arcs),
        *(f'<circle cx="{p.x}" cy="{p.y}" r="{p.radius}" {pen(p)}/>' for p in drawing.circles),
        "</g>",
        *(_text(text) for text in drawing.texts if text.text),
        "</svg>",
    ]
    return "\n".join(rows).encode()


def _path(arc: VecArc) -> str:
    """In two halves, since SVG cannot draw an arc that ends where it starts."""
    start, middle, end = (numbers_text(*arc.point(arc.start + arc.sweep * share)) for share in (0, 0.5, 1))
    turn = f"A {arc.radius} {arc.radius} 0 0 1"
    return f"M {start} {turn} {middle} {turn} {end}"


def _text(text: VecText) -> str:
    """The file names no font, so the size is the largest that is likely to fit the box."""
    angle, dx, dy = math.radians(text.orientation), text.x2 - text.x1, text.y2 - text.y1
    along = dx * math.cos(angle) + dy * math.sin(angle)
    down = dy * math.cos(angle) - dx * math.sin(angle)
    size = min(text.height if text.height > 0 else abs(down), abs(along) / (0.6 * len(text.text)) or math.inf)
    return (
        f'<text transform="translate({text.x1} {text.y1}) rotate({text.orientation})" x="{min(along, 0)}" '
        f'y="{max(down, 0)}" font-family="sans-serif" font-size="{size}">'
        f"{escape(NOT_IN_A_LINE.sub(' ', text.text))}</text>"
    )
