"""What the estimator's parameters may be, alone and together."""

from collections.abc import Callable, Mapping
from numbers import Integral, Real
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from a4.solvers import InputError
from solutions.estimator.cosines import NAMED, CosineGraph


class Rule(NamedTuple):
    wording: str
    allows: Callable[[Any], bool]


def _optional(rule: Rule) -> Rule:
    return Rule(f"{rule.wording}, or None", lambda x: x is None or rule.allows(x))


def _one_of(*names: str) -> Rule:
    return Rule(" or ".join(map(repr, names)), lambda x: isinstance(x, str) and x in names)


def _is_graph(x: Any) -> bool:
    if isinstance(x, tuple | list):
        return len(x) == 2 and POSITIVE.allows(x[0]) and COUNT.allows(x[1])
    return _one_of("auto", "sparse", *NAMED).allows(x)


WHOLE = Rule("a whole number", lambda x: isinstance(x, Integral))
COUNT = Rule("a whole number from 1 up", lambda x: WHOLE.allows(x) and x >= 1)
POSITIVE = Rule("a positive number", lambda x: isinstance(x, Real) and 0 < float(x) < np.inf)
SHARE = Rule("above 0 and at most 1", lambda x: POSITIVE.allows(x) and x <= 1)
FLAG = Rule("True or False", lambda x: isinstance(x, bool | np.bool_))

RULES = {
    "n_clusters": _optional(COUNT),
    "affine": FLAG,
    "graph": Rule("'auto', 'sparse', 'table', 'precise' or (ridge, n_neighbors)", _is_graph),
    "alpha": _optional(POSITIVE),
    "penalty": _optional(POSITIVE),
    "l1_ratio": Rule("from 0 to 1", lambda x: isinstance(x, Real) and 0 <= float(x) <= 1),
    "errors": _one_of("noise", "outliers", "both"),
    "outlier_alpha": _optional(POSITIVE),
    "solver": _one_of("exact", "admm", "omp"),
    "n_nonzero": COUNT,
    "postprocessing": _one_of("auto", "plain", "paper", "refined"),
    "share": SHARE,
    "energy": _optional(SHARE),
    "max_clusters": COUNT,
    "n_init": COUNT,
    "max_iter": _optional(COUNT),
    "tol": POSITIVE,
    "n_jobs": _optional(WHOLE),
    "progress": FLAG,
}

# The settings of the paper's program, each with the value that leaves it unset.
PROGRAM = {"alpha": None, "penalty": None, "l1_ratio": 1, "errors": "noise"}
# Any of these asks for the solver's own graph.
SPARSE_GRAPH = PROGRAM | {"solver": "exact", "postprocessing": "auto", "share": 1}


def read_parameters(given: Mapping[str, Any]) -> SimpleNamespace:
    """Check them, and return them as Python's own numbers, since NumPy's small ones overflow."""
    for name, rule in RULES.items():
        if not rule.allows(given[name]):
            raise InputError(f"{name} must be {rule.wording}, not {given[name]!r}.")
    if given["solver"] == "omp" and (clash := changed(given, PROGRAM | {"affine": False})):
        raise InputError(f"solver='omp' cannot be used with {clash}. Its one setting is n_nonzero.")
    if given["graph"] not in ("auto", "sparse") and (clash := changed(given, SPARSE_GRAPH)):
        raise InputError(f"graph={given['graph']!r} runs no solver, so leave out {clash}.")
    return SimpleNamespace(**{name: _plain(value) for name, value in given.items()})


def _plain(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return CosineGraph(*map(_plain, value))
    return value.item() if isinstance(value, np.generic) else value


def changed(given: Mapping[str, Any], unset: dict[str, Any]) -> str:
    """List the settings that differ from those in `unset`."""
    return ", ".join(f"{name}={given[name]!r}" for name in unset if given[name] != unset[name])
