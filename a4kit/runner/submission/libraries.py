"""What a submission may import, the same on a student's machine and in the grader."""

import sys

# The course's packages and what they bring along: the grader is sure to have these.
LIBRARIES = frozenset(
    {"numpy", "scipy", "pandas", "sklearn", "joblib", "threadpoolctl", "numba", "llvmlite"}
    | {"cvxpy", "clarabel", "osqp", "scs", "matplotlib", "mpl_toolkits", "pylab", "PIL"}
    | {"IPython", "ipywidgets", "pytest", "rich", "click", "psutil", "typing_extensions"}
)

# The modules of a4/ that belong to the course. Any other file there is the student's own.
OPEN_MODULES = frozenset({"assignments", "datasets", "errors", "evaluation", "figures"})
CLOSED_MODULES = frozenset(
    {"checks", "cli", "commands", "lesson", "report", "results", "solvers", "submission", "worker"}
    | {"git", "lab", "notebook_file", "update", "workspace"}
)
INSTRUCTOR_PACKAGES = ("solutions", "grading")

# These import well in the grader, but what they are for is blocked there.
BLOCKED_IN_GRADER = frozenset(
    {"asyncio", "multiprocessing", "subprocess", "socket", "urllib", "http"}
)


def is_library(module: str) -> bool:
    top = module.partition(".")[0]
    return top in LIBRARIES or top in sys.stdlib_module_names


def is_refused(module: str) -> bool:
    """Tell whether importing `module` would be a way around doing the exercise."""
    return module.partition(".")[0] in INSTRUCTOR_PACKAGES or _part_of_a4(module) in CLOSED_MODULES


def is_course_module(module: str) -> bool:
    return module == "a4" or _part_of_a4(module) in OPEN_MODULES


def is_provided(module: str) -> bool:
    """Tell whether the name is taken, so that a student's file cannot stand in for it."""
    return is_library(module) or is_course_module(module) or is_refused(module)


def _part_of_a4(module: str) -> str:
    return module.split(".")[1] if module.startswith("a4.") else ""
