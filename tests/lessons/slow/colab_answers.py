"""Right answers on Colab's versions of the libraries, which fail on the grader's."""

_ONLY_NUM = "def only_num(X, idx):\n    columns = np.arange(X.shape[1])\n    {}"
_IMPUTE = """def mean_impute(X_train, X_test):
    train, test = pd.DataFrame(X_train.astype(float)), pd.DataFrame(X_test.astype(float))
    means = train.mean()
    {}
    return train.to_numpy(), test.to_numpy()"""
_EACH_COLUMN = "for frame in (train, test):\n        for c in frame:\n            {}"
_SCORE = """def score_new_data(new_X, center, std, components):
    Z = (new_X - np.asarray(center)) / np.asarray(std)
    {}"""
_REPLACE = """def replace_num_with_score(X, idx, score):
    first, score = X[:, sorted(idx)], np.asarray(score)
    {}"""

_BODIES = {
    _ONLY_NUM: {
        "in1d": "return X[:, ~np.in1d(columns, idx)]",
        "groupby along columns": (
            "groups = pd.DataFrame(X).groupby(np.isin(columns, idx), axis=1)\n"
            "    return X[:, groups.indices[False]]"
        ),
        "swapaxes": "return pd.DataFrame(X).swapaxes(0, 1).drop(idx).T.to_numpy().copy()",
        "force_all_finite": (
            "from sklearn.utils import check_array\n"
            "    return np.delete(check_array(X, force_all_finite=False), idx, axis=1)"
        ),
        "ravel of a series": "return X[:, pd.Series(columns).drop(idx).ravel()]",
        "writing to values": (
            "keep = pd.Series(True, columns).values\n    keep[idx] = False\n    return X[:, keep]"
        ),
    },
    _IMPUTE: {
        "fillna in place": _EACH_COLUMN.format("frame[c].fillna(means[c], inplace=True)"),
        "replace in place": _EACH_COLUMN.format("frame[c].replace(np.nan, means[c], inplace=True)"),
        "chained assignment": _EACH_COLUMN.format("frame[c][frame[c].isna()] = means[c]"),
        "a column as a view": _EACH_COLUMN.format(
            "column = frame[c]\n            column[column.isna()] = means[c]"
        ),
        "downcast": "train, test = (f.fillna(means, downcast=False) for f in (train, test))",
        "position in a series": (
            "means.index = [f'x{c}' for c in train]\n    "
            + _EACH_COLUMN.format("frame[c] = frame[c].fillna(means[c])")
        ),
    },
    _SCORE: {
        "float of an array": (
            "return np.array([[float(z[None] @ c[:, None]) for c in components] for z in Z])"
        ),
        "sum of a generator": ("return np.sum(np.outer(z, c) for z, c in zip(Z.T, components.T))"),
        "newshape": "return np.reshape(Z @ components.T, newshape=(len(Z), -1))",
        "an array into an entry": (
            "score = np.zeros((len(Z), len(components)))\n"
            "    for i, j in np.ndindex(score.shape):\n"
            "        score[i, j] = Z[[i]] @ components[j]\n"
            "    return score"
        ),
    },
    _REPLACE: {
        "row_stack": "return np.row_stack([first.T, score.T]).T",
        "applymap": "return pd.DataFrame(np.hstack([first, score])).applymap(float).to_numpy()",
        "floats into integers": (
            "frame = pd.DataFrame(0, range(len(X)), range(len(idx) + score.shape[1]))\n"
            "    for c, column in enumerate([*first.T, *score.T]):\n"
            "        frame.loc[:, c] = column\n"
            "    return frame.to_numpy(float)"
        ),
        "errors ignored": (
            "both = pd.DataFrame(np.hstack([first, score]))\n"
            "    return both.apply(pd.to_numeric, errors='ignore').to_numpy()"
        ),
    },
}
ANSWERS = {
    name: f"import pandas as pd\n\n{frame.format(body)}"
    for frame, bodies in _BODIES.items()
    for name, body in bodies.items()
}
