"""Finding the work in a folder, and what can be told from its text."""

import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import a4
from a4.checks.pca import assignment as PCA
from a4kit.assignment import assignments
from a4kit.runner.submission import read_submission
from a4kit.runner.submission.folder import MAX_FILE_BYTES
from a4kit.runner.worker import Limits
from grading.reference import stub_source
from tests.runner.helpers import linux_only, mending, run, submit, value, write

WORK = "# José’s answer, naïve\ndef only_num(X=0):\n    return 'é'\n"
MORE_WORK = WORK + "def mean_impute():\n    return 2\n"
STUBS = stub_source(PCA)


def read(folder, files):
    return read_submission(write(folder, files), PCA)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("text", [WORK, STUBS + WORK], ids=["short", "long"])
def test_encodings(tmp_path, text, encoding, newline):
    submission = read(tmp_path, {"A4.py": text.replace("\n", newline).encode(encoding)})
    assert submission.source == text
    assert any("not saved as UTF-8" in n for n in submission.notes) == ("utf-8" not in encoding)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.binary(max_size=300))
def test_a_comment_in_any_other_encoding_leaves_the_code_whole(tmp_path_factory, noise):
    comment = b"# " + bytes(byte | 0x80 for byte in noise)
    folder = tmp_path_factory.mktemp("encoding")
    submission = read(folder, {"A4.py": comment + b"\ndef only_num():\n    return 1\n"})
    assert submission.source.endswith("\ndef only_num():\n    return 1\n")


@pytest.mark.parametrize(
    "name",
    [
        *("A4.py", "a4/reduction.py", "A4 (1).py", "src/A4.py", "a4.py", "A4.py.txt", "A4.PY"),
        *("repo-main/a4/reduction.py", "a4/a4/reduction.py", "A4_s1234567.py", "homework.py"),
    ],
)
def test_the_file_with_the_work_is_found(tmp_path, name):
    clutter = {"a4/reduction.py": STUBS, "A4_test.py": "from A4 import *\n", "notes.txt": WORK}
    clutter |= {f"{place}/A4.py": MORE_WORK for place in (".ipynb_checkpoints", "__MACOSX", "env")}
    submission = read(tmp_path, {**clutter, "env/pyvenv.cfg": "", name: WORK})
    assert (submission.file, submission.source, submission.flags) == (name, WORK, ())
    assert bool(submission.notes) == (name not in ("A4.py", "a4/reduction.py"))


@pytest.mark.parametrize(
    ("files", "chosen"),
    [
        ({"a4/reduction.py": WORK, "A4.py": MORE_WORK}, "A4.py"),
        ({"a4/reduction.py": WORK, "A4.py": WORK + "#"}, "a4/reduction.py"),
        ({"A4.py": WORK, "A4 (1).py": WORK + "#", "A4 (2).py": WORK + "##"}, "A4 (2).py"),
    ],
)
def test_a_choice_between_files_is_flagged(tmp_path, files, chosen):
    submission = read(tmp_path, files)
    assert submission.file == chosen
    assert all(name in submission.flags[0] for name in files)


def test_no_code_differs_from_no_work(tmp_path):
    assert read_submission(tmp_path / "nothing", PCA) is None
    assert read(tmp_path, {"report.pdf": "", "SSC.py": "def run_k_means(): return 1"}) is None
    assert read(tmp_path, {"a4/reduction.py": STUBS}).is_stub("only_num")


def test_a_file_in_a4_is_shown_with_its_folder(tmp_path):
    write(tmp_path, {"a4/reduction.py": WORK})
    assert read_submission(tmp_path / "a4/reduction.py", PCA).file == "a4/reduction.py"


@linux_only
def test_links_and_pipes_are_never_opened(tmp_path):
    other = write(tmp_path / "classmate", {"A4.py": MORE_WORK, "__init__.py": MORE_WORK})
    own = tmp_path / "own"
    own.mkdir()
    (own / "A4.py").symlink_to(other / "A4.py")
    (own / "theirs").symlink_to(other)
    (own / "helper.py").symlink_to(other / "A4.py")
    os.mkfifo(own / "A4 (1).py")
    assert read_submission(own, PCA) is read_submission(own / "A4.py", PCA) is None
    submission = read(own, {"reduction.py": "import helper, theirs.A4\n" + WORK})
    assert (submission.file, submission.helpers) == ("reduction.py", ())
    assert "A4.py is a link, and was not followed." in submission.flags


def test_a_huge_file_is_flagged_not_read(tmp_path):
    submission = read(tmp_path, {"A4.py": WORK + "#" * MAX_FILE_BYTES})
    assert submission.source == ""
    assert "larger than 500 kB" in submission.flags[0]


@pytest.mark.parametrize(
    ("helper", "line"),
    [
        ("a4/tools.py", "from a4.tools import one"),
        ("a4/tools.py", "from .tools import one"),
        ("a4/tools.py", "from . import tools; one = tools.one"),
        ("a4/tools.py", "from tools import *"),
        ("tools.py", "import tools; one = tools.one"),
        ("mine/tools.py", "from mine.tools import one"),
        ("a4/mine/__init__.py", "from a4.mine import one"),
        ("lib/tools.py", "import sys; sys.path.insert(0, 'lib'); from tools import one"),
        ("tools.py", "import importlib; one = importlib.import_module('tools').one"),
        ("a4/clustering.py", "from a4.clustering import one"),
    ],
)
def test_helper_modules(tmp_path, launcher, helper, line):
    code = "import math\nN = int(1)\ndef one():\n    return math.floor(N)\nprint(one(X))\n"
    main = f"{line}\ndef only_num():\n    return one()\n"
    submission = read(tmp_path, {"a4/reduction.py": main, helper: code, "unused.py": ""})
    assert value(launcher, submission, "only_num") == 1
    assert submission.paths == ["a4/reduction.py", helper]
    assert run(launcher, main, "only_num").kind == "exception"  # the next one does not inherit it


def test_a_helper_sees_the_students_module_and_has_its_own_lines(tmp_path, spawned):
    files = {
        "A4.py": "import tools\ndef half(x): return 1 / x\ndef only_num(x): return tools.g(x)\n",
        "tools.py": "from a4 import reduction\ndef g(x):\n    return reduction.half(x)\n",
    }
    submission = read(tmp_path, files)
    assert value(spawned, submission, "only_num", x=2) == 0.5
    assert run(spawned, submission, "only_num", x=0).frames[1] == ("tools.py", 3, "g")
    assert "half" in submission.uses(["only_num"])


def test_exercises_kept_in_a_helper_carry_errors_forward(tmp_path, spawned):
    files = {
        "A4.py": "from mine import mean_impute, only_num\n",
        "mine.py": "def mean_impute():\n    return 0\ndef only_num():\n    return mean_impute()\n",
    }
    submission = read(tmp_path, files)
    assert (submission.file, submission.flags) == ("A4.py", ())
    assert "mean_impute" in submission.uses(["only_num"])
    assert value(spawned, submission, "only_num", mending=mending(mean_impute=lambda: 1)) == 1


def test_a_star_import_after_the_stubs_counts(tmp_path, spawned):
    submission = read(
        tmp_path, {"a4/reduction.py": STUBS + "from .mine import *\n", "a4/mine.py": WORK}
    )
    assert not submission.is_stub("only_num")
    assert value(spawned, submission, "only_num") == "é"


def test_own_files_never_replace_a_library_or_the_course(tmp_path, spawned):
    main = """
        import numpy, random
        from a4.evaluation import NFolds
        def only_num():
            return numpy.pi, NFolds.__name__, random.Random.__name__
    """
    copies = dict.fromkeys(["numpy.py", "a4/random.py", "a4/evaluation.py"], "pi = NFolds = 3\n")
    submission = read(tmp_path, {"a4/reduction.py": main, **copies})
    assert value(spawned, submission, "only_num") == (
        pytest.approx(3.1416, 1e-4),
        "NFolds",
        "Random",
    )
    assert all(name in " ".join(submission.notes) for name in copies)


def test_an_edit_to_the_course_is_noticed(tmp_path):
    original = Path(a4.__file__).with_name("evaluation.py").read_bytes()
    files = {"a4/reduction.py": "import a4.evaluation\n" + WORK, "a4/evaluation.py": original}
    assert read(tmp_path, files).notes == ()
    assert read(tmp_path, {"a4/evaluation.py": original.replace(b"\n", b"\r\n")}).notes == ()
    assert "differs" in read(tmp_path, {"a4/evaluation.py": original + b"x = 1\n"}).notes[0]


@pytest.mark.parametrize(
    ("code", "taken"),
    [
        ("open('axis.json')", ["axis.json"]),
        ("open(f'{name}.json')", ["axis.json", "data/b.json"]),
        ("glob('*.csv')", ["data/a.csv"]),
        ("os.listdir('data')", ["data/a.csv", "data/b.json"]),
        ("print('*' * 9, 'report.pdf', 'timestamp.txt', '.py')", []),
    ],
)
def test_the_data_that_the_code_names_belongs_to_it(tmp_path, code, taken):
    others = ["axis.json", "data/a.csv", "data/b.json", "report.pdf", "timestamp.txt", "other.py"]
    submission = read(tmp_path, {"A4.py": f"{WORK}{code}", **dict.fromkeys(others, "1")})
    assert sorted(submission.paths[1:]) == taken


def test_data_past_the_limit_is_named(tmp_path):
    files = {"A4.py": f"{WORK}glob('*.npy')", "big.npy": bytes(11 * 2**20), "small.npy": b"1"}
    submission = read(tmp_path, files)
    assert list(submission.data) == ["small.npy"]
    assert "will not find big.npy" in submission.notes[0]


def test_a_helper_that_never_ends_is_loaded_without_that_statement(tmp_path, local):
    helper = "def one():\n    return 1\nwhile True:\n    pass\n"
    submission = read(tmp_path, {"A4.py": "from mine import one as only_num", "mine.py": helper})
    assert value(local, submission, "only_num", Limits(cpu_seconds=0.3)) == 1


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("import torch\n", "grader will not have it"),
        ("def f():\n    import subprocess\n", "no other processes"),
        ("from a4.solvers import admm\n", "may not be used"),
        ("x = 1\n%matplotlib inline\n", "line 2: notebook commands"),
        ("def f(): pass\ndef f(): pass\n", "on line 2, counts"),
    ],
)
def test_notes(source, words):
    assert words in " ".join(submit(source).notes)


def test_clean_files_get_no_notes():
    tidy = "import math\nN = math.sqrt(2)\ndef f(d):\n    return f\"{d['k']} {N}\", f'{N}'\n"
    for source in (tidy, *map(stub_source, assignments().values())):
        assert (submit(source).notes, submit(source).flags) == ((), ())


@pytest.mark.parametrize(
    ("source", "is_stub"),
    [
        ("", True),
        ('def f():\n    """Doc."""\n    assert x\n    raise NotImplementedError()\n', True),
        ("def f():\n    ...\n    pass\n    return None\n", True),
        ("from a4.reduction import f\n", True),
        ("from a4.reduction import *\n", True),
        ("def f():\n    return 0\n", False),
        ("def f():\n    x = (\n", False),
    ],
)
def test_stubs(source, is_stub):
    assert submit(source).is_stub("f") == is_stub


def test_uses_follows_last_definitions_and_no_local_names():
    submission = submit("""
        def f():
            return old()
        def g(pca):
            return pca.score + unknown
        def f():
            return [g(x) for x in DATA]
        demo = f()
    """)
    assert submission.uses(["g"]) == {"score", "unknown", "g"}
    assert submission.uses(["f"]) == {"f", "g", "score", "unknown", "DATA"}
    assert (submission.line_of("f"), submission.line_of("h")) == (5, None)


PIECES = [
    *"()[]'\"\\\n\t :%!=#x\0\f",
    '"""',
    "def g",
    "return ",
    "import ",
    "\n    ",
    "\n<<<<<<< a\n",
    "\n=======\n",
]


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_no_damage_to_one_function_reaches_the_others(damage):
    def whole(name):
        return f'def {name}(x):\n    """Doc."""\n    return x\n'

    submission = submit(f"{whole('before')}def g():\n    {damage}\n\n{whole('after')}")
    for name in ("before", "after"):
        assert submission.program.definition(name).is_function


@pytest.mark.parametrize("line", ["(" + "\n" * 10, "x = (\n", '\\"""', "%x\n", "x = 1\n", "@x\n"])
def test_work_is_kept_when_endless_junk_follows(line):
    submission = submit(WORK + line * 20_000)
    assert not submission.is_stub("only_num")
    assert 0 < len(submission.notes) <= 13
