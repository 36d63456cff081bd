"""Makes the images of tests on all cores, and hands them over in order."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from itertools import islice
from typing import Final, NamedTuple

from annotators.core.errors import InputError
from annotators.core.report import Progress
from annotators.degrade.models import Model
from annotators.degrade.symbols import DEFAULT_SIZE, Made, SymbolTest

_PER_BATCH: Final = 25
# Fewer images of the usual size are done before a new process has started.
_WORTH_A_PROCESS: Final = 150
# Windows cannot wait for more.
_MOST_WORKERS: Final = 61


class _Batch(NamedTuple):
    # It lists only the models that are needed, or all would be sent each time.
    test: SymbolTest
    vectors: bool
    first: int


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def images_of(tests: Sequence[SymbolTest], progress: Progress, workers: int | None = None) -> Generator[Made]:
    """Test by test. Close it to stop the processes."""
    work = sum(test.count * (test.size / DEFAULT_SIZE) ** 2 for test in tests)
    workers = min(workers or min(cores(), int(work / _WORTH_A_PROCESS)), _MOST_WORKERS)
    batches = (batch for test in tests for batch in _batches(test))
    if workers < 2:
        for batch in batches:
            for at, model in enumerate(batch.test.models):
                progress.check()
                yield _image(batch, at, model)
        return
    # Forking would copy the window's threads and the database's connections.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    try:
        waiting: deque[Future[list[Made]]] = deque(
            pool.submit(_images, b) for b in islice(batches, 3 * workers)
        )
        while waiting:
            while not wait([waiting[0]], 0.1).done:
                progress.check()
            waiting.extend(pool.submit(_images, batch) for batch in islice(batches, 1))
            yield from waiting.popleft().result()
    except BrokenProcessPool as error:
        raise InputError("A process that made images stopped, perhaps for lack of memory.") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(test: SymbolTest) -> Generator[_Batch]:
    order, step = test.order(), max(round(_PER_BATCH * min(DEFAULT_SIZE / test.size, 2) ** 2), 1)
    for first in range(0, test.count, step):
        models = [test.models[at] for at in order[first : first + step]]
        yield _Batch(replace(test, models=models), test.has_vectors, first)


def _image(batch: _Batch, at: int, model: Model) -> Made:
    image = batch.test.image(batch.first + at, model)
    return image if batch.vectors else image._replace(vec=b"")


def _images(batch: _Batch) -> list[Made]:
    return [_image(batch, at, model) for at, model in enumerate(batch.test.models)]


def _start_worker() -> None:
    """Ctrl+C is the parent's to handle, and no worker outlives it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow, daemon=True).start()
