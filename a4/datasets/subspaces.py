"""Simulated data for sparse subspace clustering.

Each generator returns `Y` (D, N), one point per column in random order, and `truth` (N,), the
number of the group that each point was drawn from. The same arguments give the same data.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

Labelled = tuple[np.ndarray, np.ndarray]


def plane_and_lines(noise: float = 0.03, seed: int = 0) -> Labelled:
    """A plane of 30 points and two lines of 15, with 20 features.

    In the first three features they look like a sloping floor below two rails. Each line also
    has two features to itself, which makes the three subspaces independent. Every feature has
    Gaussian noise with standard deviation `noise`; the last 13 have only that.
    """
    rng = np.random.default_rng(seed)
    u, v = rng.uniform(-1, 1, (2, 30))
    t, one = np.linspace(-1, 1, 15), np.ones(15)
    floor, left, right = np.zeros((20, 30)), np.zeros((20, 15)), np.zeros((20, 15))
    floor[:3] = 5 * u, 3 * v, 0.4 * u
    left[:3] = 5 * t, -3.5 * one, 3 + 1.5 * t
    right[:3] = 5 * t, 3.5 * one, 3 - 1.5 * t
    left[3:5] = right[5:7] = 3 * t, 2 * one
    return _mix([floor, left, right], noise, rng)


def random_subspaces(
    dimensions: Sequence[int],
    n_features: int = 30,
    n_points: int = 30,
    noise: float = 0.0,
    seed: int = 0,
    offset: float = 0.0,
) -> Labelled:
    """`n_points` standard normal points in each of some random subspaces.

    Each group's centre lies `offset` away from the origin, in a direction of its own.
    """
    rng = np.random.default_rng(seed)
    groups = []
    for dimension in dimensions:
        basis, _ = np.linalg.qr(rng.normal(size=(n_features, dimension)))
        groups.append(basis @ rng.normal(size=(dimension, n_points)))
    if offset:
        directions = rng.normal(size=(len(groups), n_features, 1))
        groups = [
            g + offset * d / np.linalg.norm(d) for g, d in zip(groups, directions, strict=True)
        ]
    return _mix(groups, noise, rng)


def subspaces_at_angle(
    angle: float, n_points: int, noise: float = 0.001, seed: int = 0
) -> Labelled:
    """Three 4-dimensional subspaces of R⁸, each with `n_points` points of length 1.

    They fan out from the origin with `angle` degrees (up to 60) between neighbours. Any two of
    them span the whole space, so every point can also be built from the two other subspaces.
    """
    rng = np.random.default_rng(seed)
    groups = []
    for turn in np.radians([-angle, 0, angle]):
        points = rng.normal(size=(4, n_points))
        points /= np.linalg.norm(points, axis=0)
        groups.append(np.vstack([np.cos(turn) * points, np.sin(turn) * points]))
    return _mix(groups, noise, rng)


def rigid_motions(
    n_objects: int = 3, n_points: int = 40, n_frames: int = 15, noise: float = 0.5, seed: int = 0
) -> Labelled:
    """Tracks of `n_points` spots on each of some objects that turn and drift through one another.

    A column is one spot's x and y in frame 0, then in frame 1, and so on, in pixels. The camera is
    far away, so it simply drops the depth.
    """
    rng = np.random.default_rng(seed)
    groups = []
    for _ in range(n_objects):
        spots = rng.uniform(-100, 100, (3, n_points))
        turns = Rotation.from_rotvec(_wander(rng, n_frames, 3) * 0.03).as_matrix()
        shifts = (320, 240) + _wander(rng, n_frames, 2) * 2
        frames = turns[:, :2] @ spots + shifts[:, :, None]
        groups.append(frames.reshape(2 * n_frames, n_points))
    return _mix(groups, noise, rng)


def parallel_lines(
    n_points: int = 40, noise: float = 0.01, seed: int = 0, n_lines: int = 2
) -> Labelled:
    """Level lines in the plane, at the heights 1, 2 and so on."""
    rng = np.random.default_rng(seed)
    x, heights = np.linspace(-3, 3, n_points), range(1, n_lines + 1)
    return _mix([np.array([x, np.full(n_points, height)]) for height in heights], noise, rng)


def circles(n_points: int = 40, noise: float = 0.01, seed: int = 0) -> Labelled:
    """Two circles around the origin of the plane, with radii 1 and 2."""
    rng = np.random.default_rng(seed)
    turns = np.linspace(0, 2 * np.pi, n_points, endpoint=False)
    circle = np.array([np.cos(turns), np.sin(turns)])
    return _mix([circle, 2 * circle], noise, rng)


def corrupt(Y: np.ndarray, share: float, size: float, seed: int = 0) -> np.ndarray:
    """A copy of `Y` in which each entry, with chance `share`, is off by plus or minus `size`."""
    rng = np.random.default_rng(seed)
    return Y + (rng.random(Y.shape) < share) * rng.choice([-size, size], Y.shape)


def _wander(rng: np.random.Generator, n_frames: int, size: int) -> np.ndarray:
    """A smooth path from near zero: its speed changes at random from frame to frame."""
    return rng.normal(size=(n_frames, size)).cumsum(axis=0).cumsum(axis=0)


def _mix(groups: list[np.ndarray], noise: float, rng: np.random.Generator) -> Labelled:
    Y = np.hstack(groups)
    Y = Y + noise * rng.normal(size=Y.shape)
    truth = np.repeat(np.arange(len(groups)), [group.shape[1] for group in groups])
    order = rng.permutation(len(truth))
    return Y[:, order], truth[order]
