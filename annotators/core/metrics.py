"""What a scoring protocol has to provide."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Metric:
    key: str
