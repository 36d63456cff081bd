"""Drives Truthmark and labelme on the same generated data, and prints the table of docs/speed.md. Linux only.

xvfb-run -s "-screen 0 1920x1080x24" .venv/bin/python -m benchmarks.window --python python3.12
"""

import argparse
import compileall
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Final, NamedTuple

from benchmarks.fixtures import FOLDERS

_ROOT: Final = Path(__file__).parents[1]
_LABELME: Final = "labelme==7.9.1"
_PROGRAMS: Final = ("truthmark", "labelme")
_LAUNCHES_A_ROUND: Final = 5


class Row(NamedTuple):
    title: str
    scenario: str
    goal: float | None


class Sample(NamedTuple):
    wall: float
    cpu: float
    peak_mebibytes: float


_ROWS: Final = {
    "hover": Row("Hover among 10,000 boxes", "boxes", 100),
    "drag": Row("Drag among 10,000 boxes", "boxes", 100),
    "repaint": Row("Full repaint of 10,000 boxes", "boxes", 12),
    "release": Row("Mouse release to safely saved, 10,000 boxes", "boxes", 20),
    "launch": Row("Launch to the first image", "launch", 1.3),
    "open": Row("Open 100,000 imported items", "items", 8),
    "filter": Row("Filter 100,000 names", "items", 30),
    "next": Row("Next 12 MP photograph, back to back", "photos", 2),
    "scan": Row("First pixels of an imported 100 MP scan", "scan", 4),
    "painted": Row("Mouse release to safely saved and painted", "boxes", None),
    "stored": Row("Mouse release until the window says “Saved”", "boxes", None),
    "whole": Row("That scan opened and then shown at 100%", "scan", None),
}


class Contest:
    def __init__(self, kept: Path, scratch: Path, python: str) -> None:
        self._kept, self._scratch = kept, scratch
        self._pythons = {"truthmark": sys.executable, "labelme": str(_install(kept / "labelme", python))}
        self.samples: defaultdict[tuple[str, str], list[Sample]] = defaultdict(list)
        self.canvases: defaultdict[str, set[str]] = defaultdict(set)
        self.imports: list[str] = []
        for package in _ROOT.glob("*/__init__.py"):
            compileall.compile_dir(package.parent, quiet=1)
        self.prepare("photos")
        for program in _PROGRAMS:
            self._start(program, "settle", self._data(program, "photos"), scratch / program)

    def prepare(self, name: str) -> None:
        """Generates a folder, and imports it as a user would."""
        folder, workspace = self._data("labelme", name), self._data("truthmark", name)
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=self._kept) as partly:
                FOLDERS[name](made := _folder(Path(partly, name)))
                made.rename(folder)
        if not workspace.exists():
            command = [sys.executable, str(_ROOT / "main.py")]
            common = ["--db", str(workspace), "--as", "designer"]
            environment = _environment(self._scratch / "importer")
            subprocess.run([*command, "init", *common], env=environment, check=True, stdout=sys.stderr)
            began, cpu = time.time(), _children_cpu()
            importing = [*command, "import", name, str(folder), *common]
            subprocess.run(importing, env=environment, check=True, capture_output=True)
            self.imports.append(f"{name} {time.time() - began:.1f} s ({_children_cpu() - cpu:.1f} s of CPU)")

    def run(self, program: str, scenario: str) -> None:
        """In a fresh process, with the settings that `settle` left and data that nobody has edited."""
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            home = shutil.copytree(self._scratch / program, Path(folder, "home"))
            data = self._data(program, _folder_of(scenario))
            if data.is_file():
                data = Path(shutil.copy(data, folder))
            elif scenario == "boxes":
                data = shutil.copytree(data, Path(folder, "boxes"))
            result = json.loads(self._start(program, scenario, data, home))
        self.canvases[program].add("{} × {}".format(*result["canvas"]))
        for row, figures in result["figures"].items():
            self.samples[row, program].append(Sample(*figures))

    def _data(self, program: str, name: str) -> Path:
        return self._kept / (name if program == "labelme" else f"{name}.truthmark")

    def _start(self, program: str, scenario: str, data: Path, home: Path) -> str:
        figures = _folder(home) / "figures.json"
        command = [self._pythons[program], "-m", "benchmarks.entrant", program, scenario, data, figures]
        done = subprocess.run(
            [*map(str, command), str(time.time())],
            cwd=_ROOT,
            env=_environment(home),
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )
        if done.returncode:
            sys.exit(f"{program} failed in the scenario {scenario}:\n{done.stderr[-3000:]}")
        return figures.read_text()


def _install(environment: Path, python: str) -> Path:
    """pip compiles the bytecode."""
    if not (environment / "bin" / "labelme").exists():
        subprocess.run([python, "-m", "venv", environment], check=True)
        if subprocess.run([environment / "bin" / "pip", "install", "-q", _LABELME], check=False).returncode:
            shutil.rmtree(environment)
            sys.exit(
                f"{_LABELME} cannot be installed. It needs Python 3.12 or later: name one with --python."
            )
    return environment / "bin" / "python"


def _environment(home: Path) -> dict[str, str]:
    """Neither program sees, or changes, the user's own settings."""
    own = ("TRUTHMARK_", "XDG_", "PYTHON", "QT_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(own)}
    return kept | {"HOME": str(home), "TRUTHMARK_HOME": str(home / "truthmark"), "QT_QPA_PLATFORM": "xcb"}


def _folder(path: Path) -> Path:
    path.mkdir(parents=True, exist_ok=True)
    return path


def _folder_of(scenario: str) -> str:
    return "photos" if scenario == "launch" else scenario


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.{int(seconds < 0.1)}f}"


def _line(row: Row, ours: list[Sample], theirs: list[Sample]) -> str:
    we, they = (Sample(*map(statistics.median, zip(*side, strict=True))) for side in (ours, theirs))
    ratios = [other.wall / own.wall for own, other in zip(ours, theirs, strict=True)]
    cells = [
        row.title,
        *(f"{_milliseconds(one.wall)} ({_milliseconds(one.cpu)})" for one in (we, they)),
        f"**{they.wall / we.wall:.3g}** ({they.cpu / we.cpu:.3g})",
        f"{min(ratios):.3g}–{max(ratios):.3g}",
        f"{row.goal:g}" if row.goal else "none",
        f"{we.peak_mebibytes:.0f} / {they.peak_mebibytes:.0f}",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=_ROWS, default=list(_ROWS))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--python", default=sys.executable, help="makes labelme's environment; 3.12 or later")
    parser.add_argument(
        "--keep", type=Path, help="keeps that environment, the data and its imports for reuse"
    )
    options = parser.parse_args()
    scenarios = list(dict.fromkeys(_ROWS[name].scenario for name in options.rows))
    with tempfile.TemporaryDirectory() as scratch:
        contest = Contest(
            _folder(options.keep or Path(scratch, "kept")).resolve(), Path(scratch), options.python
        )
        for scenario in scenarios:
            contest.prepare(_folder_of(scenario))
        for number in range(options.rounds):
            print(f"Round {number + 1}, load {os.getloadavg()[0]:.1f}", file=sys.stderr)
            for scenario in scenarios:
                for again in range(_LAUNCHES_A_ROUND if scenario == "launch" else 1):
                    for program in _PROGRAMS[:: (-1) ** (number + again)]:
                        contest.run(program, scenario)
    print("| Work | Truthmark, ms | labelme, ms | Times faster | Range | Goal | Peak MiB |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name in options.rows:
        print(_line(_ROWS[name], *(contest.samples[name, program] for program in _PROGRAMS)))
    print(
        "\nCanvas:", "; ".join(f"{name} {', '.join(sorted(one))}" for name, one in contest.canvases.items())
    )
    print("Imports:", "; ".join(contest.imports) or "reused")


if __name__ == "__main__":
    main()
