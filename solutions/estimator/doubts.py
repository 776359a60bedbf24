"""Say so when the number of subspaces, or a dimension, is only a guess."""

import warnings

import numpy as np
from sklearn.base import BaseEstimator

from solutions.estimator.mixture import Mixture, costs_under
from solutions.estimator.subspace import Subspace

APART = 15.0  # the lead in log-likelihood that three points in four need; slices reach about 8
SAMPLE = 100  # points that are enough to tell


class UnclearSubspacesWarning(UserWarning):
    """The groups do not look like subspaces plus even noise."""


def warn_if_unclear(model: BaseEstimator, subspaces: list[Subspace], mixture: Mixture) -> None:
    # Repaired entries have no noise, which makes the noise uneven whatever the data.
    sure = np.array([each.fit.clear if mixture.damaged else each.fit.clean for each in subspaces])
    messages = []
    if model.n_clusters is None:
        guess = f"so n_clusters_={len(sure)} is a guess. Pass n_clusters"
        if sure[model.labels_].mean() <= 0.5 or not _stand_apart(subspaces, mixture):
            messages.append(f"The data shows no clear number of subspaces, {guess}.")
        elif len(sure) == model.max_clusters:
            messages.append(f"The count reached its limit, {guess}, or a higher max_clusters.")
    if model.energy is None and not sure.all():
        messages.append(
            f"{(~sure).sum()} of {len(sure)} groups show no clear dimension, so dimensions_ and "
            "bases_ are guesses there. Pass energy, such as energy=0.99, to keep that share of "
            "each group's variance."
        )
    for message in messages:
        warnings.warn(message, UnclearSubspacesWarning, stacklevel=3)


def _stand_apart(subspaces: list[Subspace], mixture: Mixture) -> bool:
    """Any shape can be cut into flat slices. But then a point also nearly fits the next slice."""
    if len(subspaces) == 1:
        return True
    some = mixture.points[np.linspace(0, len(mixture.points) - 1, SAMPLE, dtype=int)]
    costs = np.sort(costs_under(some, subspaces, mixture.affine, mixture.robust), axis=0)
    return bool(np.quantile(costs[1] - costs[0], 0.25) > APART)
