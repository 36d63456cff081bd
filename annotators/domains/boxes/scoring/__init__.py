"""The protocols for text, objects and symbols."""

from annotators.core.metrics import Metric

METRICS: tuple[Metric, ...] = ()
