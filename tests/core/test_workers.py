import os
import subprocess
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from annotators.core import spool, workers
from annotators.core.errors import Cancelled, InputError
from annotators.core.report import Progress

_JOBS = """
import os, stat, time
from pathlib import Path
from annotators.core.errors import InputError

def job(parent, flag, in_helper, number, progress):
    if os.getpid() != parent:
        print("noise")
        # Libraries that look at the standard input as they load must not meet the pipe of the jobs.
        if stat.S_ISFIFO(os.fstat(0).st_mode) or os.read(0, 1):
            in_helper = "die"
        Path(flag).write_text(str(os.getpid()))
        {"die": lambda: os._exit(3), "hang": lambda: time.sleep(600), "work": lambda: None}[in_helper]()
    # So that the helper gets its turn, however busy the machine is.
    while not (Path(flag).exists() and Path(flag).read_text()):
        time.sleep(0.01)
    if number == 30:
        raise InputError("Bad.", "thirty")
    return number, os.getpid()
"""


@pytest.fixture
def work(tmp_path, monkeypatch):
    (tmp_path / "slow_jobs.py").write_text(_JOBS)
    monkeypatch.syspath_prepend(tmp_path)
    yield partial(__import__("slow_jobs").job, os.getpid(), str(tmp_path / "flag"))
    del sys.modules["slow_jobs"]


@pytest.mark.parametrize(("in_helper", "processes"), [("work", 2), ("die", 1)])
def test_results_and_errors_are_those_of_a_plain_loop(work, in_helper, processes):
    found = []
    with pytest.raises(InputError) as raised:
        found.extend(workers.in_order(partial(work, in_helper), range(50), 50, Progress(), 2))
    assert [number for number, _ in found] == list(range(30))
    assert len({process for _, process in found}) == processes
    assert raised.value.where == "thirty"


@pytest.mark.skipif(sys.platform == "win32", reason="It asks for a process with a signal.")
def test_cancelling_ends_a_helper_in_the_middle_of_a_job(work, tmp_path):
    progress = Progress()
    with closing(workers.in_order(partial(work, "hang"), range(20), 20, progress, 2)) as results:
        next(results)
        progress.cancel()
        with pytest.raises(Cancelled):
            list(results)
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "flag").read_text()), 0)


def test_a_script_without_a_guard_runs_once(work, tmp_path):
    (tmp_path / "script.py").write_text(
        "import functools, os, slow_jobs\n"
        "from annotators.core import report, workers\n"
        "work = functools.partial(slow_jobs.job, os.getpid(), 'flag', 'work')\n"
        "print(len({pid for _, pid in workers.in_order(work, range(9), 9, report.Progress(), 2)}))\n"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    assert subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, env=environment).split() == [
        b"2"
    ]


def test_stages_share_a_helper_that_ends_with_the_last(work, tmp_path):
    with workers.keeping_helpers():
        seen = []
        for _ in range(2):
            (tmp_path / "flag").unlink(missing_ok=True)
            seen.append(
                {pid for _, pid in workers.in_order(partial(work, "work"), range(9), 9, Progress(), 2)}
            )
        (helper,) = workers._CREW.get().idle
        assert seen[0] - {os.getpid()} == seen[1] - {os.getpid()} == {helper._process.pid}
    assert not helper.lives


def test_jobs_that_turn_slow_are_handed_over_before_their_batch_is_done(monkeypatch):
    begun = []
    monkeypatch.setattr(workers._Pool, "batch_size", 20)
    monkeypatch.setattr(time, "monotonic", lambda: len(begun) * 0.2)
    results = workers.in_order(lambda n, _: begun.append(n) or n, range(50), 50, Progress(), 1)
    assert (next(results), begun) == (0, [0, 1, 2])
    assert list(results) == list(range(1, 50))
    assert begun == list(range(50))


def test_helpers_start_only_for_slow_work(monkeypatch):
    started, clock = [], iter(range(10**6))
    monkeypatch.setattr(workers, "cores", lambda: 3)
    monkeypatch.setattr(workers._Pool, "grow_to", lambda pool, size: started.append(size))
    assert list(workers.in_order(lambda n, _: n, range(500), 500, Progress())) == list(range(500))
    assert max(started) == 0
    monkeypatch.setattr(time, "thread_time", lambda: next(clock))
    assert list(workers.in_order(lambda n, _: n, range(50), 50, Progress())) == list(range(50))
    assert max(started) == 2


@pytest.mark.parametrize("has_room", [True, False])
def test_a_spool_gives_back_what_it_got_even_without_a_temporary_folder(has_room, tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "_IN_MEMORY_BYTES", 10)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path if has_room else tmp_path / "none"))
    kept, given = spool.Spool(), [bytes([n]) * (n % 7) for n in range(60)]
    assert [kept[kept.add(data)] for data in given] == list(kept) == given
    assert (kept._file is not None) == has_room
    values = [{"a": (1.5, None)}, lambda: "cannot be pickled"]
    assert [spool.fetch(spool.shelve(kept, value)) for value in values] == values
