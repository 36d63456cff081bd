"""Reads an import's images, in batches small enough that no transaction keeps others waiting."""

import time
from collections.abc import Iterator
from typing import Final, NamedTuple

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.labels import LabelSet
from annotators.core.report import Finding, Report
from annotators.core.samples import Collection, Sample
from storage import blobs

_BATCH_ITEMS: Final = 500
_BATCH_ELEMENTS: Final = 2_000
_BATCH_BYTES: Final = 32_000_000
_BATCH_SECONDS: Final = 0.25
# Writing a revision costs about as much as this many elements.
_REVISION_COST: Final = 12


class Checked(NamedTuple):
    """What the checks found ahead of time, for this document under these labels."""

    document: Document
    labels: LabelSet
    findings: list[Finding]


class Loaded(NamedTuple):
    sample: Sample
    # Empty if the image is missing.
    sha256: str
    data: bytes
    checked: Checked | None = None


def batches(collection: Collection, report: Report) -> Iterator[list[Loaded]]:
    """The first batch is one item, so that drawing can begin at once."""
    batch: list[Loaded] = []
    size = cost = 0
    due = 0.0
    previous: Loaded | None = None
    for sample in collection.samples:
        report.progress.step()
        counted = previous.data if previous else None
        try:
            previous = _load(sample, previous)
        except InputError as error:
            report.error(error.where or sample.name, error.message)
            continue
        batch.append(previous)
        size += 0 if previous.data is counted else len(previous.data)
        cost += _REVISION_COST + len(sample.document.elements) if sample.document else 0
        if (
            len(batch) >= _BATCH_ITEMS
            or size > _BATCH_BYTES
            or cost > _BATCH_ELEMENTS
            or time.monotonic() > due
        ):
            yield batch
            batch, size, cost, due = [], 0, 0, time.monotonic() + _BATCH_SECONDS
    if batch:
        yield batch


def _load(sample: Sample, previous: Loaded | None) -> Loaded:
    if sample.source is None:
        return Loaded(sample, "", b"")
    # The pages of one file follow each other, and it is read and hashed once for them all.
    file_name = sample.name.rpartition("#")[0]
    if (
        sample.source.page > 1
        and previous
        and previous.sha256
        and previous.sample.name.startswith(f"{file_name}#")
    ):
        return Loaded(sample, previous.sha256, previous.data)
    data = sample.source.load()
    return Loaded(sample, blobs.digest(data), data)
