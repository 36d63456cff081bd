"""The maximum common subgraph. Ever dearer steps raise the best map and lower the bound until they meet."""

import math
import time
from collections.abc import Iterable, Iterator
from typing import Final, NamedTuple

import numpy as np

from annotators.core.errors import InputError
from annotators.core.report import Progress
from annotators.domains.flowchart.scoring import highs
from annotators.domains.flowchart.scoring.graphs import Graph, NodeMap, common_size
from annotators.domains.flowchart.scoring.heuristic import climb, random_starts
from annotators.domains.flowchart.scoring.model import Floats, Model, hopes, model_of
from annotators.domains.flowchart.scoring.programme import programme_of

# With more matches of bundles than this, HiGHS would take gigabytes and prove nothing.
MAX_MATCHES: Final = 250_000
# A relaxation this small takes less time than starting a process does.
_FEW_MATCHES: Final = 2_500
_SECONDS_HERE: Final = 1.0
# Far above HiGHS's tolerances, and on the safe side: it can only raise a bound.
_SLACK: Final = 1e-3


class Solution(NamedTuple):
    pairs: NodeMap
    # The nodes and edges that `pairs` has in common, and the most that any map can have.
    common: int
    at_most: int


class _Search:
    def __init__(self, truth: Graph, result: Graph, deadline: float, progress: Progress) -> None:
        self.truth, self.result, self.deadline, self.progress = truth, result, deadline, progress
        self.best = Solution({}, 0, min(truth.size, result.size))

    @property
    def seconds(self) -> float:
        return self.deadline - time.monotonic()

    @property
    def over(self) -> bool:
        self.progress.check()
        return self.best.common >= self.best.at_most or self.seconds <= 0

    def offer(self, pairs: NodeMap) -> None:
        if (common := common_size(self.truth, self.result, pairs)) > self.best.common:
            self.best = self.best._replace(pairs=pairs, common=common)

    def cap(self, bound: float) -> None:
        if bound < self.best.at_most:
            self.best = self.best._replace(at_most=math.floor(bound + _SLACK))

    def climb_from(self, model: Model, starts: Iterable[Floats]) -> None:
        maps = (pairs for start in starts for pairs in climb(model, start))
        while not self.over and (pairs := next(maps, None)) is not None:
            self.offer(pairs)


def solve(
    truth: Graph, result: Graph, seconds: float, progress: Progress, hint: NodeMap | None = None
) -> Solution:
    """A first map and bound are found however short the time. `hint` is a valid map to start from."""
    search = _Search(truth, result, time.monotonic() + seconds, progress)
    search.offer(hint or {})
    if search.best.common == search.best.at_most:
        return search.best
    model = model_of(truth, result)
    progress.check()
    hoped = hopes(model, truth, result)
    first = model.assigned(hoped)
    search.cap(len(first) + float((hoped * model.cells(first)).sum()))
    search.offer(first)
    search.climb_from(model, [model.cells(pairs) for pairs in (hint, first) if pairs])
    search.climb_from(model, random_starts(model))
    if not search.over and len(model.weights) <= MAX_MATCHES:
        for cells, edges in _optimised(model, search):
            search.cap(len(first) + edges)
            if cells is not None:
                search.offer(rounded := model.assigned(cells))
                search.climb_from(model, (cells, model.cells(rounded)))
            if search.over:
                break
    if search.best.common > search.best.at_most:
        raise InputError("The solver gave a bound that its own map exceeds.")
    return search.best


def _optimised(model: Model, search: _Search) -> Iterator[highs.Answer]:
    """The relaxation's answer and then the integer programme's, with the values laid out as cells."""
    programme, places = programme_of(model)
    for whole in (False, True):
        values, bound = highs.NO_ANSWER
        if not whole and len(model.weights) <= _FEW_MATCHES:
            values, bound = highs.run_here(programme, whole, min(search.seconds, _SECONDS_HERE))
        if values is None:
            try:
                values, bound = highs.run_apart(programme, whole, search.seconds, search.progress.check)
            except OSError as error:
                raise InputError(f"The solver could not run: {error.strerror or error}.") from error
        cells = np.zeros(model.allowed.shape)
        if values is not None:
            cells.flat[places] = values[: len(places)].clip(0, 1)
        yield None if values is None else cells, bound
