"""The demo's flags: a source that was imported twice, with a shape that slipped."""

from dataclasses import replace
from pathlib import PurePosixPath
from typing import Final

from annotators.core.document import Document
from annotators.core.geometry import Matrix
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample
from review.datasets.importing import ImportRequest, import_collection
from review.quality import flags
from review.workflow import items, revisions, sizes
from review.workflow.datasets import Dataset
from review.workflow.drafts import Work
from review.workflow.workspace import Actor

_SHRUNK: Final = 0.1


def stage_flags(lead: Actor, dataset: Dataset, sample: Sample) -> None:
    path = PurePosixPath(sample.name)
    copy = replace(sample, name=str(path.with_stem(f"{path.stem}_copy")), document=None)
    import_collection(lead, ImportRequest(dataset.name), Collection(dataset.domain, [copy]), Report())
    document, usual = sample.document or Document(), flags.norms(lead.workspace, dataset).usual
    for element in document.elements:
        if sizes.group(element) in usual and not element.ends and (extent := element.extent(document)):
            x, y = (edge * (1 - _SHRUNK) for edge in extent[:2])
            document = document.put(element.transformed(Matrix(_SHRUNK, 0, 0, _SHRUNK, x, y)))
            break
    revisions.submit(lead, Work(items.named(lead.workspace, dataset, copy.name).id, 0, document))
