"""Writes the text files of the CLEF-IP flowchart task."""

import re
from itertools import count

from annotators.core.errors import InputError
from annotators.core.formats import WriteOptions
from annotators.domains.flowchart.formats.clef_reading import edge_ends, meta_id
from annotators.domains.flowchart.formats.exporting import Chart


def content(chart: Chart, options: WriteOptions) -> bytes:
    kept = [line for line in map(str.strip, chart.meta_nodes.split("\n")) if line]
    frames = [line for line in kept if line[:3].upper().rstrip() == "MN"]
    frame_ids = {own for own in map(meta_id, frames) if own is not None}
    links = {line: _ends(line) for line in kept if line[:2].upper() != "MN"}
    numbers = _numbers(chart, kept, frame_ids & {end for ends in links.values() for end in ends})
    present = frame_ids | set(numbers.values())
    sound = [line for line in kept if links.get(line) and present.issuperset(links[line])]
    chart.note("An edge of a meta-node was left out: its node is gone.", len(kept) - len(frames) - len(sound))
    chart.note("A meta-node was written as it was read, whatever has become of its nodes.", len(frames))
    nodes = []
    for node in chart.nodes:
        x, y = map(round, node.centre)
        centre = "" if options.no_positions or node.known == "nothing" else f" ({x},{y})"
        nodes.append(f"NO {numbers[node.id]} {node.label} {_quoted(node.text, chart)}{centre}")
    edges = [
        f"{'DE' if e.directed else 'UE'} {numbers[e.start]} {numbers[e.end]} "
        f"{e.label} {_quoted(e.text, chart)}"
        for e in chart.edges
    ] + sound
    if not options.no_positions:
        chart.lacks("a node's size", sum(n.known == "box" and n.label != "point" for n in chart.nodes))
        chart.lacks_bends()
    directed = sum(line[:2].upper() == "DE" for line in edges)
    lines = [f"MT Title {_quoted(chart.title, chart)}"] if chart.title else []
    lines += [f"MT NO {len(nodes)}", f"MT DE {directed}", f"MT UE {len(edges) - directed}"]
    return "".join(f"{line}\n" for line in (*lines, *nodes, *frames, *edges)).encode(errors="replace")


def _ends(line: str) -> tuple[int, ...]:
    try:
        return edge_ends(line) if line[:3].upper().rstrip() in ("DE", "UE") else ()
    except InputError:
        return ()


def _numbers(chart: Chart, kept: list[str], reserved: set[int]) -> dict[str, int]:
    """A new node gets no number that the kept lines mention, since that may be a deleted node's."""
    owners: dict[int, str] = {}
    for node in chart.nodes:
        if node.number is not None and node.number not in reserved:
            owners.setdefault(node.number, node.id)
    mentioned = {int(digits) for line in kept for digits in re.findall(r"[0-9]{1,10}", line)}
    free = (number for number in count(1) if number not in owners and number not in mentioned)
    own = {name: number for number, name in owners.items()}
    return {node.id: own[node.id] if node.id in own else next(free) for node in chart.nodes}


def _quoted(text: str, chart: Chart) -> str:
    line, breaks = re.subn("\r\n|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]", " ", text)
    chart.note("A line break in a text was written as a space.", breaks)
    return f'"{line}"'
