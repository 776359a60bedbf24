"""The class list, as nbgrader keeps it."""

from collections.abc import Iterable

from grading.course import Course
from grading.gradebook.database import open_gradebook
from grading.students import Student


def enrol(course: Course, students: Iterable[Student]) -> None:
    """Put students in nbgrader's gradebook, in one transaction."""
    from nbgrader import api

    with open_gradebook(course) as gradebook:
        enrolled = {entry.id: entry for entry in gradebook.students}
        for student in students:
            entry = enrolled.get(student.id) or api.Student(id=student.id)
            entry.first_name, entry.last_name = student.first_name, student.last_name
            entry.email = student.email
            gradebook.db.add(entry)
        gradebook.db.commit()
