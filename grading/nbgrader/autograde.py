"""`nbgrader autograde`: grade whoever has no current score, and say what came of it."""

from collections.abc import Mapping

from nbgrader.converters import Autograde

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from grading.collecting.attempts import Attempt, ClassAttempts
from grading.collecting.receipts import INTERRUPTED, is_same, load_problems
from grading.collecting.run import open_collection
from grading.course import Course
from grading.gradebook.database import open_gradebook, retry_while_locked
from grading.gradebook.students import load_class
from grading.nbgrader.batch import PATIENCE, Batch
from grading.nbgrader.setup import prepare_assignment
from grading.nbgrader.summary import summarise
from grading.nbgrader.takeover import chosen_students
from grading.publishing.grades import load_standings
from grading.terminal import printable


def autograde(converter: Autograde, course: Course, assignment: Assignment) -> None:
    if converter.config.Execute.get("enabled") is False:
        raise A4Error("Scores come from running the students' code. Leave out --no-execute.")
    students = chosen_students(converter, course.submitters(assignment.name))
    if not students:
        folder = course.submitted(converter.coursedir.student_id, assignment.name)
        raise A4Error(f"There is no submission in {folder}. Collect the work first.")

    retry_while_locked(lambda: _prepare(course, assignment), converter.log.warning)
    listed = retry_while_locked(lambda: load_class(course), converter.log.warning)
    if removed := [student for student in students if student in listed.removed]:
        converter.log.warning("Removed from the class: %s", printable(", ".join(removed)))
    absent = chosen_students(converter, sorted(listed.roster.keys() - set(students)))
    with Batch(converter, course, assignment, len(students)) as batch:
        for student in () if converter.create_student else set(students) - listed.in_gradebook:
            batch.faults[student] = "no student with this id is in the gradebook"
        _grade_all(batch, [s for s in students if s not in batch.faults and s not in removed])
    summarise(converter.log, batch, absent)

    for student, reason in sorted(batch.faults.items()):
        converter.log.error("%s was not graded: %s", printable(student), printable(reason))
    if batch.faults:
        raise A4Error(
            f"{len(batch.faults)} of {len(students)} submissions got no score. "
            "The next run tries them again."
        )


def _prepare(course: Course, assignment: Assignment) -> None:
    with open_gradebook(course, PATIENCE) as gradebook:
        prepare_assignment(course, gradebook, assignment)


def _grade_all(batch: Batch, students: list[str]) -> None:
    """Grade the folders and all other attempts, and leave each student's leading one in view."""
    course, assignment = batch.course, batch.assignment
    attempts = ClassAttempts(course, assignment)
    problems = load_problems(course, assignment)
    if behind := [
        s for s in students if attempts.needs_rewriting(s) or problems.get(s) == INTERRUPTED
    ]:
        _show(batch, dict.fromkeys(behind))
        attempts = ClassAttempts(course, assignment)
    rivals = {s: attempts.of(s) for s in students if attempts.has_other_attempt(s)}
    batch.grade_folders(students)
    if not rivals:
        return
    batch.grade_versions(
        (student, attempt.code)
        for student, own in rivals.items()
        for attempt in own
        if attempt.code
        and any(not is_same(each.code, attempts.receipts[student].code) for each in own)
    )
    standings = [each for each in load_standings(course, assignment).students if not each.is_shown]
    leading = {each.student.id: each.attempt for each in standings if each.student.id in rivals}
    if leading:
        batch.log.info("Another attempt now leads for: %s", printable(", ".join(leading)))
        _show(batch, leading)
        batch.grade_folders(list(leading))


def _show(batch: Batch, wanted: Mapping[str, Attempt | None]) -> None:
    with open_collection(batch.course, batch.assignment, patience=600) as collection:
        collection.show(wanted)
