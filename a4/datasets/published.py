"""Loaders for your own copy of the two data sets of Elhamifar and Vidal's paper.

Hopkins 155: Tron and Vidal (2007), Johns Hopkins Vision Lab.
Extended Yale B: Georghiades, Belhumeur and Kriegman (2001); Lee, Ho and Kriegman (2005).
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.io import loadmat

from a4kit.errors import A4Error


class LabelledPoints(NamedTuple):
    Y: np.ndarray  # (D, N), one point per column
    labels: np.ndarray  # (N,), counted from 0


def load_hopkins(folder: str | Path) -> dict[str, LabelledPoints]:
    """Read every `<name>_truth.mat` in or below `folder`, by name.

    A point is one tracked feature: its x and y in the first frame, in the second, and so on.
    Its label is the moving object that it belongs to.
    """
    sequences = {}
    for path in sorted(Path(folder).expanduser().rglob("[!.]*_truth.mat")):
        tracks, labels = _read(path, "x", "s")
        if tracks.ndim != 3 or len(tracks) != 3:
            raise A4Error(f"In {path}, x should be 3 x points x frames, but is {tracks.shape}.")
        Y = tracks[:2].transpose(2, 0, 1).reshape(-1, tracks.shape[1])
        sequences[path.name.removesuffix("_truth.mat")] = _labelled(path, Y, labels)
    if not sequences:
        raise A4Error(f"There is no Hopkins 155 sequence (<name>_truth.mat) in {folder}.")
    return sequences


def load_yale(path: str | Path) -> LabelledPoints:
    """Read a MATLAB file with `EYALEB_DATA` (pixels × images) and `EYALEB_LABEL` (subjects)."""
    path = Path(path).expanduser()
    return _labelled(path, *_read(path, "EYALEB_DATA", "EYALEB_LABEL"))


def _read(path: Path, *names: str) -> list[np.ndarray]:
    try:
        with path.open("rb") as file:
            variables = loadmat(file, variable_names=names)
        return [np.asarray(variables[name], dtype=float) for name in names]
    except KeyError as error:
        raise A4Error(f"{path} has no variable {error}.") from error
    except Exception as error:  # scipy raises many kinds on a damaged file
        raise A4Error(f"Cannot read {path} as a MATLAB file of numbers: {error}") from error


def _labelled(path: Path, Y: np.ndarray, labels: np.ndarray) -> LabelledPoints:
    if Y.ndim != 2 or Y.shape[1] != labels.size:
        raise A4Error(f"{path} has {labels.size} labels for data of shape {Y.shape}.")
    return LabelledPoints(Y, np.unique(labels.ravel(), return_inverse=True)[1])
