"""Scores as CROHME computes them."""

from annotators.core.metrics import Metric

METRICS: tuple[Metric, ...] = ()
