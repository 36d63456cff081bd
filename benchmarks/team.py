"""Measures a team on PostgreSQL and prints the tables of docs/team-speed.md.

.venv/bin/python -m benchmarks.team [pace] [crashes] [scale] [latency] [backup]
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from benchmarks import team_actions, team_backup, team_load
from benchmarks.team_site import Figures
from scripts.local_server import LocalServer

_RUNS: Final[dict[str, Callable[[LocalServer], Figures]]] = {
    "pace": team_load.pace,
    "crashes": team_load.crashes,
    "scale": team_actions.scale,
    "latency": team_actions.latency,
    "backup": team_backup.round_trip,
}


def main(names: list[str]) -> int:
    if not set(names) <= _RUNS.keys():
        print(__doc__, file=sys.stderr)
        return 2
    for name in names or _RUNS:
        print(f"\n{name}: load average {os.getloadavg()[0]:.1f} before, {os.cpu_count()} cores\n")
        print("| Measure | Result |\n|---|--:|", flush=True)
        with TemporaryDirectory() as scratch:
            os.environ["TRUTHMARK_HOME"] = str(Path(scratch, "home"))
            with LocalServer(scratch, durable=True) as server:
                for measure, result in _RUNS[name](server):
                    print(f"| {measure} | {result} |", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
