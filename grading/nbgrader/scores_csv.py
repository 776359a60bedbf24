"""`nbgrader export`, with quoted cells and without scores that are out of date."""

from collections.abc import Iterator
from pathlib import Path

from nbgrader import api
from nbgrader.plugins import ExportPlugin

from a4kit.assignment import assignments
from a4kit.errors import A4Error
from grading.course import Course
from grading.gradebook.schema import submissions_with_scores
from grading.material import use_built_material
from grading.scoring.staleness import load_results
from grading.tables import write_csv

_HEADER = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score"),
)


class ScoresCsv(ExportPlugin):
    """nbgrader's own columns. These are points; `a4-grade export` makes grades of them."""

    def export(self, gradebook: api.Gradebook) -> None:
        target = Path(self.to or "grades.csv")
        try:
            write_csv(target, [_HEADER, *self._rows(gradebook)])
        except A4Error as error:
            self.parent.fail("%s", error.message)
        self.log.info("Exported the points to %s. For grades, use `a4-grade export`.", target)

    def _rows(self, gradebook: api.Gradebook) -> Iterator[tuple[object, ...]]:
        course = Course(self.parent.coursedir.root)
        use_built_material(course.material)
        students = [s for s in gradebook.students if _is_among(s.id, self.student)]
        for assignment in gradebook.assignments:
            name = assignment.name
            if name not in assignments() or not _is_among(name, self.assignment):
                continue
            records, handed_in = load_results(course, assignments()[name]), course.submitters(name)
            current = {student for student, record in records.items() if record.current}
            ungraded = {*records, *handed_in} - current
            if ungraded:
                self.log.warning(
                    "No %s score until `nbgrader autograde %s` has run for: %s",
                    *(name, name, ", ".join(sorted(ungraded))),
                )
            found = submissions_with_scores(gradebook, assignment)
            for student in students:
                submission = found.get(student.id)
                score = None if student.id in ungraded else submission.score if submission else 0.0
                yield (
                    *(name, assignment.duedate, submission and submission.timestamp),
                    *(student.id, student.last_name, student.first_name, student.email),
                    *(score, 0.0, score, assignment.max_score),
                )


def _is_among(name: str, chosen: list[object]) -> bool:
    return not chosen or name in map(str, chosen)
