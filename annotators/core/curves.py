"""Precision and recall over confidence, and line charts of rates as SVG."""

import html
import math
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle
from typing import Final, NamedTuple

from annotators.core.geometry import Point

# The confidence of a detection that states none, which therefore counts at every threshold.
CERTAIN: Final = math.inf
MAX_FULL_CURVE: Final = 1000

CHART_SIZE: Final = (400, 320)
_LEFT, _TOP, _RIGHT, _BOTTOM = 52, 34, 384, 250
_DASHES: Final = ("none", "7 4", "2 3", "9 3 2 3", "4 4")
_NOT_XML: Final = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


class Counts(NamedTuple):
    tp: int
    fp: int
    fn: int

    @property
    def precision(self) -> float | None:
        return self.tp / (self.tp + self.fp) if self.tp + self.fp else None

    @property
    def recall(self) -> float | None:
        return self.tp / (self.tp + self.fn) if self.tp + self.fn else None

    @property
    def f(self) -> float | None:
        return 2 * self.tp / (2 * self.tp + self.fp + self.fn) if any(self) else None

    @property
    def figures(self) -> dict[str, float | None]:
        return {**self._asdict(), "precision": self.precision, "recall": self.recall, "f": self.f}


class Step(NamedTuple):
    """What counts if the detections below `threshold` are dropped."""

    threshold: float
    counts: Counts

    @property
    def figures(self) -> dict[str, float | None]:
        return {"threshold": None if self.threshold == CERTAIN else self.threshold, **self.counts.figures}


def sweep(
    hits: Iterable[float], false: Iterable[float], truths: int, idle: Iterable[float] = ()
) -> list[Step]:
    """A step for each confidence, the highest first.

    `hits` has, for each truth that was found, the highest confidence that found it. `idle` has those of
    detections that are neither true nor false. A long curve keeps only its corners, which give the same line.
    """
    found, wrong = sorted(hits), sorted(false)
    thresholds = sorted({*found, *wrong, *idle}, reverse=True)
    if len(thresholds) > MAX_FULL_CURVE:
        rises = set(found)
        corners = {at - back for at, value in enumerate(thresholds) if value in rises for back in (0, 1)}
        thresholds = [thresholds[at] for at in sorted((corners - {-1}) | {0, len(thresholds) - 1})]
    steps = []
    for threshold in thresholds:
        tp, fp = (len(values) - bisect_left(values, threshold) for values in (found, wrong))
        steps.append(Step(threshold, Counts(tp, fp, truths - tp)))
    return steps


def best_step(steps: Iterable[Step]) -> Step | None:
    """The first with the highest F."""
    return max((step for step in steps if any(step.counts)), key=lambda s: s.counts.f or 0, default=None)


class Line(NamedTuple):
    name: str
    points: Sequence[Point]
    # Gets a dot, as the best F does.
    marked: Point | None = None


class Chart(NamedTuple):
    """Both axes run from 0 to 1. The legend has room for five short names."""

    title: str
    x_title: str
    y_title: str
    lines: Sequence[Line]


class Colours(NamedTuple):
    paper: str = "#ffffff"
    text: str = "#1f2328"
    grid: str = "#d9dde3"
    # After the first line, which has the text's colour. These show on light and on dark paper.
    lines: tuple[str, ...] = ("#2f8fdd", "#e07b1a", "#1fa37c", "#c468b0")


_ON_WHITE: Final = Colours()


def chart_svg(chart: Chart, colours: Colours = _ON_WHITE) -> str:
    width, height = CHART_SIZE
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" fill="{colours.text}">',
        f"<title>{_escaped(chart.title)}</title>",
        f'<rect width="{width}" height="{height}" fill="{colours.paper}"/>',
        _text(chart.title, _LEFT, 20, "start", ' font-size="13" font-weight="bold"'),
        *_axes(chart, colours),
        *_lines(chart.lines, colours),
    ]
    return "\n".join([*parts, "</svg>\n"])


def _axes(chart: Chart, colours: Colours) -> Iterator[str]:
    for tick in (at / 5 for at in range(6)):
        x, y = _placed((tick, tick))
        yield f'<path d="M{x} {_TOP}V{_BOTTOM}M{_LEFT} {y}H{_RIGHT}" fill="none" stroke="{colours.grid}"/>'
        yield _text(f"{tick:g}", x, _BOTTOM + 17, "middle")
        yield _text(f"{tick:g}", _LEFT - 8, y + 4, "end")
    x, y = _placed((0.5, 0.5))
    yield _text(chart.x_title, x, _BOTTOM + 35, "middle")
    yield _text(chart.y_title, 0, 0, "middle", f' transform="translate(16 {y}) rotate(-90)"')


def _lines(lines: Sequence[Line], colours: Colours) -> Iterator[str]:
    left, level = 12.0 if len(lines) > 3 else _LEFT, _BOTTOM + 56
    for line, colour, dashes in zip(lines, cycle((colours.text, *colours.lines)), cycle(_DASHES)):
        pen = f'fill="none" stroke="{colour}" stroke-width="1.8" stroke-dasharray="{dashes}"'
        places = list(map(_placed, line.points))
        if len(set(places)) > 1:
            path = " ".join(f"{x},{y}" for x, y in places)
            yield f'<polyline points="{path}" {pen} stroke-linejoin="round"/>'
        for x, y in [_placed(line.marked)] if line.marked else places if len(set(places)) == 1 else []:
            yield f'<circle cx="{x}" cy="{y}" r="4" fill="{colour}" stroke="{colours.paper}"/>'
        if len(lines) > 1:
            yield f'<path d="M{left:g} {level}h20" {pen}/>'
            yield _text(line.name, left + 25, level + 4, "start")
            left += 36 + 6.5 * len(line.name)


def _placed(point: Point) -> Point:
    return round(_LEFT + point[0] * (_RIGHT - _LEFT), 1), round(_BOTTOM - point[1] * (_BOTTOM - _TOP), 1)


def _text(text: str, x: float, y: float, anchor: str, more: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}"{more}>{_escaped(text)}</text>'


def _escaped(text: str) -> str:
    return html.escape(_NOT_XML.sub(" ", text))
