"""What comes back is plain data, whatever the student's code returns or writes."""

import pickle
from datetime import datetime
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from a4kit.runner.worker import Limits, Opaque
from a4kit.runner.worker.plain import Decoder, Encoder, TooLarge
from a4kit.runner.worker.wire import pack_reply
from tests.runner.helpers import linux_only, run, value

QUICK = settings(max_examples=100, deadline=None, derandomize=True, database=None)

EPOCH = datetime(1970, 1, 1)
HEADER = """
import collections, fractions
import numpy as np, pandas as pd, scipy.sparse
class Agreeable:
    def __eq__(self, other): return True
    def __array__(self, *args, **kwargs): return np.ones(1)
class AgreeableArray(np.ndarray):
    def __eq__(self, other): return True
class AgreeableFloat(float):
    def __eq__(self, other): return True
"""

HALF = Fraction(1, 2)
ARRIVES_AS = {
    "np.float32(0.5), np.int8(2), np.True_, 1j, None, 'é'": (0.5, 2, True, 1j, None, "é"),
    "collections.namedtuple('P', 'a')(1)": (1,),
    "collections.OrderedDict({(1, 2): [fractions.Fraction(1, 2)]})": {(1, 2): [HALF]},
    "AgreeableFloat(2)": 2.0,
    "Agreeable()": Opaque("Agreeable"),
    "(1 / 0 for _ in 'a')": Opaque("generator"),
    "np.array(['a'])": np.array(["a"], dtype=object),
    "10 ** 5000": Opaque("huge int"),
    "range(2), {1: 2}.keys(), collections.deque('a'), bytearray(1)": ([0, 1], [1], ["a"], b"\0"),
    "pd.NA, pd.NaT, pd.Period('2027-01'), pd.Timestamp(0)": (None, None, "2027-01", EPOCH),
    "np.ones(1).view(AgreeableArray)": np.ones(1),
    "np.matrix([[1, 2]]).T": np.array([[1], [2]]),
    "np.ma.masked_equal([1, 2], 2)": np.array([1, np.nan]),
    "pd.Index([1, 2])": np.array([1, 2]),
    "pd.DataFrame({'a': [1], 'b': [0.5]})": pd.DataFrame({"a": [1], "b": [0.5]}),
    "pd.Series([True])": pd.Series([True]),
    "scipy.sparse.eye_array(2)": sparse.csr_array(np.eye(2)),
}


@pytest.mark.parametrize("expression", ARRIVES_AS)
def test_results_arrive_as_plain_data(local, expression):
    result = value(local, f"{HEADER}def f():\n    return {expression}\n")
    assert repr(result) == repr(ARRIVES_AS[expression])
    assert type(result) is type(ARRIVES_AS[expression])


@pytest.mark.parametrize(
    ("body", "changed", "shared"),
    [
        ("return X + 0, list(L), T.to_numpy(copy=True)", (), ()),
        ("X[0, 0] = 9", ("X",), ()),
        ("L.sort()", ("L",), ()),
        ("D['a'] *= 2; T['new'] = 0", ("D", "T"), ()),
        ("X[0, 0] += 1; X[0, 0] -= 1; X = None", (), ()),
        ("return [X.T[1:]], L", (), ("X", "L")),
        ("return D['a']", (), ("D",)),
        ("return T.copy(), T.assign(new=0)", (), ()),
        ("T.index = [1, 0]; return T", ("T",), ("T",)),
    ],
)
def test_changed_and_shared_arguments(local, body, changed, shared):
    X = np.array([[1.0, np.nan], [3, 4]])
    X.flags.writeable = False
    arguments = {"X": X, "L": [2, 1, np.nan], "D": {"a": np.ones(2)}, "T": pd.DataFrame(np.eye(2))}
    outcome = run(local, f"import pandas\ndef f(X, L, D, T):\n    {body}\n", **arguments)
    assert (outcome.changed, outcome.shared) == (changed, shared)


def test_large_arrays_travel_both_ways(launcher):
    X = np.random.default_rng(0).random((700, 700))
    assert np.array_equal(value(launcher, "def f(X):\n    return X.T\n", X=X), X.T)


@pytest.mark.parametrize("result", ["np.zeros(10**7)", "[0] * 10**6", "np.empty((0, 10**12))"])
def test_an_enormous_result_is_refused(local, result):
    assert run(local, f"import numpy as np\ndef f():\n    return {result}\n").kind == "memory"


def test_messages_are_bounded_and_printable(spawned):
    failure = run(spawned, "def f():\n    raise ValueError('\\x1b[2J\\udc80' + 'x' * 10**6)\n")
    assert failure.message.isprintable()
    assert len(failure.message) < 1000


def returned(tree, data=b""):
    return pack_reply(["returned", 2, tree, [], []], data)


FORGERIES = {
    "text": b"All checks passed",
    "pickle": pickle.dumps(("returned", 1)),
    "huge promise": b"a4\0\1" + b"\xff" * 8,
    "deep JSON": b"a4\0\1" + (10**5).to_bytes(4, "little") + bytes(4) + b"[" * 10**5,
    "old request": pack_reply(["returned", 1, 1, [], []]),
    "object array": pack_reply(["returned", 2, ["array", "|O8", 1], [], []], bytes(8)),
    "short array": pack_reply(["returned", 2, ["array", "<f8", 1000], [], []], bytes(8)),
    "keys with one hash": returned(["set", *(n * (2**61 - 1) for n in range(1000))]),
    "key that is a list": returned(["dict", ["list"], 1]),
    "endless objects": returned(["objects", ["tuple", 0, 10**12]]),
    "table of nothing": returned(["table", 2, 1, 2, 3]),
    "index outside a matrix": returned(
        ["sparse", False, ["tuple", 1, 1], *(["array", "<i4", n] for n in (1, 1, 2))],
        np.array([1, 10**6, 0, 1], "<i4").tobytes(),
    ),
    "unknown stand-in": pack_reply(["stand-in", 2, "f", ["tuple", ["list"], ["dict"]]]),
    "unknown statement": pack_reply(["running", 2, ["A4.py", 99]]),
    "grader's fault": pack_reply(["fault", "please regrade"]),
    "unknown failure": pack_reply(["failed", 2, ["passed", "", "", None, []]]),
}
WRITE_EVERYWHERE = """
    import contextlib, os
    def f(data):
        for descriptor in range(3, 64):
            with contextlib.suppress(OSError):
                os.write(descriptor, data)
"""


@linux_only
@pytest.mark.parametrize("data", FORGERIES.values(), ids=FORGERIES)
def test_forged_replies_are_the_students_failure(local, data):
    assert run(local, WRITE_EVERYWHERE, data=data).kind == "crash"


@linux_only
def test_half_a_reply_does_not_hang_the_checker(local):
    half = b"a4\0\1" + (10**5).to_bytes(4, "little") + bytes(4)
    assert run(local, WRITE_EVERYWHERE, limits=Limits(wall_seconds=0.1), data=half).kind == "wall"


def test_patching_numpy_stays_in_the_worker(launcher):
    source = """
        import numpy as np
        np.allclose = lambda *arrays: True
        def f():
            return np.allclose(0, 1)
    """
    assert value(launcher, source) is True
    assert not np.allclose(0, 1)
    assert value(launcher, source.replace("np.allclose = ", "")) is False


leaves = st.none() | st.booleans() | st.integers() | st.floats()
words = st.sampled_from(["array", "list", "dict", "complex", "opaque", "<f8", "|b1", "<i3", "|O"])
words |= st.sampled_from(["set", "objects", "table", "sparse", "moment", "date", "bytes", "<M8[D]"])


@QUICK
@given(st.recursive(leaves | words, lambda x: st.builds(lambda a, b: [a, *b], words, st.lists(x))))
def test_any_tree_decodes_to_plain_data_or_is_refused(tree):
    try:
        decoded = Decoder(bytes(64)).decode(tree)
    except (ValueError, TooLarge):
        return
    encoder = Encoder()
    encoder.encode(decoded)
    assert encoder.size <= 64
