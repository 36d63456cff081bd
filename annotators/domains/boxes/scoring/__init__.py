"""The protocols for text, objects and symbols."""

from annotators.core.metrics import Metric
from annotators.domains.boxes.scoring.coco import COCO
from annotators.domains.boxes.scoring.grec import GREC
from annotators.domains.boxes.scoring.grec_localisation import GREC_LOCALISATION
from annotators.domains.boxes.scoring.reading import END_TO_END, ROBUST_READING
from annotators.domains.boxes.scoring.text import TEXT

METRICS: tuple[Metric, ...] = (ROBUST_READING, END_TO_END, TEXT, COCO, GREC, GREC_LOCALISATION)
