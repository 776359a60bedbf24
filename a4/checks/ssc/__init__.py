"""Assignment `ssc`. Each other module in this folder holds the checks of one exercise."""

from a4.checks.libraries import (
    CVXPY,
    FRAME_FOR_ARRAY,
    GAPS,
    MATPLOTLIB,
    NUMBA,
    PANDAS,
    SCIKIT_LEARN,
    SCIPY,
)
from a4.checks.ssc._advice import PROGRAM_ADVICE
from a4kit.assignment import Advice, Assignment

assignment = Assignment(
    name="ssc",
    number=2,
    title="Sparse subspace clustering",
    module="clustering",
    stem="SSC",
    libraries=(SCIPY, SCIKIT_LEARN, PANDAS, MATPLOTLIB, CVXPY, NUMBA),
    closed=("solvers", "ready"),
    files=(
        "a4/solvers",
        *(f"a4/datasets/{name}.py" for name in ("published", "subspaces")),
        *(f"a4/figures/{name}.py" for name in ("experiments", "graphs", "subspaces")),
        "a4/ready",
        "solutions/wine_graph.py",
        "solutions/__init__.py",
        "solutions/estimator",
    ),
    advice=(
        FRAME_FOR_ARRAY,
        GAPS,
        Advice(
            "complex numbers",
            "A general eigensolver gives complex numbers. Is there one for your matrix?",
        ),
        *PROGRAM_ADVICE,
    ),
)
