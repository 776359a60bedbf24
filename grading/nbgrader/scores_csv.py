"""`nbgrader export`, with quoted cells and without scores that are out of date."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from nbgrader import api
from nbgrader.plugins import ExportPlugin

from a4kit.assignment import assignments
from a4kit.errors import A4Error
from grading.course import Course
from grading.gradebook.outputs import write_output
from grading.ledger.rebuild import load_standings
from grading.ledger.standings import Standings
from grading.opening import open_course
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
            each.student.id for each in standings.students if each.lead.code and not each.result
        ]
        if ungraded:
            self.log.warning(
                "No %s score until `nbgrader autograde %s` has run for: %s",
                *(name, name, ", ".join(ungraded)),
            )
        for each in standings.students:
            if _is_among((student := each.student).id, self.student):
                handed_in = max((work.timing.time for work in each.lead.works), default=None)
                score = None if student.id in ungraded else each.points
                yield (
                    *(name, _in_utc(each.deadline), _in_utc(handed_in)),
                    *(student.id, student.last_name, student.first_name, student.email),
                    *(score, 0.0, score, each.code_max + each.report_max),
                )


def _in_utc(time: datetime | None) -> datetime | None:
    return time and time.astimezone(UTC).replace(tzinfo=None)


def _is_among(name: str, chosen: list[object]) -> bool:
    return not chosen or name in map(str, chosen)
