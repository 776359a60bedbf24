"""Who gets which grade, and who gets none."""

import shutil
import zipfile

import pytest

from a4.checks.pca import assignment as PCA
from a4.checks.ssc import assignment as SSC
from grading.gradebook.database import open_gradebook
from tests.collecting.helpers import collect, write
from tests.marking.helpers import (
    ADA,
    ATTACK,
    BOB,
    CY,
    DEE,
    EVE,
    a4_grade,
    exported,
    mark,
    outcome,
    read_rows,
    replace_report,
    report_of,
    set_rules,
)


def edit_grade(course, student, cell, **changes):
    with open_gradebook(course) as gradebook:
        grade = gradebook.find_grade(cell, "pca", "pca", student)
        for name, value in changes.items():
            setattr(grade, name, value)
        gradebook.db.commit()


def test_the_class_gets_its_grades(marked):
    rows = exported(marked)
    assert {student: (row["grade"], row["status"]) for student, row in rows.items()} == {
        ADA: ("10.0", "final"),
        BOB: ("6.5", "final"),
        CY: ("0.0", "missing report"),
        DEE: ("0.0", "missing code"),
        EVE: ("0.0", "missing code and report"),
    }
    wanted = {"code_score": "7", "code_max": "8", "report_score": "4.5", "report_max": "9"}
    wanted |= {"only_num": "0", "mean_impute": "1", "question_2": "0.5"}
    assert wanted.items() <= rows[BOB].items()
    assert rows[BOB]["name"] == f"'=Böb, {ATTACK} van der Berg"


@pytest.mark.parametrize(
    ("student", "scores", "grade"),
    [
        (BOB, [0, 0, 0, 0, 0, 0, 0, 0, 2], "4.8"),  # the last question counts double
        (BOB, [0, 0, 0, 0, 0, 1, 0, 0, 0], "4.2"),  # the bonus counts like any other
        (BOB, [1, 1, 1, 1, 1, 0, 1, 1, 2], "9.5"),  # and is not needed for a full report
        (BOB, [1, 1, 1, 1, 1, 0.5, 1, 1, 2], "9.8"),  # it can make up for the code
        (ADA, [1, 1, 1, 1, 1, 1, 1, 1, 2], "10.0"),  # up to the cap
    ],
)
def test_the_weights_of_the_questions(course, student, scores, grade):
    mark(course, student, scores)
    assert outcome(course, student) == (grade, "final")


def test_an_unmarked_bonus_holds_the_grade_back_but_not_the_scores(course):
    mark(course, BOB, [1, 1, 1, 1, 1, None, 1, 1, 2])
    row = exported(course)[BOB]
    assert (row["grade"], row["code_score"], row["report_score"]) == ("", "7", "9")
    listing = a4_grade(course.root, "export", "pca", "--output", "grades.csv")
    assert (
        "unmarked: Mark question 6, on the page of `a4-grade mark` or, for a question, with "
        f"`a4-grade marks pca`.\n    {BOB}" in listing
    )
    assert "3 of 5 students have a final grade" in listing


def test_a_report_that_weighs_nothing_is_neither_required_nor_waited_for(course):
    set_rules(course, pca="weights = {code = 100, report = 0}")
    grades = [outcome(course, student) for student in (ADA, CY, DEE)]
    assert grades == [("10.0", "final"), ("8.8", "final"), ("0.0", "missing code")]
    said = a4_grade(course.root, "collect", "pca")
    assert "3 complete, 1 missing, 1 no code" in said


def test_code_that_weighs_nothing_is_not_required(marked):
    set_rules(marked, "[weights]\ncode = 0\nreport = 100")
    mark(marked, DEE, [1, 1, 1, 1, 1, 0, 1, 1, 2])
    grades = [outcome(marked, student) for student in (BOB, CY, DEE)]
    assert grades == [("5.0", "final"), ("0.0", "missing report"), ("10.0", "final")]


def test_other_weights_and_another_scale_need_no_regrade(marked):
    set_rules(marked, "[weights]\ncode = 80\nreport = 20\n[scale]\nminimum = 1\ndecimals = 2")
    assert outcome(marked, BOB) == ("8.20", "final")  # 1 + 9 * (0.8 * 7/8 + 0.2 * 1/2)
    assert outcome(marked, CY) == ("1.00", "missing report")


def test_lateness_follows_course_toml(marked):
    mark(marked, ADA, [1] * 8 + [2])  # 10.67 before the cap
    set_rules(marked, deadline="2024-03-29 12:00")
    rows = exported(marked)
    assert (rows[ADA]["grade"], rows[BOB]["grade"], rows[BOB]["days_late"]) == ("8.0", "4.5", "2")
    assert "the platform's clock" in rows[BOB]["notes"]

    extension = f'extensions.{BOB} = "2024-03-31 12:00"'
    set_rules(marked, "[late]\nfail_after_days = 1", extension, deadline="2024-03-29 12:00")
    assert outcome(marked, BOB) == ("6.5", "final")
    assert outcome(marked, ADA) == ("0.0", "too late")


def test_late_by_an_unknown_time_waits_for_the_teacher(course, api):
    with zipfile.ZipFile(course.root / "canvas.zip", "w") as archive:
        name = f"codeonlycy_LATE_5503_880123_A4_{CY}.pdf"
        archive.writestr(name, report_of(course, ADA).read_bytes() + b"\n")
    a4_grade(course.root, "collect", "pca", "canvas.zip")
    assert api.autograde("pca", CY)["success"]
    mark(course, CY, [1] * 8 + [2])
    assert outcome(course, CY) == ("", "late")
    set_rules(course, "late.canvas_deducts = false", f'handed_in.{CY} = "2024-03-31 09:00"')
    assert outcome(course, CY) == ("9.0", "final")


def test_nobody_fails_before_their_own_deadline(marked):
    set_rules(marked, pca=f'extensions.{CY} = "2999-01-01"\nextensions.{EVE} = "2999-01-01"')
    assert [outcome(marked, student)[0] for student in (CY, DEE, EVE)] == ["", "0.0", ""]


def test_without_a_deadline_only_a_part_that_was_left_out_fails(marked):
    set_rules(marked, deadline=None)
    assert outcome(marked, CY) == ("0.0", "missing report")
    assert outcome(marked, EVE) == ("", "missing code and report")


def test_nobody_fails_because_the_reports_are_not_collected_yet(course):
    collect(course, SSC, [write(course.root / "in", {f"{CY}/SSC.py": b"def run_k_means(): 1"})])
    a4_grade(course.root, "export", "ssc", "--output", "ssc.csv")
    row = read_rows(course.root / "ssc.csv")[2]
    assert (row["grade"], row["status"]) == ("", "missing report")
    assert "Nobody's report" in row["notes"]


def test_an_unreachable_repository_is_not_a_fail(marked):
    (marked.root / "more.csv").write_text(f"student_id,repository\n{DEE},{marked.root}/gone.git\n")
    a4_grade(marked.root, "roster", "more.csv")
    a4_grade(marked.root, "collect", "pca")
    assert outcome(marked, DEE) == ("", "not collected")


def test_changed_or_ungraded_work_gets_no_grade_and_no_old_score(marked):
    with (marked.submitted(BOB, "pca") / "A4.py").open("a") as code:
        code.write("# mended\n")
    shutil.copytree(marked.submitted(BOB, "pca"), marked.submitted(EVE, "pca"))
    shutil.rmtree(marked.submitted(ADA, "pca"))
    rows = exported(marked)
    for row in (rows[BOB], rows[EVE]):
        assert (row["status"], row["grade"], row["code_score"]) == ("ungraded", "", "")
    assert rows[ADA]["grade"] == "10.0" and report_of(marked, ADA).is_file()


def test_marks_for_a_replaced_report_wait_for_a_marker(marked):
    replace_report(marked, BOB)
    assert outcome(marked, BOB) == ("", "recheck")
    mark(marked, BOB, [1] * 8 + [2])
    assert outcome(marked, BOB) == ("10.0", "final")


def test_an_override_and_extra_credit_count(marked):
    edit_grade(marked, BOB, "only_num", manual_score=1)
    edit_grade(marked, BOB, "question_9", extra_credit=1.5)
    assert outcome(marked, BOB) == ("8.0", "final")
    edit_grade(marked, BOB, "question_9", manual_score=99)
    assert outcome(marked, BOB) == ("", "recheck")


def test_a_flag_holds_the_grade_back(marked):
    with open_gradebook(marked) as gradebook:
        gradebook.find_submission_notebook("pca", "pca", ADA).flagged = True
        gradebook.db.commit()
    assert outcome(marked, ADA) == ("", "flagged")


def test_nobody_fails_for_a_missing_part_while_work_has_no_owner(marked, tmp_path):
    (stray := tmp_path / "A4_s9999999.pdf").write_bytes(b"%PDF-1.7 a mistyped number")
    [doubt] = collect(marked, PCA, [str(stray)]).unmatched
    rows = exported(marked)
    assert (rows[CY]["grade"], rows[ADA]["grade"]) == ("", "10.0")
    assert doubt in rows[CY]["notes"]
    a4_grade(marked.root, "collect", "pca", "--dismiss", doubt)
    assert outcome(marked, CY) == ("0.0", "missing report")
