"""Search all atoms for those that would improve a point: the part whose cost grows with N².

An atom improves a point if its score, |atom · residual|, is above the threshold. All scores are
formed in float32, a tile at a time so that they stay in the processor's cache. Atom j runs in
lane j mod LANES, and each lane's winner becomes a candidate: unlike a sort, this needs no
branches. Whatever float32 cannot decide is decided in float64.
"""

import numpy as np
from numba import njit

from a4.solvers.vectors import dot

LANES = 64
TILE = 4 * LANES


def as_tiles(atoms: np.ndarray) -> np.ndarray:
    """Lay out atoms (M, D) as float32 tiles (M / TILE, D, TILE), padded with zeros."""
    padded = np.zeros((-(-len(atoms) // TILE) * TILE, atoms.shape[1]), np.float32)
    padded[: len(atoms)] = atoms
    return padded.reshape(-1, TILE, atoms.shape[1]).transpose(0, 2, 1).copy()


@njit(cache=True, nogil=True, fastmath=True)
def run_lanes(
    tiles: np.ndarray,
    residuals: np.ndarray,
    barred: np.ndarray,
    scores: np.ndarray,
    best: np.ndarray,
    winners: np.ndarray,
) -> None:
    """Fill in each lane's `best` score and its atom, passing over the `barred` atoms."""
    for tile in range(len(tiles)):
        np.dot(residuals, tiles[tile], scores)
        first = tile * TILE
        for p in range(len(residuals)):
            for atom in barred[p]:
                if first <= atom < first + TILE:
                    scores[p, atom - first] = 0.0
            for lane in range(LANES):
                top, winner = best[p, lane], winners[p, lane]
                for lap in range(TILE // LANES):
                    score = abs(scores[p, lap * LANES + lane])
                    winner = np.int32(first + lap * LANES + lane) if score > top else winner
                    top = score if score > top else top
                best[p, lane], winners[p, lane] = top, winner


@njit(cache=True, nogil=True, fastmath=True)
def review_lanes(
    atoms: np.ndarray,
    residuals: np.ndarray,
    barred: np.ndarray,
    limits: np.ndarray,
    doubts: np.ndarray,
    best: np.ndarray,
    winners: np.ndarray,
    improvable: np.ndarray,
) -> None:
    """Tell which points have an atom above their limit, rerunning close lanes in float64."""
    for p in range(len(residuals)):
        improvable[p] = False
        for lane in range(LANES):
            improvable[p] |= best[p, lane] > limits[p] + doubts[p]
        if improvable[p]:
            continue
        for lane in range(LANES):
            if best[p, lane] < limits[p] - doubts[p]:
                continue
            top = limits[p]
            for atom in range(lane, len(atoms), LANES):
                score = dot(atoms[atom], residuals[p])
                if abs(score) > top and atom not in barred[p]:
                    top, winners[p, lane], improvable[p] = abs(score), atom, True


@njit(cache=True, nogil=True, fastmath=True)
def score_pairs(
    atoms: np.ndarray, residuals: np.ndarray, which: np.ndarray, owners: np.ndarray, out: np.ndarray
) -> None:
    """Score the atoms `which` against the residuals of their `owners`."""
    for j in range(len(out)):
        out[j] = dot(atoms[which[j]], residuals[owners[j]])
