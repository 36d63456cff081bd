"""Shares long work among all cores, and hands the results over in order.

The caller's thread works too, and does whatever a helper process fails at. So results and exceptions are
those of a plain loop. multiprocessing is not used: it would fork the window, or run the user's script again.
"""

import copyreg
import io
import os
import pickle
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any, Final, Generic, TypeAlias, TypeVar

from annotators.core.errors import Cancelled
from annotators.core.report import Progress

J = TypeVar("J")
R = TypeVar("R")
# How values of these types are pickled for a helper, as in `copyreg`.
Packing: TypeAlias = Mapping[type, Callable[[Any], Any]]

_BATCH_SECONDS: Final = 0.05
_MOST_IN_BATCH: Final = 1000
# Jobs that turn out to be far larger than the earlier ones must not fill the memory with their results.
_LONGEST_BATCH_SECONDS: Final = 0.5
# What a helper takes to start, and the work that makes up for that.
_START_SECONDS: Final = 0.4
_WORTH_A_HELPER_SECONDS: Final = 1.5
# Where one stage of several is slow, the others will be too.
_STAGES_PROMISE_SECONDS: Final = 1.1
_CHECK_SECONDS: Final = 0.05
_PROGRAM: Final = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def keeping_helpers(most: int | None = None) -> Iterator[None]:
    """For work in several stages: the helpers of one go on to the next, and all end with the last.

    No stage has more than `most` processes.
    """
    crew = _Crew(most, _STAGES_PROMISE_SECONDS)
    token = _CREW.set(crew)
    try:
        yield
    finally:
        _CREW.reset(token)
        crew.end()


def in_order(
    work: Callable[[J, Progress], R],
    jobs: Iterable[J],
    count: int,
    progress: Progress,
    processes: int | None = None,
    *,
    most: int | None = None,
    singly: bool = False,
    packing: Packing | None = None,
) -> Generator[R]:
    """`work` of each of the `count` jobs. It must have no effect but its result. Close this to stop.

    Unless `processes` says how many are to work, helpers start once the jobs have proved slow enough, up to
    `most` processes. `singly` is for jobs that fill so much memory that few may be taken ahead.
    """
    kept = _CREW.get()
    crew = kept or _Crew()
    waiting, pool, given = iter(jobs), _Pool(work, progress, crew, packing or {}), 0
    ahead: deque[_Batch[J, R]] = deque()
    helpers, depth = (processes or min(filter(None, (cores(), most, crew.most)))) - 1, 2 if singly else 8
    try:
        while True:
            pool.grow_to(helpers if processes else min(helpers, pool.helpers_worth(count - given)))
            size = 1 if singly else pool.batch_size
            while len(ahead) <= depth * pool.size and (taken := list(islice(waiting, size))):
                ahead.append(pool.offer(taken))
            if not ahead:
                return
            batch = ahead.popleft()
            pool.finish(batch)
            given += len(batch.results)
            if not batch.error and (rest := batch.jobs[len(batch.results) :]):
                ahead.appendleft(pool.offer(rest, first=True))
            yield from batch.results
            if batch.error:
                raise batch.error
    finally:
        pool.close()
        if not kept:
            crew.end()


@dataclass(eq=False)
class _Batch(Generic[J, R]):
    jobs: list[J]
    # Of the first jobs only, if they took too long.
    results: list[R] = field(default_factory=list)
    error: Exception | None = None
    done: bool = False


class _Helper:
    """A process, and the thread that talks to it for one pool after another."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self.turns = SimpleQueue[Callable[[_Helper], None] | None]()
        threading.Thread(target=self._talk, daemon=True).start()

    @property
    def lives(self) -> bool:
        return self._process.poll() is None

    def ask(self, request: object, packing: Packing) -> None:
        assert self._process.stdin
        _send(self._process.stdin, _pickled(request, packing))

    def answer(self) -> Any:
        assert self._process.stdout
        return pickle.loads(_received(self._process.stdout))

    def end(self) -> None:
        self.turns.put(None)
        self._process.kill()
        self._process.wait()

    def _talk(self) -> None:
        with suppress(Exception), self._process:
            try:
                while turn := self.turns.get():
                    turn(self)
            finally:
                self._process.kill()


class _Crew:
    def __init__(self, most: int | None = None, seconds: float = 0) -> None:
        self.most = most
        self.idle: list[_Helper] = []
        # The work of the other stages, as far as it is known.
        self.seconds = seconds
        self._all: list[_Helper] = []
        # A program that embeds Python names itself here.
        self._may_grow = Path(sys.executable or "").name.lower().startswith("python")

    def hire(self) -> _Helper | None:
        while self.idle:
            if (helper := self.idle.pop()).lives:
                return helper
        if not self._may_grow:
            return None
        try:
            self._all.append(helper := _Helper())
        except OSError:
            self._may_grow = False
            return None
        return helper

    def end(self) -> None:
        self._may_grow = False
        for helper in self._all:
            helper.end()


_CREW: Final = ContextVar[_Crew | None]("crew", default=None)


class _Pool(Generic[J, R]):
    def __init__(
        self, work: Callable[[J, Progress], R], progress: Progress, crew: _Crew, packing: Packing
    ) -> None:
        self._work, self._progress, self._crew, self._packing = work, progress, crew, packing
        self._open: deque[_Batch[J, R]] = deque()
        self._changed, self._closed = threading.Condition(), False
        self._helpers: list[_Helper] = []
        self._unfinished, self._most_in_batch = 0, _MOST_IN_BATCH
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
        each = self.seconds_each
        return min(int(_BATCH_SECONDS / each) + 1, self._most_in_batch) if each else 1

    def helpers_worth(self, jobs_left: int) -> int:
        """Those that run already are worth using for less."""
        left = self.seconds_each * jobs_left
        new = int(min((left + self._crew.seconds) / _WORTH_A_HELPER_SECONDS, left / _START_SECONDS))
        return min(max(new, self.size + len(self._crew.idle)), int(left / (3 * _BATCH_SECONDS)))

    def grow_to(self, size: int) -> None:
        while self.size < size and (helper := self._crew.hire()):
            self._helpers.append(helper)
            helper.turns.put(self._feed)

    def offer(self, jobs: list[J], *, first: bool = False) -> _Batch[J, R]:
        with self._changed:
            self._open.insert(0 if first else len(self._open), batch := _Batch[J, R](jobs))
            self._changed.notify_all()
        self._unfinished += 1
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
        self._unfinished -= 1
        cut_short = len(wanted.results) < len(wanted.jobs)
        most = len(wanted.results) // 8 + 1 if cut_short else self._most_in_batch * 5 // 4 + 1
        self._most_in_batch = min(most, _MOST_IN_BATCH)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._crew.seconds += self._seconds
        for helper in self._helpers:
            if self._unfinished:
                helper.end()
            else:
                self._crew.idle.append(helper)

    def _do(self, batch: _Batch[J, R]) -> None:
        began = time.thread_time()
        try:
            for result in _results(self._work, batch.jobs, self._progress):
                batch.results.append(result)
        except Cancelled:
            raise
        except Exception as error:
            batch.error = error
        self._seconds += time.thread_time() - began if self._timed >= 0 else 0
        self._timed += len(batch.results)
        batch.done = True

    def _feed(self, helper: _Helper) -> None:
        sent: deque[_Batch[J, R]] = deque()
        try:
            helper.ask((self._work, []), self._packing)
            helper.answer()
            while True:
                # With a second batch in hand it need not wait for this thread. Long jobs go one by one.
                has_room = not sent or (len(sent) == 1 and len(sent[0].jobs) > 1)
                if has_room and (batch := self._next(wait=not sent)):
                    sent.append(batch)
                    helper.ask((self._work, batch.jobs), self._packing)
                elif not sent:
                    return
                else:
                    sent[0].results = helper.answer()
                    with self._changed:
                        sent.popleft().done = True
                        self._changed.notify_all()
        finally:
            # Whatever went wrong, the caller's thread does these, and meets the error if it is a job's.
            with self._changed:
                self._open.extendleft(reversed(sent))
                self._changed.notify_all()

    def _next(self, *, wait: bool) -> _Batch[J, R] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._open or self._closed or not wait)
            return self._open.popleft() if self._open and not self._closed else None


def _results(work: Callable[[J, Progress], R], jobs: list[J], progress: Progress) -> Iterator[R]:
    due = time.monotonic() + _LONGEST_BATCH_SECONDS
    for job in jobs:
        progress.check()
        yield work(job, progress)
        if time.monotonic() > due:
            return


def serve() -> None:
    """The helper. It ends with its parent, even in the middle of a job."""
    requests, answers, into, out = SimpleQueue[bytes](), SimpleQueue[bytes](), os.dup(0), os.dup(1)
    # What a library prints must not get among the answers.
    os.dup2(2, 1)
    # On Windows, loading NumPy or SciPy hangs for as long as a thread waits on the standard input.
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def listen() -> None:
        with suppress(EOFError, OSError), os.fdopen(into, "rb") as pipe:
            while True:
                requests.put(_received(pipe))
        os._exit(0)

    def answer() -> None:
        with suppress(OSError), os.fdopen(out, "wb") as pipe:
            while True:
                _send(pipe, answers.get())
        os._exit(0)

    # The work goes on while the parent is too busy to read or to write.
    for part in (listen, answer):
        threading.Thread(target=part, daemon=True).start()
    try:
        progress = Progress()
        while True:
            work, jobs = pickle.loads(requests.get())
            answers.put(_pickled(list(_results(work, jobs, progress)), {}))
    finally:
        os._exit(1)


def _pickled(value: Any, packing: Packing) -> bytes:
    pickler = pickle.Pickler(data := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = {**copyreg.dispatch_table, **packing}
    pickler.dump(value)
    return data.getvalue()


def _send(pipe: IO[bytes], data: bytes) -> None:
    pipe.write(len(data).to_bytes(8) + data)
    pipe.flush()


def _received(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(pipe.read(8))
    if not size or len(data := pipe.read(size)) < size:
        raise EOFError
    return data
