"""A score is current only while nothing that decided it has changed, and marks outlive it."""

import csv
import os
import shutil
from pathlib import Path

import pytest

import a4
from a4.checks.pca import assignment as PCA
from grading.gradebook.database import open_gradebook
from grading.nbgrader.setup import init_course
from tests.grades import standings_by_id
from tests.nbgrader.helpers import (
    DOUBLED,
    REFERENCE,
    configure,
    current_scores,
    everything,
    grades,
    hand_in,
    nbgrader,
    query,
)

SCORES = {"ada": 8, "bob": 7, "cy": 7}


def by_hand(course):
    marks = {key: row[1:3] for key, row in grades(course).items() if row[1] is not None}
    return marks, query(
        course, "SELECT manual_comment FROM comment WHERE manual_comment NOT NULL ORDER BY 1"
    )


def to_confirm(course):
    return {key for key, row in grades(course).items() if row[1] is not None and row[3]}


def test_a_second_run_changes_nothing_and_restores_lost_notebooks(marked, autograde):
    before = everything(marked)
    shutil.rmtree(marked.autograded("ada", "pca"))
    (marked.autograded("bob", "pca") / "pca.ipynb").write_text("{")
    (marked.autograded("cy", "pca") / ".torn.part").write_text("{")
    assert "0 to grade, 3 up to date" in autograde(marked)
    assert everything(marked) == before


def test_new_work_is_regraded_without_force_and_its_marks_wait_for_a_marker(marked, autograde):
    kept = by_hand(marked)
    code = marked.submitted("ada", "pca") / "A4.py"
    old = code.stat()
    code.write_text(code.read_text("utf-8").replace("idx, axis=1", "idx, axis=0"), "utf-8")
    os.utime(code, ns=(old.st_atime_ns, old.st_mtime_ns))  # the same size and the same time
    hand_in(marked, "bob", b"%PDF-1.7 other", "A4_bob.pdf")
    assert current_scores(marked) == {"bob": 7, "cy": 7}

    log = autograde(marked)
    assert "1 to grade, 2 up to date" in log
    assert "Score changed for ada: 8 -> 7" in log
    assert "Score changed for bob" not in log
    assert "confirm the marks (2): ada, bob" in log
    assert by_hand(marked) == kept
    assert to_confirm(marked) == {("ada", "mean_impute"), ("bob", "question_1")}
    assert "Score changed" not in autograde(marked)


@pytest.mark.parametrize(
    "change",
    [
        lambda course: (course.secret_file).write_text("another"),
        lambda course: configure(course, "cpu_seconds = 20"),
    ],
)
def test_scores_go_stale(marked, change):
    assert current_scores(marked) == SCORES
    change(marked)
    assert current_scores(marked) == {}
    assert {each.status for each in standings_by_id(marked, PCA).values()} == {"stale"}


NEW_CHECK = """

@exercise.check("Seventeen rows must work.")
def seventeen(random):
    yield {"X": table(random, 17, 3), "non_num_idx": [0]}
"""
NEW_EXERCISE = """
from a4kit.exercise import Exercise

exercise = Exercise(
    number=9, title="Double it", results={"doubled": ("twice",)}, hints=("Add?",), mistakes={}
)

@exercise.check("It must double.")
def numbers(random):
    yield {"X": random.rand(2, 2)}
"""


def test_an_added_check_and_exercise_keep_all_marks_and_list_the_changes(
    marked, autograde, tmp_path
):
    kept = by_hand(marked)

    edited = tmp_path / "edited"
    for package in ("a4", "solutions", "notebooks"):
        shutil.copytree(Path(a4.__file__).parents[1] / package, edited / package)
    checks = edited / "a4" / "checks" / "pca"
    for path, text in {
        next(checks.glob("*only_num.py")): NEW_CHECK,
        checks / "doubled.py": NEW_EXERCISE,
        edited / "solutions" / "reduction.py": DOUBLED,
    }.items():
        with path.open("a") as file:
            file.write(text)
    (marked.root / "course.toml").write_text('material = "../edited"')
    log = nbgrader(marked, "autograde", "pca")
    configure(marked, "jobs = 1")

    assert "3 to grade" in log
    assert log.count("Score changed") == 2
    assert "Score changed for ada: 8 -> 7.8" in log
    assert "Score changed for cy: 7 -> 8" in log
    assert [grades(marked)[student, "doubled"][0] for student in ("ada", "cy")] == [0, 1]
    assert by_hand(marked) == kept
    assert not to_confirm(marked)

    # Taking the exercise out again would make a mark for it count for nothing.
    with open_gradebook(marked) as gradebook:
        gradebook.find_grade("doubled", "pca", "pca", "ada").manual_score = 1
        gradebook.db.commit()
    init_course(marked.root)
    autograde(marked)
    assert "doubled has a mark, but is no longer" in standings_by_id(marked, PCA)["ada"].reason
    assert ("ada", "doubled") not in grades(marked)
    assert by_hand(marked) == kept


def test_nbgraders_export_is_quoted_and_holds_no_stale_score(marked):
    with open_gradebook(marked) as gradebook:
        gradebook.update_or_create_student("ada", last_name="Berg, van der", first_name="=1+1")
        gradebook.add_student("absent")
        gradebook.add_student("new")
    hand_in(marked, "bob", f"{REFERENCE}# mended")
    hand_in(marked, "new", REFERENCE)

    assert "has run for: bob, new" in nbgrader(marked, "export")
    with (marked.root / "grades.csv").open(newline="") as file:
        rows = {r["student_id"]: r for r in csv.DictReader(file) if r["assignment"] == "pca"}
    scores = {student: row["score"] and float(row["score"]) for student, row in rows.items()}
    assert scores == {"ada": 8.25, "bob": "", "cy": 7.25, "new": "", "absent": 0}
    assert (rows["ada"]["last_name"], rows["ada"]["first_name"]) == ("Berg, van der", "'=1+1")
    assert rows["ada"]["timestamp"] == "2027-03-27 22:00:00"
