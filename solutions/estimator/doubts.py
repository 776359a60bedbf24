"""Say so when the number of subspaces, or a dimension, is only a guess."""

import warnings
from typing import TYPE_CHECKING

import numpy as np

from solutions.estimator.subspace import Subspace

if TYPE_CHECKING:
    from solutions.estimator.model import SparseSubspaceClustering as Model


class UnclearSubspacesWarning(UserWarning):
    """The groups do not look like subspaces plus even noise."""


def warn_if_unclear(model: "Model", subspaces: list[Subspace], repaired: bool) -> None:
    # Repaired entries have no noise, which makes the noise uneven whatever the data.
    sure = np.array([each.fit.clear if repaired else each.fit.clean for each in subspaces])
    messages = []
    if model.n_clusters is None and sure[model.labels_].mean() <= 0.5:
        messages.append(
            f"The data shows no clear number of subspaces, so n_clusters_={len(sure)} is a guess. "
            "Pass n_clusters" + ("." if model.affine else ", or try affine=True.")
        )
    if model.energy is None and not sure.all():
        messages.append(
            f"{(~sure).sum()} of {len(sure)} groups show no clear dimension, so dimensions_ and "
            "bases_ are guesses there. Pass energy, such as energy=0.99, to keep that share of "
            "each group's variance."
        )
    for message in messages:
        warnings.warn(message, UnclearSubspacesWarning, stacklevel=3)
