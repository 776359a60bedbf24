"""The dual active-set method of Goldfarb and Idnani, on one point's few candidates.

It minimises  ½‖y − Σ cⱼaⱼ‖² + threshold · Σ|cⱼ|  over atoms aⱼ. At the minimum, no atom's score
|aⱼ · residual| is above the threshold, and the active atoms (cⱼ ≠ 0) are exactly at it. Each step
lets in the atom with the highest score, and drops those whose coefficient reaches zero on the way.

Active atoms count times their sign, so their `weights` are positive. Their span has an orthonormal
`basis`. Each of its rows holds D coordinates and then a recipe: the mix of active atoms that makes
this vector. Whatever is done to the coordinates is done to the recipe, so no system is ever solved.

For affine subspaces the atoms have one more coordinate, equal for all points. There the residual
holds the multiplier of Σcⱼ = 1, and each step is bent so as to keep that sum.

The elastic net adds ½ Σ ridgeⱼ cⱼ². That is the same problem for atoms that each have a private
coordinate, of size √ridgeⱼ. A vector's private coordinates follow from its recipe, so they are
not stored. `ridges` holds ridgeⱼ for each active atom, and is None without the elastic net;
numba then compiles a version without those steps.
"""

import numpy as np
from numba import njit

from a4.solvers.vectors import LOOP_OPTIONS, WIDTH, add, add_rows, clear, dot, inlined, peak, scale

DEPENDENT = 1e-24  # an atom with less of its squared length outside a span lies in that span


@inlined
def _drop(basis: np.ndarray, size: int, column: int, mirror: np.ndarray, image: np.ndarray) -> None:
    """Reflect the basis (Householder) until only the last recipe uses `column`."""
    squares = 0.0
    for i in range(size):
        mirror[i] = basis[i, column]
        squares += mirror[i] * mirror[i]
    length = np.copysign(np.sqrt(squares), mirror[size - 1])
    mirror[size - 1] += length
    clear(image)
    add_rows(image, mirror[:size], basis)
    factor = -1 / (length * mirror[size - 1])
    for i in range(size):
        add(basis[i], factor * mirror[i], image)


@inlined
def _private_dot(ridges: np.ndarray | None, size: int, one: np.ndarray, other: np.ndarray) -> float:
    """What the private coordinates add to the product of two vectors with these recipes."""
    total = 0.0
    if ridges is not None:
        for j in range(size):
            total += ridges[j] * one[j] * other[j]
    return total


@inlined
def _split(
    basis: np.ndarray,
    size: int,
    atom: np.ndarray,
    outside: np.ndarray,
    parts: np.ndarray,
    ridges: np.ndarray | None,
    ridge: float,
) -> float:
    """Find the part of an atom `outside` the span, and its squared length."""
    D = len(atom)
    clear(outside)
    scale(outside, 1.0, atom)
    length = dot(atom, atom)
    for _ in range(2):  # Gram-Schmidt, repeated if rounding has left the two parts at an angle
        for i in range(size):
            parts[i] = -dot(outside[:D], basis[i])
            parts[i] -= _private_dot(ridges, size, outside[D:], basis[i, D:])
        add_rows(outside, parts[:size], basis)
        distance = dot(outside[:D], outside) + _private_dot(ridges, size, outside[D:], outside[D:])
        skew = dot(atom, outside) - distance
        if distance > 1e-3 * length and skew * skew < 1e-28 * distance * length:
            break
    return distance + ridge


@inlined
def _enter(
    basis: np.ndarray,
    active: np.ndarray,
    weights: np.ndarray,
    size: int,
    residual: np.ndarray,
    work: np.ndarray,
    name: int,
    threshold: float,
    affine: bool,
    ridges: np.ndarray | None,
    ridge: float,
) -> int:
    """Raise the weight of the atom in `work[0]` until its score is down to the threshold.

    Returns the new number of active atoms.
    """
    D = len(residual)
    width = min(D + (size // WIDTH + 1) * WIDTH, basis.shape[1])  # recipes are zero from here on
    atom, outside, direction, parts = work[0, :D], work[1, :width], work[2, :width], work[3]
    weight = 0.0
    if affine and size == 0:  # the first atom carries the whole sum
        weight = 1.0
        add(residual, -1.0, atom)
    distance = _split(basis, size, atom, outside, parts, ridges, ridge)
    while True:
        excess = dot(atom, residual) - ridge * weight - threshold
        independent = distance > DEPENDENT * dot(atom, atom) and size < len(basis)

        # Per unit of new weight, the residual falls by `direction`; its recipe moves the weights.
        scale(direction, 1.0, outside)
        rate = distance
        if not independent:
            clear(direction[:D])
        elif affine:
            reach = 0.0
            for i in range(size):
                reach += basis[i, D - 1] * basis[i, D - 1]
            if reach < DEPENDENT:  # no other point is active, so only the multiplier can move
                residual[D - 1] -= excess / atom[D - 1]
                break
            bend = outside[D - 1] / reach
            for i in range(size):
                parts[i] = -bend * basis[i, D - 1]
            add_rows(direction, parts[:size], basis)
            direction[D - 1] += bend
            rate += bend * outside[D - 1]

        step = max(excess, 0.0) / rate if independent else 1e200
        recipe, blocker = direction[D:], -1
        for j in range(size):
            if weights[j] + step * recipe[j] < 0.0:
                step, blocker = -weights[j] / recipe[j], j
        if blocker < 0 and not independent:
            return size  # only rounding leads here, and the certificate will tell
        weight += step
        add(residual, -step, direction[:D])
        for j in range(size):
            weights[j] = max(weights[j] + step * recipe[j], 0.0)
        if blocker < 0:
            break

        _drop(basis, size, D + blocker, parts, direction)
        size -= 1
        add(outside, dot(atom, basis[size]), basis[size, :width])  # what the span has lost
        active[blocker], weights[blocker] = active[size], weights[size]
        outside[D + blocker] = outside[D + size]
        outside[D + size] = 0.0
        for i in range(size):
            basis[i, D + blocker] = basis[i, D + size]
            basis[i, D + size] = 0.0
        if ridges is not None:
            ridges[blocker] = ridges[size]
        distance = dot(outside[:D], outside) + ridge
        distance += _private_dot(ridges, size, outside[D:], outside[D:])

    row, shrink = basis[size], 1 / np.sqrt(distance)
    clear(row)
    scale(row, shrink, outside)
    row[D + size], active[size], weights[size] = shrink, name, weight
    if ridges is not None:
        ridges[size] = ridge
    return size + 1


@inlined
def atom_of(name: int) -> int:
    """An active atom j is named j, or ~j if its coefficient is negative."""
    return name if name >= 0 else ~name


@njit(cache=True, nogil=True, **LOOP_OPTIONS)
def improve(
    atoms: np.ndarray,
    known: np.ndarray,
    live: np.ndarray,
    winners: np.ndarray,
    bases: np.ndarray,
    actives: np.ndarray,
    all_weights: np.ndarray,
    sizes: np.ndarray,
    residuals: np.ndarray,
    threshold: float,
    tolerance: float,
    affine: bool,
    first: int,
    all_ridges: np.ndarray,
    ridges: np.ndarray | None,
    places: np.ndarray,
    names: np.ndarray,
    table: np.ndarray,
    work: np.ndarray,
) -> None:
    """Solve each `live` point's problem over its active atoms and its `winners` (-1 for none).

    The atoms' coordinates before `first` are padding. With the elastic net, a point stops as soon
    as its basis is full.
    """
    D = atoms.shape[1]
    gaps, correction = work[1], work[3]
    for row in range(len(live)):
        p = live[row]
        basis, active, weights = bases[p], actives[p], all_weights[p]
        residual, size = residuals[p], sizes[p]
        count = 0
        for j in range(size + winners.shape[1]):
            names[count] = atom_of(active[j]) if j < size else winners[row, j - size]
            count += names[count] >= 0
        if count == 0:
            continue
        scores = table[D, : -(-count // WIDTH) * WIDTH]
        for j in range(len(scores)):
            source = atoms[names[min(j, count - 1)]]
            for d in range(first, D):
                table[d, j] = source[d]

        if ridges is not None:
            for j in range(count):
                places[names[j]] = j
            for j in range(size):
                ridges[j] = all_ridges[names[j]]

        polished = False
        for _ in range(20 * count):
            clear(scores)
            add_rows(scores, residual[first:], table[first:])
            if ridges is not None:
                if size == len(basis):
                    break
                for j in range(size):  # their private coordinates keep these at the threshold
                    scores[places[atom_of(active[j])]] = 0.0
                clear(scores[count:])
            top, pick = peak(scores), -1
            if affine and size == 0:  # start from the most similar point
                for j in range(count):
                    if table[D - 1, j] != 0.0 and (pick < 0 or scores[j] > scores[pick]):
                        pick = j
                scores[pick] = 1.0
            elif top > threshold * (1 + tolerance):
                for pick in range(count):
                    if abs(scores[pick]) == top:
                        break
            name = names[pick] if scores[pick] > 0 else ~names[pick]
            for j in range(size):
                if active[j] == name:
                    pick = -1
            if pick >= 0:
                sign = 1.0 if name >= 0 else -1.0
                for d in range(D):
                    work[0, d] = sign * atoms[names[pick], d] * known[p, d]
                ridge = 0.0 if ridges is None else all_ridges[names[pick]]
                size = _enter(
                    basis,
                    active,
                    weights,
                    size,
                    residual,
                    work,
                    name,
                    threshold,
                    affine,
                    ridges,
                    ridge,
                )
                polished = False
            elif polished:
                break
            else:  # Put the active atoms' scores, which rounding has moved, back at the threshold.
                for j in range(size):
                    score = dot(atoms[atom_of(active[j])], residual)
                    gaps[j] = threshold - (score if active[j] >= 0 else -score)
                    if ridges is not None:
                        gaps[j] += ridges[j] * weights[j]
                for i in range(size):
                    correction[i] = dot(gaps[: -(-size // WIDTH) * WIDTH], basis[i, D:])
                add_rows(residual, correction[:size], basis)
                polished = True
        sizes[p] = size
