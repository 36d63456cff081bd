"""Good node maps without a proof: linear assignments on the objective's gradient, as in Frank-Wolfe."""

from collections.abc import Callable, Iterator
from typing import Final

import numpy as np
from scipy import sparse

from annotators.domains.flowchart.scoring.graphs import NodeMap
from annotators.domains.flowchart.scoring.model import Floats, Model

_RESTARTS: Final = 20
_SHAKES: Final = 300
_STEPS: Final = 20


def random_starts(model: Model) -> Iterator[Floats]:
    """Seeded, so that the same charts always get the same map."""
    random = np.random.default_rng(0)
    for restart in range(_RESTARTS):
        yield _fractional(random.random(model.allowed.shape) ** (restart % 4 * 4) * model.allowed)


def shaken_starts(model: Model, best: Callable[[], NodeMap]) -> Iterator[Floats]:
    """Each is the best map so far, with a random part of its nodes set free."""
    random = np.random.default_rng(0)
    for _ in range(_SHAKES):
        kept = model.cells(best()) * (random.random((len(model.allowed), 1)) > random.uniform(0.1, 0.6))
        free = model.allowed * np.outer(1 - kept.sum(axis=1), 1 - kept.sum(axis=0))
        yield kept + _fractional(free * random.random(kept.shape) ** 4)


def _fractional(shares: Floats) -> Floats:
    """Scaled so that no row or column sums to more than 1."""
    most: Floats = np.maximum.outer(shares.sum(axis=1), shares.sum(axis=0))
    return shares / np.maximum(most, 1e-9)


def climb(model: Model, start: Floats) -> Iterator[NodeMap]:
    """From a map that may be fractional. Yields one for each step, so that the caller can stop at any."""
    size = model.allowed.size
    matches = sparse.coo_array((model.weights, (model.first, model.second)), shape=(size, size))
    mirrored = matches.T

    def pull(cells: Floats) -> Floats:
        return np.asarray(matches @ cells.ravel() + mirrored @ cells.ravel()).reshape(cells.shape)

    here, gradient = start, model.loops + pull(start)
    for _ in range(_STEPS):
        pairs = model.assigned(gradient)
        yield pairs
        way = model.cells(pairs) - here
        turn = pull(way)
        slope, curvature = float((gradient * way).sum()), float((turn * way).sum())
        step = min(1.0, -slope / curvature) if curvature < 0 else 1.0
        if step * slope + step * step * curvature / 2 < 1e-3:
            return
        here, gradient = here + step * way, gradient + step * turn
