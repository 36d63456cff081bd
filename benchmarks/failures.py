"""Kills, starves and locks out import, export and migration. Prints the table of docs/endurance.md.

.venv/bin/python -m benchmarks.failures [--trials N] [--items N] [--disk FOLDER | --server]

It forks, so it is for Linux. FOLDER is a small, empty file system of its own, which is really filled.
Without one, a limit on the size of files stands in for the full disk.
With --server the jobs run on a throw-away PostgreSQL server, and either they or the server are killed.
"""

import argparse
import contextlib
import io
import os
import random
import resource
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Final, NamedTuple

from app.cli import program
from benchmarks.failures_jobs import Job, files_in, jobs

if TYPE_CHECKING:
    from scripts.local_server import LocalServer

_NOBODY: Final = 65534
_CRASHED: Final = 70
_LOG_INDEX_BYTES: Final = 32_768


class Outcome(NamedTuple):
    status: int
    said: str


Condition = Callable[[Job, Path, float], Outcome]


def _run(
    arguments: list[str],
    prepare: Callable[[], object] = lambda: None,
    meanwhile: Callable[[int], object] = lambda child: None,
) -> Outcome:
    """The command line in a child. A fork has its modules already, so all its time goes into the job."""
    read, write = os.pipe()
    sys.stdout.flush()
    if not (child := os.fork()):
        try:
            sys.stdout = sys.stderr = os.fdopen(write, "w", buffering=1, encoding="utf-8")
            prepare()
            os._exit(program.run(arguments))
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(_CRASHED)
    os.close(write)
    meanwhile(child)
    with os.fdopen(read, encoding="utf-8") as pipe:
        said = pipe.read()
    return Outcome(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), said)


def _killed(seconds: float, job: Job, folder: Path, share: float) -> Outcome:
    def kill(child: int) -> None:
        time.sleep(seconds * share)
        os.kill(child, signal.SIGKILL)

    return _run(job.arguments(folder), meanwhile=kill)


def _server_killed(server: "LocalServer", seconds: float, job: Job, folder: Path, share: float) -> Outcome:
    def kill(child: int) -> None:
        time.sleep(seconds * share)
        server.kill()

    try:
        return _run(job.arguments(folder), meanwhile=kill)
    finally:
        server.start()


def _full(job: Job, folder: Path, share: float) -> Outcome:
    filler, disk = folder.parent / "filler", shutil.disk_usage(folder)
    with filler.open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, disk.free - int(job.written_bytes * 1.5 * share))
    try:
        return _run(job.arguments(folder))
    finally:
        filler.unlink()


def _limited(job: Job, folder: Path, share: float) -> Outcome:
    # With less, SQLite could not even open the workspace.
    most = _LOG_INDEX_BYTES + int(max(job.largest_bytes - _LOG_INDEX_BYTES, 0) * share)
    return _run(job.arguments(folder), partial(resource.setrlimit, resource.RLIMIT_FSIZE, (most, most)))


def _read_only(job: Job, folder: Path, share: float) -> Outcome:
    """In half the trials the files in it can still be written."""

    def give_up_root() -> None:
        if os.getuid() == 0:
            os.setgid(_NOBODY)
            os.setuid(_NOBODY)

    paths = [folder, *folder.rglob("*")]
    for path in paths:
        path.chmod(0o555 if path.is_dir() else 0o444 if share < 0.5 else 0o666)
    try:
        return _run(job.arguments(folder), give_up_root)
    finally:
        for path in filter(Path.exists, paths):
            path.chmod(0o755)


def _trial(job: Job, folder: Path, condition: Condition, share: float, counts: Counter[str]) -> Iterator[str]:
    job.set_up(folder)
    before = files_in(folder)
    status, said = condition(job, folder, share)
    counts["stopped"] += status != 0
    counts["midway"] += status != 0 and (files_in(folder) != before or job.has_begun())
    if status not in (0, 1, -signal.SIGKILL) or (status == 1 and not said.count("error: ")):
        yield f"It ended with {status}: {said}"
    if status == 1:
        counts[said.rpartition("error: ")[2].rpartition(f"{folder}")[2].partition(": ")[2].strip()] += 1
        yield from (f"{name} was left behind." for name in files_in(folder) if job.is_stray(name))
    # In a copy, since looking at a workspace would tidy it before the next run does.
    with tempfile.TemporaryDirectory() as copy:
        yield from job.damage(Path(shutil.copytree(folder, Path(copy, "copy"))))
        was_done = job.is_done(Path(copy, "copy"))
    if (again := _run(job.arguments(folder))).status and not was_done:
        yield f"Running it again failed: {again.said}"
    yield from (
        f"{name} is still there after the next run." for name in files_in(folder) if job.is_stray(name)
    )
    yield from job.damage(folder)
    if not job.is_done(folder):
        yield "Running it again did not finish the job."
    shutil.rmtree(folder)


def _quietly(arguments: list[str]) -> None:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()) as said:
        if program.run(arguments):
            raise RuntimeError(said.getvalue())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=12)
    parser.add_argument("--items", type=int, default=40)
    place = parser.add_mutually_exclusive_group()
    place.add_argument("--disk", type=Path)
    place.add_argument("--server", action="store_true")
    asked, faults, messages = parser.parse_args(), list[str](), set[str]()
    print(
        "| Job | Condition | Trials | Stopped | With something written | Faults |\n|---|---|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as stack:
        root = Path(name)
        root.chmod(0o755)
        os.environ["TRUTHMARK_HOME"] = str(root / "home")
        chosen, server = jobs(root, asked.items, _quietly), None
        if asked.server:
            from benchmarks.failures_server import server_jobs
            from scripts.local_server import LocalServer

            os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
            server = stack.enter_context(LocalServer(root / "server"))
            chosen = server_jobs(root, asked.items, _quietly, server)
        for job in chosen:
            folder = (asked.disk or root) / "trial"
            job.set_up(folder)
            began = time.monotonic()
            _run(job.arguments(folder))
            seconds = time.monotonic() - began
            conditions: list[tuple[str, Condition, int]] = [
                ("kill", partial(_killed, seconds), asked.trials),
                ("full disk", _full, asked.trials) if asked.disk else ("size limit", _limited, asked.trials),
                ("read-only", _read_only, min(2, asked.trials)),
            ]
            if server:
                conditions[1:] = [("server killed", partial(_server_killed, server, seconds), asked.trials)]
            shutil.rmtree(folder)
            for title, condition, trials in conditions:
                chance, counts, found = random.Random(job.title + title), Counter[str](), list[str]()
                for at in range(trials):
                    share = (at + chance.random()) / trials
                    found += _trial(job, folder, condition, share, counts)
                row = (job.title, title, trials, counts.pop("stopped"), counts.pop("midway"), len(found))
                print("|", " | ".join(map(str, row)), "|")
                faults += [f"{job.title}, {title}: {fault}" for fault in found]
                messages |= {f"{job.title}, {title}: {message}" for message in counts}
    print("\nMessages:", *sorted(messages), f"\nFaults: {len(faults)}", *faults, sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
