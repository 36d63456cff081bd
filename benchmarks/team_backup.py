"""Backs a large workspace up and restores it, through the command line, to see time and memory."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.team_site import Figures, Site
from scripts.local_server import LocalServer
from storage import blobs


def round_trip(server: LocalServer, items: int = 100_000, files: int = 250) -> Figures:
    site = Site.found(server, designers=1, validators=1, items=items)
    with site.opened(site.admin) as admin:
        for _ in range(files):
            # As hard to compress as a photograph.
            data = os.urandom(2_000_000)
            with admin.writing() as tx:
                blobs.put(tx, {blobs.digest(data): data})
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "team.backup")
        yield (
            f"Backup of {items:,} items and {files} files of 2 MB",
            _timed(site.owner_url, "backup", str(file)),
        )
        yield "Size of the backup", f"{file.stat().st_size / 1e6:.0f} MB"
        restored = server.new_database("restored")
        yield "Restore to PostgreSQL", _timed(restored, "restore", str(file), "--existing-login")
        yield "Restore to SQLite", _timed(str(file.with_name("restored.truthmark")), "restore", str(file))


def _timed(location: str, *arguments: str) -> str:
    began = time.perf_counter()
    command = [str(Path(sys.executable).with_name("truthmark")), *arguments]
    process = subprocess.Popen(
        command, env=os.environ | {"TRUTHMARK_DB": location}, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise RuntimeError(f"`{arguments[0]}` failed; the cause is above.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{time.perf_counter() - began:.1f} s, {peak / 1e6:.0f} MB of memory"
