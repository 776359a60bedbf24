"""Rulings, excusals and imported times."""

import zipfile
from datetime import datetime

import openpyxl
import pytest

from a4.checks.pca import assignment as PCA
from tests.gradebook.helpers import ADA, BOB, CY
from tests.grades import record_marks


def test_a_ruling_replaces_the_sum_until_it_is_withdrawn(ten):
    assert "7.0 -> 7.5" in ten.run("rule", "pca", BOB, "7,5", "--reason", "Was ill")
    ten.run("rule", "pca", "cy@example.org", "6", "--reason", "Lost in the post")
    assert [row["grade"] for row in ten.rows().values()] == ["10.0", "7.5", "6.0"]
    assert "The fail grade" not in ten.export()
    ten.run("feedback", "pca", "--format", "plain", "--output", "pages.zip")
    page = zipfile.ZipFile(ten.root / "pages.zip").read(f"A4_feedback_{CY}.html").decode()
    assert ">6.0<" in page and "set by a ruling" in page
    assert "is a fail" not in page and "in the post" not in page

    for refused in ("11", "7.25", "nan", ""):
        ten.run("rule", "pca", BOB, refused, "--reason", "A slip", code=1)
    ten.run("rule", "pca", BOB, "9", code=2)
    assert "7.5 -> 7.0" in ten.run("rule", "pca", BOB, "--undo")


def test_an_excused_question_leaves_the_points_and_the_maximum(term):
    term.collect(term.upload(0, code=7, report=9))
    term.autograde()
    first, *others = PCA.questions
    record_marks(
        term.course, PCA, {ADA: {q.number: (q.points * (not q.bonus), "") for q in others}}
    )
    assert term.grade() == ("", "unmarked")
    term.run("excuse", "pca", ADA, "1")
    assert term.grade() == ("9.5", "final")
    term.run("excuse", "pca", ADA, PCA.exercises[-1].name)
    row = term.rows()[ADA]
    assert (row["grade"], row["code_max"], row["question_1"]) == ("10.0", "7", "excused")
    term.run("feedback", "pca", "--format", "plain", "--output", "pages.zip")
    page = zipfile.ZipFile(term.root / "pages.zip").read(f"A4_feedback_{ADA}.html").decode()
    assert "7 of 7 points" in page and "Excused from question 1." in page
    term.run("excuse", "pca", ADA, first.name, "--undo")
    assert term.grade() == ("", "unmarked")
    term.run("excuse", "pca", ADA, "99", code=1)


def test_times_come_from_a_table(term):
    term.collect(term.upload(2, code=8, report=9), term.upload(0, "Bob", code=8, report=9))
    term.settle()
    book = openpyxl.Workbook()
    book.active.append(["Student number", "Extension", "Handed in"])
    book.active.append([1000001, datetime(2023, 5, 3), None])
    book.active.append([BOB, None, "2 May 2023, 9:30"])
    book.save(term.root / "times.xlsx")
    term.run("times", "pca", "times.xlsx")
    assert (term.grade(ADA)[0], term.grade(BOB)[0]) == ("10.0", "9.0")
    term.run("times", "pca", term.file("t.csv", f"id;extension\n{ADA};none\n{BOB};\n"))
    assert (term.grade(ADA)[0], term.grade(BOB)[0]) == ("8.0", "9.0")


@pytest.mark.parametrize("row", [f"{BOB},03/05/2023", "s999,2023-05-03", f"{ADA},2023-05-04"])
def test_a_table_with_a_mistake_changes_nothing(term, row):
    table = f"student_id,extension\n{ADA},2023-05-03\n"
    assert "line 3" in term.run("times", "pca", term.file("t.csv", table + row), code=1)
    assert f"{ADA}, extensions" in term.run("times", "pca", term.file("t.csv", table))
