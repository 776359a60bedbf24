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
from a4kit.assignment import Advice, Assignment, Question

assignment = Assignment(
    name="ssc",
    number=2,
    title="Sparse subspace clustering",
    module="clustering",
    stem="SSC",
    questions=(
        Question(1, "Why does a sparse representation pick points of the same subspace?"),
        Question(2, "Plot Wine's affinity matrix and explain its pattern", plots=1),
        Question(3, "How many groups do Wine's eigenvalues suggest?", plots=1),
        Question(4, "How far would you trust the Wine result?", points=2),
        Question(5, "When does sparse subspace clustering fail, and why?"),
        Question(6, "Design an experiment of your own", bonus=True),
    ),
    libraries=(SCIPY, SCIKIT_LEARN, PANDAS, MATPLOTLIB, CVXPY, NUMBA),
    closed=("solvers",),
    files=(
        "a4/solvers",
        *(f"a4/datasets/{name}.py" for name in ("published", "subspaces")),
        *(f"a4/figures/{name}.py" for name in ("experiments", "graphs", "subspaces")),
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
    ),
)
