"""A smooth, seeded distortion of the plane, for sources that have no primitives to move."""

import math
from dataclasses import dataclass
from typing import Final, TypeAlias

import numpy as np
from numpy.random import Generator

from annotators.core.geometry import Bounds, Point
from annotators.core.pixels import Floats

# Height, radians per unit and phase of each.
_Waves: TypeAlias = tuple[tuple[float, float, float], ...]

_PERIODS: Final = ((0.6, 1.0), (1.2, 1.8))
_WEIGHTS: Final = (1.27, 0.62)


@dataclass(frozen=True, slots=True)
class Bend:
    """Rows slide sideways and then columns up or down, so it never folds and is undone exactly."""

    across: _Waves = ()
    down: _Waves = ()

    @staticmethod
    def drawn(bounds: Bounds, share: float, random: Generator) -> "Bend":
        """Along each axis, points move by about `share` of the shorter side, as a root mean square."""
        if not share:
            return Bend()
        width, height = bounds[2] - bounds[0], bounds[3] - bounds[1]
        reach = share * (min(width, height) or max(width, height))

        def waves(side: float) -> _Waves:
            return tuple(
                (
                    reach * weight,
                    math.tau * random.uniform(*periods) / (side or 1),
                    random.uniform(0, math.tau),
                )
                for periods, weight in zip(_PERIODS, _WEIGHTS, strict=True)
            )

        return Bend(waves(height), waves(width))

    def __bool__(self) -> bool:
        return bool(self.across)

    def forward(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        x = x + _height(self.across, y)
        return x, y + _height(self.down, x)

    def backward(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        y = y - _height(self.down, x)
        return x - _height(self.across, y), y

    def points(self, points: "tuple[Point, ...] | list[Point]") -> tuple[Point, ...]:
        x, y = self.forward(*np.array(points, dtype=float).reshape(-1, 2).T)
        return tuple(zip(x.tolist(), y.tolist(), strict=True))


def _height(waves: _Waves, at: Floats) -> Floats:
    return sum((height * np.sin(rate * at + phase) for height, rate, phase in waves), np.zeros_like(at))
