from datetime import datetime

from a4.checks.pca import assignment as PCA
from grading.scoring.grader import Grader
from tests.gradebook.helpers import ADA, BOB, CY

RESIT = '[assignments.pca.resit]\nopens = "2023-06-01"\ndeadline = "2023-06-30"\n'
JUNE, A_DAY_LATE = datetime(2023, 6, 20, 12), datetime(2023, 7, 1, 12)


def grades(term):
    return [row["grade"] for row in term.rows().values()]


def test_the_better_grade_counts_and_the_first_marks_stay(ten):
    ten.run("feedback", "pca", "--output", "pages.zip")
    ten.collect(
        ten.upload(0, code=2, report=0, time=JUNE),
        ten.upload(0, "Bob", report=9, time=JUNE),
        ten.upload(0, "Cy", code=8, report=9, time=A_DAY_LATE),
    )
    ten.set_rules(RESIT + "cap = 8")
    assert grades(ten) == ["", "", ""]
    ten.settle()
    assert grades(ten) == ["10.0", "8.0", "7.0"]
    assert not any(b"worth 0" in report for report in ten.marked)
    assert (ten.course.submitted(CY, "pca") / "a4-resit.txt").exists()

    ten.run("times", "pca", "--resit", ten.file("t.csv", f"id,extension\n{CY},2023-07-02"))
    ten.set_rules(RESIT + "cap = 6")
    n_marked = len(ten.marked)
    ten.settle()
    assert grades(ten) == ["10.0", "7.0", "6.0"] and len(ten.marked) == n_marked


def test_only_those_listed_resit_and_a_resit_can_beat_an_earlier_ruling(ten):
    ten.run("rule", "pca", BOB, "7.5", "--reason", "Appeal")
    ten.set_rules(RESIT + f'students = ["{BOB}"]')
    ten.collect(*(ten.upload(0, who, code=8, report=9, time=JUNE) for who in ("Bob", "Cy")))
    assert ten.grade(BOB)[0] == ""
    ten.settle()
    assert grades(ten) == ["10.0", "10.0", "0.0"]
    ten.run("rule", "pca", BOB, "1", "--reason", "Fraud")
    assert ten.grade(BOB)[0] == "1.0"


def test_work_that_was_too_late_can_be_handed_in_again_as_it_is(term):
    term.set_rules(RESIT + "cap = 6")
    files = {"report.pdf": b"%PDF-1.7 worth 9"}
    term.collect(term.upload(20, code=8, files=files))
    term.settle()
    assert term.grade(ADA)[0] == "0.0"
    term.collect(term.upload(0, code=8, files=files, time=JUNE))
    term.settle()
    assert term.grade(ADA)[0] == "6.0"


def test_a_resit_has_fresh_secret_cases(tmp_path):
    grader, exercise = Grader(PCA, b"secret"), PCA.exercises[0]

    def inputs():
        cases = grader.for_code_in(tmp_path).secret_cases(exercise, exercise.checks[0])
        return {case.pickled for case in cases.values()}

    first = inputs()
    (tmp_path / "a4-resit.txt").touch()
    assert first and first.isdisjoint(inputs())
