"""Each reason that the PCA lesson gives, put to the test on five ways of splitting the data."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupKFold, cross_val_score, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC

from a4.datasets.tumours import create_big_X_y, feature_names, patient_of_each_row
from a4.evaluation import NFolds
from tests.lessons.helpers import lesson_says

pytestmark = pytest.mark.usefixtures("one_thread")
says = lesson_says("pca")
X, y, _ = create_big_X_y()
PATIENTS = patient_of_each_row()


def pipeline(*steps, classifier=None):
    numerical = make_pipeline(SimpleImputer(), *steps), slice(2, None)
    prepare = make_column_transformer(numerical, remainder="passthrough")
    return make_pipeline(prepare, classifier or SVC())


def by_row(seed):
    return NFolds(X, y, 4, seed).folds


def by_patient(seed):
    return list(GroupKFold(4, shuffle=True, random_state=seed).split(X, groups=PATIENTS))


def training_rows(seed):
    return NFolds(X, y, seed=seed).folds[0][0]


def share_of_two(values):
    return PCA(2).fit(scale(values)).explained_variance_ratio_.sum()


def test_every_coding_of_yes_and_no_is_the_same_after_normalising(seed):
    says("normalising makes all its codings the same, up to the sign")
    no, yes = np.random.default_rng(seed).normal(size=2)
    assert scale(np.where(X[:, 0], yes, no)) == approx(np.sign(yes - no) * scale(X[:, 0]))


def test_roots_and_logarithms_lower_the_share_and_clipping_raises_it(seed):
    says("on these data it lowers the share", "Clipping long tails helps less")
    values = SimpleImputer().fit_transform(X[training_rows(seed), 2:])
    plain, is_positive = share_of_two(values), (values > 0).all(axis=0)
    for squash in (np.sqrt, np.log):
        some = values.copy()
        some[:, is_positive] = squash(values[:, is_positive])
        shifted = squash(values - values.min(axis=0) + values.std(axis=0) / 100)
        assert max(share_of_two(some), share_of_two(shifted)) < plain
    clipped = values.clip(*np.percentile(values, [2, 98], axis=0))
    assert plain < share_of_two(clipped) < plain + 0.02


def test_means_in_the_gaps_weaken_the_correlations(seed):
    says("That weakens the correlations")
    table = pd.DataFrame(X[training_rows(seed), 2:])
    measured, filled = (abs(each.corr().to_numpy()) for each in (table, table.fillna(table.mean())))
    is_clear = (measured > 0.2) & ~np.eye(30, dtype=bool)
    assert (filled < measured)[is_clear].all()


def test_about_half_of_the_tail_is_signal(seed):
    says("the tail is not all noise")
    rows = training_rows(seed)
    tail = PCA().fit_transform(scale(SimpleImputer().fit_transform(X[rows, 2:])))[:, 6:21]
    clean = load_breast_cancer().data[PATIENTS[rows]]
    signal = LinearRegression().fit(clean, tail).predict(clean)
    assert signal.var(axis=0).sum() / tail.var(axis=0).sum() == approx(0.5, abs=0.1)


def test_scaling_earns_the_accuracy_and_the_areas_decide_without_it(seed):
    says("gain comes from the scaling", "They decide every distance")
    areas = [feature_names().index(name) for name in ("mean area", "worst area")]
    raw, unscaled, reduced, scaled, two_areas = (
        cross_val_score(model, data, y, cv=by_row(seed)).mean()
        for model, data in (
            (pipeline(), X),
            (pipeline(PCA(5)), X),
            (pipeline(StandardScaler(), PCA(5)), X),
            (pipeline(StandardScaler()), X),
            (make_pipeline(SimpleImputer(), SVC()), X[:, areas]),
        )
    )
    assert [unscaled, two_areas] == approx([raw, raw], abs=0.015)
    assert raw + 0.07 < reduced < scaled < reduced + 0.015


def test_fewer_support_vectors_and_fewer_columns_both_save_work(seed):
    """A row's class takes one difference for each entry of each support vector."""
    says("7 columns instead of 32, and there are fewer support vectors again")
    shapes = []
    for steps in ([], [StandardScaler()], [StandardScaler(), PCA(5)]):
        done = cross_validate(pipeline(*steps), X, y, cv=by_row(seed), return_estimator=True)
        shapes.append(np.mean([m[-1].support_vectors_.shape for m in done["estimator"]], axis=0))
    (raw, scaled, reduced), columns = np.transpose(shapes)
    assert raw / 2 > scaled > 1.1 * reduced
    assert list(columns) == [32, 32, 7]


def test_the_leak_flatters_the_nearest_neighbour_most(seed):
    says("The leak flatters both classifiers", "it even changes which of them looks better")
    (svc_leaky, svc), (nearest_leaky, nearest) = (
        [
            cross_val_score(pipeline(StandardScaler(), PCA(5), classifier=c), X, y, cv=folds).mean()
            for folds in (by_row(seed), by_patient(seed))
        ]
        for c in (SVC(), KNeighborsClassifier(1))
    )
    assert nearest < svc < svc_leaky < nearest_leaky


def test_the_folds_disagree_more_by_patient(seed):
    says("the folds disagree more")
    model, repeats = pipeline(StandardScaler(), PCA(5)), range(4 * seed, 4 * seed + 4)
    leaky, honest = (
        cross_val_score(model, X, y, cv=[fold for each in repeats for fold in split(each)]).std()
        for split in (by_row, by_patient)
    )
    assert honest > 1.5 * leaky


def test_accuracy_by_patient_climbs_until_ten_components(seed):
    says("climbs until about $k = 10$", "the right end is the arm with scaling alone")
    folds = by_patient(seed)
    at = {
        k: cross_val_score(pipeline(StandardScaler(), PCA(k)), X, y, cv=folds).mean()
        for k in (2, 4, 6, 8, 10, 15, 20, 30)
    }
    assert at[2] < at[4] < at[6] < at[8] < at[10]
    assert [at[10], at[15], at[20]] == approx([at[30]] * 3, abs=0.005)
    scaled = cross_val_score(pipeline(StandardScaler()), X, y, cv=folds).mean()
    assert at[30] == approx(scaled, abs=0.001)


def test_one_component_merges_two_thin_parallel_clouds(seed):
    says("With one component the classes fall on top of each other")
    rng, side = np.random.default_rng(seed), np.arange(400) % 2
    along, across = rng.normal(0, 5, 400), side + rng.normal(0, 0.1, 400)
    points = np.column_stack([along + across, along - across])
    one, both = (
        cross_val_score(make_pipeline(StandardScaler(), PCA(k), SVC(kernel="linear")), points, side)
        for k in (1, 2)
    )
    assert one.mean() < 0.6 < 0.99 < both.mean()
