"""A hand-in as one file, A4.py: plain textbook answers that use nothing of the course's package."""

import matplotlib.pyplot as plt  # noqa: F401
import numpy as np
from sklearn.svm import SVC


class NFolds:
    def __init__(self, X, y, n_folds=5, seed=42):
        np.random.seed(seed)
        self.X, self.y, self.order = X, y, np.random.permutation(len(X))
        self.edges = [int(fold * (len(X) / n_folds)) for fold in range(n_folds + 1)]

    def get_fold(self, fold):
        held_out = slice(self.edges[fold], self.edges[fold + 1])
        train, test = np.delete(self.order, held_out), self.order[held_out]
        return self.X[train], self.X[test], self.y[train], self.y[test]


def center_and_scale(X):
    mean, std = np.mean(X, axis=0), np.std(X, axis=0)
    return (X - mean) / std, mean, std


def uncenter_and_unscale(X_norm, orig_center, orig_std):
    return X_norm * orig_std + orig_center


def svd_to_components_and_score(U, Sigma_elements, V_transpose, k):
    return V_transpose[:k, :], (U @ np.diag(Sigma_elements))[:, :k]


def score_new_data(new_X, orig_center, orig_std, components):
    return np.dot((new_X - orig_center) / orig_std, components.T)


def pca(X, k):
    X_norm, mean, std = center_and_scale(X)
    components, score = svd_to_components_and_score(*np.linalg.svd(X_norm, False), k)
    return {"orig_center": mean, "orig_std": std, "components": components, "score": score}


def mean_impute(X_train, X_test):
    filled = X_train.copy(), X_test.copy()
    for column, mean in enumerate(np.nanmean(X_train, axis=0)):
        for X in filled:
            X[np.isnan(X[:, column]), column] = mean
    return filled


def only_num(X, non_num_idx):
    return X[:, [i for i in range(X.shape[1]) if i not in non_num_idx]]


def replace_num_with_score(X, non_num_idx, score):
    return np.concatenate([X[:, non_num_idx], score], axis=1)


def preprocess(X_train, X_test, non_num_idx, pca_k=False):
    train, test = mean_impute(X_train, X_test)
    found = None
    if pca_k:
        found = pca(only_num(train, non_num_idx), pca_k)
        basis = found["orig_center"], found["orig_std"], found["components"]
        new_score = score_new_data(only_num(test, non_num_idx), *basis)
        train = replace_num_with_score(train, non_num_idx, found["score"])
        test = replace_num_with_score(test, non_num_idx, new_score)
    return train, test, found


def repeated_cross_validation(X, y, n_repeats, n_folds, non_num_idx, pca_k=False):
    table = []
    for i in range(n_repeats):
        table.append([])
        for j in range(n_folds):
            X_train, X_test, y_train, y_test = NFolds(X, y, n_folds, seed=i).get_fold(j)
            X_train, X_test, _ = preprocess(X_train, X_test, non_num_idx, pca_k)
            svm = SVC(random_state=(i + 1) * (j + 1)).fit(X_train, y_train)
            table[-1].append(svm.score(X_test, y_test))
    return np.array(table)


def approx_X_from_X_with_score(X_with_score, pca_dict, non_num_idx):
    X_norm = only_num(X_with_score, non_num_idx) @ pca_dict["components"]
    X_num = uncenter_and_unscale(X_norm, pca_dict["orig_center"], pca_dict["orig_std"])
    return np.hstack([X_with_score[:, non_num_idx], X_num])
