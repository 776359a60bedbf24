"""The libraries that this course teaches with, for its assignments to choose from.

The first use of a library is slow, so the checker has it once, before it runs any student's code.
"""

import sys
from typing import Any

from a4kit.assignment import Advice, Library


def _train_models(svm: Any) -> None:
    import numpy as np
    from sklearn import compose, decomposition, impute, model_selection, pipeline, preprocessing

    X, y = np.random.RandomState(0).rand(16, 3), np.arange(16) % 2
    scores = pipeline.make_pipeline(preprocessing.StandardScaler(), decomposition.PCA(1))
    columns = compose.make_column_transformer((scores, [0, 1]), remainder="passthrough")
    model = pipeline.make_pipeline(impute.SimpleImputer(), columns, svm.SVC())
    # Python tunes code that has run a few times, and every check inherits that.
    model_selection.cross_val_score(model, X, y, cv=8)


def _find_clusters(cluster: Any) -> None:
    cluster.KMeans(2, random_state=0).fit_predict([[0.0], [1.0], [5.0], [6.0]])


def _describe_a_frame(pd: Any) -> None:
    frame = pd.DataFrame([[1.0, None], [2.0, 3.0]])
    str(frame.fillna(frame.mean()).describe())
    if preprocessing := sys.modules.get("sklearn.preprocessing"):  # it imports more for a frame
        preprocessing.StandardScaler().fit(frame)


def _solve_a_program(cp: Any) -> None:
    for solver in (None, cp.CLARABEL):
        x = cp.Variable(2)
        cost = cp.sum_squares(x) + cp.norm1(x)
        cp.Problem(cp.Minimize(cost), [cp.sum(x) >= 1]).solve(solver=solver)


def _plot_without_drawing(plt: Any) -> None:
    """Nobody will see the plots, so skip what takes the time."""
    plt.plot([0, 1])
    plt.close("all")

    def show(*args: Any, **kwargs: Any) -> None:
        """As in a script with no screen, the figure stays open. Only old ones free their memory."""
        for number in plt.get_fignums()[:-20]:
            plt.close(number)

    plt.show = plt.pause = show
    plt.savefig = plt.tight_layout = lambda *args, **kwargs: None
    plt.Figure.savefig = plt.Figure.tight_layout = plt.Figure.show = plt.savefig


SCIPY = Library(
    "scipy",
    ("scipy>=1.13",),
    warm={
        f"scipy.{name}": None
        for name in ("linalg", "optimize", "sparse.csgraph", "spatial", "stats")
    },
)
SCIKIT_LEARN = Library(
    "sklearn",
    ("scikit-learn>=1.6", "joblib>=1.2", "threadpoolctl>=3.1"),
    brings=("joblib", "threadpoolctl"),
    warm={
        "sklearn.svm": _train_models,
        "sklearn.cluster": _find_clusters,
        **{f"sklearn.{name}": None for name in ("compose", "decomposition", "impute", "metrics")},
        **{f"sklearn.{name}": None for name in ("model_selection", "pipeline", "preprocessing")},
    },
    environment={"JOBLIB_MULTIPROCESSING": "0"},  # n_jobs=-1 then works, one job at a time
)
PANDAS = Library(
    "pandas",
    ("pandas>=2.2.2",),
    warm={"pandas": _describe_a_frame},
    signs=("run_k_means",),  # one of its checks passes a frame
)
MATPLOTLIB = Library(
    "matplotlib",
    ("matplotlib>=3.9", "cycler>=0.10"),
    brings=("mpl_toolkits", "pylab", "cycler"),
    warm={"matplotlib.pyplot": _plot_without_drawing},
    signs=("matplotlib", "pylab", "plot", "hist"),  # pandas draws with it too
    environment={"MPLBACKEND": "agg"},
    fonts="mpl-data/fonts/ttf",
)
CVXPY = Library(
    "cvxpy", ("cvxpy>=1.7",), brings=("clarabel", "osqp", "scs"), warm={"cvxpy": _solve_a_program}
)
NUMBA = Library(
    "numba",
    (
        "numba>=0.61",
        "numba<0.63; sys_platform == 'darwin' and platform_machine == 'x86_64'",
        "llvmlite>=0.44",
    ),
    brings=("llvmlite",),
    warm={"numba": None},
    environment={"NUMBA_NUM_THREADS": "1"},
)

FRAME_FOR_ARRAY = Advice(
    "array for frame",
    "This is a NumPy array, not a DataFrame. `np.asarray` takes either.",
    error=r"'numpy.ndarray' object has no attribute '(values|iloc|to_numpy)'",
)
GAPS = Advice(
    "not a number",
    "Is a gap left in place, or part of a sum? Or is there a division by 0?",
    error="contains NaN",
)
