"""Moves the control points of a figure as a hand would.

With examples it is a point distribution model (Cootes, Taylor, Cooper and Graham, "Active Shape Models").
Figures are centred on the origin and reach 1 from it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from annotators.core.errors import InputError
from annotators.core.pixels import Floats
from annotators.degrade.figures import Figure, controls, length_of, points_of, through, trace
from annotators.degrade.recipe import DISTORTION_LEVELS

# x + iy, so that turning and scaling are one product.
Points: TypeAlias = NDArray[np.complex128]

MIN_EXAMPLES: Final = 2
MAX_LEARNT_PRIMITIVES: Final = 200
_LIMIT_SIGMAS: Final = 3
# Shorter primitives than this move less, or small details would dissolve.
_FULL_LENGTH: Final = 0.6
_FIT_POINTS: Final = 1_500
_STIFFNESSES: Final = np.r_[np.geomspace(100, 0.05, 20), [0.02] * 10]
_WORST_FIT: Final = 0.06
# Squeezed to half in one direction.
_FLATTEST: Final = 1 / 3


@dataclass(frozen=True, slots=True)
class Spread:
    """The examples' mean control points, and one standard deviation along each principal mode."""

    mean: Floats
    modes: Floats
    examples: int


def distorted(figure: Figure, spread: Spread | None, share: float, random: Generator) -> Figure:
    if not share:
        return figure
    if spread is None:
        sizes = [min(length_of(part) / _FULL_LENGTH, 1) for part in figure for _ in controls(part)]
        points = points_of(figure)
        steps = random.standard_normal(points.shape).clip(-_LIMIT_SIGMAS, _LIMIT_SIGMAS)
        return through(figure, points + steps * np.ptp(points, axis=0).max() * share * np.c_[sizes])
    # The middle level varies as much as the examples do.
    weights = random.standard_normal(len(spread.modes)) * share / DISTORTION_LEVELS[1]
    change = weights.clip(-_LIMIT_SIGMAS, _LIMIT_SIGMAS) @ spread.modes
    return through(figure, spread.mean + change.reshape(-1, 2))


def learnt(shapes: Sequence[Points]) -> Spread:
    """From what `fitted` returns."""
    rows = np.array(shapes).view(float)
    mean = rows.mean(axis=0)
    _, strengths, modes = np.linalg.svd(rows - mean, full_matrices=False)
    # A mode's sign is the library's choice, and must not show in the images.
    signs = np.sign(modes[np.arange(len(modes)), np.abs(modes).argmax(axis=1)])
    modes *= np.c_[signs * strengths / np.sqrt(len(rows) - 1)]
    return Spread(mean.reshape(-1, 2), modes[: len(rows) - 1], len(rows))


def fitted(figure: Figure, example: Points) -> Points:
    """The control points that lay the figure on an example's ink, less its place, size and tilt.

    Closest points are paired in both directions, while the figure grows less stiff.
    """
    from scipy.spatial import KDTree

    def flat(points: Points) -> Floats:
        return np.column_stack([points.real, points.imag])

    ink = example[np.random.default_rng(0).permutation(len(example))[:_FIT_POINTS]]
    own, weights = points_of(figure).view(complex).ravel(), _weights(figure)
    now, tree = own, KDTree(flat(ink))
    # Stiffness does not resist stretching or shearing the whole.
    whole = np.c_[np.ones(len(own)), own, own.conj()]
    bending = np.eye(len(own)) - whole @ np.linalg.pinv(whole)
    for stiffness in _STIFFNESSES:
        traced = weights @ now
        (to_ink, nearest), (to_figure, back) = tree.query(flat(traced)), KDTree(flat(traced)).query(flat(ink))
        balance = np.sqrt(len(traced) / len(ink))
        rows, wanted = np.r_[weights, weights[back] * balance], np.r_[ink[nearest], ink * balance]
        normal = rows.conj().T @ rows + stiffness * bending + 1e-6 * np.eye(len(own))
        now = own + np.linalg.solve(normal, rows.conj().T @ (wanted - rows @ own))
    _, kept, mirrored = (
        np.abs(np.linalg.lstsq(whole, now)[0]) if np.linalg.matrix_rank(whole) == 3 else (0, 1, 0)
    )
    if (
        max(np.percentile(to_ink, 95), np.percentile(to_figure, 95)) > _WORST_FIT
        or mirrored >= _FLATTEST * kept
    ):
        raise InputError("It is too unlike its model. Examples must be upright, and alone in their files.")
    pose = np.c_[np.ones(len(now)), now]
    aligned: Points = pose @ np.linalg.lstsq(pose, own)[0]
    return aligned


def _weights(figure: Figure) -> Points:
    """Points along the figure, each a weighted sum of the control points."""
    from scipy.linalg import block_diag

    step, blocks = max(sum(map(length_of, figure)) / 400, 1e-3), []
    for part in figure:
        x, y = trace(part, step)
        at, stops = x + 1j * y, [complex(*point) for point in controls(part)]
        if len(set(stops)) < len(stops):
            blocks.append(np.full((1, len(stops)), 1 / len(stops), dtype=complex))
            continue
        # Lagrange's weights give every point exactly while nothing has moved.
        others = ([other for other in stops if other != stop] for stop in stops)
        columns = [
            np.prod([(at - other) / (stop - other) for other in rest], axis=0)
            for stop, rest in zip(stops, others, strict=True)
        ]
        blocks.append(np.array(columns).T)
    return np.asarray(block_diag(*blocks), dtype=complex)
