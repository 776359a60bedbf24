"""`nbgrader export`, with quoted cells and without scores that are out of date."""

from collections.abc import Iterator
from datetime import UTC
from pathlib import Path

from nbgrader import api
from nbgrader.plugins import ExportPlugin

from a4kit.assignment import assignments
from a4kit.errors import A4Error
from grading.collecting.receipts import read_timestamp
from grading.course import Course
from grading.gradebook.outputs import write_output
from grading.opening import open_course
from grading.publishing.grades import load_standings
from grading.publishing.standings import Standings
from grading.tables import csv_bytes

_HEADER = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score"),
)


class ScoresCsv(ExportPlugin):
    """nbgrader's own columns. These are points; `a4-grade export` makes grades of them."""

    def export(self, gradebook: api.Gradebook) -> None:
        target = Path(self.to or "grades.csv")
        try:
            course = open_course(Course(self.parent.coursedir.root))
            chosen = [
                each for name, each in assignments().items() if _is_among(name, self.assignment)
            ]
            rows = [row for each in chosen for row in self._rows(load_standings(course, each))]
            write_output(course, target, csv_bytes([_HEADER, *rows]))
        except A4Error as error:
            self.parent.fail("%s", error.message)
        self.log.info("Exported the points to %s. For grades, use `a4-grade export`.", target)

    def _rows(self, standings: Standings) -> Iterator[tuple[object, ...]]:
        name = standings.assignment.name
        ungraded = [
            e.student.id for e in standings.students if (e.graded or e.has_folder) and not e.result
        ]
        if ungraded:
            self.log.warning(
                "No %s score until `nbgrader autograde %s` has run for: %s",
                *(name, name, ", ".join(ungraded)),
            )
        for each in standings.students:
            student, folder = each.student, standings.course.submitted(each.student.id, name)
            if _is_among(student.id, self.student):
                stamp = read_timestamp(folder) if each.is_shown else None
                times = (
                    each.deadline,
                    stamp.time if stamp and not stamp.is_unreadable else each.lateness.handed_in,
                )
                own = standings.under_rules_of(each)
                most = own.code_max + own.report_max
                score = None if student.id in ungraded else each.points
                yield (
                    *(
                        name,
                        *(time and time.astimezone(UTC).replace(tzinfo=None) for time in times),
                    ),
                    *(student.id, student.last_name, student.first_name, student.email),
                    *(score, 0.0, score, float(most)),
                )


def _is_among(name: str, chosen: list[object]) -> bool:
    return not chosen or name in map(str, chosen)
