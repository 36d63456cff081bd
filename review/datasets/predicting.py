"""What a model is given to predict on."""

from functools import partial

from annotators.core.samples import Sample, Source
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
