"""Finds a tile near where it is expected, by its look. Corners are arrays of four rows, as in a Quad."""

import math
from typing import Final, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from annotators.core.pixels import Floats, Pixels

# Samples across a tile; beyond it, since a plain tile shows only at its joints; and searched to each side.
_ACROSS: Final = 20
_MARGIN: Final = 2
_REACH: Final = 6
_SIDE: Final = _ACROSS + 2 * _MARGIN


def _shares(beyond: int) -> Floats:
    """How much each corner counts at each sample."""
    line = (np.arange(-beyond, _ACROSS + beyond) + 0.5) / _ACROSS
    u, v = (part.ravel() for part in np.meshgrid(line, line))
    return np.column_stack([(1 - u) * (1 - v), u * (1 - v), u * v, (1 - u) * v])


# One more all round, which smoothing uses up.
_NEAR: Final = _shares(_MARGIN + 1)
_WIDE: Final = _shares(_MARGIN + _REACH + 1)
_SHARES: Final = _shares(_MARGIN)
_WEIGHTS: Final = np.where((_SHARES > 0).all(axis=1), 1.0, 0.5)
# Brightness and its slopes.
_LIGHTING: Final = np.linalg.qr(
    _WEIGHTS[:, None] * (_SHARES @ np.array([[1, 0, 0], [1, 1, 0], [1, 1, 1], [1, 0, 1]]))
)[0]
_SHIFTS: Final = (np.indices((2 * _REACH + 1,) * 2)[::-1].reshape(2, -1).T - _REACH) / _ACROSS
# Holds a tile to its expected shape, and more loosely to its place, where the pixels say little.
_STIFFNESS: Final = np.kron(np.eye(2), 2.0 * (np.eye(4) - 0.25) + 0.1 * np.eye(4))


class Sighting(NamedTuple):
    corners: Floats
    # Rectified, without lighting, of length 1: channels by samples.
    look: Floats
    # In grey levels.
    contrast: float
    score: float = 1.0


def sighting(pixels: Pixels, corners: Floats) -> Sighting:
    look = _unlit(_read(pixels, corners, _NEAR).reshape(-1, _SIDE**2))
    norm = float(np.linalg.norm(look)) + 1e-9
    return Sighting(corners, look / norm, norm / math.sqrt(look.size))


def aligned(pixels: Pixels, expected: Floats, look: Floats) -> Sighting:
    """The best shift by correlation, and then each corner by Gauss-Newton steps."""
    look, basis = look / (np.linalg.norm(look) + 1e-9), basis_of(expected)
    offsets = np.tile(_best_shift(pixels, expected, look), (4, 1))
    image = (look / _WEIGHTS).reshape(-1, _SIDE, _SIDE)
    slopes = np.array(np.gradient(image, 1 / _ACROSS, axis=(2, 1))).reshape(2, 1, *look.shape)
    jacobian = _unlit(slopes * _SHARES.T[:, None]).reshape(8, -1)
    inverse = np.linalg.inv(jacobian @ jacobian.T + _STIFFNESS)
    best = None
    for _ in range(5):
        found = sighting(pixels, expected + offsets @ basis)
        score = float(np.vdot(found.look, look))
        if best is not None and score < best.score + 0.002:
            break
        best = found._replace(score=score)
        change = inverse @ (jacobian @ (look - found.look).ravel() - _STIFFNESS @ offsets.T.ravel())
        offsets = offsets + change.reshape(2, 4).T.clip(-0.1, 0.1)
    assert best is not None
    return best


def basis_of(corners: Floats) -> Floats:
    """T1 and T2, as rows."""
    basis: Floats = np.array([[-0.5, 0.5, 0.5, -0.5], [-0.5, -0.5, 0.5, 0.5]]) @ corners
    return basis


def _best_shift(pixels: Pixels, corners: Floats, look: Floats) -> Floats:
    windows = sliding_window_view(_read(pixels, corners, _WIDE), (_SIDE, _SIDE), axis=(1, 2))
    rows = windows.reshape(len(look), len(_SHIFTS), -1)
    lighting = rows @ (_WEIGHTS[:, None] * _LIGHTING)
    energy = (np.einsum("csp,csp,p->s", rows, rows, _WEIGHTS**2) - (lighting**2).sum(axis=(0, 2))).clip(1e-3)
    scores = (rows @ (look * _WEIGHTS)[..., None]).sum(axis=(0, 2)) / np.sqrt(energy)
    shift: Floats = _SHIFTS[np.argmax(scores - (_SHIFTS**2).sum(axis=1))]
    return shift


def _read(pixels: Pixels, corners: Floats, shares: Floats) -> Floats:
    """Channels, rows and columns, smoothed. The image's edge goes on beyond it."""
    xs, ys = (shares @ corners).T
    step = 1.5 * math.sqrt(abs(np.linalg.det(basis_of(corners)))) / _ACROSS
    side = math.isqrt(len(shares))
    values = pixels.sample(xs.clip(0, pixels.width), ys.clip(0, pixels.height), step).T.reshape(
        -1, side, side
    )
    values = values[:, :-2] + 2 * values[:, 1:-1] + values[:, 2:]
    return (values[..., :-2] + 2 * values[..., 1:-1] + values[..., 2:]) / 16


def _unlit(values: Floats) -> Floats:
    weighted = values * _WEIGHTS
    unlit: Floats = weighted - weighted @ _LIGHTING @ _LIGHTING.T
    return unlit
