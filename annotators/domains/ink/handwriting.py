"""A small stroke font of our own, and a hand that writes it a little differently each time."""

import math
import random
from functools import cache
from itertools import pairwise
from typing import Final

from annotators.core.geometry import Point

Curve = tuple[Point, ...]

# Points that the pen passes, y upward from the baseline: small letters are 6 high and tall ones 10.
# ";" lifts the pen, and "!" marks a corner.
_FONT: Final = {
    "0": "3.2,9.5 1,8 0,4.4 .7,1 2.6,0 4.6,1.8 5.2,5.6 4.4,8.7 2.4,9.3",
    "1": "0,6.8 1.4,8 2.5,9.6! 2.4,5 2.3,0",
    "2": ".3,7.4 1.3,9 3.2,9.4 4.7,7.8 3.9,5 1.9,2.3 0,.1! 2.7,.3 5.5,.1",
    "3": ".5,8.4 2.5,9.5 4.4,8.3 3.8,6.2 1.8,5.1! 4.2,4.5 5,2.4 3.6,.4 1.5,.1 0,1.2",
    "4": "2.6,9.5 1.4,6.2 0,3.2! 3,3.2 6,3.4; 4.5,7.4 4.3,3.6 4.2,-.2",
    "5": "1.1,9.3 .9,7.2 .6,5.2! 2.8,5.9 4.8,4.2 4.5,1.4 2.3,0 0,1; 1.1,9.3 3.2,9.3 5.3,9.6",
    "6": "4.2,9.6 1.8,7.8 .2,4.2 .6,1 2.6,0 4.7,1.5 4.7,4 2.8,5 .4,3.2",
    "a": "4.4,5.1 2.8,6 .8,4.7 0,2 1.2,.1 3.2,1.5 4.5,5.6! 4.4,2.2 4.9,.3 6,.4",
    "b": ".4,10.2 .2,5 .1,.2! .7,3.8 2.7,5.8 4.6,4.3 4.4,1.6 2.4,0 .3,.7",
    "c": "4.3,5.1 2.9,6 .9,4.9 0,2.5 .9,.4 2.8,.1 4.7,1.2",
    "d": "4.3,5 2.6,5.8 .7,4.5 0,2 1.2,.1 3.2,1.4 4.4,5 4.8,10.3! 4.5,3 4.9,.4 5.9,.3",
    "e": ".2,2.8 2.6,3.2 4.2,4.6 3,6 1,5 0,2.5 1,.4 2.9,.1 4.8,1.2",
    "f": "5.4,9.4 4.2,10.2 2.8,9 2.3,4 1.9,-1.6 1.2,-3.2 0,-3; .2,5.2 2.4,5.3 4.8,5.6",
    "i": ".4,5.9 .2,2.5 .6,.3 2,.5; .6,8.5",
    "k": ".3,10.2 .2,5 0,0; 4.2,6.1 2.3,4.2 .3,3! 2.4,1.8 4.7,0",
    "m": "0,6 .2,3 .1,0! .8,4 2.4,5.9 3.6,4.4 3.7,.3! 4.4,4.1 6,5.9 7.2,4.4 7.4,0",
    "n": "0,6 .2,3 .1,0! .9,4 2.9,5.9 4.4,4.5 4.7,0",
    "r": "0,6 .3,3 .3,0! .9,3.9 2.4,5.8 4.1,5.5",
    "t": "1.9,9 1.6,4 1.8,.8 2.9,0 4.2,.9; 0,5.8 2,5.9 4.2,6.1",
    "x": "0,5.8 1.2,5.2 2.7,3 4.2,.7 5.4,.1; 5.1,6 2.7,3.1 .1,0",
    "y": "0,6 .2,2.6 1.5,.7 3.4,2 4.6,6! 4.3,.5 3.4,-3 1.7,-3.9 .2,-2.8",
    "A": "0,0 1.7,5 3.6,10! 5.2,5 6.8,0; 1,3.5 3.4,3.6 6,3.9",
    "E": ".4,9.8 .2,5 0,0! 2.8,.1 5.6,.3; .4,9.8 3,9.9 5.7,10.1; .3,5.1 2.4,5.1 4.6,5.3",
    "+": "0,4 3,4 6,4.2; 3.1,7 3,4 2.9,1",
    "-": "0,4 2.7,4 5.4,4.2",
    "=": "0,5.2 3,5.2 6,5.4; .1,2.6 3,2.6 6.1,2.8",
    "(": "2.8,11 .8,8 0,4.2 .7,.6 2.6,-2",
    ")": ".2,11 2.1,8.2 2.8,4.4 2,.8 0,-2",
    "!": ".4,10 .3,6.5 .2,3; .1,.2",
    r"\pm": "0,5.2 3,5.2 6,5.4; 3.1,8 3,5.2 2.9,2.4; 0,.6 3,.6 6,.8",
    r"\leq": "5.6,8.2 2.8,6.7 0,5.4! 2.8,4.2 5.6,2.9; 0,1 2.8,.8 5.7,.7",
    r"\rightarrow": "0,4 4.5,4 9,4.2; 6.6,6.2 8,5 9.3,4.2! 8,3.2 6.6,2",
    r"\prime": "1.5,8 .9,5 0,2",
    r"\infty": "5,3.6 3,5.6 .9,5.6 0,3.6 1.1,1.7 3.1,1.8 5,3.6 7,5.6 9.1,5.5 10,3.6 8.9,1.7 6.9,1.8 4.8,3.8",
    r"\pi": "0,5 1.2,5.9 4,5.8 7,6.1; 2.3,5.8 2,2.8 1.2,0; 4.9,5.8 4.7,2 5.2,.2 6.4,.4",
    r"\theta": "3,10 .9,8.3 0,4.5 .7,1 2.5,0 4.4,1.9 5,5.8 4.3,9 2.5,9.8; .1,4.9 2.5,5 5,5.3",
    r"\sum": "10,12 5,11.9 .3,11.8! 3,8 5.6,4.4! 2.8,.7 0,-3! 5,-2.9 10.4,-2.7",
    r"\int": "6.4,13.4 5.2,14.5 3.9,12.8 3.3,5 2.6,-4 1.4,-6 0,-5",
    r"\sin": "3.8,5.3 2.2,6 .5,4.9 1.4,3.3 3.4,2.2 3.5,.7 1.8,0 0,.8; 6,5.9 5.8,2.5 6.1,.3 7.2,.5; 6.2,8.4;"
    "9,6 9.2,3 9.1,0! 9.9,4 11.7,5.9 13.1,4.5 13.4,0",
    r"\cos": "4,5.1 2.7,6 .8,4.9 0,2.5 .9,.4 2.6,.1 4.2,1.1; 8,6 6.1,4.8 5.5,2.3 6.7,.2 8.8,.7 9.9,3.2 "
    "9.2,5.5 7.5,5.8; 15,5.3 13.5,6 11.8,4.9 12.7,3.3 14.7,2.2 14.8,.7 13.1,0 11.3,.8",
    r"\lim": ".5,10.2 .1,4 .4,.5 1.6,.3; 3.7,5.9 3.5,2.5 3.8,.3 4.9,.5; 3.9,8.4;"
    "6.7,6 6.9,3 6.8,0! 7.5,4 9,5.9 10.1,4.4 10.2,.3! 10.9,4.1 12.4,5.9 13.5,4.4 13.7,0",
}
_STEPS: Final = 5


class Hand:
    def __init__(self, chance: random.Random) -> None:
        self._chance = chance
        self._slant = chance.uniform(0.04, 0.18)

    def letter(self, name: str) -> list[Curve]:
        """In the font's units, starting at x = 0."""
        vary = self._chance.uniform
        wide, tall, lift = vary(0.93, 1.1), vary(0.94, 1.06), vary(-0.25, 0.25)
        slant, phase = self._slant + vary(-0.04, 0.04), vary(0, math.tau)
        # One smooth warp for the whole letter, so that strokes which meet in the font still meet.
        curves = [
            tuple(
                (
                    x * wide + y * slant + 0.16 * math.sin(0.7 * y + phase),
                    y * tall + lift + 0.14 * math.sin(0.6 * x + 2 * phase),
                )
                for x, y in curve
            )
            for curve in _letter(name)
        ]
        left = min(x for curve in curves for x, _ in curve)
        return [tuple((x - left, y) for x, y in curve) for curve in curves]

    def line(self, *corners: Point) -> Curve:
        """Nearly straight from corner to corner."""
        vary = self._chance.uniform
        runs = [
            (a, ((a[0] + b[0]) / 2 + vary(-0.1, 0.1), (a[1] + b[1]) / 2 + vary(-0.3, 0.3)), b)
            for a, b in pairwise(corners)
        ]
        return (corners[0], *(point for run in runs for point in _smooth(run)))


@cache
def _letter(name: str) -> tuple[Curve, ...]:
    curves = []
    for stroke in _FONT[name].split(";"):
        curve: list[Point] = []
        for run in stroke.split("!"):
            points = [(float(x), float(y)) for x, y in (pair.split(",") for pair in run.split())]
            curve = curve or [points.pop(0)]
            curve += _smooth((curve[-1], *points))
        curves.append(tuple(curve))
    return tuple(curves)


def _smooth(points: Curve) -> list[Point]:
    """The Catmull-Rom spline through the points, without the first."""
    padded = (points[0], *points, points[-1])
    return [
        (_blend(a[0], b[0], c[0], d[0], step / _STEPS), _blend(a[1], b[1], c[1], d[1], step / _STEPS))
        for a, b, c, d in zip(padded, padded[1:], padded[2:], padded[3:], strict=False)
        for step in range(1, _STEPS + 1)
    ]


def _blend(a: float, b: float, c: float, d: float, t: float) -> float:
    return b + t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))) / 2
