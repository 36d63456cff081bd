"""Checks and times the flowchart distance: the reference pairs, then the time limit and cancelling.

.venv/bin/python -m benchmarks.flowchart_scoring [FOLDER WITH expected.json]
"""

import json
import os
import random
import sys
import threading
import time
import warnings
from contextlib import suppress
from pathlib import Path

import truthmark
from annotators.core.checks import Setting
from annotators.core.document import Document
from annotators.core.errors import Cancelled
from annotators.core.labels import LabelSet
from annotators.core.report import Progress
from annotators.domains.flowchart.checks import findings
from annotators.domains.flowchart.elements import Edge, Node
from annotators.domains.flowchart.scoring.graphs import LEVELS, MAX_EDGES, MAX_NODES, graph_of
from annotators.domains.flowchart.scoring.solver import solve

_CORPUS = Path(os.environ.get("TRUTHMARK_CORPUS", Path(__file__).parents[2] / "shared"))
_RANDOM = random.Random(1)
_TARGET_SECONDS = 30
_LIMIT_SECONDS = 5


def cpu_seconds() -> float:
    """With the solver's processes, except on Windows."""
    return sum(os.times()[:4])


def reference_pairs(folder: Path) -> bool:
    pairs = json.loads((folder / "expected.json").read_bytes())["pairs"]
    start, cpu, right, slowest = time.perf_counter(), cpu_seconds(), 0, 0.0
    for pair in pairs:
        before = time.perf_counter()
        (item,) = truthmark.score(folder / pair["truth"], folder / pair["result"], "clef-ip").items.values()
        slowest = max(slowest, time.perf_counter() - before)
        for level in LEVELS:
            if all(abs(end - pair[level]["distance"]) < 1e-8 for end in item["intervals"][level]):
                right += 1
            else:
                print(f"{pair['name']}, {level}: {item['intervals'][level]}, not {pair[level]['distance']}")
    seconds, total = time.perf_counter() - start, len(LEVELS) * len(pairs)
    print(
        f"{right} of {total} distances right and proven: {seconds:.1f} s (target {_TARGET_SECONDS}), "
        f"{cpu_seconds() - cpu:.1f} s of CPU, slowest pair {slowest:.1f} s"
    )
    return right == total and seconds <= _TARGET_SECONDS


def tangle(nodes: int, edges: int) -> Document:
    """All nodes are alike and in one place, and the edges are random."""
    ends = ((str(_RANDOM.randrange(nodes)), str(_RANDOM.randrange(nodes))) for _ in range(edges))
    return Document(
        (
            *(Node((0, 0, 60, 40), id=str(at), label="diamond") for at in range(nodes)),
            *(Edge(start, end, False, id=f"e{at}", label="plain") for at, (start, end) in enumerate(ends)),
        )
    )


def limits(nodes: int, edges: int) -> None:
    truth, result = (graph_of(tangle(nodes, edges), "basic") for _ in range(2))
    start = time.perf_counter()
    found = solve(truth, result, _LIMIT_SECONDS, Progress())
    seconds, progress = time.perf_counter() - start, Progress()
    start = time.perf_counter()
    threading.Timer(2, progress.cancel).start()
    with suppress(Cancelled):
        solve(truth, result, 60, progress)
    print(
        f"{nodes:,} nodes and {edges:,} edges: {seconds:.2f} s with a limit of {_LIMIT_SECONDS}, "
        f"common {found.common} to {found.at_most}; cancelled within {time.perf_counter() - start - 2:.2f} s"
    )


def main() -> int:
    warnings.simplefilter("ignore", truthmark.FindingWarning)
    folder = Path(sys.argv[1]) if sys.argv[1:] else _CORPUS / "flowchart/corpus/pairs"
    if not (folder / "expected.json").is_file():
        sys.exit(f"There is no expected.json in {folder}. Name the folder, or set TRUTHMARK_CORPUS.")
    met = reference_pairs(folder)
    for size in ((25, 44), (40, 300), (200, 300), (MAX_NODES, MAX_EDGES)):
        limits(*size)
    document, start = tangle(20_000, 40_000), time.perf_counter()
    count = sum(1 for _ in findings(document, Setting((0, 0, 100, 100), LabelSet())))
    print(f"Checking 20,000 nodes in one place: {time.perf_counter() - start:.2f} s, {count:,} findings")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
