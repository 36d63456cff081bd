"""Times exporting and verifying a release: python -m benchmarks.release_export [ITEMS]"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from annotators.core.report import Report
from benchmarks.release_making import fill
from review.datasets import releases, splits_setting
from review.workflow import members
from review.workflow.workspace import Workspace


def measure(title: str, *arguments: str) -> None:
    """In a process of its own, so that the peak memory is the command's."""
    process = subprocess.Popen([sys.executable, "main.py", *arguments], stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    cpu, peak = used.ru_utime + used.ru_stime, used.ru_maxrss / 1024
    print(f"{title}: {cpu:.1f} s CPU, {peak:.0f} MiB, exit {os.waitstatus_to_exitcode(status)}", flush=True)


def main(size: int) -> None:
    with tempfile.TemporaryDirectory(prefix="truthmark-") as folder:
        location, out = f"{folder}/items.truthmark", Path(folder, "release.zip")
        with Workspace.create(location, "lead") as workspace:
            lead = workspace.acting_as("lead")
            members.add_member(lead, "checker", ["validator"])
            dataset = fill(lead, workspace.acting_as("checker"), size)
            splits_setting.draw(lead, dataset.id, splits_setting.Draw(by="folder"), Report())
            releases.create(lead, dataset, "1", Report())
        flags = ("--db", location, "--format", "xml")
        measure(f"Export a release of {size:,} items", "export", "items", str(out), "--release", "1", *flags)
        measure("Verify", "verify", str(out))
        measure("Export them without a release", "export", "items", f"{folder}/plain.zip", *flags)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
