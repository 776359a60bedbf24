"""Say so when the labels, the number of subspaces or a dimension are only a guess."""

import warnings

import numpy as np
from sklearn.base import BaseEstimator

from solutions.estimator.choice import CLEAR
from solutions.estimator.clustering import Clustering
from solutions.estimator.subspace import Subspace

SAMPLE = 100  # fitted points on which `predict` tests itself
AGREEING = 0.8  # the share of them that must get their own label back


class UnclearSubspacesWarning(UserWarning):
    """The groups do not look like subspaces plus even noise."""


def warn_if_unclear(
    model: BaseEstimator, subspaces: list[Subspace], clustering: Clustering
) -> None:
    mixture = clustering.mixture
    # Repaired entries have no noise, which makes the noise uneven whatever the data.
    sure = np.array([each.fit.clear if mixture.damaged else each.fit.clean for each in subspaces])
    k, unsure = len(sure), sure[model.labels_].mean() <= 0.5
    score, messages = model.graph_scores_.get(model.graph_, np.inf), []
    if np.mean(clustering.labels < 0) > 0.5:
        messages.append(
            "Leaving repeats aside, most points have no link in this graph, so many labels are "
            "likely to be wrong. Try another graph."
        )
    elif model.n_clusters is None:
        guess = f"so n_clusters_={k} is a guess. Pass n_clusters"
        are_clear_clouds = clustering.clouds and CLEAR <= score < np.inf
        if not are_clear_clouds and (unsure or not mixture.stand_apart(clustering.labels)):
            messages.append(f"The data shows no clear number of subspaces, {guess}.")
        elif k == model.max_clusters:
            messages.append(f"The count reached its limit, {guess}, or a higher max_clusters.")
    # The score counts one eigenvalue that is always zero, so with few groups even noise scores.
    elif (
        k > 1
        and score < (k + 1) / (k - 1)
        and (unsure or not mixture.stand_apart(clustering.labels))
    ):
        messages.append(
            f"The graph hardly falls into {k} groups (its score is {score:.1f}), so many labels "
            "are likely to be wrong. Try another n_clusters, or other features or units."
        )
    if model.energy is None and not sure.all():
        messages.append(
            f"{(~sure).sum()} of {k} groups show no clear dimension, so dimensions_ and "
            "bases_ are guesses there. Pass energy, such as energy=0.99, to keep that share of "
            "each group's variance."
        )
    for message in messages:
        warnings.warn(message, UnclearSubspacesWarning, stacklevel=3)


def warn_if_unlike(predicted: np.ndarray, labels: np.ndarray) -> None:
    """A graph can find groups that no subspaces tell apart."""
    if (share := np.mean(predicted == labels)) < AGREEING:
        message = (
            f"Only about {share:.0%} of the fitted points would get their own label back, "
            "so predict is unreliable. Fit on all points, or train a classifier on "
            "labels_."
        )
        warnings.warn(message, UnclearSubspacesWarning, stacklevel=3)
