"""Sparse subspace clustering as a scikit-learn estimator. Start reading at `model`."""

from solutions.estimator.doubts import UnclearSubspacesWarning
from solutions.estimator.model import SparseSubspaceClustering

__all__ = ["SparseSubspaceClustering", "UnclearSubspacesWarning"]
