"""How well shapes and edges are found: python -m benchmarks.flowchart_vision CORPUS [--half first]

The folder has an index.json that gives each image, its graph and the boxes of its nodes. A hash of each name
puts it in one of two halves. The rules were tuned on the first only.
"""

import argparse
import json
import random
import re
import time
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from annotators.core.document import Document
from annotators.core.geometry import overlap
from annotators.core.images import decode, displayable
from annotators.core.pixels import Pixels
from annotators.core.report import Progress
from annotators.domains.flowchart import vision
from annotators.domains.flowchart.elements import TITLE, Edge, Node

_CLICKS = 3
_SHARES = {
    "outline": ("hits", "clicks"),
    "type": ("typed", "hits"),
    "dragged": ("dragged", "shapes"),
    "numeral": ("read", "numerals"),
    "blank": ("refused", "blanks"),
    "recall": ("matched", "true"),
    "precision": ("matched", "proposed"),
    "direction": ("directed", "matched"),
    "stray ink": ("stray", "ink"),
}


def charts(folder: Path, prefix: str = "") -> Iterator[tuple[str, Pixels, Document]]:
    for name, entry in sorted(json.loads((folder / "index.json").read_text()).items()):
        if not name.startswith(prefix):
            continue
        graph = (folder / entry["graph"]).read_text(encoding="utf-8")
        elements: list[Node | Edge] = []
        for number, label in re.findall(r"^NO (\d+) (\S+)", graph, re.M):
            x, y, width, height = entry["node_boxes_xywh"][number]
            elements.append(Node((x, y, x + width, y + height), id=number, label=label))
        for kind, start, end, label, text in re.findall(r'^([DU])E (\d+) (\d+) (\S+) "(.*)"', graph, re.M):
            elements.append(Edge(start, end, kind == "D", id=f"t{len(elements)}", label=label, text=text))
        title = re.search(r'^MT Title "(.*)"', graph, re.M)
        pixels = Pixels(displayable(decode((folder / entry["image"]).read_bytes())))
        yield name, pixels, Document(tuple(elements), properties={TITLE: title[1]} if title else {})


def half_of(name: str) -> str:
    return ("first", "second")[zlib.crc32(name.encode()) % 2]


def links(edges: list[Edge], points: set[str]) -> list[tuple[str, str, bool]]:
    """From node to node, through points. A way runs against no arrow; it is directed if its last piece is."""
    onward = defaultdict(list)
    for edge in edges:
        onward[edge.start].append((edge.end, edge))
        if not edge.directed:
            onward[edge.end].append((edge.start, edge))
    found = set()
    for start in sorted(set(onward) - points):
        queue, seen = [(start, "")], {start}
        for place, came_by in queue:
            for end, edge in onward[place]:
                if end not in points and edge.id != came_by:
                    found.add((start, end, edge.directed, place != start))
                elif end not in seen:
                    seen.add(end)
                    queue.append((end, edge.id))
    # Two lines that merge on their way to an arrowhead do not link their own starts.
    feeding = {start for start, _, directed, forked in found if directed and forked}
    kept = (
        (start, end, directed)
        for start, end, directed, forked in found
        if directed or (start <= end and not (forked and {start, end} & feeding))
    )
    return sorted(set(kept))


def measure(name: str, pixels: Pixels, truth: Document, seconds: dict[str, list[float]]) -> Counter[str]:
    counts: Counter[str] = Counter()
    chance, clock = random.Random(name), time.process_time
    nodes = [node for node in truth.of_kind(Node) if node.label != "point"]
    began = clock()
    vision.prepare(pixels)
    preparing = clock() - began
    for node in nodes:
        (x, y), (x0, y0, x1, y1) = node.centre, node.bounds
        if node.label == "no-box":
            began = clock()
            word = vision.text_at(pixels, (x, y))
            seconds["text_at"].append(clock() - began)
            counts.update(numerals=1, read=int(bool(word and overlap(word, node.bounds) >= 0.6)))
            continue
        for _ in range(_CLICKS):
            at = (x + chance.uniform(-0.15, 0.15) * (x1 - x0), y + chance.uniform(-0.15, 0.15) * (y1 - y0))
            began = clock()
            found = vision.shape_at(pixels, at)
            seconds["prepare and click"].append(clock() - began + preparing)
            counts["clicks"] += 1
            if found and found.type != "no-box" and overlap(found.bounds, node.bounds) >= 0.6:
                counts.update(hits=1, typed=int(found.type == node.label))
        counts.update(shapes=1, dragged=int(vision.type_in(pixels, node.bounds) == node.label))
    for _ in range(20):
        x, y = chance.uniform(0, pixels.width), chance.uniform(0, pixels.height)
        if not any(overlap((x - 5, y - 5, x + 5, y + 5), node.bounds) for node in nodes):
            found = vision.shape_at(pixels, (x, y))
            counts.update(blanks=1, refused=int(found is None or found.type == "no-box"))

    began = clock()
    proposal = vision.proposed_edges(pixels, nodes, Progress())
    seconds["proposed_edges"].append(clock() - began)
    true = links(truth.of_kind(Edge), {node.id for node in truth.of_kind(Node) if node.label == "point"})
    proposed = links(list(proposal.edges), {point.id for point in proposal.points})
    pairs = [Counter(frozenset(link[:2]) for link in side) for side in (true, proposed)]
    counts.update(true=len(true), proposed=len(proposed), matched=(pairs[0] & pairs[1]).total())
    counts["directed"] = len(set(true) & set(proposed))

    # The bare chart comes first, so that the tint cannot use what was traced for the proposals.
    counts["ink"] = int(np.count_nonzero(vision.unexplained(pixels, Document()).array))
    began = clock()
    counts["stray"] = int(np.count_nonzero(vision.unexplained(pixels, truth).array))
    seconds["unexplained"].append(clock() - began)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--half", choices=("first", "second"))
    options = parser.parse_args()
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    seconds: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for name, pixels, truth in charts(options.corpus):
        if options.half in (None, half_of(name)):
            folder = name.split("/")[0]
            totals[f"{folder}, {half_of(name)} half"].update(measure(name, pixels, truth, seconds[folder]))
    for group, counts in sorted(totals.items()):
        shares = (f"{k} {counts[a] / counts[b]:.0%}" for k, (a, b) in _SHARES.items() if counts[b])
        print(f"{group} ({counts['shapes']} shapes, {counts['true']} links): {', '.join(shares)}")
    for folder, jobs in seconds.items():
        times = (f"{job} {np.median(taken):.3f} / {max(taken):.3f}" for job, taken in jobs.items())
        print(f"{folder}, median / longest CPU seconds: {', '.join(times)}")


if __name__ == "__main__":
    main()
