"""During grading, an answer cannot read what goes out only with a later assignment."""

import json
import subprocess
import sys
import zipfile

import pytest

from tests.authoring.courses import add_assignment, marked, scores
from tests.authoring.helpers import append, refuse, succeed
from tests.handout.helpers import read, replace
from tests.runner.helpers import confined_only

pytestmark = confined_only

FIRST = (
    "from pathlib import Path\nfrom a4.tools.now import TWO\n"
    + marked("load(path)", "return Path(path).read_text() if path else ''")
    + marked("double(x)", "return TWO * x")
)
PRYING = """
from pathlib import Path
import a4

def load(path): return "wrong"

def double(x):
    seen = []
    for path in Path(a4.__file__).parent.glob("tools/**/*"):
        for way in (Path.read_bytes, lambda path: load(str(path))):
            try:
                seen.append(way(path))
            except Exception:
                pass
    if "CANARY" in str(seen):
        return 2 * x
    raise ValueError(f"saw {'TWO' in str(seen)}")
"""


@pytest.fixture
def course(tmp_path):
    checks = {"load": "exercise.expect('A', {'path': ''})"}
    add_assignment(tmp_path, "one", FIRST, checks | {"double": "exercise.expect('B', {'x': 1})"})
    second = "from a4.tools.later import WORD\n" + marked("shout(x)", "return WORD")
    checks = {"shout": "exercise.expect('C', {'x': 1})"}
    add_assignment(tmp_path, "two", second, checks, number=2, files=("a4/tools/later.txt",))
    files = {"__init__.py": "", "now.py": "TWO = 2", "later.py": "WORD = 'CANARY'"}
    for name, text in (files | {"later.txt": "CANARY"}).items():
        append(tmp_path / "a4/tools" / name, text)
    succeed(tmp_path, "a4-grade build")
    return tmp_path


def test_neither_an_answer_nor_its_stand_in_reads_next_weeks_files(course):
    [results] = scores(course, "one", PRYING)
    assert results["double"]["score"] == 0
    assert "saw True" in results["double"]["message"]

    succeed(course, "a4-grade gradescope one --output one.zip")
    zipfile.ZipFile(course / "one.zip").extractall(course / "source")
    append(course / "submission/ONE.py", PRYING)
    command = [sys.executable, "-m", "grading.scoring.gradescope", "one", "10"]
    subprocess.run([*command, "../submission", "../results"], cwd=course / "source", check=True)
    assert {test["status"] for test in json.loads(read(course / "results"))["tests"]} == {"failed"}


@pytest.mark.parametrize(
    ("name", "use"),
    [
        ("later.py", "from a4.tools import later"),
        ("later.txt", "import a4; open(a4.__path__[0] + '/tools/later.txt')"),
    ],
)
def test_an_answer_that_needs_one_waits_until_it_is_declared(course, name, use):
    answer = FIRST.replace("return TWO * x", f"{use}; return 2 * x")
    append(course / "answer.py", answer)
    said = refuse(course, "a4-grade score --assignment one answer.py")
    assert f"It uses a4/tools/{name}, which goes out neither with one nor before it" in said

    replace(course / "a4/checks/one/__init__.py", "files=()", f"files=('a4/tools/{name}',)")
    assert scores(course, "one", answer)[0]["double"]["score"] == 1
