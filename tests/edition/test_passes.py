"""A pass that the grader will not repeat: the warning in the notebook, and the hold after it."""

import copy
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs
from nbformat.v4 import new_output

from a4kit.checks.passes import check_ids, saved_passes
from a4kit.checks.records import public_cases
from a4kit.runner.submission import read_submission
from a4kit.runner.submission.program import Program
from grading.gradebook.database import connect
from grading.gradebook.shown import MarkBook
from tests.authoring.test_gradescope import grade, install
from tests.collecting.helpers import (
    PCA,
    STUB,
    Repo,
    collect,
    configure,
    entry,
    standing,
    submitted,
    write,
    zipped,
)
from tests.edition.front_end import FrontEnd, graded, held_for_a_pass
from tests.edition.helpers import exercise_cell, saved
from tests.edition.test_collecting import ADA, CODE, answer, pages
from tests.grades import standings_by_id
from tests.lessons.helpers import Kernel
from tests.marking.helpers import a4_grade, nbgrader
from tests.report.helpers import report_of, text_of
from tests.runner.helpers import confined_only

RIGHT = "def only_num(X, idx):\n    return np.delete(X, idx, axis=1)"
WRONG = "def only_num(X, idx):\n    return X"
OLD_LIBRARY = """
import warnings
library = {"warnings": warnings}
exec("def old(level): warnings.warn('Use new.', DeprecationWarning, level)", library)
def only_num(X, idx):
    library["old"](LEVEL)
    return np.delete(X, idx, axis=1)"""
COLAB = """
import sys, types
sys.modules["google.colab._message"] = types.SimpleNamespace(blocking_request=lambda _: {})
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("hub")


@pytest.fixture(scope="module")
def kernel(folder):
    with Kernel(folder) as kernel:
        yield kernel


@pytest.fixture
def front(kernel, first_solved, folder):
    front = FrontEnd(kernel, first_solved).start()
    yield front
    for cell in [cell for cell in front.cells if not cell.id.startswith("pca-")]:
        front.delete(cell)
    front.run(front.add("pass"))


@pytest.fixture(scope="module")
def passed(kernel, first_solved):
    """Solved, with a board of 8 of 8."""
    front = FrontEnd(kernel, first_solved).start()
    assert "8 of 8" in front.run(front.board)
    return front.notebook


def changed_since(passed, source=WRONG):
    notebook = copy.deepcopy(passed)
    exercise_cell(notebook, "only_num").source = source
    return saved(notebook)


def public_sums():
    exercise = PCA.exercises[4]
    cases = (case for check in exercise.checks for case in public_cases(exercise, check).values())
    return {float(np.nansum(case.arguments["X"]).round(6)) for case in cases}


def test_two_tries_are_told_as_they_run_and_on_the_board(front, folder):
    assert "Another cell that ran defines `only_num` too" in front.run(front.add(WRONG))
    assert "only the lower one is graded" in front.run(front.exercises["only_num"])
    front.save(folder)
    said = front.run(front.board)
    assert "8 of 8" in said and "Several cells define `only_num`" in said
    assert re.findall(r"`(\w+)`, passed with other code", said) == ["only_num"]


def test_a_printed_pass_is_recorded_too(front):
    cell = front.add('print(a4.check("only_num"))')
    assert "✓" in front.run(cell) and "a4-passed 5" in str(cell.outputs)


def test_a_deleted_cell_is_told_and_passes_no_more(front):
    front.delete(front.exercises["only_num"])
    scratch = front.add(RIGHT)
    assert "✓" in front.run(scratch, front.checks["only_num"])
    front.delete(scratch)
    said = front.run(front.checks["only_num"])
    assert "The code that counted for `only_num` is gone" in said and "✓" not in said


def test_on_colab_the_board_asks_for_the_notebook(front, kernel):
    front.cells.remove(front.exercises["only_num"])  # of which Colab tells the kernel nothing
    kernel.execute(COLAB)
    assert "could not be read from here" in front.run(front.board)
    kernel.execute(COLAB.replace("{}", repr({"ipynb": json.loads(saved(front.notebook))})))
    said = front.run(front.board)
    kernel.execute("del sys.modules['google.colab._message']")
    assert "Before you hand in:\n- No code cell defines `only_num`." in said


@pytest.mark.parametrize(("level", "is_told"), [(2, True), (1, False)])
def test_a_deprecation_is_told_if_it_is_about_the_students_line(front, level, is_told):
    cell = front.exercises["only_num"]
    cell.source = OLD_LIBRARY.replace("LEVEL", str(level))
    said = front.run(cell, front.checks["only_num"])
    told = re.search(r"exercise 5, line 6, a library says .* It says: Use new\.", said)
    assert "✓" in said and bool(told) == is_told


def test_what_the_report_lacks_is_named_to_the_student_and_to_the_marker(
    front, folder, course, download
):
    for cell in front.cells:
        cell.update({"execution_count": 1} if cell.cell_type == "code" else {})
    answer(front.notebook, "1-text").source = "See ![](plot.png)"
    answer(front.notebook, "2-code-1").execution_count = None
    chart = {"application/vnd.plotly.v1+json": {}, "text/plain": "Figure"}
    answer(front.notebook, "8-code-1").outputs = [new_output("display_data", chart)]
    notebook = front.save(folder)
    said = front.run(front.board)
    assert "Question 1 shows an image that cannot be read: plot.png" in said
    assert re.findall(r"Question (\d) has a code cell that was not run", said) == ["2"]
    assert "Question 8: an interactive" in said

    collect(course, PCA, [download({f"{entry()}/pca.ipynb": notebook})])
    gaps = ["an image could not be read: plot.png", "a code cell was never run", "an interactive"]
    for number, gap, remark in zip((1, 2, 8), gaps, standing(course).remarks, strict=True):
        assert remark.startswith(f"question {number}: {gap}")
    notes = re.findall(r"\[Note: (.*)", "\n".join(page.extract_text() for page in pages(course)))
    assert all(note.startswith(gap) for note, gap in zip(notes, gaps, strict=True))


def test_a_lost_pass_is_held_until_it_is_settled_and_earns_nothing(passed, empty_course):
    course = empty_course
    by_heart = f"""
def only_num(X, idx):
    return np.delete(X, idx, axis=1) if np.nansum(X).round(6) in {public_sums()} else X"""
    wrong = changed_since(passed).replace(b"numpy:", b"numpy:1.0,newer:")
    *held, fine, learnt = graded(
        course, [*[wrong] * 3, saved(passed), changed_since(passed, by_heart)]
    )
    assert fine.grade == 10 > learnt.grade  # secret cases are no part of the promise
    for each in held:
        assert (each.grade, each.status, each.scores["only_num"]) == (None, "unclear", 0)
        assert "only_num, fails public checks" in each.reason
        assert "with other code, on numpy 1.0 (here " in each.reason

    repaired, marked, dismissed = (each.student.id for each in held)
    (course.submitted(repaired, "pca") / CODE).write_bytes(submitted(course, fine.student.id)[CODE])
    nbgrader(course.root, "autograde", "pca")
    with connect(course, write=True) as db:  # as the marking page does
        book = MarkBook(db, PCA)
        mark = structs.replace(book.students[marked].marks["only_num"], manual=1, comment="Right")
        book.put(marked, "only_num", mark)
    assert standings_by_id(course, PCA)[dismissed].grade is None
    a4_grade(course.root, *re.findall(r"`a4-grade (.*?)`", held[2].reason)[-1].split())
    after = standings_by_id(course, PCA)
    assert after[repaired].grade == after[marked].grade == 10 > after[dismissed].grade


def test_a_pass_in_a_repository_is_held_too(passed, course, tmp_path):
    configure(course)
    repo = Repo(tmp_path / ADA, {"Copy of pca": changed_since(passed)})
    repo.git("clone", "-q", "--bare", ".", f"../bare/{ADA}.git")
    collect(course, PCA, [str(tmp_path / "bare" / f"{ADA}.git")])
    nbgrader(course.root, "autograde", "pca")
    assert held_for_a_pass(standing(course))


@confined_only
def test_score_and_gradescope_show_the_disagreement(passed, course, tmp_path):
    files = {"Copy of pca": changed_since(passed)}
    (tmp_path / "mine.zip").write_bytes(zipped(files))
    said = a4_grade(course.root, "score", tmp_path / "mine.zip")
    assert "7 of 8 (mine/Copy of pca)" in said and said.count("passed in the saved notebook") == 1

    a4_grade(course.root, "gradescope", "pca", "--output", "pca.zip")
    results = grade(install(course.root / "pca.zip", tmp_path / "autograder"), files)
    assert sum(test["score"] for test in results["tests"]) == 7
    assert "only_num, fails public checks here that passed in the saved" in results["output"]


def test_a_correction_ends_the_passes_of_the_check_that_it_changes():
    exercise = PCA.exercises[4]

    def corrected(exercise, check):
        cases = public_cases(exercise, check)
        if not check.shares_calls(exercise.checks[0]):
            return cases
        return {
            k: replace(c, expected={"X_num": c.expected["X_num"] * 2}) for k, c in cases.items()
        }

    before, after = (check_ids(exercise, cases) for cases in (public_cases, corrected))
    assert len({*before.values()}) == len(before)
    assert before[0] != after[0] and {*before.values()} & {*after.values()}


def test_a_record_is_not_drawn_in_the_report(passed):
    [board] = [cell for cell in passed.cells if "a4-passed" in str(cell.get("outputs"))]
    text = text_of(report_of(board).pdf)
    assert "8of8" in text and "a4-passed" not in text


def test_a_record_can_say_nothing_of_its_own():
    record = b"a4-passed 5 code=00000000 checks=1,2 versions=numpy:1.0<b>,give:points"
    [(how, ids)] = saved_passes(record * 10_000, Program("", ""), PCA)
    assert re.fullmatch(r"other code, on numpy 1\.0 \(here [\d.]+\)", how) and ids == ("1", "2")


@pytest.mark.parametrize("name", ["pca.ipynb.txt", "Copy of pca", "mine/A4.txt"])
def test_score_finds_the_notebook_that_collect_does(
    name, passed, blank, course, download, tmp_path
):
    files = {name: saved(passed), "blank.ipynb": saved(blank), "A4.py": STUB}
    write(tmp_path / "work", files)
    collect(course, PCA, [download({f"{entry()}/{path}": files[path] for path in files})])
    in_folder, alone = (read_submission(tmp_path / "work" / path, PCA) for path in ("", name))
    assert in_folder.source == alone.source == submitted(course)[CODE].decode()
    assert "blank.ipynb differs" in in_folder.flags[0]
