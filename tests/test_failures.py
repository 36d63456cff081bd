"""A kill, a full disk or a read-only folder leaves everything whole."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from annotators.core.errors import InputError
from annotators.core.files.output import check_free, open_output
from storage import building, transfer_file
from storage.errors import StorageError
from storage.store import Store

ROOT = Path(__file__).parents[1]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it forks and kills")
KILLED_WHILE_MOVING_IN = """
import os, signal, sys
from pathlib import Path
from annotators.core.files.scratch import scratch_in

with scratch_in(Path(sys.argv[1])) as scratch:
    scratch.path.mkdir()
    for name in "abc":
        (scratch.path / name).write_text(name)
    moves = []
    sys.addaudithook(lambda event, _: event == "os.rename" and (moves.append(0) or len(moves) == 3)
        and os.kill(os.getpid(), signal.SIGKILL))
    scratch.spill()
"""
WAITING_WHILE_BUILDING = """
import sys
from pathlib import Path
from storage.building import place_in

with place_in(Path(sys.argv[1])) as place:
    (place / "new").write_text("half")
    print(place, flush=True)
    input()
"""


@on_linux
def test_import_export_and_migration_leave_everything_whole():
    command = [sys.executable, "-m", "benchmarks.failures", "--trials", "1", "--items", "4"]
    ended = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    assert ended.stdout.count("| read-only | 1 | 1 |") == 5
    assert "size limit: Nothing was written (File too large)" in ended.stdout


@on_linux
def test_an_export_that_was_killed_while_it_moved_in_is_cleared_but_nothing_else(tmp_path):
    ended = subprocess.run([sys.executable, "-c", KILLED_WHILE_MOVING_IN, tmp_path], cwd=ROOT)
    assert ended.returncode == -signal.SIGKILL
    changed, _ = tmp_path.glob("[abc]")
    check_free(tmp_path / "beside.zip")
    assert len(list(tmp_path.iterdir())) == 4
    changed.unlink()
    changed.mkdir()
    with pytest.raises(InputError, match="not empty"):
        check_free(tmp_path)
    assert list(tmp_path.iterdir()) == [changed]


def test_an_export_under_way_is_not_taken_for_a_killed_one(tmp_path):
    with open_output(tmp_path / "one") as one:
        one.write("a.txt", b"a")
        with open_output(tmp_path / "two.zip") as two:
            two.write("b.txt", b"b")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.txt", "one", "two.zip"]


@pytest.mark.parametrize("make", [lambda *given: Store.create(*given).close(), transfer_file.write])
def test_init_and_backup_clear_what_a_killed_one_left_but_not_what_a_running_one_holds(make, tmp_path):
    def populate(tx):
        # As a second run in this very process would.
        building.clear_abandoned(tmp_path)

    old, recent, other = (tmp_path / f".{name}.building" for name in ("0123abcd", "4567abcd", "my"))
    for path in (old, recent, other):
        path.touch()
    for path in (old, other):
        os.utime(path, (0, 0))
    command = [sys.executable, "-c", WAITING_WHILE_BUILDING, tmp_path]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as running:
        place = Path(running.stdout.readline().decode().strip())
        make(tmp_path / "one", populate)
        assert (place / "new").read_text() == "half"
        running.kill()
    with pytest.raises(StorageError, match="exists already"):
        make(tmp_path / "one", populate)
    assert set(tmp_path.iterdir()) == {tmp_path / "one", recent, other}
