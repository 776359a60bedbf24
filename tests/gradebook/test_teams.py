import zipfile

import pytest

from a4.checks.pca import assignment as PCA
from grading.gradebook.database import connect, open_gradebook
from grading.gradebook.shown import MarkBook
from grading.rules.facts import Mark
from tests.gradebook.helpers import ADA, BOB, CY, case_in, work
from tests.grades import load_marks, record_marks
from tests.marking.helpers import read_rows

FULL = {q.number: (q.points * (not q.bonus), "Well done.") for q in PCA.questions}


def pair(term, one=ADA, other=BOB, team="Team 1"):
    term.run("roster", term.file("t.csv", f"student_id,team\n{one},{team}\n{other},{team}\n"))


def grades(term):
    return [row["grade"] for row in term.rows().values()]


@pytest.mark.parametrize("sender", ["Ada Voorbeeld", "Team 1", "Team 1 - Bob Berg", "The Owls"])
def test_a_team_is_marked_once_and_each_owner_gets_feedback(term, sender):
    if sender != "The Owls":
        pair(term)
    files = work(8, 9)
    folder = f"41009-7702 - {sender} - May 1, 2023 926 PM"
    said = term.collect(term.zip({f"{folder}/{name}": data for name, data in files.items()}))
    if sender == "The Owls":
        term.collect(*(f"--assign={case_in(said)}={owner}" for owner in (ADA, BOB)))
    term.collect(term.upload(0, "Cy", files=files))  # the same files do not make a team
    term.autograde()
    record_marks(term.course, PCA, {BOB: FULL})
    assert grades(term) == ["10.0", "10.0", ""]
    term.run("feedback", "pca", "--output", "pages.zip")
    pages = zipfile.ZipFile(term.root / "pages.zip")
    assert pages.namelist() == [f"{folder}/A4_feedback_{owner}.html" for owner in (ADA, BOB)]
    assert all(b"Well done." in pages.read(name) for name in pages.namelist())


def test_marks_given_through_nbgrader_or_a_sheet_reach_the_team(term):
    pair(term)
    term.collect(term.upload(0, code=8, report=9))
    term.autograde()
    with open_gradebook(term.course) as book:
        grade = book.find_grade("question_1", "pca", "pca", BOB)
        grade.manual_score, grade.needs_manual_grade = 0.5, False
        book.db.commit()
    assert load_marks(term.course, PCA)[ADA]["question_1"].score == 0.5
    term.run("marks", "pca", "--output", "sheet.csv")
    assert len(read_rows(term.root / "sheet.csv")) == 1
    sheet = term.file("s.csv", f"student_id,question_2,question_3\n{ADA},1,\n{BOB},0,1\n")
    assert "question 2" in term.run("marks", "pca", "--import", sheet, code=1)
    marks = load_marks(term.course, PCA)[ADA]
    assert (marks["question_2"].score, marks["question_3"].score) == (None, 1)


def test_the_rubric_items_reach_the_team(term):
    pair(term)
    term.collect(term.upload(0, code=8, report=9))
    term.autograde()
    for student, score, items in ((ADA, 0.5, (1,)), (BOB, 1, (1, 2))):
        with connect(term.course, write=True) as db:
            MarkBook(db, PCA).put(student, "question_1", Mark(score, items=items))
        marks = [own["question_1"] for own in load_marks(term.course, PCA).values()]
        assert [(mark.score, mark.items) for mark in marks] == [(score, items)] * 2


def test_a_late_joiner_gets_the_marks_and_new_teams_leave_old_grades_alone(term):
    term.collect(term.upload(0, code=8, report=9))
    term.settle()
    pair(term)
    assert term.run("roster").count("Team 1") == 2
    term.collect()
    term.autograde()
    assert grades(term) == ["10.0", "10.0", "0.0"]
    pair(term, ADA, CY, "Team 2")
    assert "--update-teams" in term.collect()
    assert grades(term) == ["10.0", "10.0", "0.0"]


def test_marks_that_differ_when_a_team_forms_go_back_to_a_marker(term):
    files = work(8, 9)
    term.collect(term.upload(-1, files=files), term.upload(0, "Bob", files=files))
    term.autograde()
    record_marks(term.course, PCA, {ADA: FULL, BOB: FULL | {1: (0, "")}})
    pair(term)
    term.collect("--update-teams")
    term.autograde()
    assert term.grade(ADA) == term.grade(BOB) == ("", "recheck")
