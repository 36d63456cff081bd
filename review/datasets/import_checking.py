"""Runs the checks of dense pages and of ink on other cores, while earlier batches are being written."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from typing import Final, NamedTuple

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.inkml import read_ink
from annotators.core.labels import LabelSet
from annotators.core.report import Finding, Progress
from annotators.core.workers import in_order
from annotators.domains import domain_named
from review.datasets.import_loading import Checked, Loaded
from review.workflow.datasets import Dataset

# The checks of fewer are a small part of an item's cost.
_DENSE_ELEMENTS: Final = 20
# One process reads and writes, and cannot keep more busy.
_MOST_PROCESSES: Final = 3


class _Job(NamedTuple):
    domain: str
    labels: LabelSet
    # By place in the batch: the document, its item's size, and the ink if there is any.
    items: dict[int, tuple[Document, int, int, bytes]]


class Checker:
    def __init__(self) -> None:
        # Whose labels to check by. None while it is likely that the outcome would not be used.
        self.dataset: Dataset | None = None

    def checked(
        self, batches: Iterable[list[Loaded]], items: int, progress: Progress
    ) -> Generator[list[Loaded]]:
        waiting: deque[tuple[list[Loaded], _Job | None]] = deque()

        def jobs() -> Iterator[_Job | None]:
            for batch in batches:
                waiting.append((batch, job := self._job(batch)))
                yield job

        with closing(in_order(_findings, jobs(), items, progress, most=_MOST_PROCESSES, singly=True)) as done:
            for found in done:
                batch, job = waiting.popleft()
                for at, findings in found.items():
                    assert job
                    batch[at] = batch[at]._replace(checked=Checked(job.items[at][0], job.labels, findings))
                yield batch

    def _job(self, batch: list[Loaded]) -> _Job | None:
        if (dataset := self.dataset) is None:
            return None
        is_ink = dataset.rules.source == "ink"
        items = {
            at: (sample.document, sample.width, sample.height, data if is_ink else b"")
            for at, (sample, sha256, data, _) in enumerate(batch)
            if sha256 and sample.document and (is_ink or len(sample.document.elements) >= _DENSE_ELEMENTS)
        }
        return _Job(dataset.domain, dataset.labels, items) if items else None


def _findings(job: _Job | None, progress: Progress) -> dict[int, list[Finding]]:
    found = {}
    for at, (document, width, height, ink) in job.items.items() if job else ():
        assert job
        progress.check()
        # The writer meets the error again, and knows the item's name.
        with suppress(InputError):
            about = (width, height, job.labels, read_ink(ink, "") if ink else None)
            found[at] = domain_named(job.domain).check(job.labels.current(document), *about)
    return found
