"""One self-contained page of feedback for each student."""

from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import UTC, datetime

from grading.course import Course
from grading.files import replace_folder
from grading.gradebook.database import connect
from grading.gradebook.kinds import FEEDBACK
from grading.gradebook.rubric import load_rubric
from grading.gradebook.shown import load_shown
from grading.gradebook.store import FileStore
from grading.ledger.standings import Standing, Standings
from grading.marking.markup import templates


def page_renderer(standings: Standings) -> Callable[[Standing], bytes]:
    assignment = standings.assignment
    template = templates("grading.publishing").get_template("student.html")
    with connect(standings.course) as db:
        items = {q.name: load_rubric(db, assignment.name, q.name) for q in assignment.questions}
    guide = None
    if standings.settings.assignments[assignment.name].release_model_answers:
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
        if course.autograded(each.student.id, name).is_dir()
        if each.facts.uploads and (students is None or each.student.id in students)
    ]
    with connect(course) as db:
        shown, store = load_shown(db, name), FileStore(course.file_store)
    for each in chosen:
        files = store.read(shown[each.student.id].for_exchange)
        folder = course.root / "feedback" / each.student.id / name
        replace_folder(folder, files | {f"{name}.html": render(each)})
    return chosen


def record_feedback(course: Course, assignment: str, students: Collection[str]) -> None:
    """Note that a page has gone out to each of `students`."""
    with connect(course, write=True) as db:
        sent, now = FEEDBACK.load(db, assignment), datetime.now(UTC)
        FEEDBACK.add(db, assignment, {id_: (*sent.get(id_, ()), now) for id_ in students})
