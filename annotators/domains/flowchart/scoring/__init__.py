"""The graph distance of the CLEF-IP flowchart task."""

from annotators.core.metrics import Metric

METRICS: tuple[Metric, ...] = ()
