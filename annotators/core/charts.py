"""Line charts of rates as SVG."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Final, NamedTuple

from annotators.core.files.encoding import escaped
from annotators.core.geometry import Point

CHART_SIZE: Final = (400, 320)
_LEFT, _TOP, _RIGHT, _BOTTOM = 52, 34, 384, 250
_DASHES: Final = ("none", "7 4", "2 3", "9 3 2 3", "4 4")
# A circle, a square, a triangle, a diamond and a triangle on its tip.
_MARKERS: Final = (
    "",
    "m-4 -4h8v8h-8z",
    "m0 -5.5l5 9h-10z",
    "m0 -5.5l5 5.5l-5 5.5l-5 -5.5z",
    "m0 5.5l5 -9h-10z",
)
_LEGEND_ROW: Final = 17
_LONGEST_NAME: Final = 44


class Line(NamedTuple):
    name: str
    points: Sequence[Point]
    # Gets a dot, as the best F does.
    marked: Point | None = None
    # Intervals, as x with the lower and the upper y.
    band: Sequence[tuple[float, float, float]] = ()


class Chart(NamedTuple):
    """A point whose y is NaN is unknown, and leaves a gap in its line."""

    title: str
    x_title: str
    y_title: str
    lines: Sequence[Line]
    # The names of x = 0, 1, 2 and so on, each of which gets a marker. Without them x runs from 0 to 1.
    steps: Sequence[str] = ()
    # Whether lines join the steps, as they should not if those are in no order.
    joined: bool = True
    y_range: tuple[float, float] = (0.0, 1.0)


class Colours(NamedTuple):
    paper: str = "#ffffff"
    text: str = "#1f2328"
    grid: str = "#d9dde3"
    # After the first line, which has the text's colour. These show on light and on dark paper.
    lines: tuple[str, ...] = ("#2f8fdd", "#e07b1a", "#1fa37c", "#c468b0", "#b89b00", "#8b7bf0", "#e04343")


_ON_WHITE: Final = Colours()


def chart_size(chart: Chart) -> tuple[int, int]:
    """A long legend makes it higher than CHART_SIZE."""
    rows = max((row for _, row in _legend(chart)), default=0)
    return CHART_SIZE[0], CHART_SIZE[1] + rows * _LEGEND_ROW


def chart_svg(chart: Chart, colours: Colours = _ON_WHITE) -> str:
    width, height = chart_size(chart)
    size = min(13, round(1.6 * (width - _LEFT) / max(len(chart.title), 1)))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" fill="{colours.text}">',
        f"<title>{escaped(chart.title)}</title>",
        f'<rect width="{width}" height="{height}" fill="{colours.paper}"/>',
        _text(chart.title, _LEFT, 20, "start", f' font-size="{size}" font-weight="bold"'),
        *_axes(chart, colours),
        *_lines(chart, colours),
    ]
    return "\n".join([*parts, "</svg>\n"])


def round_range(values: Iterable[float]) -> tuple[float, float]:
    """Holds 0 and all the values in five steps of a round size."""
    known = [0.0, *(value for value in values if math.isfinite(value))]
    low, high = min(known), max(known)
    steps = (factor * 10.0**power for power in range(-2, 300) for factor in (1, 2, 2.5, 5))
    step = next(one for one in steps if (math.floor(low / one + 1e-9) + 5) * one >= high - 1e-9)
    start = math.floor(low / step + 1e-9) * step
    return start, start + 5 * step


def _axes(chart: Chart, colours: Colours) -> Iterator[str]:
    low, high = chart.y_range
    grid = f'fill="none" stroke="{colours.grid}"'
    for value in (round(low + (high - low) * at / 5, 9) + 0.0 for at in range(6)):
        y = _placed((0, value), chart)[1]
        yield f'<path d="M{_LEFT} {y}H{_RIGHT}" {grid}/>'
        yield _text(f"{value:g}", _LEFT - 8, y + 4, "end")
    ticks = [(float(at), name) for at, name in enumerate(chart.steps)]
    ticks = ticks or [(at / 5, f"{at / 5:g}") for at in range(6)]
    room = (_RIGHT - _LEFT) / len(ticks) - 4
    size = max(min(12, int(1.8 * room / max(len(name) for _, name in ticks))), 8)
    for tick, name in ticks:
        x = _placed((tick, low), chart)[0]
        yield f'<path d="M{x} {_TOP}V{_BOTTOM}" {grid}/>'
        yield _text(_cut(name, int(1.9 * room / size)), x, _BOTTOM + 17, "middle", f' font-size="{size}"')
    yield _text(chart.x_title, (_LEFT + _RIGHT) / 2, _BOTTOM + 35, "middle")
    turned = f' transform="translate(14 {(_TOP + _BOTTOM) / 2:g}) rotate(-90)"'
    yield _text(chart.y_title, 0, 0, "middle", turned)


def _lines(chart: Chart, colours: Colours) -> Iterator[str]:
    palette, legend = (colours.text, *colours.lines), _legend(chart)
    for at, line in enumerate(chart.lines):
        # Each further round of colours starts with another dash.
        colour, dashes = palette[at % len(palette)], _DASHES[(at + at // len(palette)) % len(_DASHES)]
        pen = f'fill="none" stroke="{colour}" stroke-width="1.8" stroke-dasharray="{dashes}"'
        # Markers stand side by side, or equal figures would hide each other.
        aside = (at - (len(chart.lines) - 1) / 2) * min(0.07, 0.5 / len(chart.lines)) * bool(chart.steps)
        yield from _band([(x + aside, low, high) for x, low, high in line.band], chart, colour)
        runs = [
            [_placed((x + aside, y), chart) for x, y in run]
            for unknown, run in groupby(line.points, key=lambda point: math.isnan(point[1]))
            if not unknown
        ]
        for run in runs:
            if len(set(run)) > 1 and chart.joined:
                yield f'<polyline points="{_listed(run)}" {pen} stroke-linejoin="round"/>'
        places = [place for run in runs for place in run]
        dots = places if chart.steps or len(set(places)) == 1 else []
        for place in [_placed(line.marked, chart)] if line.marked else dots:
            yield _marker(place, at if chart.steps else 0, colour, colours.paper)
        if legend:
            left, level = legend[at][0], _BOTTOM + 56 + legend[at][1] * _LEGEND_ROW
            if chart.joined:
                yield f'<path d="M{left:g} {level}h20" {pen}/>'
            if chart.steps:
                yield _marker((left + 10, level), at, colour, colours.paper)
            yield _text(_cut(line.name, _LONGEST_NAME), left + 25, level + 4, "start")


def _band(band: Sequence[tuple[float, float, float]], chart: Chart, colour: str) -> Iterator[str]:
    lows, highs = ([_placed((one[0], one[end]), chart) for one in band] for end in (1, 2))
    if chart.steps or len(band) == 1:
        for (x, low), (_, high) in zip(lows, highs, strict=True):
            path = f"M{x - 2:g} {low}h4M{x} {low}V{high}M{x - 2:g} {high}h4"
            yield f'<path d="{path}" fill="none" stroke="{colour}" stroke-opacity="0.55"/>'
    elif band:
        yield f'<polygon points="{_listed([*lows, *highs[::-1]])}" fill="{colour}" fill-opacity="0.14"/>'


def _marker(place: Point, number: int, colour: str, paper: str) -> str:
    (x, y), shape = place, _MARKERS[number % len(_MARKERS)]
    if not shape:
        return f'<circle cx="{x:g}" cy="{y:g}" r="4" fill="{colour}" stroke="{paper}"/>'
    return f'<path d="M{x:g} {y:g}{shape}" fill="{colour}" stroke="{paper}"/>'


def _legend(chart: Chart) -> list[tuple[float, int]]:
    """Each name's left edge and row. A curve on its own needs none."""
    places: list[tuple[float, int]] = []
    start = left = 12.0 if len(chart.lines) > 3 else _LEFT
    row = 0
    for line in chart.lines if len(chart.lines) > 1 or chart.steps else ():
        width = 36 + 6.8 * min(len(line.name), _LONGEST_NAME)
        if left > start and left + width > CHART_SIZE[0] + 8:
            left, row = start, row + 1
        places.append((left, row))
        left += width
    return places


def _placed(point: Point, chart: Chart) -> Point:
    low, high = chart.y_range
    x = (point[0] + 0.5) / len(chart.steps) if chart.steps else point[0]
    y = min(max((point[1] - low) / (high - low), 0.0), 1.0)
    return round(_LEFT + x * (_RIGHT - _LEFT), 1), round(_BOTTOM - y * (_BOTTOM - _TOP), 1)


def _listed(places: Iterable[Point]) -> str:
    return " ".join(f"{x},{y}" for x, y in places)


def _cut(text: str, most: int) -> str:
    return text if len(text) <= max(most, 2) else f"{text[: max(most, 2) - 1]}…"


def _text(text: str, x: float, y: float, anchor: str, more: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}"{more}>{escaped(text)}</text>'
