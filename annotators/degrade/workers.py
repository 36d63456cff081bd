"""Makes the images of tests on all cores, and hands them over in order."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Final, NamedTuple

from annotators.core.report import Progress
from annotators.core.workers import in_order
from annotators.degrade.symbols import DEFAULT_SIZE, Made, SymbolTest

_PER_BATCH: Final = 25


class _Batch(NamedTuple):
    # It lists only the models that are needed, or all would be sent each time.
    test: SymbolTest
    vectors: bool
    first: int


def images_of(tests: Sequence[SymbolTest], progress: Progress, workers: int | None = None) -> Generator[Made]:
    """Test by test. Close it to stop the processes."""
    batches = (batch for test in tests for batch in _batches(test))
    count = sum(len(range(0, test.count, _per_batch(test))) for test in tests)
    with closing(in_order(_images, batches, count, progress, workers)) as made:
        for images in made:
            yield from images


def _per_batch(test: SymbolTest) -> int:
    return max(round(_PER_BATCH * min(DEFAULT_SIZE / test.size, 2) ** 2), 1)


def _batches(test: SymbolTest) -> Generator[_Batch]:
    order, step = test.order(), _per_batch(test)
    for first in range(0, test.count, step):
        models = [test.models[at] for at in order[first : first + step]]
        yield _Batch(replace(test, models=models), test.has_vectors, first)


def _images(batch: _Batch, progress: Progress) -> list[Made]:
    images = []
    for number, model in enumerate(batch.test.models, batch.first):
        progress.check()
        image = batch.test.image(number, model)
        images.append(image if batch.vectors else image._replace(vec=b""))
    return images
