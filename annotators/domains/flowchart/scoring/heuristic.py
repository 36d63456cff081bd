"""Good node maps without a proof: linear assignments on the objective's gradient, as in Frank-Wolfe."""

from collections.abc import Iterator
from typing import Final

import numpy as np
from scipy import sparse

from annotators.domains.flowchart.scoring.graphs import NodeMap
from annotators.domains.flowchart.scoring.model import Floats, Model

_RESTARTS: Final = 20
_STEPS: Final = 20


def random_starts(model: Model) -> Iterator[Floats]:
    """Seeded, so that the same charts always get the same map."""
    random = np.random.default_rng(0)
    for restart in range(_RESTARTS):
        noise = random.random(model.allowed.shape) ** (restart % 4 * 4) * model.allowed
        yield noise / np.maximum(np.maximum.outer(noise.sum(axis=1), noise.sum(axis=0)), 1e-9)


def climb(model: Model, start: Floats) -> Iterator[NodeMap]:
    """From a map that may be fractional. Yields one for each step, so that the caller can stop at any."""
    size = model.allowed.size
    matches = sparse.coo_array((model.weights, (model.first, model.second)), shape=(size, size))
    mirrored = matches.T

    def pull(cells: Floats) -> Floats:
        return np.reshape(matches @ cells.ravel() + mirrored @ cells.ravel(), cells.shape)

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
