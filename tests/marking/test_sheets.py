"""Marks out to a spreadsheet and back."""

import csv

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from a4.checks.pca import assignment as PCA
from grading.gradebook.database import connect, open_gradebook
from grading.gradebook.shown import NOT_FOUND, MarkBook
from grading.marking.merge import merge_sheet
from grading.marking.sheet import write_sheet
from grading.rules.facts import Mark
from tests.grades import load_marks
from tests.marking.helpers import (
    ADA,
    BOB,
    CY,
    DEE,
    a4_grade,
    mark,
    outcome,
    read_rows,
    replace_report,
)

Q1, Q2 = "question_1 (max 1)", "question_2 (max 1)"


def send(course, *options):
    path = course.root / "sent.csv"
    path.unlink(missing_ok=True)
    a4_grade(course.root, "marks", "pca", "--output", path, *options)
    return {row["student_id"]: row for row in read_rows(path)}


def bring_back(course, *rows, code=0):
    with (course.root / "back.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return a4_grade(course.root, "marks", "pca", "--import", "back.csv", code=code)


def stored(course, student, number=1):
    held = load_marks(course, PCA)[student][f"question_{number}"]
    return held.score, held.comment


def test_a_workbook_takes_marks_to_the_export(course):
    a4_grade(course.root, "marks", "pca", "--output", "marks.xlsx")
    book = openpyxl.load_workbook(course.root / "marks.xlsx")
    rows = {row[0].value: row for row in book.active.iter_rows(min_row=2)}
    assert list(rows) == [ADA, BOB, DEE]
    assert (rows[BOB][1].value[:4], rows[BOB][1].data_type) == ("=Böb", "s")
    assert (course.root / rows[BOB][2].value).is_file()
    for cell in rows[BOB][3:-1:2]:
        cell.value = 0.5
    rows[BOB][4].value = "Say why."
    book.save(course.root / "marks.xlsx")

    assert "9 marks and 1 comments" in a4_grade(
        course.root, "marks", "pca", "--import", "marks.xlsx"
    )
    assert outcome(course, BOB) == ("6.5", "final")
    with open_gradebook(course) as gradebook:
        assert gradebook.find_comment("question_1", "pca", "pca", BOB).comment == "Say why."
        assert not gradebook.find_submission("pca", BOB).needs_manual_grade
    assert "0 marks and 0 comments" in a4_grade(
        course.root, "marks", "pca", "--import", "marks.xlsx"
    )
    assert "may hold marks" in a4_grade(
        course.root, "marks", "pca", "--output", "marks.xlsx", code=1
    )


def test_two_markers_share_one_sheet(course):
    rows = send(course)
    bring_back(course, rows[ADA] | {Q1: "1", "comment_1": "Good."}, rows[BOB])
    said = bring_back(
        course, rows[ADA] | {Q1: "0", "comment_1": "Bad.", Q2: "1"}, rows[BOB] | {Q1: "0,5"}, code=1
    )
    assert f"{ADA}, question 1: line 2 has 0, but the gradebook has 1." in said
    assert "line 2 has 'Bad.', but the gradebook has 'Good.'." in said
    assert stored(course, ADA) == (1, "Good.")
    assert (stored(course, ADA, 2)[0], stored(course, BOB)[0]) == (1, 0.5)


def test_only_what_the_marker_changed_comes_back(marked):
    rows = send(marked, "--question", "1", "--question", "2")
    assert list(rows[ADA])[3:] == [Q1, "comment_1", Q2, "comment_2", "sheet"]
    mark(marked, ADA, [0.25], "In formgrader, meanwhile.")
    bring_back(marked, rows[ADA] | {Q2: "0"}, rows[BOB] | {Q1: ""})
    assert stored(marked, ADA) == (0.25, "In formgrader, meanwhile.")
    assert stored(marked, ADA, 2)[0] == 0
    assert stored(marked, BOB)[0] == 1


def test_a_score_that_is_changed_back_in_the_same_sheet_is_named(marked):
    row = send(marked, "--question", "1")[BOB]
    bring_back(marked, row | {Q1: "0.5"})
    assert "as when the sheet went out. The gradebook now has 0.5" in bring_back(marked, row)


def test_two_rows_that_disagree_are_both_left(course):
    row = send(course)[ADA]
    said = bring_back(course, row | {Q1: "1"}, row | {Q1: "0", Q2: "1"}, code=1)
    assert "line 2 has 1, but line 3 has 0" in said
    assert (stored(course, ADA)[0], stored(course, ADA, 2)[0]) == (None, 1)


def test_a_replaced_report_takes_a_new_sheet(course, api):
    mark(course, DEE, [1, 0.5])
    old = send(course)[DEE]
    replace_report(course, DEE)
    assert api.autograde("pca", DEE)["success"]
    assert "report was replaced" in bring_back(course, old | {Q1: "0"}, code=1)
    new = send(course)[DEE]
    assert (new[Q1], new[Q2]) == ("1?", "0.5?")
    bring_back(course, new | {Q2: "0.5"})
    assert (stored(course, DEE)[0], stored(course, DEE, 2)[0]) == (None, 0.5)


def test_an_earlier_reports_items_stay_only_with_a_confirmed_mark(course):
    with connect(course, write=True) as db:
        book = MarkBook(db, PCA)
        for task in ("question_1", "question_2"):
            book.put(DEE, task, Mark(1, items=(1,)))
    replace_report(course, DEE)
    bring_back(course, send(course)[DEE] | {Q1: "1", Q2: "0"})
    with connect(course) as db:
        marks = MarkBook(db, PCA).students[DEE].marks
    assert (marks["question_1"].items, marks["question_2"].items) == ((1,), ())


@pytest.mark.parametrize("comment", ["1/2", "0.50", "Jan 2", "true"])
def test_a_comment_that_a_spreadsheet_would_convert_goes_out_as_text(course, comment):
    bring_back(course, send(course)[DEE] | {Q1: "1", "comment_1": comment})
    row = send(course)[DEE]
    assert row["comment_1"] == f"'{comment}"
    bring_back(course, row | {Q1: "0"})
    assert stored(course, DEE) == (0, comment)


def test_a_sheet_carries_nothing_over_from_an_earlier_report_unseen(course):
    with connect(course, write=True) as db:
        book = MarkBook(db, PCA)
        book.put(DEE, "question_1", Mark(1, comment="No figure."))
        book.put(DEE, "question_2", Mark(1, extra_credit=1))
    replace_report(course, DEE)
    typed = send(course)[DEE] | {Q1: "1", "comment_1": "", Q2: "0"}
    assert "earlier work has extra credit" in bring_back(course, typed, code=1)
    assert (stored(course, DEE), stored(course, DEE, 2)[0]) == ((1, ""), None)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (f"Marks of group 2\n\nStudent ID;Q1;Comment 1\n{ADA.upper()};0,5;Très bien\n", "utf-16"),
        ("student number\tQuestion 1\tQ1 comment\n1\t.5\tTrès bien\nTotal\t.5\t\n", "utf-8-sig"),
    ],
)
def test_a_sheet_made_by_hand(course, text, encoding):
    (course.root / "own.csv").write_text(text, encoding=encoding)
    a4_grade(course.root, "marks", "pca", "--import", "own.csv")
    assert stored(course, ADA) == (0.5, "Très bien")


def test_a_sheet_made_by_hand_only_fills_gaps(marked):
    rows = [{"student_id": student, "question_1": "0"} for student in (ADA, CY, DEE)]
    said = bring_back(marked, *rows, code=1)
    assert "the gradebook has 1" in said
    assert "handed in no report" in said
    assert [stored(marked, student)[0] for student in (ADA, CY, DEE)] == [1, None, 0]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({Q1: "5"}, "line 3, question 1: 5 is not between 0 and 1"),
        ({Q1: "1/2"}, "'1/2' is not a number"),
        ({Q1: "1", "student_id": "s7654321"}, "fits no students"),
        ({Q1: "1", "sheet": "ssc-00000000"}, "not one of this course's sheets for pca"),
    ],
)
def test_a_mistake_imports_nothing(course, change, complaint):
    rows = send(course)
    assert complaint in bring_back(course, rows[ADA] | {Q1: "1"}, rows[BOB] | change, code=1)
    assert stored(course, ADA)[0] is None


@settings(
    derandomize=True,
    max_examples=25,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    score=st.floats(0, 1),
    comment=st.text("=+-@'\"\t\r\n ,;é\u0301a1", max_size=12),
    suffix=st.sampled_from([".csv", ".xlsx"]),
)
def test_an_untouched_sheet_changes_nothing(course, score, comment, suffix):
    mark(course, ADA, [score], comment)
    path = course.root / f"untouched{suffix}"
    path.unlink(missing_ok=True)
    write_sheet(course, PCA, path, [1])
    mark(course, ADA, [0.5], "Changed meanwhile.")
    merged = merge_sheet(course, PCA, path)
    assert (merged.scores, merged.comments, merged.conflicts) == (0, 0, [])


def test_a_student_is_never_taken_for_a_row_of_totals(course):
    course.submitted("Sum Yi", "pca").mkdir(parents=True)
    (course.submitted("Sum Yi", "pca") / "notes.txt").write_text("Nothing yet.")
    rows = [{"student_id": name, "Q1": "1"} for name in ("Sum Yi", "Sum of all")]
    assert "Sum Yi, question 1" in bring_back(course, *rows, code=1)


def test_a_score_from_a_sheet_takes_away_the_words_on_an_empty_answer(course):
    mark(course, ADA, [0, 0], NOT_FOUND)
    a4_grade(course.root, "marks", "pca", "--output", "marks.csv")
    row = next(row for row in read_rows(course.root / "marks.csv") if row["student_id"] == ADA)
    (course.root / "back.csv").write_text(
        f"student_id,sheet,question_1,question_2,comment_2\n{ADA},{row['sheet']},1,1,Found it.\n"
    )
    a4_grade(course.root, "marks", "pca", "--import", "back.csv")
    marks = load_marks(course, PCA)[ADA]
    assert [marks[f"question_{number}"].comment for number in (1, 2)] == ["", "Found it."]
