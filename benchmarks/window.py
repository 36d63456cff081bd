"""Measures the real window and prints the table of docs/speed.md.

xvfb-run -s "-screen 0 1920x1080x24" .venv/bin/python -m benchmarks.window [ROUNDS]
"""

import compileall
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.fixtures import make_all


def main(rounds: int) -> None:
    figures: defaultdict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        make_all(Path(scratch))
        for package in Path(__file__).parents[1].glob("*/__init__.py"):
            compileall.compile_dir(package.parent, quiet=1)
        for scenario in ("photos", "boxes", "items") * rounds:
            with tempfile.TemporaryDirectory() as home:
                workspace = shutil.copy(Path(scratch, f"{scenario}.truthmark"), home)
                command = [sys.executable, "-m", "benchmarks.probe", scenario, workspace, str(time.time())]
                printed = subprocess.check_output(command, env=os.environ | {"TRUTHMARK_HOME": home})
            for name, values in json.loads(printed).items():
                figures[name] += values
    print("| Work | Median, ms | 95th percentile, ms | Samples |\n|---|--:|--:|--:|")
    for name, values in figures.items():
        slow = sorted(values)[int(len(values) * 0.95)]
        print(f"| {name} | {statistics.median(values):.1f} | {slow:.1f} | {len(values)} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5)
