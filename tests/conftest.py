import gc
import os
import sys
import tempfile
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import app.desktop  # noqa: F401  It takes PySide's slow hook out of every import.
from scripts.local_server import LocalServer
from storage import migrations
from tests import migrating
from tests.demos import demo, first_demo

__all__ = ["demo", "first_demo"]

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

CORPUS = Path(os.environ.get("TRUTHMARK_CORPUS", Path(__file__).parents[2] / "shared"))
MEMORY = Path("/dev/shm")

# Rewriting the tests' assertions takes seconds in each process, so the result is always kept.
sys.dont_write_bytecode = False
# Importing makes no garbage worth collecting.
gc.disable()

# Two test processes fill the cores, and further threads would only spin.
os.environ.setdefault("OMP_THREAD_LIMIT", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _has_room_in_memory():
    if not MEMORY.is_dir() or not os.access(MEMORY, os.W_OK):
        return False
    disk = os.statvfs(MEMORY)
    return disk.f_bavail * disk.f_frsize > 2 << 30 and not disk.f_flag & os.ST_NOEXEC


# Files in memory spare every commit its wait for the disk. TMPDIR chooses another place.
if "TMPDIR" not in os.environ and _has_room_in_memory():
    os.environ["TMPDIR"] = tempfile.tempdir = str(MEMORY)


def pytest_collection_finish():
    # The modules live for good, and each full collection would look through them again.
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()


def pytest_runtest_setup(item):
    if item.get_closest_marker("corpus") and not (CORPUS / "boxes").is_dir():
        reason = f"the reference files are not in {CORPUS}; set TRUTHMARK_CORPUS"
        if os.environ.get("TRUTHMARK_REQUIRE_CORPUS"):
            pytest.fail(reason)
        pytest.skip(reason)


@pytest.fixture(scope="session", autouse=True)
def made_once():
    """An empty file's schema and the command line's parser are the same for every test."""
    # Not at the top: NumPy must find the limit on its threads when it is imported.
    from app.cli import program
    from tests import parsing

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(migrations, "upgrade", migrating.upgrade)
        patch.setattr(program, "build", cache(program.build))
        patch.setattr(parsing.App, "assemble_argument_collection", parsing.assemble_argument_collection)
        yield


@pytest.fixture
def corpus():
    return CORPUS


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def own_home(homes, monkeypatch):
    """Keeps settings, recovery journals and passwords out of the real user's folders."""
    # Not mktemp, which lists all the earlier tests' folders to find a number.
    home = Path(tempfile.mkdtemp(prefix="home-", dir=homes))
    monkeypatch.setenv("TRUTHMARK_HOME", str(home))
    monkeypatch.delenv("TRUTHMARK_DB", raising=False)
    monkeypatch.delenv("TRUTHMARK_USER", raising=False)
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.setenv("PGPASSFILE", str(home / "pgpass"))
    monkeypatch.delenv("PGPASSWORD", raising=False)
    return home


@pytest.fixture(scope="session")
def server():
    """Its logins outlive a test, so a test that enrols members gives them names of its own."""
    # Not under pytest's own folder, which the server's user could not enter if the tests run as root.
    with tempfile.TemporaryDirectory(prefix="truthmark-") as folder:
        running = LocalServer(folder)
        running.settings = {"autovacuum": "off", "shared_buffers": "32MB"}
        running.start()
        yield running
        running.stop(immediately=True)
