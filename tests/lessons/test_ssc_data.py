"""The simulated data have the geometry that the lesson says they have."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import orth, subspace_angles

from a4.datasets import subspaces as simulate

seeds = st.integers(0, 2**32 - 1)
quick = settings(max_examples=20, derandomize=True, deadline=None)


def groups(Y, truth):
    return [Y[:, truth == label] for label in np.unique(truth)]


def affine_dimension(points):
    return np.linalg.matrix_rank(points - points[:, :1], tol=1e-8)


@quick
@given(seeds)
def test_the_plane_and_two_lines_are_independent_but_not_in_the_three_features_drawn(seed):
    Y, truth = simulate.plane_and_lines(noise=0, seed=seed)
    assert [affine_dimension(points) for points in groups(Y, truth)] == [2, 1, 1]
    assert not Y[7:].any()
    assert affine_dimension(Y) + 1 == 3 + 2 + 2
    assert affine_dimension(Y[:3]) + 1 == 4


@quick
@given(st.lists(st.integers(1, 9), min_size=1, max_size=5), seeds)
def test_random_subspaces_have_the_dimensions_asked_for(dimensions, seed):
    Y, truth = simulate.random_subspaces(dimensions, n_features=12, n_points=15, seed=seed)
    assert Y.shape == (12, 15 * len(dimensions))
    assert [np.linalg.matrix_rank(points) for points in groups(Y, truth)] == dimensions


@quick
@given(st.floats(1, 60), seeds)
def test_neighbours_in_the_fan_meet_at_the_angle_in_every_direction(angle, seed):
    Y, truth = simulate.subspaces_at_angle(angle, n_points=9, noise=0, seed=seed)
    left, middle, right = map(orth, groups(Y, truth))
    for side in (left, right):
        assert np.degrees(subspace_angles(side, middle)) == pytest.approx([angle] * 4)
    assert np.linalg.norm(Y, axis=0) == pytest.approx(1)


@quick
@given(st.integers(1, 4), st.integers(2, 20), seeds)
def test_the_tracks_of_a_rigid_object_span_three_dimensions(n_objects, n_frames, seed):
    Y, truth = simulate.rigid_motions(n_objects, n_frames=n_frames, noise=0, seed=seed)
    assert len(Y) == 2 * n_frames
    assert [affine_dimension(points) for points in groups(Y, truth)] == [3] * n_objects


def test_corrupt_damages_a_share_of_a_copy():
    Y = np.zeros((100, 100))
    damaged = simulate.corrupt(Y, share=0.1, size=3)
    assert not Y.any()
    assert set(damaged.ravel()) == {-3, 0, 3}
    assert np.mean(damaged != 0) == pytest.approx(0.1, abs=0.01)


@pytest.mark.parametrize(
    "generate",
    [simulate.plane_and_lines, simulate.rigid_motions, simulate.parallel_lines, simulate.circles],
)
def test_the_seed_decides_the_data_and_the_order_tells_nothing(generate):
    Y, truth = generate(seed=1)
    assert np.array_equal(Y, generate(seed=1)[0])
    assert not np.array_equal(Y, generate(seed=2)[0])
    assert np.mean(truth[1:] != truth[:-1]) > 0.3
