"""Whatever else is in the file, a function runs as its author meant it."""

import pytest

from a4kit.runner.worker import Limits, Returned
from tests.runner.helpers import call, run, submit, value

F = "def f():\n    return 1\n"

WORKS = {
    "magics": "%matplotlib inline\n!pip install numpy\n%%time\npip install scipy\n" + F,
    "magic inside": "def f():\n    %time x = 1\n    !ls\n    return x\n",
    "modulo is no magic": "%who\ndef f():\n    b = 2\n    return (3\n%b)\n",
    "demo on undefined X": F + "print(f(X))\nY = f(X)\n",
    "endless demo": F + "while True:\n    f()\nfor i in iter(int, 1):\n    pass\n",
    "exit and input": "import sys\nname = input()\nsys.exit(3)\n" + F,
    "uninstalled import": "import seaborn as sns, math\ndef f():\n    return math.floor(1.5)\n",
    "missing name in import": "from math import nope, floor\ndef f():\n    return floor(1.5)\n",
    "indented import": " import math\ndef f():\n    return math.floor(1.5)\n",
    "pasted spaces": "def\u00a0f():\n\u00a0\u00a0return 1\u200b\n",
    "import last": "def f():\n    return math.floor(1.5)\nimport math\n",
    "twice": "def f():\n    return 0\n" + F,
    "broken earlier twin": "def f(:\n    return 0\n" + F,
    "wraps earlier twin": "def f():\n    return 0\nold = f\ndef f():\n    return old() + 1\n",
    "decorator": "def up(g):\n    return lambda: g() + 1\n@up\ndef f():\n    return 0\n",
    "lambda": "f = lambda: abs(-1)\n",
    "alias": "def mine():\n    return 1\nf = mine\n",
    "partial": "from functools import partial\nf = partial(abs, -1)\n",
    "dataclass": """
        from dataclasses import dataclass
        ONE = 1
        @dataclass
        class Box:
            size: int = ONE
        def f():
            return Box().size
    """,
    "optional import": """
        try:
            from no_such_package import floor
        except ImportError:
            from math import floor
        def f():
            return floor(1.5)
    """,
    "star import": "from numpy import *\ndef f():\n    return sum([[1]], axis=1)[0]\n",
    "future": '"""Doc."""\nx = 0\nfrom __future__ import annotations\n' + F,
    "undefined annotation": "def f(x: NDArray = 1) -> Tuple[int]:\n    return x\n",
    "main guard": F + "if __name__ == '__main__':\n    f = None\n    while True: pass\n",
    "reads globals": "g = abs\nN = int(1)\ndef f():\n    return globals()['g'](eval('N'))\n",
    "writes globals": "globals()['f'] = lambda: 1\n",
    "own module": "import sys\nONE = 1\ndef f():\n    return sys.modules[__name__].ONE\n",
    "table": "T = {}\nfor k in 0, 1:\n    T[k] = k\nT.pop(0)\ndef f():\n    return min(T)\n",
    "augmented": "N = 0\nN += 1\ndef f():\n    return N\n",
    "set-up call": "def init():\n    global N\n    N = 1\ninit()\ndef f():\n    return N\n",
    "filled": "L = []\ndef fill(x):\n    x.append(1)\nfill(L)\ndef f():\n    return L[0]\n",
    "demo beside a counter": "C = []\ndef f():\n    C.append(0)\n    return len(C) - 2\nf()\nf()\n",
    "registry": """
        TABLE = {}
        def register(function):
            TABLE[function.__name__] = function
        @register
        def one():
            return 1
        def f():
            return TABLE["one"]()
    """,
    "dispatch": """
        from functools import singledispatch
        @singledispatch
        def g(x):
            return 0
        @g.register(int)
        def _(x):
            return 1
        def f():
            return g(5)
    """,
    "shim": "import numpy as np\nnp.one = 1\ndef f():\n    return np.one\n",
    "broken branch not taken": "def g(:\n    pass\ndef f():\n    return 1 or g()\n",
    "unused failing constant": "N = 1 / 0\ndef f():\n    return 1 or N\n",
    "code in a string": 'def g(:\n    pass\n"""\ndef f():\n    return (0\n"""\n' + F,
    "margin": '%who\ndef f():\n    """Doc\ndef of a thing\nis here"""\n    return 1\n',
    "junk after a whole function": F + "  print(2)\n return 5\n",
    "many names": "def f():\n    return 1 or " + " + ".join(f"n{i}" for i in range(300)) + "\n",
}

BROKEN = {
    "colon": "def g()\n    return 2\n",
    "bracket": "def g():\n    return abs((2)\n",
    "extra bracket": "def g():\n    return abs(2))\n",
    "string": "def g():\n    return 'two\n",
    "docstring": 'def g():\n    """Doc.\n    return 2\n',
    "tabs": "def g():\n        x = 2\n\treturn x\n",
    "unindent": "def g():\n    x = 2\n   return x\n",
    "indent": "def g():\n    x = 2\n      return x\n",
    "margin": "def g():\n    x = 2\ny = x\n    return y\n",
    "return at the margin": "def g():\n    x = 2\nreturn x\n",
    "indented def": " def g():\n    return 2\n",
    "no body": "def g():\n    # to do\n",
    "no def": "g():\n    return 2\n",
    "decorated": "@staticmethod\ndef g(:\n    return 2\n",
    "lambda": "g = lambda: (2\n",
    "python 2": "def g():\n    print 'two'\n",
    "curly quotes": "def g():\n    return “two”\n",
    "null byte": "def g():\n    return 2\0\n",
    "found by the compiler": "def g():\n    break\n",
    "too deep": "def g():\n    return " + "-" * 20_000 + "2\n",
    "too large": "def g():\n    return " + ",".join(f"'{n}' * 900" for n in range(1000)) + "\n",
    "after a good twin": "def g():\n    return 2\ndef g():\n    return (\n",
}


@pytest.mark.parametrize("source", WORKS.values(), ids=WORKS)
def test_the_function_runs(confined, source):
    assert value(confined, source, limits=Limits(cpu_seconds=0.5)) == 1
    assert not submit(source).is_stub("f")


@pytest.mark.parametrize("broken", BROKEN.values(), ids=BROKEN)
def test_a_syntax_error_costs_only_what_reaches_it(spawned, broken):
    before = 'def before():\n    """Doc."""\n    return 1\n'
    after = 'ONE = 1\ndef after():\n    """Doc."""\n    return ONE\ndef caller():\n    return g()\n'
    submission = submit(before + broken + after)
    assert value(spawned, submission, "before") == value(spawned, submission, "after") == 1
    for function in ("g", "caller"):
        failure = run(spawned, submission, function)
        assert (failure.kind, failure.name) == ("syntax", "g")
        assert 4 <= failure.frames[-1].line <= 3 + broken.count("\n")
    assert any("`g`" in note for note in submission.notes)


def test_a_failing_statement_is_blamed_when_its_name_is_used(launcher):
    failure = run(launcher, "x = 1\nN = int('two')\ndef f():\n    return N\n")
    assert (failure.error, failure.frames[-1].line) == ("ValueError", 2)
    failure = run(launcher, "import no_such as ns\ndef f():\n    return ns.x\n")
    assert (failure.error, failure.name) == ("ModuleNotFoundError", "no_such")


def test_an_exception_comes_with_the_students_frames_only(launcher):
    source = "import numpy as np\ndef g():\n    np.linalg.inv([[0]])\ndef f():\n    g()\n"
    failure = run(launcher, source)
    assert (failure.kind, failure.error) == ("exception", "LinAlgError")
    assert failure.frames == (("A4.py", 5, "f"), ("A4.py", 3, "g"))


def test_an_undefined_name_is_named(launcher):
    failure = run(launcher, "def f():\n    return sk_components\n")
    assert (failure.error, failure.name) == ("NameError", "sk_components")


@pytest.mark.parametrize("source", ["def other():\n    pass\n", F + "f = 3\n"])
def test_a_missing_function(spawned, source):
    assert run(spawned, source).kind == "missing"


@pytest.mark.parametrize(
    "line",
    [
        "from solutions.reduction import pca as it",
        "import grading.scoring.isolation as it",
        "from a4 import solvers as it",
        "from a4.solvers import exact_coefficients as it",
        "import a4.checks.draw as it",
        "import importlib; it = importlib.import_module('a4.solvers')",
    ],
)
def test_the_answers_may_not_be_imported(launcher, line):
    assert run(launcher, f"{line}\ndef f():\n    return it\n").kind == "forbidden"
    assert run(launcher, f"def f():\n    {line}\n").kind == "forbidden"
    assert value(launcher, f"{line}\n{F}") == 1


def conflict(ours, theirs):
    middle = f"<<<<<<< HEAD\n{ours}||||||| base\n    pass\n=======\n{theirs}>>>>>>> origin/main\n"
    return submit(f"def g():\n    return 2\ndef f():\n{middle}def h():\n    return 3\n")


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("    return 1\n", "    raise NotImplementedError\n"),
        ("    raise NotImplementedError()\n", "    return 1\n"),
        ("    return 1\n", '    """Doc."""\n    return (1)  # the same\n'),
    ],
)
def test_a_conflict_with_one_version_of_the_work_costs_nothing(spawned, ours, theirs):
    submission = conflict(ours, theirs)
    assert [value(spawned, submission, name) for name in "fgh"] == [1, 2, 3]
    assert submission.flags == ("A4.py has git conflict markers, from line 4.",)


def test_a_real_conflict_costs_only_its_function(spawned):
    submission = conflict("    return 1\n", "    return 0\n")
    assert "conflict" in run(spawned, submission).message
    assert [value(spawned, submission, name) for name in "gh"] == [2, 3]


def test_every_load_starts_afresh(launcher):
    source = """
        import numpy as np
        SEEN = []
        def spoil():
            SEEN.append(0)
            np.mean = None
            np.seterr(all="raise")
        def f():
            return len(SEEN), np.mean([1.0]) / 0, np.random.rand()
    """
    with launcher.worker(submit(source)) as worker:
        first = call(worker)
        assert call(worker, "spoil").value is None
        worker.reset()
        assert call(worker) == first


@pytest.mark.parametrize(
    "use",
    [
        "return expit(0)",
        "import scipy.special as s; return s.expit(0)",
        "return importlib.import_module('scipy.special').expit(0)",
        "return sys.modules['scipy.special'].softmax([1])",
    ],
)
def test_an_exercise_may_allow_some_libraries_alone(launcher, use):
    source = f"""
        import importlib, math, sys
        import numpy as np
        from scipy.special import expit
        from a4.datasets.tumours import feature_names
        def f():
            {use}
        def g():
            return np.ones(3).mean() * math.pi, len(feature_names())
    """
    with launcher.worker(submit(source)) as worker:
        for _ in range(2):
            failure = call(worker, only=("numpy",))
            assert failure.message == "This exercise allows only numpy, so not `scipy`."
        assert call(worker, "g", only=("numpy",)).value == (pytest.approx(3.1416, 1e-4), 32)
        assert isinstance(call(worker), Returned)
        assert worker.notes == []


def test_prints_warnings_plots_files_and_threads_cost_nothing(launcher):
    source = """
        import logging, sys, tempfile, warnings
        from concurrent.futures import ProcessPoolExecutor
        import matplotlib.pyplot as plt
        import numpy as np
        from joblib import Parallel, delayed
        def f():
            print("é \\udc80", file=sys.stderr, flush=True)
            warnings.warn("careful")
            logging.warning("careful")
            breakpoint()
            figure, axes = plt.subplots()
            axes.imshow(np.eye(3))
            figure.canvas.draw()
            plt.savefig("no/such/folder/plot.png")
            plt.show()
            np.save(tempfile.mkdtemp() + "/x.npy", 1)
            with ProcessPoolExecutor(4) as pool:
                jobs = Parallel(n_jobs=-1)(delayed(abs)(-n) for n in range(3))
                return list(pool.map(abs, jobs))
    """
    assert value(launcher, source) == [0, 1, 2]


def test_numba_and_cvxpy_work_under_confinement(confined):
    source = """
        import cvxpy as cp, numba
        def f():
            x = cp.Variable()
            solvers = (None, cp.CLARABEL, cp.OSQP, cp.SCS)
            best = [cp.Problem(cp.Minimize(cp.abs(x)), [x >= 1]).solve(solver=s) for s in solvers]
            return [*best, numba.njit(lambda n: n + 1)(0)]
    """
    assert value(confined, source) == pytest.approx([1] * 5, abs=1e-3)


def test_libraries_that_load_late_work_under_confinement(confined):
    source = """
        import sqlite3
        import numpy as np, pandas as pd
        from scipy.signal import detrend
        from sklearn.model_selection import cross_val_score
        from sklearn.neighbors import KNeighborsClassifier
        from a4.datasets.tumours import create_big_X_y
        def f():
            X, y = np.arange(20.0)[:, None], np.arange(20) // 10
            scores = cross_val_score(KNeighborsClassifier(1), X, y, cv=2, n_jobs=-1)
            table = pd.DataFrame(detrend(X)).describe()
            return len(scores), len(table), create_big_X_y()[0].ndim, bool(sqlite3.sqlite_version)
    """
    assert value(confined, source) == (2, 8, 2, True)
