"""Writes one revision of one item, whatever has become of it."""

from pathlib import Path

from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from annotators.core.samples import Collection
from review.datasets.files import write_collection
from review.workflow import versions
from review.workflow.datasets import Dataset
from review.workflow.workspace import Workspace
from storage.history import History
from storage.records import Item


def write_revision(
    workspace: Workspace,
    dataset: Dataset,
    recorded: History,
    item: Item,
    number: int,
    out: Path,
    key: str,
    options: WriteOptions,
    report: Report,
) -> None:
    """`recorded` is the history as the asker may see it, which blind work limits."""
    sample = versions.as_sample(workspace, dataset, recorded, item, number)
    collection = Collection(
        dataset.domain, [sample], dataset.labels, dataset.name, licence=dataset.licence, size=1
    )
    write_collection(collection, out, key, options, report)
