"""What a model is given to predict on."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from annotators.core.errors import InputError
from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from annotators.core.samples import Collection, Sample, Source
from review.datasets.files import write_collection
from review.workflow.datasets import Dataset
from review.workflow.workspace import Workspace
from storage import items, predictions, tags


def unannotated(workspace: Workspace, dataset: Dataset) -> list[Sample]:
    """The items that hold no human work, in page order and without their earlier predictions."""
    found = []
    with workspace.store.reading() as tx:
        free = predictions.without_human_work(tx, dataset.id)
        for batch in items.batches(tx, dataset.id):
            chosen = [item for item in batch if item.id in free]
            tagged = tags.of_items(tx, [item.id for item in chosen])
            for item in chosen:
                source = Source(partial(workspace.source_bytes, item.source), item.page)
                own = tuple(tag for tag in tagged.get(item.id, ()) if tag[0] != "split")
                found.append(Sample(item.name, item.width, item.height, None, source, tags=own))
    return found


def export_unannotated(
    workspace: Workspace, dataset: Dataset, out: Path, key: str, options: WriteOptions, report: Report
) -> None:
    # As withheld, so that no writer warns of what is the point here.
    samples = [replace(one, withheld=True) for one in unannotated(workspace, dataset)]
    if not samples:
        raise InputError("There is nothing to export: every item holds human work.", dataset.name)
    collection = Collection(dataset.domain, samples, dataset.labels, dataset.name, size=len(samples))
    write_collection(collection, out, key, options, report)
