"""Times CROHME scoring on generated label graphs. Exits with 1 if a target is missed.

.venv/bin/python -m benchmarks.ink_scoring
"""

import compileall
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from annotators.core.document import Document
from annotators.core.report import Report
from annotators.domains.ink.classes import CLASSES
from annotators.domains.ink.elements import Relation, Symbol
from annotators.domains.ink.labelgraph import graph_of, object_text, parse_lg, primitive_text
from annotators.domains.ink.scoring.comparison import compare

ROOT = Path(__file__).parents[1]
CORPUS = Path(os.environ.get("TRUTHMARK_CORPUS", ROOT.parent / "shared"))
PAIRS, ROUNDS = 1000, 5


def expression(chance: random.Random, strokes: int) -> Document:
    symbols: list[Symbol] = []
    relations = []
    at, last = 0, ""
    while at < strokes:
        end = min(at + chance.choice((1, 1, 1, 2, 2, 3)), strokes)
        symbols.append(Symbol(tuple(map(str, range(at, end))), id=f"s{at}", label=chance.choice(CLASSES)))
        label = chance.choice(("Right", "Right", "Right", "Sup", "Sub")) if last else "Right"
        if last:
            relations.append(Relation(last, f"s{at}", id=f"r{at}", label=label))
        last, at = f"s{at}" if label == "Right" else last, end
    return Document((*symbols, *relations))


def misread(chance: random.Random, truth: Document) -> Document:
    """With a tenth of the symbols misnamed and a tenth of the relations lost."""
    wrong = [replace(s, label=chance.choice(CLASSES)) for s in truth.of_kind(Symbol) if chance.random() < 0.1]
    return truth.put(*wrong).remove({r.id for r in truth.of_kind(Relation) if chance.random() < 0.1})


def median_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def whole_command(chance: random.Random) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        truth, result = Path(scratch, "truth"), Path(scratch, "result")
        truth.mkdir()
        result.mkdir()
        for number in range(PAIRS):
            document, name = expression(chance, chance.randint(3, 27)), f"{number}.lg"
            (truth / name).write_text(object_text(graph_of(document), name), encoding="utf-8")
            given = graph_of(misread(chance, document))
            (result / name).write_text(primitive_text(given, name), encoding="utf-8")
        command = [sys.executable, str(ROOT / "main.py"), "score", str(truth), str(result)]
        command += ["--protocol", "crohme", "--json"]
        assert len(json.loads(subprocess.check_output(command))["items"]) == PAIRS
        return median_seconds(lambda: subprocess.check_output(command))


def one_pair(truth: str, result: str) -> float:
    return median_seconds(lambda: compare(parse_lg(truth, "", Report()), parse_lg(result, "", Report())))


def main() -> int:
    for package in ROOT.glob("*/__init__.py"):
        compileall.compile_dir(package.parent, quiet=1)
    chance = random.Random(1)
    long = expression(chance, 115)
    texts = (primitive_text(graph_of(document), "long") for document in (long, misread(chance, long)))
    rows = [
        (f"{PAIRS:,} pairs of 3 to 27 strokes, the whole command", whole_command(chance), 3.0),
        ("115 generated strokes, parsed and compared", one_pair(*texts), 0.05),
    ]
    for file in (CORPUS / "ink/corpus/lg-primitive/test2014").glob("505_em_51.lg"):
        text = file.read_text(encoding="utf-8")
        rows.append(("test2014/505_em_51 against itself, parsed and compared", one_pair(text, text), 0.05))
    print(f"| Work | Median of {ROUNDS}, ms | Target, ms |\n|---|--:|--:|")
    for title, seconds, target in rows:
        print(f"| {title} | {seconds * 1000:,.1f} | {target * 1000:,.0f} |")
    return int(any(seconds > target for _, seconds, target in rows))


if __name__ == "__main__":
    sys.exit(main())
