"""Reading a course's grades and giving marks, as the commands do."""

from msgspec.structs import replace

from grading.gradebook.database import connect
from grading.gradebook.shown import MarkBook
from grading.ledger.rebuild import load_standings


def standings_by_id(course, assignment):
    return {each.student.id: each for each in load_standings(course, assignment).students}


def load_marks(course, assignment):
    """By student and task, of those who have handed something in."""
    everyone = standings_by_id(course, assignment).items()
    return {student: each.marks for student, each in everyone if each.facts.uploads}


def load_results(course, assignment):
    """The current ones, by student."""
    everyone = standings_by_id(course, assignment).items()
    return {student: each.result for student, each in everyone if each.result}


def submission_id(course, assignment, student):
    with connect(course) as db:
        return MarkBook(db, assignment).id_of(student)


def record_marks(course, assignment, marks):
    """Give `{student: {question's number: (score, comment)}}`."""
    load_standings(course, assignment)
    with connect(course, write=True) as db:
        book = MarkBook(db, assignment)
        for student, given in marks.items():
            for number, (score, comment) in given.items():
                typed = {"manual": score, "comment": comment, "is_summed": False, "outdated": False}
                task = f"question_{number}"
                book.put(student, task, replace(book.students[student].marks[task], **typed))
