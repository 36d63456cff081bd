"""Times the long commands at two sizes, each in a fresh process: python -m benchmarks.scale --help"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Final, NamedTuple

_MAIN: Final = Path(__file__).parent.parent / "main.py"
_POLL_SECONDS: Final = 0.5


class Step(NamedTuple):
    title: str
    command: str
    # The step whose outcome it works on.
    after: str = ""
    # Run before it, and not timed.
    setup: tuple[str, ...] = ()


_INIT: Final = ("init --db {db} --as lead", "member add checker --roles validator --db {db} --as lead")
_VALIDATE: Final = ("approve {db}", "split draw set --db {db} --as lead")
_STEPS: Final = {
    "import-voc": Step(
        "Import Pascal VOC",
        "import set {voc} --format voc --quorum 1 --submit --db {db} --as lead",
        setup=_INIT,
    ),
    "import-coco": Step(
        "Import one COCO file",
        "import set {coco} --db {out}/other.truthmark --as lead",
        setup=("init --db {out}/other.truthmark --as lead",),
    ),
    "import-pages": Step(
        "Import a hundredth as many pages, of 500 words",
        "import pages {data}/pages --db {out}/pages.truthmark --as lead",
        setup=("init --db {out}/pages.truthmark --as lead",),
    ),
    "release": Step("Release", "release set 1 --db {db} --as lead", "import-voc", _VALIDATE),
    "export-xml": Step("Export `xml` to a folder", "export set {out}/xml --format xml --db {db}", "release"),
    "export-coco": Step(
        "Export `coco` to a zip", "export set {out}/coco.zip --format coco --db {db}", "release"
    ),
    "export-release": Step(
        "Export the release, `xml` to a zip",
        "export set {out}/release.zip --release 1 --format xml --db {db}",
        "release",
    ),
    "verify": Step("Verify that zip", "verify {out}/release.zip", "export-release"),
    "backup": Step("Backup", "backup {out}/backup.truthmark --db {db}", "release"),
    "score-coco": Step(
        "Score `coco`, two files",
        "score {coco} {data}/results.json --protocol coco --out {out}/scores-coco",
    ),
    "score-text": Step(
        "Score `robust-reading`, a file for each item",
        "score {data}/text-truth {data}/text-results --protocol robust-reading --out {out}/scores-text",
    ),
    "score-ink": Step(
        "Score `crohme`, a tenth as many InkML files", "score {data}/ink {data}/ink --protocol crohme"
    ),
}


class Cost(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    megabytes: float


def measure(arguments: Sequence[str]) -> Cost:
    """The memory is the sum of the peaks of the command and its children, so never too low."""
    began, ended, peaks = time.perf_counter(), threading.Event(), dict[int, int]()
    with tempfile.TemporaryFile() as said:
        process = subprocess.Popen([sys.executable, _MAIN, *arguments], stdout=said, stderr=said)

        def watch() -> None:
            while not ended.wait(_POLL_SECONDS):
                peaks.update(_peaks_below(process.pid))

        threading.Thread(target=watch, daemon=True).start()
        _, status, used = os.wait4(process.pid, 0)
        wall, process.returncode = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
        ended.set()
        if process.returncode:
            said.seek(0)
            sys.exit(f"{' '.join(arguments)} failed:\n{said.read().decode()[-2000:]}")
    return Cost(used.ru_utime + used.ru_stime, wall, (used.ru_maxrss + sum(peaks.values())) * 1024 / 1e6)


def _peaks_below(parent: int) -> dict[int, int]:
    """In KiB, by process."""
    children, found = defaultdict(list), {}
    for file in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            children[int(file.read_bytes().rpartition(b")")[2].split()[1])].append(int(file.parent.name))
    family = children[parent]
    for member in family:
        family += children[member]
        with suppress(OSError, IndexError):
            found[member] = int(Path(f"/proc/{member}/status").read_text().split("VmHWM:")[1].split()[0])
    return found


def run(keys: Sequence[str], size: int, folder: Path) -> dict[str, Cost]:
    data, out = folder / f"data-{size}", folder / f"out-{size}"
    if not data.exists():
        _prepare("write", str(data), str(size))
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir()
    places = {"data": data, "out": out, "db": out / "set.truthmark"}
    places |= {"voc": data / "set", "coco": data / "set" / "instances.json"}
    costs: dict[str, Cost] = {}

    def take(key: str) -> None:
        step = _STEPS[key]
        if step.after and step.after not in costs:
            take(step.after)
        for command in (*step.setup, step.command):
            words = [word.format(**places) for word in command.split()]
            if words[0] == "approve":
                _prepare(*words)
            else:
                costs[key] = measure(words)
        print(f"{key}, {size:,} items: {' | '.join(_cells(costs[key]))}", file=sys.stderr, flush=True)

    for key in keys:
        if key not in costs:
            take(key)
    return costs


def _prepare(*arguments: str) -> None:
    """In another process, since a child's peak memory begins at its parent's."""
    subprocess.run([sys.executable, "-m", "benchmarks.scale_data", *arguments], check=True)


def _cells(cost: Cost) -> list[str]:
    return [f"{cost.cpu_seconds:.1f} s CPU", f"{cost.wall_seconds:.1f} s", f"{cost.megabytes:.0f} MB"]


def main() -> None:
    parser = argparse.ArgumentParser(description="For Linux. It prints a Markdown table.")
    parser.add_argument("steps", nargs="*", help=f"By default all: {', '.join(_STEPS)}.")
    parser.add_argument("--items", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--cores", type=int, nargs="+", default=[0], help="Run on so many; 0 is all.")
    parser.add_argument("--folder", type=Path, help="Keeps the generated files here for the next run.")
    chosen = parser.parse_args()
    if unknown := set(chosen.steps) - set(_STEPS):
        parser.error(f"There is no step {min(unknown)}.")
    keys, every = chosen.steps or list(_STEPS), sorted(os.sched_getaffinity(0))
    runs = {}
    with ExitStack() as held:
        folder = chosen.folder or Path(held.enter_context(tempfile.TemporaryDirectory(prefix="truthmark-")))
        for size in chosen.items:
            for cores in chosen.cores:
                os.sched_setaffinity(0, every[: cores or None])
                runs[f"{size:,} items, cores: {cores or len(every)}"] = run(keys, size, folder.resolve())
    first, last = (list(runs.values())[at] for at in (0, -1))
    print(f"| Work | {' | '.join(runs)} | Last ÷ first, CPU | Wall |\n{'|---' * (len(runs) + 3)}|")
    for key in keys:
        cells = [", ".join(_cells(costs[key])) for costs in runs.values()]
        ratios = [f"{last[key][at] / first[key][at]:.2f}" for at in (0, 1)]
        print(f"| {' | '.join([_STEPS[key].title, *cells, *ratios])} |")


if __name__ == "__main__":
    main()
