"""What `nbgrader generate_feedback` does in our courses."""

from nbgrader.converters import BaseConverter

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from grading.course import Course
from grading.nbgrader.takeover import chosen_students


def generate_feedback(converter: BaseConverter, course: Course, assignment: Assignment) -> None:
    """Unlike nbgrader, write every page anew: marks change without any timestamp changing."""
    # Every nbgrader command loads this module, and only this one needs these.
    from grading.ledger.rebuild import load_standings
    from grading.publishing.pages import write_pages

    standings = load_standings(course, assignment)
    chosen = set(chosen_students(converter, (each.student.id for each in standings.students)))
    written = write_pages(standings, chosen)
    if not written:
        raise A4Error(f"Nobody to give feedback to. Run `nbgrader autograde {assignment.name}`.")
    converter.log.info("Wrote %d pages to %s.", len(written), course.root / "feedback")
    if unfinished := sum(each.grade is None for each in written):
        converter.log.warning(
            "%d of them have no final grade yet. `a4-grade export` says why.", unfinished
        )
