import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numba import njit
from sklearn.datasets import load_wine
from sklearn.exceptions import ConvergenceWarning

from a4.solvers import admm_coefficients, exact, exact_coefficients, runtime
from a4.solvers.program import weakest_link
from a4.solvers.vectors import LOOP_OPTIONS
from a4kit.errors import A4Error
from solutions.clustering import find_sparse_sol
from tests.ssc.helpers import Reference, union

both_solvers = pytest.mark.parametrize("solve", [exact_coefficients, admm_coefficients])
every_error = pytest.mark.parametrize("errors", ["noise", "outliers", "both"])
linear_and_affine = pytest.mark.parametrize("affine", [False, True])
gaps_or_none = pytest.mark.parametrize("missing", [0.0, 0.2])

KINDS = {
    "generic": lambda Y, rng: Y,
    "ties": lambda Y, rng: Y.round(),
    "low rank": lambda Y, rng: Y[:, :2] @ rng.normal(size=(2, Y.shape[1])),
    "copies and zeros": lambda Y, rng: Y[:, rng.integers(0, 3, Y.shape[1])] * Y[0].round(),
    "far from the origin": lambda Y, rng: Y + 10,
}


@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")  # it is still held to 1e-6
@linear_and_affine
@gaps_or_none
@pytest.mark.parametrize(
    ("errors", "elastic"),
    [("noise", False), ("outliers", False), ("both", False), ("noise", True), ("both", True)],
)
@settings(max_examples=15, deadline=None, derandomize=True, database=None)
@given(
    shape=st.tuples(st.integers(1, 12), st.integers(3, 16)),
    kind=st.sampled_from(list(KINDS)),
    alpha=st.floats(0.5, 300),
    ratio=st.floats(0.01, 0.99),
    seed=st.integers(0, 2**32),
)
def test_the_exact_solver_agrees_with_cvxpy(
    errors, affine, missing, elastic, shape, kind, alpha, ratio, seed
):
    rng = np.random.default_rng(seed)
    Y = KINDS[kind](rng.normal(size=shape), rng)
    Y[rng.random(shape) < missing] = np.nan
    assume(np.abs(np.triu(np.nan_to_num(Y).T @ np.nan_to_num(Y), 1)).max() > 1e-6)
    program = {
        "alpha": alpha,
        "affine": affine,
        "errors": errors,
        "l1_ratio": ratio if elastic else 1,
    }
    reference, solved = Reference(Y, **program), exact_coefficients(Y, **program)
    assert solved.converged
    assert reference.cost(solved, slack=1e-7) == pytest.approx(solved.objective, rel=1e-6)
    assert solved.objective == pytest.approx(reference.minimum(), rel=1e-6)


@every_error
@linear_and_affine
@gaps_or_none
@pytest.mark.parametrize(("shape", "ratio"), [((4, 9), 1), ((9, 6), 1), ((4, 9), 0.6), ((9, 6), 0)])
def test_admm_converges_to_the_minimum_of_cvxpy(errors, affine, missing, shape, ratio):
    rng = np.random.default_rng(1)
    Y = np.where(rng.random(shape) < missing, np.nan, rng.normal(size=shape))
    program = {"alpha": 8, "affine": affine, "errors": errors, "l1_ratio": ratio}
    reference = Reference(Y, **program)
    solved = admm_coefficients(Y, **program, tol=1e-5, max_iter=10**5)
    assert solved.converged
    assert reference.cost(solved, slack=1e-3) == pytest.approx(reference.minimum(), rel=1e-3)


@linear_and_affine
@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(
    shape=st.tuples(st.integers(2, 12), st.integers(3, 16)),
    kind=st.sampled_from(["generic", "low rank", "far from the origin"]),
    alpha=st.floats(0.5, 300),
    seed=st.integers(0, 2**32),
)
def test_ridge_agrees_with_cvxpy(affine, shape, kind, alpha, seed):
    rng = np.random.default_rng(seed)
    Y = KINDS[kind](rng.normal(size=shape), rng)
    reference = Reference(Y, alpha, affine, "noise", l1_ratio=0)
    solved = exact_coefficients(Y, alpha=alpha, affine=affine, l1_ratio=0)
    assert reference.cost(solved, slack=1e-7) == pytest.approx(solved.objective, rel=1e-6)
    assert solved.objective == pytest.approx(reference.minimum(), rel=1e-6)


@pytest.mark.parametrize("options", [{"l1_ratio": 0}, {"l1_ratio": 0.5, "errors": "outliers"}])
def test_some_programs_are_left_to_admm(options):
    with pytest.raises(A4Error, match="the ADMM solver"):
        exact_coefficients([[1, 2, np.nan]], **options)


@linear_and_affine
@pytest.mark.parametrize("ratio", [1, 0.9, 0.05])
def test_no_point_of_a_large_problem_could_do_better(affine, ratio):
    """The optimality conditions, checked densely, on more points than a tile or a block holds."""
    Y = union([4, 4, 4], D=6, n=300 if ratio == 1 else 100)[0].T
    solved = exact_coefficients(Y, penalty=0.02, affine=affine, l1_ratio=ratio)
    C = solved.C.toarray()
    assert solved.converged
    assert ratio > 0.5 or (C != 0).sum(axis=0).max() > exact.FIRST_CAPACITY
    scores = (Y.T @ (Y - Y @ C) / 0.01 - (1 - ratio) * C) / ratio
    if affine:  # each point's multiplier follows from any one of its coefficients
        largest = np.abs(C).argmax(axis=0), np.arange(len(C))
        scores += np.sign(C[largest]) - scores[largest]
    np.fill_diagonal(scores, 0)
    assert np.abs(scores).max() < 1 + 1e-8
    assert np.abs(scores - np.sign(C))[C != 0].max() < 1e-8


@every_error
@linear_and_affine
def test_searching_in_lanes_finds_the_same_minimum(errors, affine, monkeypatch):
    """The problems that cvxpy solves above are so small that all atoms are candidates at once."""
    Y = union([2, 3], D=6, n=100)[0].T
    Y[np.random.default_rng(0).random(Y.shape) < 0.1] = np.nan
    at_once = exact_coefficients(Y, affine=affine, errors=errors)
    monkeypatch.setattr(exact, "SMALL", 0)
    searched = exact_coefficients(Y, affine=affine, errors=errors)
    assert searched.converged
    assert searched.n_iter > at_once.n_iter
    assert searched.objective == pytest.approx(at_once.objective, rel=1e-8)


def test_an_improvement_too_small_for_float32_is_found():
    Y = np.zeros((2, 1000))
    Y[0, [0, 2, 66]] = 1, 1, 1 + 1e-8  # the last two share a lane, and are equal in float32
    assert exact_coefficients(Y, penalty=0.1).C[:, [0]].indices.tolist() == [66]


def test_many_outlying_entries_leave_the_factorisation_sound():
    rng = np.random.default_rng(0)
    Y = union([4, 4], D=200, n=12, noise=0.005)[0].T
    Y += 0.5 * (rng.random(Y.shape) < 0.02)
    assert exact_coefficients(Y, errors="outliers").converged


def test_wine_has_the_coefficients_of_the_first_exercise():
    Y = load_wine().data.T
    C = exact_coefficients(Y, penalty=1.957, affine=True).C.toarray()
    for i in range(0, 178, 20):
        expected = find_sparse_sol(Y, i, 178).ravel()
        np.testing.assert_allclose(np.delete(C[:, i], i), expected, atol=1e-5)


@pytest.mark.parametrize("unit", [1e-150, 1e150])
def test_alpha_means_the_same_in_any_unit(unit):
    Y = union([2, 3])[0].T
    plain, scaled = (exact_coefficients(data, errors="both") for data in (Y, unit * Y))
    np.testing.assert_allclose(scaled.C.toarray(), plain.C.toarray(), atol=1e-8)
    np.testing.assert_allclose(scaled.E.toarray() / unit, plain.E.toarray(), atol=1e-8)


def test_threads_do_not_change_the_answer():
    Y = union([3, 3], D=5, n=400)[0].T
    one, three = (exact_coefficients(Y, n_jobs=jobs).C for jobs in (1, 3))
    assert one.nnz > 0
    assert (one != three).nnz == 0


def test_memory_grows_with_the_points_and_not_their_square():
    def peak(n):
        Y = union([3, 3], D=5, n=n)[0].T
        tracemalloc.start()
        exact_coefficients(Y, n_jobs=1)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(10)  # loads the machine code
    assert peak(4000) < 5 * peak(1000)


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(N=st.integers(2, 900), spread=st.sampled_from([0, 2]), seed=st.integers(0, 2**32))
def test_the_weakest_link_is_that_of_the_full_product(N, spread, seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(N, 5))
    points *= (10 ** rng.uniform(0, spread, N) / np.linalg.norm(points, axis=1))[:, None]
    links = np.abs(points @ points.T)
    np.fill_diagonal(links, 0)
    assert weakest_link(np.vstack([points, np.zeros(5)])) == pytest.approx(links.max(axis=0).min())


@both_solvers
def test_stopping_early_does_not_pass_for_convergence(solve):
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        assert not solve(union([3, 3])[0].T, max_iter=1).converged


@both_solvers
@pytest.mark.parametrize(
    ("Y", "options", "cause"),
    [
        ([[1, 2, np.inf]], {}, r"Y\[0, 2\] is infinite"),
        ([[1], [2]], {}, "2 or more points"),
        ([1, 2, 3], {}, "one per column"),
        ([["a", "b"]], {}, "real numbers"),
        ([[1j, 2]], {}, "real numbers"),
        ([[1, 2]], {"alpha": 0}, "alpha must be a positive"),
        ([[1, 2]], {"penalty": np.nan}, "penalty must be a positive"),
        ([[1e-200, 2e-200]], {"penalty": 1}, "out of all proportion"),
        ([[1, 2]], {"errors": "some"}, "errors must be"),
        ([[1, 2]], {"errors": "outliers", "penalty": 1}, "leaves out"),
        ([[1, 2]], {"l1_ratio": 1.5}, "l1_ratio must be from 0 to 1"),
        ([[1, 2]], {"max_iter": 0}, "max_iter"),
        ([[1, 2]], {"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_input_names_its_cause(solve, Y, options, cause):
    with pytest.raises(A4Error, match=cause):
        solve(Y, **options)


@both_solvers
def test_dense_methods_refuse_what_cannot_fit_in_memory(solve):
    with pytest.raises(A4Error, match="Use the exact solver"):
        solve(np.ones((2, 200_000)), penalty=1, l1_ratio=0)


@pytest.mark.parametrize("progress", [True, False])
def test_only_a_long_run_shows_a_progress_bar(progress, monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    Y = union([2, 2])[0].T
    exact_coefficients(Y)
    capsys.readouterr()
    exact_coefficients(Y)
    assert not capsys.readouterr().err
    monkeypatch.setattr(runtime, "PATIENCE", 0.0)
    exact_coefficients(Y, progress=progress)
    assert ("100%" in capsys.readouterr().err) == progress


def test_numba_still_knows_the_private_option_that_turns_reference_counts_off():
    """If it is ignored, the solver is right but slower. Allocating shows whether it works."""
    assert njit(**LOOP_OPTIONS)(lambda a: a[0])(np.ones(1)) == 1
    with pytest.raises(Exception, match="NRT"):
        njit(**LOOP_OPTIONS)(lambda: np.ones(3).sum())()


def test_compilation_is_announced_and_happens_once(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    code = "from a4.solvers import exact_coefficients as solve; solve([[1, 2, 3]])"
    first, second = (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
        for _ in range(2)
    )
    assert first.stderr.count("Compiling") == 1
    assert "Compiling" not in second.stderr
