"""The maximum common subgraph. Ever dearer steps raise the best map and lower the bound until they meet."""

import math
import time
from collections.abc import Iterable
from typing import Final, NamedTuple

import numpy as np

from annotators.core.errors import InputError
from annotators.core.report import Progress
from annotators.domains.flowchart.scoring import highs
from annotators.domains.flowchart.scoring.graphs import Graph, NodeMap, common_size
from annotators.domains.flowchart.scoring.heuristic import climb, random_starts, shaken_starts
from annotators.domains.flowchart.scoring.model import Floats, Model, hopes, likeness, model_of
from annotators.domains.flowchart.scoring.programme import narrowed, programme_of

# With more matches of bundles and loops than this, HiGHS would take gigabytes and prove nothing.
MAX_MATCHES: Final = 250_000
# With more than this the relaxation may use up the time, so the heuristic does all it can first.
_SLOW_MATCHES: Final = 10_000
# A relaxation this small takes about as long as starting a process does.
_FEW_VARIABLES: Final = 5_500
_SECONDS_HERE: Final = 1.5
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
        # As good as the best, but newer: shaking this one wanders among equally good maps.
        self.latest: NodeMap = {}

    @property
    def seconds(self) -> float:
        return self.deadline - time.monotonic()

    @property
    def over(self) -> bool:
        self.progress.check()
        return self.best.common >= self.best.at_most or self.seconds <= 0

    def offer(self, pairs: NodeMap) -> None:
        common = common_size(self.truth, self.result, pairs)
        if common >= self.best.common:
            self.latest = pairs
        if common > self.best.common:
            self.best = self.best._replace(pairs=pairs, common=common)

    def cap(self, bound: float) -> None:
        if bound < self.best.at_most:
            self.best = self.best._replace(at_most=math.floor(bound + _SLACK))

    def climb_from(self, model: Model, starts: Iterable[Floats]) -> None:
        maps = (pairs for start in starts for pairs in climb(model, start))
        while not self.over and (pairs := next(maps, None)) is not None:
            self.offer(pairs)

    def run_apart(self, programme: highs.Programme, *, whole: bool) -> highs.Answer:
        try:
            return highs.run_apart(programme, whole, self.seconds, self.progress.check)
        except OSError as error:
            raise InputError(f"The solver could not run: {error.strerror or error}.") from error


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
    if hint:
        # The hint, completed. It goes first, since the earliest of equally good maps is kept.
        search.offer(model.assigned(hoped + model.cells(hint) * 2 * truth.size))
    search.offer(first)
    search.climb_from(model, [model.cells(pairs) for pairs in (hint, first) if pairs])
    if not search.over:
        # Random starts seldom find the way through a large chart that was recognised well.
        search.climb_from(model, [model.cells(model.assigned(hoped + likeness(truth, result)))])
    search.climb_from(model, random_starts(model))
    matches = len(model.weights) + np.count_nonzero(model.loops)
    if matches > _SLOW_MATCHES:
        search.climb_from(model, shaken_starts(model, lambda: search.latest))
    if not search.over and matches <= MAX_MATCHES:
        _optimise(model, search, len(first))
    if search.best.common > search.best.at_most:
        raise InputError("The solver gave a bound that its own map exceeds.")
    return search.best


def _optimise(model: Model, search: _Search, nodes: int) -> None:
    """The programme counts edges only, since every best map pairs the same number of `nodes`."""
    programme, places = programme_of(model)

    def round_off(values: Floats) -> None:
        cells = np.zeros(model.allowed.shape)
        cells.flat[places] = values[: len(places)].clip(0, 1)
        search.offer(rounded := model.assigned(cells))
        search.climb_from(model, (cells, model.cells(rounded)))

    relaxed = highs.Answer()
    if len(programme.gains) <= _FEW_VARIABLES:
        relaxed = highs.run_here(programme, False, min(search.seconds, _SECONDS_HERE))
    if relaxed.values is None:
        relaxed = search.run_apart(programme, whole=False)
    search.cap(nodes + relaxed.bound)
    if relaxed.values is not None:
        round_off(relaxed.values)
    search.climb_from(model, shaken_starts(model, lambda: search.latest))
    if search.over:
        return
    # Only a better map is of interest now, and it can use no variable that costs more than the gap.
    wanted = search.best.common + 1 - nodes
    costs = np.zeros(len(programme.gains)) if relaxed.costs is None else relaxed.costs
    kept = np.flatnonzero(costs <= relaxed.bound - wanted + 2 * _SLACK)
    exact = search.run_apart(narrowed(programme, kept, wanted), whole=True)
    search.cap(nodes + max(exact.bound, wanted - 1))
    if exact.values is not None:
        values = np.zeros(len(programme.gains))
        values[kept] = exact.values
        round_off(values)
