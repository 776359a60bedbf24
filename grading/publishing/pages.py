"""One self-contained page of feedback for each student."""

from collections.abc import Callable, Collection
from dataclasses import replace

from grading.files import replace_folder
from grading.gradebook.database import connect
from grading.gradebook.rubric import Rubric
from grading.marking.markup import templates
from grading.publishing.standings import Standing, Standings


def page_renderer(standings: Standings) -> Callable[[Standing], bytes]:
    assignment = standings.assignment
    template = templates("grading.publishing").get_template("student.html")
    with connect(standings.course) as db:
        items = {q.name: Rubric(db, assignment, q).items for q in assignment.questions}
    guide = None
    if standings.rules.release_model_answers:
        from grading.authoring.lessons import marking_guide  # takes seconds to import

        guide = {
            name: replace(each, items=tuple(items[name]) or each.items)
            for name, each in marking_guide(assignment).items()
        }
    shared = {
        "standings": standings,
        "exercises": assignment.exercises,
        "guide": guide,
        "items": items,
    }
    return lambda standing: template.render(shared, standing=standing).encode(errors="replace")


def write_pages(standings: Standings, students: Collection[str] | None = None) -> list[Standing]:
    """Write feedback/<student>/<assignment>/ for those of `students` who have been autograded."""
    course, name = standings.course, standings.assignment.name
    render = page_renderer(standings)
    chosen = [
        each
        for each in standings.students
        if each.graded and (students is None or each.student.id in students)
    ]
    for each in chosen:
        # `nbgrader release_feedback` finds its way to the student by these two files.
        graded = course.autograded(each.student.id, name)
        receipts = (graded / "timestamp.txt", graded / "submission_secret.txt")
        files = {path.name: path.read_bytes() for path in receipts if path.is_file()}
        folder = course.root / "feedback" / each.student.id / name
        replace_folder(folder, files | {f"{name}.html": render(each)})
    return chosen
