"""The model as an integer programme: an x for each pairing that can earn, then a y for each match."""

import numpy as np
from scipy import sparse

from annotators.domains.flowchart.scoring.highs import Programme
from annotators.domains.flowchart.scoring.model import Integers, Model


def programme_of(model: Model) -> tuple[Programme, Integers]:
    """Also gives the cell of each x. The objective counts edges only."""
    height, width = model.allowed.shape
    cells = np.unique(np.concatenate([model.first, model.second, np.flatnonzero(model.loops)]))
    xs, ys = np.arange(len(cells)), len(cells) + np.arange(len(model.weights))
    # Each node is paired at most once.
    rows, columns = [cells // width, height + cells % width], [xs, xs]
    values = [np.ones(2 * len(cells))]
    count = height + width
    # The matches that use a pairing and one neighbour, in the truth or in the result, sum to at most its x.
    own, other = np.concatenate([model.first, model.second]), np.concatenate([model.second, model.first])
    for neighbour, range_ in ((other // width, height), (other % width, width)):
        groups, group_of = np.unique(own * range_ + neighbour, return_inverse=True)
        rows += [count + group_of, count + np.arange(len(groups))]
        columns += [np.tile(ys, 2), np.searchsorted(cells, groups // range_)]
        values += [np.ones(len(own)), -np.ones(len(groups))]
        count += len(groups)
    places = (np.concatenate(rows).astype(np.int32), np.concatenate(columns).astype(np.int32))
    matrix = sparse.csr_array((np.concatenate(values), places), shape=(count, len(xs) + len(ys)))
    limits = (np.arange(count) < height + width).astype(np.float64)
    return Programme(np.concatenate([model.loops.ravel()[cells], model.weights]), matrix, limits), cells


def narrowed(programme: Programme, kept: Integers, at_least: int) -> Programme:
    """With only the `kept` variables, and only the values that gain `at_least`."""
    gains = programme.gains[kept]
    matrix = sparse.vstack([programme.matrix[:, kept], sparse.csr_array(-gains[None])], format="csr")
    return Programme(gains, matrix, np.append(programme.limits, -at_least))
