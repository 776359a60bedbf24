"""One description of plain data serves the worker's replies, the records and the comparison."""

import json
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as numpy_st
from scipy import sparse

from a4.checks.pca import assignment as PCA
from a4kit.checks.compare import same_value
from a4kit.checks.local import warm_launcher
from a4kit.checks.records import from_record, sketch, to_record
from a4kit.exercise import Case, Mismatch
from a4kit.runner.submission import parse_submission
from a4kit.runner.worker import Call

labels = st.integers(-(2**80), 2**80) | st.text(max_size=3) | st.dates()
singles = labels | st.none() | st.booleans() | st.floats() | st.binary(max_size=3)
singles |= st.complex_numbers(max_magnitude=1e9) | st.datetimes() | st.times() | st.timedeltas()
singles |= st.fractions() | st.decimals(-(10**9), 10**9, places=3)
numeric = st.sampled_from(["f2", "f8", "i1", "u8", "bool"])
shapes = numpy_st.array_shapes(min_dims=0, min_side=0, max_side=3)
arrays = numpy_st.arrays(numeric, shapes) | numpy_st.arrays(object, shapes, elements=labels)
columns = st.sampled_from(
    [
        [1, 2**60],
        [0.5, np.nan],
        ["a", None],
        [True, False],
        [date(2027, 1, 1), "soon"],
        pd.to_datetime(["2027-01-01 12:00", None]),
    ]
)
indexes = st.sampled_from(
    [None, ["x", "x"], pd.MultiIndex.from_tuples([("a", 1), ("b", 2)], names=["k", None])]
)
tables = st.builds(pd.Series, columns, indexes, name=labels) | st.builds(
    pd.DataFrame, st.dictionaries(st.text(max_size=2), columns, min_size=1, max_size=3), indexes
)
matrices = numpy_st.arrays(int, (2, 3), elements=st.integers(0, 2)).map(sparse.csr_array)
values = st.recursive(
    singles | arrays | tables | matrices | st.sets(labels, max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(labels | st.tuples(labels), inner, max_size=3)
    ),
    max_leaves=6,
)


def assert_identical(got, original):
    """By the libraries' own tests, which share nothing with ours."""
    assert type(got) is type(original)
    if isinstance(original, pd.DataFrame):
        pd.testing.assert_frame_equal(got, original, check_exact=True)
    elif isinstance(original, pd.Series):
        pd.testing.assert_series_equal(got, original, check_exact=True)
    elif isinstance(original, dict):
        assert_identical(list(got.items()), list(original.items()))
    elif isinstance(original, list | tuple):
        for pair in zip(got, original, strict=True):
            assert_identical(*pair)
    elif isinstance(original, sparse.sparray):
        assert_identical(got.toarray(), original.toarray())
    else:
        np.testing.assert_equal(got, original, strict=isinstance(original, np.ndarray))


def spoilt(value):
    """The same, but for its last part."""
    if isinstance(value, list | tuple) and value:
        return [*value[:-1], spoilt(value[-1])]
    if isinstance(value, dict) and value:
        return value | {key: spoilt(value[key]) for key in list(value)[-1:]}
    if isinstance(value, np.ndarray | pd.DataFrame | pd.Series) and value.size:
        other = value.astype(object)
        getattr(other, "iloc", other)[(-1,) * value.ndim] = "something else"
        return other
    if isinstance(value, sparse.sparray):
        return value + sparse.eye_array(2, 3)
    if isinstance(value, set):
        return value | {"something else"}
    return value + 1 if type(value) is int else "something else"


@pytest.fixture(scope="module")
def echo():
    submission = parse_submission("import pandas\ndef f(x): return x", "A4.py", PCA)
    with warm_launcher().worker(submission) as worker:
        yield lambda value: worker.run("f", [Call(Case({"x": value}, {}))])[0].value


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(values)
def test_a_value_survives_a_worker_and_a_record_and_differs_from_a_spoilt_one(echo, value):
    reply = echo(value)
    expected = from_record(json.loads(json.dumps(to_record({"x": value}))))["x"]
    assert_identical(reply, value)
    assert_identical(expected, value)
    same_value("x", reply, expected)
    with np.errstate(all="ignore"):
        assert str(sketch(reply, several=False)) == str(sketch(expected, several=False))
        with pytest.raises(Mismatch, match=r"^x"):
            same_value("x", echo(spoilt(value)), expected)


TABLE = np.array([[480_000.0, 0.7], [520_000.0, 0.2]])
FRAME = pd.DataFrame(TABLE, ["Al", "Bo"], ["income", "rate"])


@pytest.mark.parametrize(
    ("got", "expected", "difference"),
    [
        (TABLE * [1, 1.0001], TABLE, "x[0, 1]: expected 0.7, got 0.70007"),
        ((TABLE * [1, 0]).T, TABLE.T, "x[1, 0]: expected 0.7, got 0"),
        ([500_000.0, 0.0], [500_000.0, 0.45], "x[1]: expected 0.45, got 0"),
        (TABLE * [1, 1], TABLE * [1, 0], "x[0, 1]: expected 0, got 0.7"),
        (FRAME * [1e9, 0], FRAME * [1e9, 1], "x['rate'].loc['Al']: expected 0.7, got 0"),
        (FRAME[["income"]], FRAME, "x lacks the column 'rate'"),
        (FRAME, FRAME[:1], "x should not have the row 'Bo'"),
        ([10**6 + 1, 0.5], [10**6, 0.5], "x[0]: expected 1000000, got 1000001"),
        (np.array([2.0**53]), np.array([2**53 + 1]), "x[0]: expected 9007199254740993"),
        (2**200 + 1, 2**200, "x: expected 1606938"),
        ("3", 3, "x: expected numbers, got a value of type str"),
        ([1], [1, 2], "x: expected a list of length 2, got a list of length 1"),
        ({"a": {1: "b "}}, {"a": {1: "b"}}, "x['a'][1]: expected 'b', got 'b '"),
        ({"a": 1, "b": 2}, {"a": 1}, "x should not have the key 'b'"),
        (
            "a" * 2000 + "\x1b",
            "a" * 2001,
            f"x[1980:]: expected '{'a' * 21}', got '{'a' * 20}\\x1b'",
        ),
        ({0.3, 0.30000001}, {0.3, 0.4}, "x lacks 0.4"),
        (["a", ""], ["a", np.nan], "x[1]: expected nan, got ''"),
        (np.inf, -np.inf, "x: expected -inf, got inf"),
    ],
)
def test_the_first_difference_is_named(got, expected, difference):
    with pytest.raises(Mismatch) as caught:
        same_value("x", got, expected)
    assert str(caught.value).startswith(difference)


@pytest.mark.parametrize(
    ("got", "expected", "options"),
    [
        (TABLE.astype(np.float32), TABLE, {}),
        ([-3e-16, 1.0], [1e-17, 1.0], {}),
        (np.eye(2) + 1e-7, np.eye(2), {}),
        (FRAME.astype(object), FRAME, {}),
        (pd.Series([1, None], dtype="Int64"), pd.Series([1, np.nan]), {}),
        (np.eye(2), sparse.eye_array(2), {}),
        (np.array([2, 1j, -1j]), [2.0, 1j, -1j], {}),
        (TABLE * 1.009, TABLE, {"tolerance": 0.01}),
        ({0.1 + 0.2, (1, 2 / 3)}, {0.3, (1, 1 - 1 / 3)}, {}),
        ({0.1 + 0.2: "a", 1: "b"}, {1: "b", 0.3: "a"}, {}),
        ({"count": 103}, {"count": 100}, {"margin": 3}),
    ],
)
def test_these_count_as_equal(got, expected, options):
    same_value("x", got, expected, **options)


def test_a_share_of_zero_is_no_amount():
    with pytest.raises(Mismatch, match=r"expected 0, got 0\.049"):
        same_value("rate", 0.049, 0.0, 0.05)


def test_a_margin_is_not_for_labels():
    with pytest.raises(Mismatch, match="the label of row 0: expected 2021, got 2020"):
        same_value("growth", pd.Series([0.1], [2020]), pd.Series([0.1], [2021]), 0.001, margin=1)
