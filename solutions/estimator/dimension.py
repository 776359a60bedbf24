"""Choose a subspace's dimension from the variances along its principal directions."""

from typing import NamedTuple

import numpy as np

FLOOR = 1e-12  # for points of length about 1, a variance below this is rounding
CLEAR_GAP = 4.0  # the ratio of two successive variances that sets them apart
UNEVEN = 1.8  # how far the strongest direction of noise may exceed what chance explains
FAINT = 1e-3  # of the largest variance


class Fit(NamedTuple):
    dimension: int
    cost: float  # the description length of the points and their subspace
    noise: float  # the mean variance of the other directions
    clear: bool  # whether the subspace stands out from the noise
    clean: bool  # whether, besides, that noise is the same in all directions


def best_fit(variances: np.ndarray, n: int, D: int, affine: bool) -> Fit:
    """Take the dimension with the shortest description, for `n` points with falling `variances`.

    Uneven noise passes for many weak directions more, so a clear gap before those overrules it.
    Far down a near-square matrix, noise has gaps of its own; they do not count.
    """
    variances = variances.clip(FLOOR**2)
    costs = _description_lengths(variances, n, D, affine)
    gaps = np.append(variances[:-1] / variances[1:].clip(FLOOR), 0.0)
    # Features that hardly ever vary would make almost the whole space look like a subspace.
    last = int(costs[: max((variances > FAINT * variances[0]).sum(), D // 2, 4)].argmin())

    early = gaps[: min(last + 1, max(n, D) // 2)]
    wide = early > max(CLEAR_GAP, np.sqrt(early.max(initial=0)))  # not dwarfed by another
    found = np.flatnonzero(wide & (variances.cumsum() > 0.95 * variances.sum())[: len(early)])
    last = int(found[-1]) if len(found) else last
    noise = max(variances[last + 1 :].sum() / max(D - last - 1, 1), FLOOR)
    clear = bool(gaps[last] > CLEAR_GAP)
    # Even noise has no variance above this edge (Marchenko and Pastur).
    edge = noise * (1 + np.sqrt((D - last - 1) / max(n - affine - last - 1, 1))) ** 2
    clean = clear and bool(variances[last + 1] < UNEVEN * edge)
    return Fit(last + 1, float(costs[last]), noise, clear, clean)


def _description_lengths(variances: np.ndarray, n: int, D: int, affine: bool) -> np.ndarray:
    """For each dimension from 1 that leaves some noise to measure.

    The points cost their negative log-likelihood under probabilistic PCA. A parameter costs the
    logarithm of the precision to which the points determine it.
    """
    d = np.arange(1, max(min(n - affine, D), 2))
    beyond = np.append(variances[::-1].cumsum()[::-1], 0.0)[d]
    log_noise = np.log((beyond / np.maximum(D - d, 1)).clip(FLOOR))
    log_signal = np.log(variances[d - 1].clip(FLOOR)).cumsum()
    points = n * (log_signal + (D - d) * log_noise)
    basis = (D - d) * (log_signal - d * log_noise) + d * (D - (d - 1) / 2) * np.log(n)
    offset = D * np.log(n / D) - log_signal - (D - d) * log_noise if affine else 0.0
    return (points + basis + offset) / 2
