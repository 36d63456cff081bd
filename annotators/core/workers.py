"""Shares long work among all cores, and hands the results over in order.

The caller's thread works too, and does whatever a helper process fails at. So results and exceptions are
those of a plain loop. multiprocessing is not used: it would fork the window, or run the user's script again.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any, Final, Generic, TypeVar

from annotators.core.errors import Cancelled
from annotators.core.report import Progress

J = TypeVar("J")
R = TypeVar("R")

_BATCH_SECONDS: Final = 0.1
_MOST_IN_BATCH: Final = 1000
# A helper takes about half a second to start.
_WORTH_A_HELPER_SECONDS: Final = 1.5
_CHECK_SECONDS: Final = 0.05
_PROGRAM: Final = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(
    work: Callable[[J, Progress], R],
    jobs: Iterable[J],
    count: int,
    progress: Progress,
    processes: int | None = None,
    *,
    most: int | None = None,
    singly: bool = False,
) -> Generator[R]:
    """`work` of each of the `count` jobs. It must have no effect but its result. Close this to stop.

    Unless `processes` says how many are to work, helpers start once the jobs have proved slow enough, up to
    `most` processes. `singly` is for jobs that fill so much memory that few may be taken ahead.
    """
    waiting, pool, given = iter(jobs), _Pool(work, progress), 0
    ahead: deque[_Batch[J, R]] = deque()
    helpers, depth = (processes or min(cores(), most or cores())) - 1, 2 if singly else 4
    try:
        while True:
            worth = int(pool.seconds_each * (count - given) / _WORTH_A_HELPER_SECONDS)
            pool.grow_to(helpers if processes else min(helpers, worth))
            size = 1 if singly else pool.batch_size
            while len(ahead) <= depth * pool.size and (taken := list(islice(waiting, size))):
                ahead.append(pool.offer(taken))
            if not ahead:
                return
            batch = ahead.popleft()
            pool.finish(batch)
            given += len(batch.jobs)
            yield from batch.results
            if batch.error:
                raise batch.error
    finally:
        pool.close()


@dataclass(eq=False)
class _Batch(Generic[J, R]):
    jobs: list[J]
    results: list[R] = field(default_factory=list)
    error: Exception | None = None
    done: bool = False


class _Pool(Generic[J, R]):
    def __init__(self, work: Callable[[J, Progress], R], progress: Progress) -> None:
        self._work, self._progress = work, progress
        self._open: deque[_Batch[J, R]] = deque()
        self._changed, self._closed = threading.Condition(), False
        self._helpers: list[tuple[subprocess.Popen[bytes], threading.Thread]] = []
        # A program that embeds Python names itself here.
        self._may_grow = Path(sys.executable or "").name.lower().startswith("python")
        # The first job is not timed, since it imports libraries.
        self._timed, self._seconds = -1, 0.0

    @property
    def size(self) -> int:
        return len(self._helpers)

    @property
    def seconds_each(self) -> float:
        """0 until it is known."""
        return self._seconds / self._timed if self._seconds >= _BATCH_SECONDS else 0

    @property
    def batch_size(self) -> int:
        return min(int(_BATCH_SECONDS / self.seconds_each) + 1, _MOST_IN_BATCH) if self.seconds_each else 1

    def grow_to(self, size: int) -> None:
        while self._may_grow and self.size < size:
            try:
                process = subprocess.Popen(
                    [sys.executable, "-P", "-c", _PROGRAM, *map(str, sys.path)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
            except OSError:
                self._may_grow = False
                return
            thread = threading.Thread(target=self._feed, args=(process,), daemon=True)
            self._helpers.append((process, thread))
            thread.start()

    def offer(self, jobs: list[J]) -> _Batch[J, R]:
        with self._changed:
            self._open.append(batch := _Batch[J, R](jobs))
            self._changed.notify_all()
        return batch

    def finish(self, wanted: _Batch[J, R]) -> None:
        """While a helper has it, later batches are done here."""
        while not wanted.done:
            self._progress.check()
            with self._changed:
                batch = self._open.popleft() if self._open and not wanted.done else None
                if not (batch or wanted.done):
                    self._changed.wait(_CHECK_SECONDS)
            if batch:
                self._do(batch)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for process, _ in self._helpers:
            process.kill()
        for _, thread in self._helpers:
            thread.join()

    def _do(self, batch: _Batch[J, R]) -> None:
        began = time.thread_time()
        try:
            for job in batch.jobs:
                self._progress.check()
                batch.results.append(self._work(job, self._progress))
        except Cancelled:
            raise
        except Exception as error:
            batch.error = error
        self._seconds += time.thread_time() - began if self._timed >= 0 else 0
        self._timed += len(batch.jobs)
        batch.done = True

    def _feed(self, process: "subprocess.Popen[bytes]") -> None:
        batch = None
        # Whatever goes wrong, the caller's thread does the batch, and meets the error if it is the job's.
        with suppress(Exception), process:
            try:
                self._ask(process, [])
                while batch := self._next():
                    batch.results = self._ask(process, batch.jobs)
                    with self._changed:
                        batch.done = True
                        self._changed.notify_all()
            finally:
                process.kill()
        if batch and not batch.done:
            with self._changed:
                self._open.appendleft(batch)
                self._changed.notify_all()

    def _next(self) -> _Batch[J, R] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._open or self._closed)
            return None if self._closed else self._open.popleft()

    def _ask(self, process: "subprocess.Popen[bytes]", jobs: list[J]) -> list[R]:
        assert process.stdin
        assert process.stdout
        _send(process.stdin, (self._work, jobs))
        results: list[R] = pickle.loads(_received(process.stdout))
        return results


def serve() -> None:
    """The helper. It ends with its parent, even in the middle of a job."""
    requests, answers = SimpleQueue[bytes](), os.fdopen(os.dup(1), "wb")
    # What a library prints must not get among the answers.
    os.dup2(2, 1)

    def listen() -> None:
        with suppress(EOFError, OSError), os.fdopen(0, "rb") as pipe:
            while True:
                requests.put(_received(pipe))
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    try:
        progress = Progress()
        while True:
            work, jobs = pickle.loads(requests.get())
            _send(answers, [work(job, progress) for job in jobs])
    finally:
        os._exit(1)


def _send(pipe: IO[bytes], value: Any) -> None:
    data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    pipe.write(len(data).to_bytes(8) + data)
    pipe.flush()


def _received(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(pipe.read(8))
    if not size or len(data := pipe.read(size)) < size:
        raise EOFError
    return data
