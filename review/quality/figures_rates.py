"""Shares with their uncertainty, and who stands out beyond chance."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Final

# For 95%.
_Z: Final = 1.959964
LEAST_TO_STAND_OUT: Final = 5


@dataclass(frozen=True, slots=True)
class Rate:
    hits: int = 0
    sample: int = 0
    # Worse than the rest of the team, beyond chance.
    stands_out: bool = False

    @property
    def value(self) -> float | None:
        return self.hits / self.sample if self.sample else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's."""
        if not self.sample:
            return 0.0, 1.0
        middle = self.hits + _Z**2 / 2
        reach = _Z * math.sqrt(self.hits * (self.sample - self.hits) / self.sample + _Z**2 / 4)
        whole = self.sample + _Z**2
        return max((middle - reach) / whole, 0.0), min((middle + reach) / whole, 1.0)

    def plus(self, hits: int, sample: int) -> "Rate":
        return Rate(self.hits + hits, self.sample + sample)


def marked(rates: Mapping[int, Rate], *, high_is_bad: bool = False) -> dict[int, Rate]:
    """Marks those whose interval lies wholly on the bad side of the interval of all others together."""
    hits, sample = sum(r.hits for r in rates.values()), sum(r.sample for r in rates.values())

    def stands_out(rate: Rate) -> bool:
        own, rest = rate.interval, Rate(hits - rate.hits, sample - rate.sample).interval
        enough = min(rate.sample, sample - rate.sample) >= LEAST_TO_STAND_OUT
        return enough and (own[0] > rest[1] if high_is_bad else own[1] < rest[0])

    return {key: replace(rate, stands_out=stands_out(rate)) for key, rate in rates.items()}
