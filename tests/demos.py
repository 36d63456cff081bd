"""Building the demo takes seconds, so a run does it once, with the real command. Tests get copies."""

import contextlib
import io
import json
import shutil
import sqlite3
from pathlib import Path

import pytest

from app.launch import main


@pytest.fixture(scope="session")
def first_demo(tmp_path_factory, worker_id):
    """The file that `demo --no-window` said it had made."""
    base = tmp_path_factory.getbasetemp()
    shared = base if worker_id == "master" else base.parent
    said = shared / "demo.json"
    # A lock between the test processes that works on every system.
    with contextlib.closing(sqlite3.connect(shared / "demo.lock", timeout=300)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        if not said.exists():
            with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stdout(io.StringIO()) as out:
                patch.setenv("TRUTHMARK_HOME", str(shared / "demo-home"))
                patch.delenv("TRUTHMARK_DB", raising=False)
                patch.delenv("DISPLAY", raising=False)
                assert main(["demo", "--no-window", "--json"]) == 0
            said.write_text(out.getvalue())
    return Path(json.loads(said.read_text())["workspace"])


@pytest.fixture
def demo(first_demo, tmp_path):
    """With the systems' results that lie beside it."""
    return shutil.copytree(first_demo.parent, tmp_path / "demo") / first_demo.name
