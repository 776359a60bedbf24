"""Find the atoms with the highest scores, |atom · query|, without ever holding all the scores."""

import numpy as np
from numba import njit
from scipy import sparse

from a4.solvers.search import TILE

STRETCH = 32  # scores that are checked at once for one that makes the list


def best_atoms(
    tiles: np.ndarray, queries: np.ndarray, barred: np.ndarray, count: int, signed: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """List each query's `count` best atoms and their float32 scores, from high to low.

    `tiles` comes from `as_tiles`. Row i of `barred` holds atoms that query i must pass over.
    Where too few atoms score above zero, the list ends in atom -1 with score 0. If `signed`,
    a negative product does not count.
    """
    atoms = np.full((len(queries), count), -1, np.int32)
    best = np.zeros((len(queries), count), np.float32)
    scores = np.empty((len(queries), TILE), np.float32)
    queries, mirror = np.ascontiguousarray(queries, np.float32), np.float32(1 if signed else -1)
    _fill_lists(tiles, queries, barred, mirror, scores, atoms, best)
    return atoms, best


def as_rows(atoms: np.ndarray, values: np.ndarray) -> sparse.csr_array:
    """Turn each point's list of atoms, with a value for each, into its row of a square matrix."""
    N, kept = len(atoms), (atoms >= 0) & (values != 0)
    starts = np.append(0, kept.sum(axis=1).cumsum())
    return sparse.csr_array((values[kept], atoms[kept], starts), (N, N))


@njit(cache=True, nogil=True, fastmath=True)
def _fill_lists(
    tiles: np.ndarray,
    queries: np.ndarray,
    barred: np.ndarray,
    mirror: np.float32,
    scores: np.ndarray,
    atoms: np.ndarray,
    best: np.ndarray,
) -> None:
    last = best.shape[1] - 1
    for tile in range(len(tiles)):
        np.dot(queries, tiles[tile], scores)
        first = tile * TILE
        for p in range(len(queries)):
            for j in range(barred.shape[1]):
                if first <= barred[p, j] < first + TILE:
                    scores[p, barred[p, j] - first] = 0.0
            for stretch in range(TILE // STRETCH):
                # Few scores make the list. Marking them needs no branch, so it runs on vectors.
                lowest, marks = best[p, last], np.uint32(0)
                for j in range(STRETCH):
                    score = scores[p, stretch * STRETCH + j]
                    marks |= np.uint32(max(score, mirror * score) > lowest)
                for j in range(STRETCH if marks else 0):
                    score = scores[p, stretch * STRETCH + j]
                    score, place = max(score, mirror * score), last
                    if score > best[p, last]:
                        while place > 0 and best[p, place - 1] < score:
                            best[p, place] = best[p, place - 1]
                            atoms[p, place] = atoms[p, place - 1]
                            place -= 1
                        best[p, place], atoms[p, place] = score, first + stretch * STRETCH + j
