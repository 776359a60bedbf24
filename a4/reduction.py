"""Assignment `pca`: components, missing values and cross-validation.

Rows are instances and columns are features: `n` rows, `d` numerical
features, `k` components. Arrays may hold integers or floats, in any
units. No function changes its arguments.
You may add imports and helper functions. To see how you are doing,
run `a4.check("pca")` in the notebook.
"""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.svm import SVC

from a4.datasets.tumours import create_big_X_y as create_big_X_y
from a4.evaluation import NFolds
from a4.evaluation import helpful_eq as helpful_eq
from a4.evaluation import mean_squared_error as mean_squared_error


def center_and_scale(
    X: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Exercise 1a. Give every column mean 0 and standard deviation 1.

    The standard deviation is that of the population: its variance
    divides by n, not n - 1.
    Optional, for no points: a constant column becomes zeros rather than
    NaN.

    Parameters
    ----------
    X : (n, d) array

    Returns
    -------
    X_norm : (n, d) array, a new one
    orig_center : (d,) array, the mean of each column of `X`
    orig_std : (d,) array, the standard deviation of each column of `X`
        For these two, a single row of shape (1, d) is fine as well.

    Examples
    --------
    >>> center_and_scale(np.array([[1.0], [5.0]]))
    (array([[-1.],
           [ 1.]]), array([3.]), array([2.]))
    """
    raise NotImplementedError  # replace this line with your code


def uncenter_and_unscale(
    X_norm: np.ndarray, orig_center: ArrayLike, orig_std: ArrayLike
) -> np.ndarray:
    """Exercise 1b. Bring normalised rows back to the original units.

    This undoes `center_and_scale`.

    Parameters
    ----------
    X_norm : (n, d) array
        Any rows on the normalised scale, such as a reconstruction.
    orig_center, orig_std : (d,) arrays or lists

    Returns
    -------
    X : (n, d) array, a new one

    Examples
    --------
    >>> uncenter_and_unscale(np.array([[-1.0], [1.0]]), [3.0], [2.0])
    array([[1.],
           [5.]])
    """
    raise NotImplementedError  # replace this line with your code


def svd_to_components_and_score(
    U: np.ndarray,
    Sigma_elements: np.ndarray,
    V_transpose: np.ndarray,
    k: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Exercise 2. Read `k` components and their scores off an SVD.

    They are the first `k` principal components, so `score @ components`
    is the best rank-`k` approximation of the decomposed matrix. A
    component and its column of scores may change sign together.

    Parameters
    ----------
    U, Sigma_elements, V_transpose : (n, r), (r,) and (r, d) arrays
        The result of `np.linalg.svd(X_norm, full_matrices=False)`,
        where r = min(n, d).
    k : int, from 1 to r

    Returns
    -------
    components : (k, d) array
        Rows of length 1, the most important one first.
    score : (n, k) array
        Each instance's coordinates along those components.

    Examples
    --------
    >>> U, Sigma_elements = np.eye(2), np.array([3.0, 1.0])
    >>> svd_to_components_and_score(U, Sigma_elements, np.eye(2), k=1)
    (array([[1., 0.]]), array([[3.],
           [0.]]))
    """
    raise NotImplementedError  # replace this line with your code


def score_new_data(
    new_X: np.ndarray,
    orig_center: ArrayLike,
    orig_std: ArrayLike,
    components: np.ndarray,
) -> np.ndarray:
    """Exercise 3. Express new rows in components found on other data.

    Normalise `new_X` with the given means and standard deviations, then
    find each row's coordinates along the components.

    Parameters
    ----------
    new_X : (m, d) array in the original units, with m >= 1
    orig_center, orig_std : (d,) arrays or lists
    components : (k, d) array with orthonormal rows

    Returns
    -------
    score : (m, k) array

    Examples
    --------
    >>> new_X, components = np.array([[7.0, 1.0]]), np.array([[1.0, 0]])
    >>> score_new_data(new_X, [3.0, 0.0], [2.0, 1.0], components)
    array([[2.]])
    """
    raise NotImplementedError  # replace this line with your code


def pca(X: np.ndarray, k: int) -> dict[str, np.ndarray]:
    """Given. Find the first `k` principal components of `X` (n, d).

    This uses exercises 1 and 2. The result has the keys "orig_center"
    (d,), "orig_std" (d,), "components" (k, d), "score" (n, k) and
    "R_squared": the share of the variance along every component, kept
    or not.
    """
    normalised, center, std = center_and_scale(X)
    U, singular_values, V_transpose = np.linalg.svd(normalised, full_matrices=False)
    components, score = svd_to_components_and_score(U, singular_values, V_transpose, k)
    variances = singular_values**2
    return {
        "orig_center": center,
        "orig_std": std,
        "components": components,
        "score": score,
        "R_squared": variances / variances.sum(),
    }


def mean_impute(
    X_train: np.ndarray,
    X_test: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Exercise 4. Fill every gap (NaN) with its column's training mean.

    That mean is taken over the values that are present in `X_train`.
    All other values stay as they are.
    Optional, for no points: a column with no training value at all is
    filled with 0.

    Parameters
    ----------
    X_train : (n, d) array
    X_test : (m, d) array

    Returns
    -------
    X_train_filled, X_test_filled : new arrays of the same shapes

    Examples
    --------
    >>> mean_impute(np.array([[1.0], [3.0]]), np.array([[np.nan]]))
    (array([[1.],
           [3.]]), array([[2.]]))
    """
    raise NotImplementedError  # replace this line with your code


def only_num(X: np.ndarray, non_num_idx: list[int]) -> np.ndarray:
    """Exercise 5. Keep only the numerical columns.

    They keep their order, and any gaps that they have.

    Parameters
    ----------
    X : (n, c + d) array
    non_num_idx : list of the c categorical columns
        None or several, anywhere, in any order.

    Returns
    -------
    X_num : (n, d) array, a new one

    Examples
    --------
    >>> only_num(np.array([[10, 1, 30]]), [1])
    array([[10, 30]])
    """
    raise NotImplementedError  # replace this line with your code


def replace_num_with_score(
    X: np.ndarray,
    non_num_idx: list[int],
    score: ArrayLike,
) -> np.ndarray:
    """Exercise 6. Put the scores in place of the numerical columns.

    From here on you may assume that the categorical columns come first,
    so that `non_num_idx` is one of [], [0], [0, 1] and so on.

    Parameters
    ----------
    X : (n, c + d) array
    non_num_idx : list of the c categorical columns
    score : (n, k) array or list of lists

    Returns
    -------
    X_with_score : (n, c + k) array
        The categorical columns, then the scores.

    Examples
    --------
    >>> replace_num_with_score(np.array([[1, 20, 30]]), [0], [[0.5]])
    array([[1. , 0.5]])
    """
    raise NotImplementedError  # replace this line with your code


def preprocess(
    X_train: np.ndarray,
    X_test: np.ndarray,
    non_num_idx: list[int],
    pca_k: int = False,
) -> tuple[np.ndarray, np.ndarray, dict[str, np.ndarray] | None]:
    """Given. Prepare both sets, learning from the training set alone.

    The gaps are always filled. If `pca_k` is a positive number, that
    many scores replace the numerical columns. Returns the two new sets
    and the result of `pca` (None without PCA).
    """
    train, test = mean_impute(X_train, X_test)
    if not pca_k:
        return train, test, None
    fitted = pca(only_num(train, non_num_idx), pca_k)
    test_score = score_new_data(
        only_num(test, non_num_idx), fitted["orig_center"], fitted["orig_std"], fitted["components"]
    )
    return (
        replace_num_with_score(train, non_num_idx, fitted["score"]),
        replace_num_with_score(test, non_num_idx, test_score),
        fitted,
    )


def repeated_cross_validation(
    X: np.ndarray,
    y: np.ndarray,
    n_repeats: int,
    n_folds: int,
    non_num_idx: list[int],
    pca_k: int = False,
) -> np.ndarray:
    """Exercise 7. Estimate an SVC's accuracy on data it has not seen.

    Repeat i (counting from 0) splits the data with `NFolds` and seed i.
    Each fold j is the test set once: `preprocess` that split, train an
    `SVC(random_state=(i + 1) * (j + 1))` on its training set, and
    measure the share of its test set that is classified correctly.
    (Seeding the SVC is a good habit, though its predictions do not
    depend on it.)

    Parameters
    ----------
    X : (n, c + d) array, perhaps with gaps in the numerical columns
    y : (n,) array of class labels
    n_repeats, n_folds : int
    non_num_idx, pca_k : as for `preprocess`

    Returns
    -------
    accuracies : (n_repeats, n_folds) array of numbers from 0 to 1

    Examples
    --------
    >>> y = np.array([0, 1] * 10)
    >>> repeated_cross_validation(y.reshape(20, 1), y, 1, 2, [])
    array([[1., 1.]])
    """
    raise NotImplementedError  # replace this line with your code


def approx_X_from_X_with_score(
    X_with_score: np.ndarray,
    pca_dict: dict[str, np.ndarray],
    non_num_idx: list[int],
) -> np.ndarray:
    """Exercise 8. Rebuild the numerical features from their scores.

    They come back in their original units.

    Parameters
    ----------
    X_with_score : (m, c + k) array
        The categorical columns, then the scores. These need not be the
        rows on which the PCA was done.
    pca_dict : the result of `pca`
    non_num_idx : list of the c categorical columns

    Returns
    -------
    X_approx : (m, c + d) array
        Laid out like the original data, categorical columns unchanged.

    Examples
    --------
    >>> fitted = pca(np.array([[0.0, 0.0], [2.0, 4.0]]), k=1)
    >>> approx_X_from_X_with_score(np.array([[1.0, 0.0]]), fitted, [0])
    array([[1., 1., 2.]])
    """
    raise NotImplementedError  # replace this line with your code
