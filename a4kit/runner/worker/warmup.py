"""Import the libraries once and use them once, so that no submission pays for that."""

import builtins
import concurrent.futures
import importlib
import math
import random
import sys
import warnings
from collections.abc import Iterable
from types import ModuleType
from typing import Any

import numpy as np

from a4kit.runner.submission import Submission


def _use_numpy(_: ModuleType) -> None:
    X = np.random.RandomState(0).rand(6, 3)
    np.linalg.svd(X), np.linalg.eigh(X.T @ X), np.unique(X), np.nanmean(X), str(X)


def _use_svm(svm: ModuleType) -> None:
    y = np.array([0, 0, 1, 1])
    for _ in range(12):  # Python tunes code that has run a few times, and forks inherit that
        svm.SVC().fit(np.eye(4), y).score(np.eye(4), y)


def _use_pandas(pd: ModuleType) -> None:
    frame = pd.DataFrame(np.eye(3))
    str(frame.fillna(frame.mean()).describe())


def _use_cluster(cluster: ModuleType) -> None:
    cluster.KMeans(2, random_state=0).fit_predict(np.eye(4))


def _use_cvxpy(cp: ModuleType) -> None:
    for solver in (None, cp.CLARABEL):
        x = cp.Variable(2)
        cost = cp.sum_squares(np.eye(2) @ x) + cp.norm1(x)
        cp.Problem(cp.Minimize(cost), [cp.sum(x) >= 1]).solve(solver=solver)


def _use_pyplot(plt: Any) -> None:
    """Nobody will see the plots, so skip what takes the time: drawing them."""
    plt.plot([0, 1])
    plt.close("all")
    plt.show = plt.pause = lambda *args, **kwargs: plt.close("all")
    plt.savefig = plt.tight_layout = plt.Figure.savefig = plt.Figure.tight_layout = _do_nothing
    plt.Figure.show = _do_nothing


def _do_nothing(*args: object, **kwargs: object) -> None:
    pass


# A fixed list, because these imports happen before any confinement.
WARM_UPS = {
    "numpy": _use_numpy,
    "cvxpy": _use_cvxpy,
    "matplotlib.pyplot": _use_pyplot,
    "pandas": _use_pandas,
    "sklearn.cluster": _use_cluster,
    "sklearn.svm": _use_svm,
} | dict.fromkeys(
    ["a4.datasets.tumours", "a4.evaluation", "numpy.ma", "numpy.typing", "statistics"]
    + [f"scipy.{name}" for name in ("linalg", "optimize", "sparse.csgraph", "spatial", "stats")]
    + [f"sklearn.{name}" for name in ("compose", "decomposition", "impute", "metrics")]
    + [f"sklearn.{name}" for name in ("model_selection", "pipeline", "preprocessing")],
    _do_nothing,
)

_pristine: dict[str, dict[str, Any]] = {m.__name__: vars(m).copy() for m in (builtins, math)}


def libraries_for(submission: Submission) -> list[str]:
    names = set(submission.imported)
    if names & {"pylab", "matplotlib"} or {"plot", "hist"} & submission.program.mentions:
        names.add("matplotlib.pyplot")  # pandas imports it for df.plot()
    return [name for name in WARM_UPS if name in names]


def warm_up(libraries: Iterable[str]) -> bool:
    """Tell whether there was anything new to do."""
    fresh = [name for name in libraries if name not in _pristine]
    with warnings.catch_warnings(action="ignore"):
        for name in fresh:
            module = importlib.import_module(name)
            WARM_UPS[name](module)
            _pristine[name] = vars(module).copy()
    return bool(fresh)


def prepare_interpreter() -> None:
    importlib.import_module("a4")
    warm_up(["numpy", "numpy.ma", "numpy.typing"])
    _pristine["numpy.linalg"] = vars(np.linalg).copy()
    sys.breakpointhook = _do_nothing
    # The grader allows threads but no processes, and the results are the same.
    vars(concurrent.futures)["ProcessPoolExecutor"] = concurrent.futures.ThreadPoolExecutor


def restore_defaults() -> None:
    """Undo what an earlier exercise may have set, so that each verdict stands alone."""
    for name, contents in _pristine.items():
        vars(sys.modules[name]).update(contents)
    sys.setrecursionlimit(1000)
    warnings.resetwarnings()
    warnings.simplefilter("ignore")
    np.seterr(all="warn", under="ignore")
    np.random.seed(0)
    random.seed(0)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
