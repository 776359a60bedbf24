"""Bring a course folder from format 1 or 2 to format 3, or give a new one its tables.

The database changes in one transaction, and every move of a file can be repeated. So whatever a
kill interrupts, the next command finishes.
"""

import json
import shutil
from pathlib import Path

from a4kit.assignment import assignments
from a4kit.errors import A4Error
from grading.course import Course
from grading.gradebook import kinds
from grading.gradebook.database import FORMAT, Connection, connect, create_tables, format_of
from grading.gradebook.facts import COURSE_WIDE
from grading.gradebook.shown import MarkBook, Shown, length_of_time
from grading.gradebook.students import enrol
from grading.ledger.intake import bind_times, follow_teams, take_in_folders
from grading.ledger.ledger import Ledger
from grading.ledger.rebuild import locked, rebuild_rows, submitted_contents
from grading.opening import old_decisions, old_formats, old_marks, old_uploads
from grading.opening.old_formats import Old, Tables
from grading.settings import load_settings
from grading.students import Student


def upgrade(course: Course) -> None:
    with connect(course, any_format=True) as db:
        if format_of(db) == 0 and not course.state.is_dir():
            raise A4Error(
                f"The hidden folder .a4 is missing from {course.root}. It holds the times of "
                "hand-in, so copy it from the original. If it is lost, make an empty one, run "
                "`a4-grade init .`, and import the roster and collect all sources again."
            )
    with locked(course):
        with connect(course, write=True, any_format=True) as db:
            if format_of(db) < FORMAT:  # or else another command was quicker
                _move(course.state / "collect/files", course.file_store)
                if _move(course.state / "secret", course.secret_file):
                    course.secret_file.chmod(0o600)
                _convert(course, db)
        for name in ("collect", "sheets"):
            shutil.rmtree(course.state / name, ignore_errors=True)
        (course.state / "roster.json").unlink(missing_ok=True)


def _convert(course: Course, db: Connection) -> None:
    tables = old_formats.take_tables(db)
    documents = old_formats.documents_in(tables, course)
    if lacking := sorted(documents.keys() - {COURSE_WIDE, *assignments()}):
        raise A4Error(
            f"The course has work for {lacking[0]}, which its material lacks. "
            "Bring that back for the upgrade."
        )
    create_tables(db)
    _add_history(db, tables.get("history", []))
    db.author, own = "the upgrade", documents[COURSE_WIDE]
    _add_class(db, own["student"], tables["removed"])
    _add_items(db, tables["item"])
    kinds.FORGOTTEN.add(db, COURSE_WIDE, own["forgotten"])
    kinds.OUTPUTS.add(db, COURSE_WIDE, own["output"])
    for name, assignment in assignments().items():
        owners = {old_uploads.sender_id(key, name): ids for key, ids in own["owner"].items()}
        kinds.OWNERS.add(db, COURSE_WIDE, owners)
        ledger = Ledger(course, db, assignment, load_settings(course.root))
        _convert_assignment(ledger, documents[name], tables)


def _add_history(db: Connection, rows: list[Old]) -> None:
    for row in rows:
        db.author, name, about = row["author"], row["assignment"], row["about"]
        if row["subject"] == "owner":
            about = old_uploads.sender_id(about, name)
        change = row["subject"], row["before"], row["after"]
        kinds.OLD_HISTORY.add(db, name, {f"{about}/{row['id']}": change}, row["time"])


def _add_class(db: Connection, roster: Old, removed: list[Old]) -> None:
    names, gone = old_formats.take_names(db, roster), {}
    for row in removed:
        fields = roster.get(row["id"], {}) | {key: value or "" for key, value in row.items()}
        gone[row["id"]] = Student(**fields, is_removed=True)
    present = (fields | names.get(id_, {}) for id_, fields in roster.items() if id_ not in gone)
    enrol(db, (Student(**fields, is_imported=True) for fields in present))
    kinds.STUDENTS.add(db, COURSE_WIDE, gone)


def _add_items(db: Connection, rows: list[Old]) -> None:
    for row in rows:
        key = f"{row['question']}/{row['id']}"
        fields = json.loads(row["content"] or '{"points": 0, "text": ""}')
        kinds.ITEMS.add(db, row["assignment"], {key: kinds.Item(**fields, id=row["id"])})
        if not row["content"]:  # it had been removed, and its id stays taken
            kinds.ITEMS.add(db, row["assignment"], {key: None})


def _convert_assignment(ledger: Ledger, old: Old, tables: Tables) -> None:
    """`old` has the assignment's documents by kind."""
    rows = old_formats.submissions(ledger.db, ledger.name)
    marks = old_formats.marks(ledger.db, ledger.name, tables["marking"])
    notes = {row["submission_id"]: row["note"] for row in tables["flag"]}
    records = {row["submission_id"]: row["content"] for row in tables["record"]}
    whose = {id_: student for student, id_, *_ in rows}
    graded = {whose[id_]: json.loads(record) for id_, record in records.items() if id_ in whose}

    book = MarkBook(ledger.db, ledger.assignment)
    book.take_in()
    ledger.add(kinds.FLAGS, {s: notes.get(id_) or "" for s, id_, flagged, _ in rows if flagged})
    ledger.add(kinds.EXTRA_TIME, {student: length_of_time(extra) for student, *_, extra in rows})
    old_uploads.add_uploads(ledger, old)
    # With this, what the teacher changed in submitted/ is taken in as it always is.
    found = submitted_contents(ledger.course, ledger.name)
    written = {id_: Shown(own[0], before=own[-1]) for id_, own in old["folder"].items()}
    take_in_folders(ledger, found, written)
    follow_teams(ledger)
    old_decisions.add_decisions(ledger, old, tables.get("history", []))
    bind_times(ledger, may_wait=False)
    old_marks.add_scores(ledger, graded, old["other_score"], found)
    old_marks.add_marks(ledger, marks, old["other_marks"], graded)
    old_marks.add_sheets(ledger, old["sheet"])
    old_marks.add_grades(ledger, old["export"].get("last", {}) if "history" in tables else None)
    for student, *_ in rows:
        book.show(student, Shown())
    rebuild_rows(ledger, book, found)


def _move(old: Path, new: Path) -> bool:
    """Tell whether it is at the new place now."""
    if old.exists():
        if new.exists():
            raise A4Error(f"The course now needs the name {new}. Rename what is there.")
        old.rename(new)
    return new.exists()
