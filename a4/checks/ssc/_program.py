"""Judge a sparse representation by its cost, so that any solver and any minimiser will do."""

import numpy as np
from numpy.random import RandomState

from a4kit.exercise import Mismatch

DEFAULT_PENALTY = 1.957
SLACK = 2e-3  # well above the error of cvxpy's roughest solver


def points(random: RandomState, D: int, N: int, size: float = 3.0) -> np.ndarray:
    return (random.normal(size=(D, N)) * size + random.uniform(-4, 4, (D, 1))).round(1)


def outlying(random: RandomState, D: int, N: int, i: int) -> np.ndarray:
    """Points of which number `i` lies far out, so that it needs negative coefficients."""
    Y = points(random, D, N)
    Y[:, i] += (random.choice([-1, 1], D) * random.uniform(8, 12, D)).round(1)
    return Y


def judge_representation(
    c: np.ndarray, best: np.ndarray, y: np.ndarray, others: np.ndarray, penalty: float, title: str
) -> None:
    if abs(c.sum() - 1) > SLACK:
        raise Mismatch(f"{title} sums to {c.sum():.4g}, not to 1", "constraint missing")
    cost, least = (np.sum((y - others @ x) ** 2) + penalty * np.abs(x).sum() for x in (c, best))
    if not cost <= least * (1 + SLACK):
        raise Mismatch(f"{title} has a cost of {cost:.5g}, but the minimum is {least:.5g}")
