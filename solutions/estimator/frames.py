"""Changes of units that keep subspaces as they are, and make the defaults fit any data."""

from dataclasses import dataclass

import numpy as np

UNEVEN = 10.0  # a feature this many times the size of most may be in another unit


@dataclass(frozen=True)
class Frame:
    """Coordinates in which a typical point has length about 1."""

    origin: np.ndarray
    units: np.ndarray  # one for each feature
    log_volume: float  # of a unit cube; it makes costs comparable between frames

    def enter(self, X: np.ndarray) -> np.ndarray:
        points = X - self.origin
        points /= self.units
        return points

    def basis_outside(self, basis: np.ndarray) -> np.ndarray:
        return np.linalg.qr(basis * (self.units / self.units.max())[:, None])[0]


def frames_for(X: np.ndarray, affine: bool) -> list[Frame]:
    """One unit for all features; and, if their sizes are uneven, also a unit for each.

    Only the result can tell which is right: a small feature may be in other units, or just noise.
    """
    gaps = np.isnan(X)
    counts = (len(X) - gaps.sum(axis=0)).clip(1)
    origin = X.sum(axis=0, where=~gaps) / counts if affine else np.zeros(X.shape[1])
    centred = X - origin
    centred[gaps] = 0.0
    largest = max(centred.max(), -centred.min()) or 1.0
    centred /= largest  # squares of the raw values could overflow
    sizes = np.sqrt(np.einsum("nd,nd->d", centred, centred) / counts)
    # Centring a constant feature leaves its rounding errors.
    varies = sizes > 1e-12 * np.maximum(np.abs(origin) / largest, sizes.max())
    common = np.full(len(sizes), np.linalg.norm(sizes) or 1.0)
    choices = [common]
    if varies.any() and sizes.max() > UNEVEN * np.median(sizes[varies]):
        choices.append(np.where(varies, sizes * np.sqrt(varies.sum()), common))
    return [Frame(origin, units * largest, np.log(units).sum()) for units in choices]
