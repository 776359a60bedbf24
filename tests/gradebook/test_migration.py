"""Courses that earlier releases made. old_courses/make.py says what happened in them."""

import json
import shutil
import sqlite3
from contextlib import closing
from itertools import count

import pytest

from a4.checks.pca import assignment as PCA
from grading.course import Course
from grading.gradebook.database import connect
from grading.gradebook.rubric import load_rubric
from grading.nbgrader import autograde
from tests.collecting.helpers import files_in
from tests.gradebook.helpers import ADA, BOB, CY, Term, killed_at
from tests.gradebook.old_courses.make import DEE, EVE, FAY, GUS, HAL, HERE, IDA, JO, KIM
from tests.grades import load_marks
from tests.marking.helpers import read_rows
from tests.nbgrader.helpers import grades, query


@pytest.fixture
def unpack(tmp_path, warm_pool, monkeypatch):
    monkeypatch.setattr(autograde, "Pool", warm_pool)
    numbers = count()

    def old_course(format_):
        folder = tmp_path / str(next(numbers))
        shutil.unpack_archive(HERE / f"format_{format_}.tar.xz", folder, filter="data")
        return Term(Course(folder / "course"))

    return old_course


def went_out(term):
    return {row["student_id"]: row["grade"] for row in read_rows(term.root / "grades.csv")}


def exported(term):
    return {student: row["grade"] for student, row in term.rows().items()}


def test_format_1_exports_the_same_and_holds_what_would_change(unpack):
    term = unpack(1)
    before, secret = went_out(term), (term.root / ".a4/secret").read_bytes()
    assert [*before.values()] == ["9.5", "6.0", "", "8.0", "10.0", "", ""]
    assert exported(term) == before
    assert (files_in(term.course.state / "collect"), term.course.secret) == ({}, secret)

    sheet = (term.root / "sheet.csv").read_text("utf-8-sig").replace(",,,pca", ",1,,pca")
    assert "1 marks" in term.run("marks", "pca", "--import", term.file("back.csv", sheet))
    assert f"Score changed for {ADA}: 7 -> 8" in term.autograde()
    row = term.rows()[ADA]
    assert row["grade"] == "" and "went out as 9.5, and the new rules give 10.0" in row["notes"]
    term.follow(row["notes"], "collect pca --dismiss")
    term.settle()
    assert [*exported(term).values()] == ["10.0", "6.0", "4.5", "8.0", "10.0", "10.0", ""]
    assert files_in(term.root / "unused") == {f"pca/{ADA}/notes.txt": b"notes"}


@pytest.mark.parametrize(("advice", "grade"), [("rule", "10.0"), ("collect pca --dismiss", "5.0")])
def test_format_2_changes_a_grade_only_if_the_teacher_takes_the_change(unpack, advice, grade):
    term = unpack(2)
    before = went_out(term)
    assert [student for student in before if not before[student]] == [EVE]
    assert before[CY] == "10.0"  # a doctor's note had begun a resit
    assert exported(term) == before | {CY: ""}
    term.autograde()
    assert exported(term) == before | {CY: ""}
    term.follow(term.rows()[CY]["notes"], advice)
    assert "Nothing changed" in term.collect("--no-git")
    assert exported(term) == before | {CY: grade}


def test_format_2_keeps_every_mark_item_comment_decision_and_history_row(unpack):
    term = unpack(2)
    rows, old = (
        grades(term.course),
        {row["student_id"]: row for row in read_rows(term.root / "grades.csv")},
    )
    history = query(term.course, "SELECT time, author, subject, before, after FROM a4_history")
    items = query(term.course, "SELECT id, question, content FROM a4_item WHERE content NOT NULL")
    others = query(term.course, "SELECT content FROM a4_other_marks")
    new = term.rows()
    assert {key: row[:4] for key, row in grades(term.course).items()} == {
        k: r[:4] for k, r in rows.items()
    }
    for student in old.keys() - {CY}:
        assert new[student] | {"notes": ""} == old[student] | {"notes": ""}

    kept = query(
        term.course, "SELECT time, author, content FROM a4_fact WHERE kind = 'old history'"
    )
    assert len(history) > 100
    assert [(time, author, *json.loads(change)) for time, author, change in kept] == history
    with connect(term.course) as db:
        rubric = {
            (i.id, q.name, i.text) for q in PCA.questions for i in load_rubric(db, "pca", q.name)
        }
    assert rubric == {(id_, question, json.loads(text)["text"]) for id_, question, text in items}
    stored = query(
        term.course, "SELECT DISTINCT content ->> 'work' FROM a4_fact WHERE kind = 'mark'"
    )
    assert others and len(stored) == 10  # nine reports, Bob's later one among them, and his code

    marks = load_marks(term.course, PCA)
    mark = marks[ADA]["question_9"]
    assert (mark.score, len(mark.items), mark.marker, mark.comment) == (1.25, 4, "Lee", "Why?")
    assert (marks[BOB]["only_num"].comment, marks[FAY]["question_2"].score) == (
        "Half of it works.",
        0.75,
    )
    for student, words in {
        EVE: 'flag: nothing -> "Looks familiar"',
        GUS: "Ruling: 6.0. Lost in the post",
        IDA: "excused (Cannot see the figure)",
        HAL: f"With {IDA}.",
        FAY: "1 day late by the time that the teacher entered",
        DEE: "Deadline: 2023-05-02 23:59",
        JO: "on time by the teacher's word",
        BOB: "Deadline: 2023-05-02 23:59",
    }.items():
        assert words in term.run("explain", "pca", student)
    assert b"repaired" in (term.course.submitted(HAL, "pca") / "A4.py").read_bytes()
    assert "erased" in term.run("roster", term.file("r.csv", f"id\n{KIM}\n{ADA}\n"))
    assert "Imported 0 marks" in term.run("marks", "pca", "--import", "sheet.csv")


@pytest.mark.parametrize("format_", [1, 2])
def test_a_kill_at_any_step_of_the_upgrade_loses_nothing(unpack, format_):
    calm = unpack(format_)
    expected = calm.rows(), grades(calm.course).keys(), files_in(calm.root / "unused")
    for step in (1, 2, 3, 5, 8, 13, 21, 50, 120, 250, 10**5):
        term = unpack(format_)
        with killed_at(step):
            term.run("overview", "pca", "--output", "class.html")
        rows = {s: row | {"notes": expected[0][s]["notes"]} for s, row in term.rows().items()}
        assert (rows, grades(term.course).keys(), files_in(term.root / "unused")) == expected
    with closing(sqlite3.connect(term.course.database)) as db:
        ours = db.execute(
            "SELECT name FROM sqlite_master WHERE name GLOB 'a4_*' AND type != 'index'"
        )
        assert sorted(ours) == [("a4_claim",), ("a4_fact",), ("a4_shown",)]


@pytest.mark.parametrize("format_", [1, 2])
def test_scores_under_another_limit_stay_stale(unpack, format_):
    term = unpack(format_)
    with (term.root / "course.toml").open("a") as settings:
        settings.write("[grading]\ncpu_seconds = 20\n")
    assert term.grade() == ("", "stale")


@pytest.mark.parametrize("command", [("init", "."), ("export", "pca", "--output", "new.csv")])
def test_a_copy_of_format_1_without_its_hidden_folder_is_refused(unpack, command):
    term = unpack(1)
    shutil.rmtree(term.course.state)
    assert "copy it from the original" in term.run(*command, code=1)
