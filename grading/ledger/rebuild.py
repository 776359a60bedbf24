"""Opening the ledger takes in what others changed. Closing it rebuilds what shows the grades."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout
from msgspec.structs import replace

from a4kit.assignment import Assignment, assignments
from a4kit.errors import A4Error
from grading.course import Course
from grading.gradebook import kinds
from grading.gradebook.database import PATIENCE, connect
from grading.gradebook.shown import MarkBook, Shown, load_shown, save_shown
from grading.gradebook.store import FileStore
from grading.gradebook.students import drop_rows, take_in_class
from grading.gradebook.timestamps import EXCHANGE_SECRET, TIMESTAMP
from grading.ledger.folders import Contents, contents_of, write_folder
from grading.ledger.intake import bind_times, follow_teams, take_in_folders
from grading.ledger.ledger import Ledger
from grading.ledger.standings import Standing, Standings
from grading.rules.attempts import Work
from grading.scoring.resit import RESIT_FILE, RESIT_TEXT
from grading.settings import load_settings


@contextmanager
def locked(course: Course, name: str = "ledger", patience: float = 600) -> Iterator[None]:
    """Commands take turns by this lock. A thread may take it again."""
    lock = FileLock(course.state / f"{name}.lock", is_singleton=True)
    try:
        with lock.acquire(patience):
            yield
    except Timeout:
        raise A4Error(
            f"Another `a4-grade` is running in this course, and holds its {name}."
        ) from None
    except OSError as error:
        raise A4Error(f"Stopped: {error}. Mend that and run it again.") from None


def load_standings(course: Course, assignment: Assignment, patience: float = PATIENCE) -> Standings:
    with open_ledger(course, assignment, patience) as ledger:
        pass
    return ledger.standings


@contextmanager
def open_ledger(
    course: Course, assignment: Assignment, patience: float = PATIENCE
) -> Iterator[Ledger]:
    """One transaction. The files follow it, and the next call finishes what a kill interrupts."""
    settings, name = load_settings(course.root), assignment.name
    has_slip_days = settings.assignments[name].late.slip_days > 0
    chosen = assignments() if has_slip_days else {name: assignment}
    with locked(course):
        found = {each: submitted_contents(course, each) for each in chosen}
        with connect(course, write=True, patience=patience) as db:
            take_in_class(db)
            books, ledgers = {}, {}
            for each, declared in chosen.items():
                books[each] = MarkBook(db, declared)
                books[each].take_in()
                ledger = ledgers[each] = Ledger(course, db, declared, settings)
                take_in_folders(ledger, found[each], books[each].students)
                follow_teams(ledger)
                bind_times(ledger, may_wait=each == name)
            ledger = ledgers[name]
            ledger.others = [*ledgers.values()]
            yield ledger
            bind_times(ledger, may_wait=False)
            unfinished = rebuild_rows(ledger, books[name], found[name])
        _write_folders(course, name, unfinished, found[name])
        ledger.standings.changed += unfinished


def submitted_contents(course: Course, assignment: str) -> dict[str, Contents]:
    students = (id_ for id_ in course.submitters(assignment) if id_.isprintable())
    return {id_: contents_of(course.submitted(id_, assignment)) for id_ in students}


def rebuild_rows(ledger: Ledger, book: MarkBook, found: dict[str, Contents]) -> dict[str, Shown]:
    """Write nbgrader's rows. Returns what the folders that are behind must come to hold."""
    store, extra = FileStore(ledger.course.file_store), ledger[kinds.EXTRA_TIME]
    standings = {each.student.id: each for each in ledger.standings.students if each.facts.uploads}
    unfinished = {}
    for id_ in sorted(standings.keys() | book.students.keys() | found.keys()):
        old, present = book.students.get(id_, Shown()), found.get(id_, {})
        new = _shown(standings[id_], old, store) if id_ in standings else Shown()
        readable = {path: digest for path, digest in present.items() if digest}
        is_behind = (readable != new.files and "" not in present) or old.unused != new.unused
        if is_behind or old.before is not None:
            new = unfinished[id_] = replace(
                new, before={p: d for p, d in present.items() if p.isprintable()}
            )
        book.show(id_, replace(new, extra_time=extra.get(id_)))
    return unfinished


def _shown(standing: Standing, old: Shown, store: FileStore) -> Shown:
    lead, uploads = standing.lead, standing.facts.uploads
    counting = [file for timing in standing.story.timings for file in timing.upload.files]
    notebook = next((file for file in reversed(counting) if file.kind == "notebook"), None)
    files = {notebook.path: notebook.digest} if notebook else {}
    files |= lead.report.files if lead.report else {}
    files |= files_to_grade(lead.code, store) if lead.code else {}
    files |= {file.path: file.digest for file in counting if file.path == EXCHANGE_SECRET}
    time = max((work.timing.time for work in lead.works), default=max(u.latest for u in uploads))
    stamp = f"{time:%Y-%m-%d %H:%M:%S.%f} UTC".encode()
    files[TIMESTAMP] = old.digest(TIMESTAMP) if time == old.time else store.put(stamp)

    def senders(work: Work | None) -> tuple[str, ...]:
        having = (
            u for u in uploads if not work or any(f.digest == work.file.digest for f in u.files)
        )
        return tuple(sorted({upload.sender for upload in having}))

    code, report = (work.file.path if work else "" for work in (lead.code, lead.report))
    return Shown(
        files,
        unused=standing.unused,
        time=time,
        is_resit=lead.is_resit,
        code=code,
        report=report,
        notebook=notebook.path if notebook else "",
        score=lead.code.key if lead.code else "",
        senders={"": senders(None), code: senders(lead.code), report: senders(lead.report)},
        marks=standing.marks,
        partners=standing.partners,
        flag=standing.facts.flag,
    )


def files_to_grade(code: Work, store: FileStore) -> Contents:
    """One more file asks for the resit's secret cases. A student's own by that name does not."""
    files = {path: digest for path, digest in code.files.items() if path != RESIT_FILE}
    return files | {RESIT_FILE: store.put(RESIT_TEXT)} if code.timing.is_resit else files


def _write_folders(
    course: Course, name: str, unfinished: dict[str, Shown], found: dict[str, Contents]
) -> None:
    store = FileStore(course.file_store)
    for student, shown in unfinished.items():
        unused = course.root / "unused" / name / student
        write_folder(unused, contents_of(unused), shown.unused, store)
        write_folder(course.submitted(student, name), found.get(student, {}), shown.files, store)
    if unfinished:
        with connect(course, write=True) as db:
            roster, shown_now = take_in_class(db).roster, load_shown(db, name)
            finished = {
                id_: replace(shown_now[id_], before=None) for id_ in unfinished if id_ in shown_now
            }
            save_shown(db, name, finished)
            drop_rows(db, roster)
