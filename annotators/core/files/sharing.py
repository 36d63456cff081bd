"""Reads many files on all cores, with the results and findings of a plain loop, in its order.

The work and its jobs are pickled for the helpers. A tree among them arrives as `Contents`, which can read
only the files that the job names. Work that needs more fails there, and is done here on one core.
"""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from functools import partial
from typing import Final, TypeVar

from annotators.core.errors import InputError
from annotators.core.files.contents import Contents, Place
from annotators.core.report import Notes, Progress, Report
from annotators.core.workers import Packing, in_order

J = TypeVar("J")
R = TypeVar("R")
T = TypeVar("T", bound=Contents)

# One process takes all the results in, and cannot keep more busy.
_MOST_PROCESSES: Final = 8


def shared(
    tree: Contents, work: Callable[[J, Report], R], jobs: Iterable[tuple[J, tuple[str, ...]]], count: int
) -> Generator[tuple[R, Notes | None]]:
    """Each job comes with the files that it reads, and each result with what was reported, if anything."""
    placed = ((job, tree.places_of(files)) for job, files in jobs)
    return _in_order(tree, partial(_noted, tree, work), placed, count)


def each_file(
    tree: T, files: Sequence[str], read: Callable[[T, str, Report], R], report: Report
) -> Generator[tuple[str, R | None]]:
    """What `read` makes of each file. If it raises InputError, that is reported and the file gives None."""
    jobs = ((file, (file,)) for file in files)
    with closing(shared(tree, partial(_tried, tree, read), jobs, len(files))) as results:
        for file, (result, notes) in zip(files, results, strict=True):
            report.progress.check()
            if notes:
                report.take(notes)
            yield file, result


def any_file(tree: T, files: Sequence[str], test: Callable[[T, str], bool]) -> bool:
    with closing(looked_at(tree, files, test)) as verdicts:
        return any(verdict for _, verdict in verdicts)


def looked_at(tree: T, files: Sequence[str], look: Callable[[T, str], R]) -> Generator[tuple[str, R]]:
    """For a `look` at the start of each file, which has nothing to report."""
    jobs = ((file, tree.places_of((file,))) for file in files)
    with closing(_in_order(tree, partial(_looked, tree, look), jobs, len(files))) as results:
        yield from zip(files, results, strict=True)


def _in_order(
    tree: Contents, work: Callable[[J, Progress], R], jobs: Iterable[J], count: int
) -> Generator[R]:
    packing: Packing = {type(tree): Contents.packed}
    return in_order(work, jobs, count, tree.progress, most=_MOST_PROCESSES, packing=packing)


def _looked(tree: T, look: Callable[[T, str], R], job: tuple[str, dict[str, Place]], _: Progress) -> R:
    tree.admit(job[1])
    return look(tree, job[0])


def _noted(
    contents: Contents, work: Callable[[J, Report], R], job: tuple[J, dict[str, Place]], progress: Progress
) -> tuple[R, Notes | None]:
    contents.admit(job[1])
    result = work(job[0], report := Report(progress))
    notes = report.notes()
    return result, notes if any(notes) else None


def _tried(tree: T, read: Callable[[T, str, Report], R], file: str, report: Report) -> R | None:
    try:
        return read(tree, file, report)
    except InputError as error:
        report.error(error.where or file, error.message)
        return None
