"""How a domain says which elements of two independent documents are the same thing."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

from annotators.core.checks import Setting
from annotators.core.document import Element
from annotators.core.geometry import Bounds

# A position on each side, and how alike the two are, from 0 to 1.
Candidate: TypeAlias = tuple[int, int, float]

# In a pile, an element is only compared with this many others.
_NEIGHBOURS: Final = 16
_ROWS_AT_ONCE: Final = 128
_STEPS: Final = 10_000
_USUAL_DIAGONAL: Final = 1000.0


@dataclass(frozen=True)
class Pairing:
    # The pairs that lie close enough, whatever their labels. Links are left out: they pair by their ends.
    candidates: Callable[[Sequence[Element], Sequence[Element], Setting], Iterable[Candidate]]
    # Empty for a kind that has none.
    label: Callable[[Element], str] = lambda element: element.label
    # In words, what else two paired elements must share, beyond label, text and attributes.
    remark: Callable[[Element], str] = lambda element: ""
    # What no two elements of one document can both have, such as a stroke.
    claims: Callable[[Element], Iterable[str]] = lambda element: ()
    # The properties of a document that designers set. Each counts like an element.
    properties: tuple[str, ...] = ()


def diagonal_of(setting: Setting) -> float:
    """For tolerances that are a share of the image. One of unknown size counts as a usual one."""
    return math.dist(setting.extent[:2], setting.extent[2:]) if setting.extent else _USUAL_DIAGONAL


def meeting(first: Sequence[Bounds], second: Sequence[Bounds]) -> Iterator[Candidate]:
    """The boxes that touch, with their intersection over union."""
    if not (first and second):
        return
    import shapely

    ones, others = np.array(first, float), np.array(second, float)
    tree = shapely.STRtree(shapely.box(*others.T))
    for start in range(0, len(ones), _ROWS_AT_ONCE):
        rows, columns = tree.query(shapely.box(*ones[start : start + _ROWS_AT_ONCE].T))
        shares = _overlaps(ones[rows + start], others[columns])
        order = np.lexsort((columns, -shares, rows))
        best = order[np.arange(len(rows)) - np.searchsorted(rows[order], rows[order]) < _NEIGHBOURS]
        yield from zip(
            (rows[best] + start).tolist(), columns[best].tolist(), shares[best].tolist(), strict=True
        )


def _overlaps(a: NDArray[np.float64], b: NDArray[np.float64]) -> NDArray[np.float64]:
    shared = (np.minimum(a[:, 2:], b[:, 2:]) - np.maximum(a[:, :2], b[:, :2])).clip(0).prod(axis=1)
    union = (a[:, 2:] - a[:, :2]).prod(axis=1) + (b[:, 2:] - b[:, :2]).prod(axis=1) - shared
    shares: NDArray[np.float64] = shared / union.clip(1e-12)
    return shares


def assigned(candidates: Sequence[Candidate]) -> list[tuple[int, int]]:
    """One to one: as many pairs as can be had, and of those the most alike."""
    rows, columns = Counter(one[0] for one in candidates), Counter(one[1] for one in candidates)
    pairs = [(i, j) for i, j, _ in candidates if rows[i] == columns[j] == 1]
    contested = [one for one in candidates if rows[one[0]] > 1 or columns[one[1]] > 1]
    if not contested:
        return pairs
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    ones, row = np.unique([one[0] for one in contested], return_inverse=True)
    others, column = np.unique([one[1] for one in contested], return_inverse=True)
    # Whole numbers, since rounding can keep the solver circling. Staying single costs more than any pair.
    costs = 1 + np.round(_STEPS * (1 - np.clip([one[2] for one in contested], 0, 1)))
    own = np.arange(len(ones))
    single = np.full(len(ones), (_STEPS + 2.0) * len(ones))
    table = csr_array((np.r_[costs, single], (np.r_[row, own], np.r_[column, own + len(others)])))
    chosen = zip(*min_weight_full_bipartite_matching(table), strict=True)
    return pairs + [(int(ones[i]), int(others[j])) for i, j in chosen if j < len(others)]
