"""The demo's predictions: the truth, spoilt a little, as a simulated model's output."""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import Final

import msgspec

from annotators.core.report import Report
from annotators.core.samples import Collection, Sample
from review.datasets.importing import ImportRequest, import_collection
from review.workflow.datasets import Dataset
from review.workflow.workspace import Actor

MODEL: Final = "simulated model"
_LEAST: Final = 0.35


def stage_predictions(actor: Actor, dataset: Dataset, samples: Sequence[Sample]) -> None:
    """For items that nobody has drawn on. The elements below the threshold are the model's misses."""
    dice, predicted = random.Random(dataset.name), []
    for sample in samples:
        if truth := sample.document:
            rated = (
                msgspec.structs.replace(one, confidence=round(dice.triangular(0.2, 1.0, 0.95), 2))
                for one in truth.elements
            )
            predicted.append(replace(sample, document=truth.put(*rated), source=None))
    request = ImportRequest(dataset.name, model=MODEL, min_confidence=_LEAST)
    import_collection(actor, request, Collection(dataset.domain, predicted), Report())
