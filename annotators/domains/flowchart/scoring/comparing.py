"""Two charts' distance at each level, and which nodes it takes for the same."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final

from annotators.core.document import Document
from annotators.core.report import Progress
from annotators.domains.flowchart.elements import Node
from annotators.domains.flowchart.scoring.graphs import LEVELS, Level, NodeMap, check_size, graph_of

TIME_LIMIT: Final = 60.0


@dataclass(frozen=True, slots=True)
class Comparison:
    # From the truth's nodes to the result's, by element id.
    nodes: Mapping[str, str]
    # All of these count nodes and edges.
    truth_size: int
    result_size: int
    # What `nodes` has in common, and the most that any map can have.
    common: int
    at_most: int

    @property
    def proven(self) -> bool:
        return self.common == self.at_most

    @property
    def interval(self) -> tuple[float, float]:
        """The distance lies within. Both ends are the same if it is proven."""
        total = self.truth_size + self.result_size
        low, high = (1 - size / (total - size) if total else 0.0 for size in (self.at_most, self.common))
        return low, high


def compare(
    truth: Document,
    result: Document,
    down_to: Level = "basic",
    *,
    time_limit: float = TIME_LIMIT,
    ignore_direction: bool = False,
    ignore_case: bool = False,
    progress: Progress | None = None,
) -> dict[Level, Comparison]:
    """From the complete level down, with `time_limit` seconds for each. Raises InputError if too large.

    A stricter level's map is valid at the next, and the search there starts from it. So among equally good
    maps, one that pairs nodes of equal text tends to win.
    """
    # Importing scipy takes a while, and listing the protocols does not need it.
    from annotators.domains.flowchart.scoring.solver import solve

    check_size(truth)
    check_size(result)
    ours, theirs = truth.of_kind(Node), result.of_kind(Node)
    found: dict[Level, Comparison] = {}
    pairs: NodeMap = {}
    for level in reversed(LEVELS[LEVELS.index(down_to) :]):
        true, given = (
            graph_of(document, level, ignore_direction=ignore_direction, ignore_case=ignore_case)
            for document in (truth, result)
        )
        pairs, common, at_most = solve(true, given, time_limit, progress or Progress(), pairs)
        nodes = {ours[i].id: theirs[k].id for i, k in sorted(pairs.items())}
        found[level] = Comparison(nodes, true.size, given.size, common, at_most)
    return found
