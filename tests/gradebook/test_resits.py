from datetime import datetime

import pytest

from a4.checks.pca import assignment as PCA
from grading.scoring.grader import Grader
from tests.collecting.helpers import BEFORE, Repo
from tests.gradebook.helpers import ADA, BOB, CY, code, report, work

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
    assert grades(ten) == ["10.0", "", ""]
    ten.settle()
    assert grades(ten) == ["10.0", "8.0", "7.0"]
    assert not any(b"worth 0" in report for report in ten.marked)
    assert (ten.course.submitted(CY, "pca") / "a4-resit.txt").exists()

    ten.run("times", "pca", "--resit", ten.file("t.csv", f"id,extension\n{CY},2023-07-02"))
    ten.set_rules(RESIT + "cap = 6")
    n_marked = len(ten.marked)
    ten.settle()
    assert grades(ten) == ["10.0", "7.0", "6.0"] and len(ten.marked) == n_marked


def test_only_those_listed_resit_and_a_resit_reopens_an_earlier_ruling(ten):
    ten.run("rule", "pca", BOB, "7.5", "--reason", "Appeal")
    ten.set_rules(RESIT + f'students = ["{BOB}"]')
    ten.collect(*(ten.upload(0, who, code=8, report=9, time=JUNE) for who in ("Bob", "Cy")))
    assert ten.grade(BOB)[0] == ""
    ten.settle()
    assert grades(ten) == ["10.0", "", "0.0"]
    assert "-> 10.0" in ten.run("rule", "pca", BOB, "--undo")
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


@pytest.mark.parametrize("collected_before", [True, False])
@pytest.mark.parametrize(("cap", "grade"), [(6, "7.0"), (9, "9.0")])
def test_a_team_resits_in_the_repository_that_it_shares(
    term, time_machine, collected_before, cap, grade
):
    term.run("roster", term.file("r.csv", f"id,repository\n{ADA},repos/owls\n{BOB},repos/owls\n"))
    repo = Repo(term.root.parent / "repos/owls")
    repo.commit({"a4/reduction.py": code(2), "A4.pdf": report(9)}, BEFORE)
    if collected_before:
        time_machine.move_to(datetime(2023, 5, 10))
        term.collect()
        term.settle()
        term.run("feedback", "pca", "--format", "plain", "--output", "pages.zip")
    term.set_rules(RESIT + f"cap = {cap}")
    repo.commit({"a4/reduction.py": code(8)}, "2023-06-20T12:00+02:00")
    time_machine.move_to(datetime(2023, 7, 5))
    term.collect()
    term.settle()
    assert (grades(term), len(term.marked)) == ([grade, grade, "0.0"], 1)


@pytest.mark.parametrize(("is_resit", "grade"), [(True, "6.0"), (False, "10.0")])
def test_first_work_with_no_time_could_be_of_either_sitting(term, time_machine, is_resit, grade):
    term.set_rules(RESIT + "cap = 6")
    time_machine.move_to(JUNE)
    files = {f"{ADA}/{name}": content for name, content in work(8, 9).items()}
    term.collect(term.zip(files, time=(2023, 6, 10, 9, 0, 0)))
    term.settle()
    assert term.grade() == ("", "late")
    assert "before the resit" in term.export()
    if not is_resit:
        term.set_rules(RESIT.replace("06-01", "06-21") + "cap = 6")
    term.collect("--on-time", "all")
    term.settle()
    assert term.grade() == (grade, "final")


def test_a_student_cannot_ask_for_the_resits_cases(term):
    files = {"A4.py": code(8) + b"NAME = 'a4-resit.txt'", "a4-resit.txt": b"x"}
    term.collect(term.upload(0, report=9, files=files))
    assert not (term.course.submitted(ADA, "pca") / "a4-resit.txt").exists()


def test_a_resit_has_fresh_secret_cases(tmp_path):
    grader, exercise = Grader(PCA, b"secret"), PCA.exercises[0]

    def inputs():
        cases = grader.for_code_in(tmp_path).secret_cases(exercise, exercise.checks[0])
        return {case.pickled for case in cases.values()}

    first = inputs()
    (tmp_path / "a4-resit.txt").touch()
    assert first and first.isdisjoint(inputs())
