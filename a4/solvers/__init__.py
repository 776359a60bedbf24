"""Fast solvers for the first step of sparse subspace clustering, to race yours against.

All take `Y` with one point per column and return `Coefficients`, whose `C` is sparse.
`exact_coefficients` finds the minimum and proves it. `admm_coefficients` is the paper's method.
`omp_coefficients` is greedy.
"""

from a4.solvers.admm import admm_coefficients
from a4.solvers.exact import exact_coefficients
from a4.solvers.omp import omp_coefficients
from a4.solvers.program import Coefficients, InputError

__all__ = [
    "Coefficients",
    "InputError",
    "admm_coefficients",
    "exact_coefficients",
    "omp_coefficients",
]
