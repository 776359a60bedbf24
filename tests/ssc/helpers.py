import cvxpy as cp
import numpy as np
from sklearn.metrics import adjusted_rand_score


def union(dimensions, D=30, n=40, noise=0.01, shift=0.0, seed=0):
    """Points (rows) near random subspaces, their labels, and each subspace's basis and offset."""
    rng = np.random.default_rng(seed)
    bases = [np.linalg.qr(rng.normal(size=(D, d)))[0] for d in dimensions]
    offsets = shift * rng.normal(size=(len(bases), D))
    truth = np.repeat(np.arange(len(bases)), n)
    X = np.vstack([rng.normal(size=(n, basis.shape[1])) @ basis.T for basis in bases])
    return X + offsets[truth] + noise * rng.normal(size=X.shape), truth, bases, offsets


def same_groups(a, b):
    return adjusted_rand_score(a, b) == 1


class Reference:
    """The paper's program, written out for cvxpy with none of the solvers' code."""

    def __init__(self, Y, alpha, affine, errors, l1_ratio=1.0):
        self.known = ~np.isnan(Y)
        means = np.nansum(Y, axis=1) / self.known.sum(axis=1).clip(1)
        self.Y = np.where(self.known, Y, means[:, None] if affine else 0.0)
        links = np.abs(self.Y.T @ self.Y)
        np.fill_diagonal(links, 0)
        strongest = links.max(axis=0)
        self.noise_weight = alpha / strongest[strongest > 1e-12].min()
        self.outlier_weight = alpha / np.abs(self.Y).sum(axis=0).max()
        self.affine, self.errors, self.l1_ratio = affine, errors, l1_ratio

    def minimum(self):
        Y, N = self.Y, self.Y.shape[1]
        C, E, Z = cp.Variable((N, N)), cp.Variable(Y.shape), cp.Variable(Y.shape)
        rules = [cp.multiply(self.known, Y - Y @ C - E - Z) == 0, cp.diag(C) == 0]
        rules += [cp.sum(C, axis=0) == 1] if self.affine else []
        rules += {"noise": [E == 0], "outliers": [Z == 0], "both": []}[self.errors]
        cost = self.l1_ratio * cp.sum(cp.abs(C)) + (1 - self.l1_ratio) / 2 * cp.sum_squares(C)
        cost += self.outlier_weight * cp.sum(cp.abs(E))
        cost += self.noise_weight / 2 * cp.sum_squares(Z)
        return cp.Problem(cp.Minimize(cost), rules).solve(solver=cp.CLARABEL)

    def cost(self, solved, slack):
        """The cost of a solver's C and E, which must keep the rules up to `slack`."""
        C, E = solved.C.toarray(), solved.E.toarray()
        Z = (self.Y - self.Y @ C - E) * self.known
        assert not C.diagonal().any()
        assert not self.affine or np.abs(C.sum(axis=0) - 1).max() < slack
        assert self.errors != "noise" or not E.any()
        assert self.errors != "outliers" or np.abs(Z).max() < slack
        return (
            self.l1_ratio * np.abs(C).sum()
            + (1 - self.l1_ratio) / 2 * np.square(C).sum()
            + self.outlier_weight * np.abs(E).sum()
            + self.noise_weight / 2 * np.square(Z).sum()
        )
