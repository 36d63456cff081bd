"""Scores by the rules of the 2013 symmetry competition."""

from annotators.core.metrics import Metric

METRICS: tuple[Metric, ...] = ()
