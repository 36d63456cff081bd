"""One item with what each system got wrong in it, to be drawn by the window or as SVG."""

import base64
import io
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Final, NamedTuple

from annotators.core import images
from annotators.core.document import Mark
from annotators.core.errors import InputError
from annotators.core.files.encoding import escaped
from annotators.core.files.placing import file_and_page, load_source
from annotators.core.geometry import Bounds, Point, enclose
from annotators.core.ink import Ink
from annotators.core.inkml import read_ink
from annotators.core.remarks import ERRORS, Kind, Remark
from annotators.core.samples import Sample
from annotators.domains import domain_named
from review.benchmark.comparing import Comparison, failed_by_all

# They hold on scans, photographs and dark paper. The truth is solid and a result is dashed.
COLOURS: Final[Mapping[Kind, str]] = {
    "wrong": "#d6246e",
    "missed": "#e8710a",
    "false": "#2f86f0",
    "right": "#1aa251",
    "ignored": "#8791a1",
}
_SIDE: Final = 520
_MOST_DRAWN: Final = 500


class Examined(NamedTuple):
    name: str
    sample: Sample | None
    # The source file; None if it is not at hand.
    data: bytes | None
    ink: Ink | None
    # Each system's, with the errors first.
    remarks: Sequence[Sequence[Remark]]
    # The ids of the truth's elements that every system has wrong.
    suspect: set[str]

    @property
    def extent(self) -> Bounds:
        if self.sample and self.sample.width and not self.ink:
            return (0, 0, self.sample.width, self.sample.height)
        if self.ink:
            x0, y0, x1, y1 = self.ink.bounds
        else:
            points = [p for own in self.remarks for one in own for p in points_of(one)]
            x0, y0, x1, y1 = enclose(points or [(0, 0)])
        margin = max(x1 - x0, y1 - y0) * 0.06 or 1
        return (x0 - margin, y0 - margin, x1 + margin, y1 + margin)


def points_of(remark: Remark) -> list[Point]:
    return [point for mark in (*remark.truth, *remark.result) for point in mark.points]


def examine(comparison: Comparison, name: str) -> Examined:
    if name in comparison.truth.hidden:
        raise InputError("No such item was scored.", name)
    sample = comparison.truth.samples.get(name)
    is_ink = domain_named(comparison.truth.protocol.domain).source == "ink"
    try:
        data = load_source(sample) if sample else None
        ink = read_ink(data, name) if data and is_ink else None
    except InputError:
        # The errors can be listed without it.
        data = ink = None
    remarks = comparison.remarks(name, ink)
    return Examined(name, sample, data, ink, remarks, failed_by_all(remarks))


def backdrop_url(item: Examined) -> str:
    """A small copy of the image, as a data URL. Empty if there is none."""
    if item.ink or not (item.data and item.sample):
        return ""
    size = (item.sample.width, item.sample.height) if item.sample.width else None
    try:
        image = images.decode(item.data, file_and_page(item.sample)[1], size=size, at_least=2 * _SIDE)
    except InputError:
        return ""
    image, packed = images.displayable(image), io.BytesIO()
    image.thumbnail((2 * _SIDE, 2 * _SIDE))
    kind = "jpeg" if image.mode == "RGB" else "png"
    image.save(packed, kind)
    return f"data:image/{kind};base64,{base64.b64encode(packed.getvalue()).decode()}"


def item_svg(item: Examined, system: int, image_id: str) -> str:
    """`image_id` is that of an image of size 1 elsewhere in the page, so that systems share it."""
    x0, y0, x1, y1 = item.extent
    scale = _SIDE / max(x1 - x0, y1 - y0)
    width, height = (x1 - x0) * scale, (y1 - y0) * scale

    def placed(points: Sequence[Point]) -> list[Point]:
        return [(round((x - x0) * scale, 1), round((y - y0) * scale, 1)) for x, y in points]

    parts = [f'<use href="#{image_id}" transform="scale({width:.1f} {height:.1f})"/>'] if image_id else []
    for stroke in item.ink.strokes if item.ink else ():
        parts += _drawn(Mark(stroke.points, closed=False), placed(stroke.points), 'stroke="#1f2328"')
    tags, numbered = [], list(enumerate(item.remarks[system][:_MOST_DRAWN], start=1))
    for number, remark in reversed(numbered):
        is_error, colour = remark.kind in ERRORS, COLOURS[remark.kind]
        pen = f'stroke="{colour}" stroke-width="{2.6 if is_error else 1.2}"'
        for mark in remark.truth:
            parts += _drawn(mark, placed(mark.points), pen)
        for mark in remark.result if remark.kind != "right" else ():
            parts += _drawn(mark, placed(mark.points), f'{pen} stroke-dasharray="6 5"')
        if is_error and (points := placed(points_of(remark))):
            x, y = min(points, key=lambda point: point[::-1])
            x, y = min(max(x, 10), width - 10), min(max(y - 9, 10), height - 10)
            tags.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="9" fill="{colour}"/>')
            tags.append(f'<text x="{x:.1f}" y="{y + 4:.1f}" fill="#fff">{number}</text>')
    return (
        f'<svg class="item" role="img" viewBox="0 0 {width:.1f} {height:.1f}" fill="none" '
        'stroke-linejoin="round" stroke-linecap="round" text-anchor="middle" '
        'font-size="11" font-weight="700">'
        f"<title>{escaped(item.name)}</title>{''.join([*parts, *tags])}</svg>"
    )


def _drawn(mark: Mark, points: list[Point], pen: str) -> Iterator[str]:
    if len(set(points)) == 1:
        yield f'<circle cx="{points[0][0]}" cy="{points[0][1]}" r="2" {pen}/>'
        return
    path = " ".join(f"{x},{y}" for x, y in points) + "z" * mark.closed
    yield f'<path d="M{path}" {pen}/>'
    if mark.arrow:
        (x, y), back = points[-1], next(point for point in reversed(points) if point != points[-1])
        angle = math.atan2(back[1] - y, back[0] - x)
        left, right = (
            f"{x + 9 * math.cos(angle + t):.1f},{y + 9 * math.sin(angle + t):.1f}" for t in (-0.45, 0.45)
        )
        yield f'<path d="M{left} {x},{y} {right}" {pen}/>'
