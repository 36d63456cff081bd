"""Perspective maps of the plane, as 3 × 3 matrices."""

import math
from collections.abc import Sequence

import numpy as np

from annotators.core.geometry import Point
from annotators.core.pixels import Floats
from annotators.domains.symmetry.elements import Ellipse


def fitted(sources: Sequence[Point] | Floats, targets: Sequence[Point] | Floats) -> Floats:
    """By least squares, from four pairs or more. The last coordinate is positive around the sources."""
    (a, from_a), (b, from_b) = _normalised(sources), _normalised(targets)
    rows, zeros = np.column_stack([a, np.ones(len(a))]), np.zeros((len(a), 3))
    system = np.block([[rows, zeros, -b[:, :1] * rows], [zeros, rows, -b[:, 1:] * rows]])
    solution = np.linalg.eigh(system.T @ system)[1][:, 0].reshape(3, 3)
    matrix: Floats = np.linalg.inv(from_b) @ (solution * math.copysign(1, solution[2, 2])) @ from_a
    return matrix


def mapped(matrix: Floats, points: Sequence[Point] | Floats) -> Floats:
    """The last axis of `points` is x and y. NaN for what lies beyond the horizon."""
    result = np.asarray(points, dtype=float) @ matrix[:, :2].T + matrix[:, 2]
    flat: Floats = result[..., :2] / np.where(result[..., 2:] > 1e-12, result[..., 2:], np.nan)
    return flat


def inverted(matrix: Floats) -> Floats:
    """It does not fail on a map that flattens the plane."""
    return np.linalg.pinv(matrix).astype(np.float64)


def from_disc(ellipse: Ellipse) -> Floats:
    """Maps the unit disc onto the ellipse and its origin onto the centre, as a camera would."""
    onto, point = ellipse.from_circle, np.array(ellipse.centre_in_circle)
    point /= max(1.0, float(np.hypot(*point)) / 0.99)
    gamma = 1 / math.sqrt(1 - point @ point)
    # The projective maps that keep a circle are the Lorentz transformations.
    boost = np.diag([1.0, 1.0, gamma])
    boost[:2, :2] += gamma**2 / (gamma + 1) * np.outer(point, point)
    boost[:2, 2] = boost[2, :2] = gamma * point
    matrix: Floats = np.array([[onto.a, onto.b, onto.dx], [onto.c, onto.d, onto.dy], [0, 0, 1]]) @ boost
    return matrix


def turning(ellipse: Ellipse, angle_degrees: float) -> Floats:
    """Turns the region within its own plane. The ellipse must have an area."""
    cos, sin = math.cos(math.radians(angle_degrees)), math.sin(math.radians(angle_degrees))
    disc = from_disc(ellipse)
    matrix: Floats = disc @ np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]) @ np.linalg.inv(disc)
    return matrix


def _normalised(points: Sequence[Point] | Floats) -> tuple[Floats, Floats]:
    array = np.asarray(points, dtype=float)
    mean = array.mean(axis=0)
    scale = 1 / (float(np.abs(array - mean).mean()) or 1.0)
    matrix = np.array([[scale, 0, -scale * mean[0]], [0, scale, -scale * mean[1]], [0, 0, 1]])
    return (array - mean) * scale, matrix
