"""cvxpy's own errors say little to someone who writes their first problem."""

from a4kit.assignment import Advice

_NOT_NUMPY = (
    "NumPy's and Python's functions, such as `np.linalg.norm` and `abs`, cannot compute with a "
    "cvxpy variable, which has no value yet. Which functions of cvxpy do the same?"
)

PROGRAM_ADVICE = (
    Advice(
        "not solved",
        "A variable's `.value` is None until `.solve()` has been called on the problem and has "
        "found a solution. Do you call it before you read the value, and `return` that value?",
        error=r"returned None|NoneType|size 1 into shape|array of object",
        uses=("Variable", "value"),
    ),
    Advice(
        "NumPy on a variable",
        _NOT_NUMPY,
        error=r"function on a CVXPY expression|Expression\.\w+\(\) got an unexpected keyword",
    ),
    Advice(
        "NumPy on a variable",
        _NOT_NUMPY,
        error=r"dimensions to norm|Incompatible dimensions|element with a sequence|be 1- or 2-d",
        uses=("Variable", "linalg"),
    ),
    Advice(
        "constraints not in a list",
        "`cp.Problem` takes the objective, and then a list of constraints, even if there is only "
        "one: `cp.Problem(objective, [...])`.",
        error=r"'(Equality|Inequality)' object is not|'(Equality|Inequality)' has no len"
        r"|(Objective|Minimize|Problem)\.__init__\(\) takes",
    ),
    Advice(
        "solver not installed",
        "The course does not come with that solver, and neither does the grader. Call `.solve()` "
        "without `solver=`, and cvxpy picks one that is there. `cp.CLARABEL` works too.",
        error=r"solver \w+ is not installed",
    ),
    Advice(
        "no objective",
        "cvxpy must be told what to do with the cost: wrap it in `cp.Minimize`.",
        error="objective must be Minimize or Maximize",
    ),
)
