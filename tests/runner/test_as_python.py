"""A file that plain Python imports means the same in a student's check and in the grader."""

import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from a4.checks.pca import assignment as PCA
from a4kit.runner.submission import read_submission
from tests.runner.helpers import REFUSED, linux_only, run, value, write

HELPER = "state = {'axis': 0}\ndef configure(axis):\n    state['axis'] = axis\n"

# Each must leave `axis()` returning 1.
PROGRAMS = {
    "alias of a part": "C = {'n': {'a': 0}}; n = C['n']; n['a'] = 1\naxis = lambda: C['n']['a']",
    "loop variable": "STEPS = [{}]\nfor s in STEPS: s['a'] = 1\naxis = lambda: STEPS[0]['a']",
    "keyword argument": "T = {}\ndef fill(table): table[0] = 1\nfill(table=T)\naxis = lambda: T[0]",
    "method with a result": """
        class Config:
            a = 0
            def setup(self):
                self.a = 1
                return True
        cfg = Config()
        ready = cfg.setup()
        axis = lambda: cfg.a
    """,
    "helper's state": "import mine\nmine.configure(1)\naxis = lambda: mine.state['axis']",
    "library's setting": """
        import sklearn
        sklearn.set_config(working_memory=1)
        axis = lambda: sklearn.get_config()["working_memory"]
    """,
    "new folder": "import os\nos.makedirs('out')\naxis = lambda: int(os.path.isdir('out'))",
    "sys.path": """
        import os, sys
        sys.path.insert(0, os.path.join(os.path.dirname(__file__), "lib"))
        from deep import axis
    """,
    "ClassVar and InitVar": """
        from dataclasses import InitVar, dataclass
        from typing import ClassVar
        @dataclass
        class Options:
            known: ClassVar[list] = []
            start: InitVar[int]
            def __post_init__(self, start):
                self.a = start
        axis = lambda: Options(1).a
    """,
    "annotated singledispatch": """
        from functools import singledispatch
        def make():
            import numbers
            @singledispatch
            def pick(x): return 0
            @pick.register
            def _(x: numbers.Real): return 1
            return pick
        axis = lambda: make()(2.0)
    """,
    "__init_subclass__": """
        class Base:
            found = []
            def __init_subclass__(cls): cls.found.append(cls)
        class Columns(Base): pass
        axis = lambda: len(Base.found)
    """,
    "JSON beside the module": """
        import json, pathlib
        SETTINGS = json.loads(pathlib.Path(__file__).with_name("settings.json").read_text())
        axis = lambda: SETTINGS["axis"]
    """,
    "numba's cache": "from numba import njit\n@njit(cache=True)\ndef axis():\n    return 1",
    "threadpool_limits": """
        import numpy
        from threadpoolctl import threadpool_info, threadpool_limits
        def axis():
            with threadpool_limits(1):
                return threadpool_info()[0]["num_threads"]
    """,
    "own memory": "import psutil\naxis = lambda: int(psutil.Process().memory_info().rss > 0)",
    "ThreadPool": """
        from multiprocessing.pool import ThreadPool
        def axis():
            with ThreadPool(2) as pool:
                return pool.map(abs, [-1])[0]
    """,
    "Pool": "import multiprocessing as mp\naxis = lambda: mp.Pool(2).map(abs, [-1])[0]",
    "own source": "import inspect\ndef axis(): return len(inspect.getsourcelines(axis)[0])\n",
    "pickle": "import pickle\nclass A: a = 1\naxis = lambda: pickle.loads(pickle.dumps(A())).a",
    "helper that fails, as expected": """
        try:
            from optional import axis
        except ImportError:
            axis = lambda: 1
    """,
    "no input": "try:\n    a = input()\nexcept EOFError:\n    a = 1\naxis = lambda: a",
    "docstring": '"1"\n"another string"\naxis = lambda: int(__doc__)',
    "markers in a string": 'TEXT = """\n<<<<<<< a\n=======\n"""\naxis = lambda: TEXT.count("a")',
    "declared encoding": b"# coding: koi8-r\naxis = lambda: ord('\xc1') - ord('\\u042f')",
    "written and read": """
        with open("note.txt", "w") as file:
            file.write("1")
        axis = lambda: int(open("note.txt").read())
    """,
}
BESIDE = {
    "mine.py": HELPER,
    "optional.py": "import no_such_package\ndef axis():\n    return 0\n",
    "lib/deep.py": "def axis():\n    return 1\n",
    "settings.json": '{"axis": 1}',
}


def plainly(folder, code):
    command = [sys.executable, "-B", "-c", f"import A4, json; print(json.dumps({code}))"]
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    return json.loads(done.stdout.splitlines()[-1]) if done.returncode == 0 else None


@pytest.mark.parametrize("source", PROGRAMS.values(), ids=PROGRAMS)
def test_right_python_works_at_home_and_in_the_grader(tmp_path, at_home, confined, source):
    submission = read_submission(write(tmp_path, {"A4.py": source, **BESIDE}), PCA)
    assert value(at_home, submission, "axis") == value(confined, submission, "axis") == 1
    assert plainly(tmp_path, "A4.axis()") == 1


@pytest.mark.parametrize("name", ["A4.py.txt", "A4.py.py", "A4.v2.py", "my answers.py", "2.py"])
def test_any_name_of_the_file_will_do(tmp_path, launcher, name):
    submission = read_submission(write(tmp_path, {name: "def only_num():\n    return 1\n"}), PCA)
    assert value(launcher, submission, "only_num") == 1


@linux_only
@pytest.mark.parametrize(
    "attempt",
    [
        "open(path).read()",
        "open(path + '.new', 'w')",
        "pandas.read_csv(path)",
        "os.listdir(os.path.dirname(path))",
        "os.makedirs(path + '.d')",
        "subprocess.run([sys.executable, '-c', ''])",
        "asyncio.run(asyncio.sleep(0))",
        "open('own', 'w').close(); shutil.copy('own', 'copy')",
        "psutil.virtual_memory()",
    ],
)
def test_what_the_grader_refuses_fails_at_home_too_and_says_why(
    tmp_path, at_home, confined, attempt
):
    path = str(write(tmp_path, {"table.csv": "a\n1\n"}) / "table.csv")
    source = f"import asyncio, os, pandas, psutil, shutil, subprocess, sys\ndef f(path): {attempt}"
    assert run(confined, source, path=path).error in REFUSED
    assert run(at_home, source, path=path).message.startswith("The grader does not allow")


NAMES = st.sampled_from("abc")
NUMBERS = st.integers(0, 3)
SIMPLE = [
    "{x} = [{n}]",
    "{x} = {y}",
    "{x} = {x} + {y}",
    "{x} += [{n}]",
    "{x}.append({n})",
    "{x}, {y} = {y}, {x}",
    "{x}: list = [len({y})]",
    "del {x}; {x} = []",
    "for item in ({x}, {y}): item.append({n})",
    "[({x} := [n]) for n in range({n})]",
    "while len({x}) < {n}: {x}.append(0)",
    "globals()['{x}'] = [{n}]",
    "exec('{x}.append({n})')",
    "grow(into={x})",
    "done = grow({x})",
    "def grow(into={y}): into.append({n})",
    "def grow(into): global {x}; {x} = into + [{n}]",
    "class K: {x}.append({n}); {y} = 0",
    "@lambda function: function({x})\ndef unused(into): into.append({n})",
    "def typed(value: {x}.append({n})): pass",
    "import mine; mine.log.append({n}); {x} = mine.log",
    "from mine import {x}",
    "from mine import *",
    "'a string {n}'",
    "print({x})",
    "assert {x} is not None",
]
BLOCKS = [
    "if len({x}) > {n}:\n{body}\nelse:\n    {y} = [9]",
    "try:\n{body}\n    {x}[{n}]\nexcept IndexError:\n    {y}.append(8)",
    "for _ in range({n}):\n{body}",
    "with open('log', 'a') as f:\n    f.write('{n}')\n{body}\n{x} = [len(open('log').read())]",
    "if __name__ == '__main__':\n{body}",
]
START = "a, b, c = [], [], []\ndef grow(into): into.append(7)\n"


def filled(templates, **more):
    return st.builds(str.format, st.sampled_from(templates), x=NAMES, y=NAMES, n=NUMBERS, **more)


def indented(line):
    return "    " + line.replace("\n", "\n    ")


def modules(simple):
    statements = filled(simple) | filled(BLOCKS, body=filled(simple).map(indented))
    future = st.sampled_from(["", "from __future__ import annotations\n"])
    return st.builds(
        lambda top, body: top + START + "\n".join(body),
        future,
        st.lists(statements, min_size=4, max_size=12),
    )


@settings(max_examples=120, deadline=None, derandomize=True, database=None)
@given(main=modules(SIMPLE), helper=modules([line for line in SIMPLE if "mine" not in line]))
def test_the_loader_agrees_with_a_plain_import(tmp_path_factory, landlocked, main, helper):
    state = "\ndef state():\n    return [a, b, c, a is b, b is c, __doc__]\n"
    files = {"A4.py": main + state, "mine.py": f"{helper}\nlog = []"}
    folder = write(tmp_path_factory.mktemp("module"), files)
    submission = read_submission(folder, PCA)
    assert value(landlocked, submission, "state") == plainly(folder, "A4.state()")


def test_what_scikit_learn_remembers_changes_no_answer(confined):
    source = """
        import inspect, pandas
        from sklearn.preprocessing import StandardScaler
        def f(x=1):
            before = str(inspect.signature(f))
            f.__defaults__ = (2,)
            names = StandardScaler().fit(pandas.DataFrame({"a": [1, 2]})).feature_names_in_
            return before, str(inspect.signature(f)), list(names)
    """
    assert value(confined, source) == ("(x=1)", "(x=2)", ["a"])
