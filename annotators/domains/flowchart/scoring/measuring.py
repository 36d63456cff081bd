"""From the charts that were read to what is reported of each pair."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.metrics import Loaded, Parameters, Side
from annotators.core.report import Progress, Report
from annotators.domains.flowchart.elements import META_NODES, Edge, Node
from annotators.domains.flowchart.scoring.comparing import Comparison, compare
from annotators.domains.flowchart.scoring.graphs import LEVELS, Level, check_size


class Tally(NamedTuple):
    levels: Mapping[Level, Comparison]
    # The node maps as the files name the nodes.
    maps: Mapping[Level, list[list[int | str]]]


def load(side: Side) -> list[Loaded]:
    return [_checked(item, side.report) for item in side.samples(side.format_key)]


def _checked(item: Loaded, report: Report) -> Loaded:
    if not item.usable:
        return item
    document: Document = item.value.document
    try:
        check_size(document)
    except InputError as error:
        report.error(item.where, error.message)
        return item.holding(None)
    if document.properties.get(META_NODES):
        report.tally(item.where, "Meta-nodes and their edges were left out of the score.")
    if loose := sum(len(edge.nodes(document)) < 2 for edge in document.of_kind(Edge)):
        report.tally(item.where, "An edge that does not join two nodes was left out of the score.", loose)
    return item.holding(document)


def measure(truth: Document, result: Document | None, parameters: Parameters, progress: Progress) -> Tally:
    result = result or Document()
    levels = compare(
        truth,
        result,
        time_limit=parameters["time_limit"],
        ignore_direction=parameters["ignore_direction"],
        ignore_case=parameters["ignore_case"],
        progress=progress,
    )
    ours, theirs = _names(truth), _names(result)
    maps = {level: [[ours[a], theirs[b]] for a, b in levels[level].nodes.items()] for level in LEVELS}
    return Tally(levels, maps)


def _names(document: Document) -> Mapping[str, int | str]:
    """A node's number in its file, or its element id if it has no number of its own."""
    nodes = document.of_kind(Node)
    uses = Counter(node.number for node in nodes)
    return {
        node.id: node.id if node.number is None or uses[node.number] > 1 else node.number for node in nodes
    }
