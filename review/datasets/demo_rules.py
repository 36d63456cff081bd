"""Gives a demo dataset tags, a saved filter, and a guideline that changed while work went on."""

from typing import Final

from annotators.core import guideline
from review.datasets.splits_setting import tag_items
from review.workflow import datasets, queue, saved_filters
from review.workflow.datasets import Dataset
from review.workflow.filters import OLD, Criteria
from review.workflow.workspace import Actor
from storage.listing import Filter

_ADDITION: Final = """

## Check the edges

Look along all four edges before you submit. What is cut off there is still marked.

"""


def change_rules(lead: Actor, dataset: Dataset) -> None:
    """For a dataset of images."""
    listed = queue.everything(lead, Filter(dataset.id, lead.member_id))
    half = len(listed) // 2
    for batch, some in (("first", listed[:half]), ("second", listed[half:])):
        tag_items(lead, dataset.id, [item.id for item in some], "batch", batch)
    name, data = guideline.as_picture(lead.workspace.source_bytes(listed[0].source))
    text = dataset.guideline + _ADDITION + guideline.reference(name, "A whole item, up to its edges")
    datasets.revise(lead, dataset, guideline=text, pictures={name: data})
    saved_filters.save(lead, dataset, "Validated under an earlier guideline", Criteria(guideline=OLD))
