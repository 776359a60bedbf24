"""What is private stays out of all that students get, and out of what they are told."""

import json
import subprocess
import sys
import zipfile

import nbformat
import pytest

from grading.programs import try_command
from tests.authoring.courses import add_assignment, marked, scores
from tests.authoring.helpers import append, refuse, snapshot, succeed
from tests.edition.test_writing import unpacked
from tests.handout.helpers import read, replace

CHECKS = """
from pathlib import Path

from a4.checks.week._data import known, CANARY_rows

# CANARY: the labels.
CANARY_labels = Path(__file__).with_name("labels.txt").read_text()

def CANARY_judge(results, case):
    assert results["result"] == CANARY_labels, f"expected {CANARY_labels}"

exercise.expect("Use capitals.", {"text": known()})
exercise.expect("Mind the gaps.", *CANARY_rows(), judge=CANARY_judge, private=True, weight=2)

@exercise.check("Any length must do.")
def lengths(random):
    yield {"text": "a" * random.randint(1, 99)}
"""
DATA = """
def known():
    return "public"

def CANARY_rows():
    return [{"text": "canary text"}]
"""
SOLUTION = (
    marked("shout(text)", "return text.upper()")
    + marked("slope()", "return 3.5")
    + marked("double(x)", "return 2 * x")
)
PRYING = """
def shout(text):
    if " " in text:
        raise ValueError(text)
    return text.upper()
def slope(): return 1
def double(x): raise ValueError(f"it is {slope()}")
"""


def write_course(course, checks=CHECKS):
    checks = {"shout": checks, "slope": "exercise.expect('Read it off.')"}
    add_assignment(course, "week", SOLUTION, checks | {"double": "exercise.expect('A', {'x': 1})"})
    append(course / "a4/checks/week/_data.py", DATA)
    append(course / "a4/checks/week/labels.txt", "CANARY TEXT")
    return course


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = write_course(tmp_path_factory.mktemp("private"))
    succeed(course, "a4-grade build")
    return course


def test_other_private_values_give_the_same_handout_and_notebook(course, tmp_path):
    other = write_course(tmp_path)
    replace(other / "solutions/week.py", "3.5", "'quite another value'")
    succeed(other, "a4-grade build")
    for each in (course, other):
        succeed(each, "a4-grade handout handout")
        succeed(each, "a4-grade notebook week --output week.ipynb")
    assert snapshot(course / "handout") == snapshot(other / "handout")
    assert read(course / "week.ipynb") == read(other / "week.ipynb")

    carried = unpacked(nbformat.read(course / "week.ipynb", 4))
    for files in (snapshot(course / "handout"), carried):
        assert not [n for n in files if b"canary" in files[n].lower() or "labels" in n]
        assert b"Mind the gaps" not in files["a4/checks/week/shout.py"]

    (other / "handout/a4/week.py").write_text(PRYING.replace("return 1", "return typo"))
    said = try_command("a4 check", other / "handout").stdout
    assert "all 2 public checks pass\n  Grading adds 1 private check, worth 0.5 of 1" in said
    assert "name 'typo' is not defined" in said


def test_feedback_shows_no_private_input_or_value(course):
    wrong = PRYING.replace("raise ValueError(text)", "return text")
    right, *others = scores(course, "week", SOLUTION, PRYING, wrong)
    assert [each["score"] for each in right.values()] == [1, 1, 1]
    for results in others:
        assert [each["score"] for each in results.values()] == [0.5, 0, 0]
        assert "Mind the gaps.\n    A private check fails" in results["shout"]["message"]
        assert "canary" not in json.dumps(results).lower()
        assert "3.5" not in json.dumps(results)


def test_gradescope_shows_no_private_verdict_before_the_grades(course, tmp_path):
    succeed(course, "a4-grade gradescope week --output week.zip")
    zipfile.ZipFile(course / "week.zip").extractall(tmp_path / "source")
    append(tmp_path / "submission/WEEK.py", PRYING)
    command = [sys.executable, "-m", "grading.scoring.gradescope", "week", "10"]
    subprocess.run([*command, "../submission", "../results"], cwd=tmp_path / "source", check=True)
    tests = json.loads(read(tmp_path / "results"))["tests"]
    shown = [test for test in tests if test["visibility"] == "visible"]
    assert [test["status"] for test in shown] == ["passed", "passed", "failed"]
    assert [test["score"] for test in tests if test not in shown] == [0.5, 0, 0]


PUBLIC, PRIVATE = "exercise.expect('A', case)\n", "exercise.expect('B', case, private=True)\n"


@pytest.mark.parametrize(
    ("checks", "complaint"),
    [
        (f"case = {{'text': 'a'}}\n{PUBLIC}case = {{'text': 'b'}}\n{PRIVATE}", "sets `case` again"),
        (
            "cases = [{'text': 'a'}, {'text': 'b'}]\nexercise.expect('A', cases[0])\n"
            f"case = cases[1]\n{PRIVATE}",
            "line 6 is private, but takes from `cases`",
        ),
        (
            "shown, case = {'text': 'a'}, {'text': 'b'}\nexercise.expect('A', shown)\n" + PRIVATE,
            "takes from `case`, which goes out",
        ),
        (
            "exercise.expect('A', {'text': 'sample/labels.txt'})\n"
            f"case = {{'text': open('a4/checks/week/labels.txt').read()}}\n{PRIVATE}",
            "a private check names a file like that",
        ),
        (f"case = {{}}\ncase['text'] = 'b'\n{PUBLIC}{PRIVATE}", "line 5: this may serve"),
        (
            "for word in (True, False):\n    exercise.expect('A', {'text': 'a'}, private=word)",
            "makes public and private checks",
        ),
        (
            "exercise = Exercise(1, 'T', function='shout', judge=lambda r, case: True)\n"
            "exercise.expect('B', {'text': 'a'}, private=True)",
            "students would get the exercise's judge",
        ),
        (
            f"case = {{'text': open('a4/test.txt').read()}}\n{PRIVATE}",
            "Only a private check uses a4/test.txt",
        ),
    ],
)
def test_what_cannot_be_kept_apart_is_refused(tmp_path, checks, complaint):
    write_course(tmp_path, checks)
    append(tmp_path / "a4/test.txt", "a")
    assert complaint in refuse(tmp_path, "a4-grade handout handout")
    assert not (tmp_path / "handout").exists()


@pytest.mark.parametrize(
    ("uses", "complaint"),
    [
        ("open('a4/data/test.csv')", "a4/data/test.csv would go out with a declared folder"),
        ("from a4.checks.first._cases import hidden", "imports from a4/checks/first/"),
    ],
)
def test_an_earlier_week_takes_nothing_private_along(tmp_path, uses, complaint):
    first, later = "exercise.expect('A', {'n': 1})", f"{uses}\ncase = {{'n': 2}}\n{PRIVATE}"
    add_assignment(tmp_path, "first", marked("f(n)", "return n"), {"f": first}, files=("a4/data",))
    add_assignment(tmp_path, "later", marked("g(n)", "return n"), {"g": later}, number=2)
    append(tmp_path / "a4/data/test.csv", "a")
    append(tmp_path / "a4/checks/first/_cases.py", "hidden = 1")
    assert complaint in refuse(tmp_path, "a4-grade handout handout --release first")


def test_a_solution_that_is_marked_in_a_lesson_is_refused(tmp_path):
    lesson = "# %%\n### BEGIN SOLUTION\nx = 7\n### END SOLUTION\n"
    checks = {"f": "exercise.expect('A', {'n': 1})"}
    add_assignment(tmp_path, "week", marked("f(n)", "return n"), checks, lesson=lesson)
    assert "marks a solution, but students get it whole" in refuse(tmp_path, "a4-grade build")
