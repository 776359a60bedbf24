"""The tables, sparse matrices and figures of libraries that a course may or may not have.

No other part of the engine names them. None is imported before a value of its own turns up.
"""

import sys
from typing import Any

import numpy as np


def _is_from(module: str, value: Any, *classes: str) -> bool:
    library = sys.modules.get(module)
    return any(isinstance(value, getattr(library, name, ())) for name in classes)


def is_table(value: Any) -> bool:
    return _is_from("pandas", value, "DataFrame", "Series")


def is_span(value: Any) -> bool:
    """Whether it is a label such as 2027-01 or (0, 10], which its text describes in full."""
    return _is_from("pandas", value, "Period", "Interval")


def is_gap(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and (value is pandas.NA or value is pandas.NaT)


def is_sparse(value: Any) -> bool:
    return _is_from("scipy.sparse", value, "sparray", "spmatrix") and value.ndim == 2


def columns_of(table: Any) -> list[np.ndarray]:
    columns = [table] if table.ndim == 1 else [column for _, column in table.items()]
    return list(map(_values, columns))


def views_of(value: Any) -> list[np.ndarray]:
    """A table's own memory. `columns_of` gives copies."""
    if not is_table(value):
        return []
    return [value.to_numpy()] if value.ndim == 1 else [c.to_numpy() for _, c in value.items()]


def _values(column: Any) -> np.ndarray:
    is_numpys = isinstance(column.dtype, np.dtype)
    return column.to_numpy(dtype=None if is_numpys else object, copy=True)


def table_parts(table: Any) -> list[Any]:
    """The row labels, the column labels or a series' name, and the columns."""
    across = table.name if table.ndim == 1 else _label_parts(table.columns)
    return [table.ndim, _label_parts(table.index), across, columns_of(table)]


def _label_parts(index: Any) -> list[Any]:
    levels = [_values(index.get_level_values(level)) for level in range(index.nlevels)]
    return [list(index.names), levels]


def table_from(ndim: int, down: Any, across: Any, columns: list[np.ndarray]) -> Any:
    import pandas as pd

    def labels(names: list[Any], levels: list[np.ndarray]) -> Any:
        if len(levels) > 1:
            return pd.MultiIndex.from_arrays(levels, names=names)
        return pd.Index(levels[0], name=names[0], tupleize_cols=False)

    index = labels(*down)
    if any(column.shape != index.shape for column in columns):
        raise ValueError("not a table")
    if ndim == 1:
        return pd.Series(columns[0], index, name=across)
    return pd.DataFrame(dict(enumerate(columns)), index).set_axis(labels(*across), axis=1)


def sparse_parts(matrix: Any) -> list[Any]:
    rows = matrix.tocsr(copy=True)
    rows.sum_duplicates()  # merely reading a matrix may put its entries in this order
    is_matrix = _is_from("scipy.sparse", matrix, "spmatrix")
    return [is_matrix, rows.shape, rows.data, rows.indices, rows.indptr]


def sparse_from(is_matrix: bool, shape: tuple[int, int], *arrays: np.ndarray) -> Any:
    from scipy import sparse

    data, indices, starts = arrays
    # The library's compiled code trusts these, and its own test of them has holes.
    if any(a.dtype.kind != "i" for a in (indices, starts)) or (starts[1:] < starts[:-1]).any():
        raise ValueError("not a sparse matrix")
    matrix = (sparse.csr_matrix if is_matrix else sparse.csr_array)((data, indices, starts), shape)
    matrix.check_format(full_check=True)
    return matrix


def sparse_entries(first: Any, second: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The places at which either matrix is not 0, and the values of each there."""
    from scipy import sparse

    first, second = sparse.csr_array(first), sparse.csr_array(second)
    places = ((first != 0) + (second != 0)).nonzero()
    if not len(places[0]):
        return np.empty((0, 2), int), np.empty(0), np.empty(0)
    return np.transpose(places), first[places], second[places]


def close_figures() -> None:
    """So that a call draws on a new figure, and on no screen."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
        if pyplot.get_backend() != "agg":
            pyplot.switch_backend("agg")
