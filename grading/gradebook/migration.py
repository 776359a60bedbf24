"""Bring a course folder from format 1, which kept much in hidden files, to format 2.

The database changes in one transaction, and every move of a file can be repeated. So whatever a
kill interrupts, the next command finishes.
"""

import json
import shutil
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from a4kit.errors import A4Error
from grading.course import Course
from grading.gradebook import layout
from grading.gradebook.database import Connection, connect_to_any_format, format_of
from grading.gradebook.decisions import VOUCHED
from grading.gradebook.documents import COURSE_WIDE, Documents
from grading.gradebook.scores import StoredScore
from grading.gradebook.students import enrol
from grading.students import Student

# Given the score and the CPU limit that it was graded with, gives the score to store.
CarryOver = Callable[[StoredScore, float], StoredScore]


def migrate(course: Course, carry_over: CarryOver) -> None:
    """Also gives a new gradebook our tables. In format 2 it does nothing."""
    with connect_to_any_format(course, write=False) as db:
        is_old = format_of(db) < layout.FORMAT
    try:
        if is_old:
            _convert(course, carry_over)
        if not (course.state / "collect/files").exists():
            for name in ("collect", "sheets"):
                shutil.rmtree(course.state / name, ignore_errors=True)
            if (course.state / "roster.json").exists():
                (course.state / "roster.json").unlink()
    except OSError as error:
        raise A4Error(f"Cannot upgrade the course: {error}. Mend that, and try again.") from None


def _convert(course: Course, carry_over: CarryOver) -> None:
    with connect_to_any_format(course, write=True) as db:
        if format_of(db) == layout.FORMAT:  # another command was quicker
            return
        if not course.state.is_dir():
            raise A4Error(
                f"The hidden folder .a4 is missing from {course.root}. It holds the times of "
                "hand-in, so copy it from the original. If it is lost, make an empty one, run "
                "`a4-grade init .`, and import the roster and collect all sources again."
            )
        for statement in layout.statements():
            db.execute(statement)
        _take_roster(db, _stored(course.state / "roster.json"))
        _take_collected(db, course.state / "collect")
        for path in sorted(course.state.glob("sheets/*.json")):
            _put(db, "sheet", path.stem.rpartition("-")[0], {path.stem: _stored(path)})
        _move(course.state / "collect/files", course.file_store)
        if _move(course.state / "secret", course.secret_file):
            course.secret_file.chmod(0o600)
        if course.secret_file.exists():
            _take_scores(db, carry_over)
        for statement in (*layout.history_triggers(), f"PRAGMA user_version = {layout.FORMAT}"):
            db.execute(statement)


def _take_roster(db: Connection, roster: dict[str, Any]) -> None:
    """Where a name was corrected through nbgrader, that one stays."""
    db.execute("INSERT INTO a4_unlisted SELECT DISTINCT student_id FROM submitted_assignment")
    for id_, *names in db.execute("SELECT id, first_name, last_name, email FROM student"):
        entered = zip(("first_name", "last_name", "email"), names, strict=True)
        roster.get(id_, {}).update({key: value for key, value in entered if value is not None})
    enrol(db, (Student(**fields) for fields in roster.values()))


def _take_collected(db: Connection, folder: Path) -> None:
    decisions = _stored(folder / "decisions.json")
    _put(db, "owner", COURSE_WIDE, {sender: [student] for sender, student in decisions.items()})
    for path in folder.glob("*/ledger.json"):
        ledger, own = _stored(path), path.parent
        for hand_in in ledger["hand_ins"]:
            hand_in["owners"] = [student] if (student := hand_in.pop("student")) else []
        for name, documents in {
            "hand_in": {str(number): each for number, each in enumerate(ledger["hand_ins"])},
            "dismissal": dict.fromkeys(ledger["dismissed"], True),
            "unreachable": ledger["unreachable"],
            "folder": ledger["written"],
            "repair": ledger["repairs"],
            "fetch": _stored(own / "looks.json"),
            "receipt": _stored(own / "receipts.json"),
            "problem": _stored(own / "problems.json"),
            # Format 1 counted everyone's work that has no time as on time, and said so.
            "time": {"*": {VOUCHED: datetime.now(UTC)}},
        }.items():
            _put(db, name, own.name, documents)


def _take_scores(db: Connection, carry_over: CarryOver) -> None:
    """Only the old code could work out its own digest, so the newest score stands for it."""
    rows = db.execute("SELECT submission_id, content FROM a4_record ORDER BY rowid").fetchall()
    scores = {submission: StoredScore.loads(content) for submission, content in rows}
    newest = {score.result.assignment: score.stamp.checks for score in scores.values()}
    for submission, score in scores.items():
        if score.stamp.checks == newest[score.result.assignment]:
            content = carry_over(score, float(score.stamp.checks.partition(":")[2])).dumps()
            update = "UPDATE a4_record SET content = ? WHERE submission_id = ?"
            db.execute(update, (content, submission))


def _stored(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_bytes())["content"] if path.exists() else {}
    except (ValueError, KeyError) as error:
        raise A4Error(f"{path} is damaged ({error}). Restore it from a backup.") from None


def _put(db: Connection, name: str, assignment: str, documents: dict[str, Any]) -> None:
    Documents(name, object).put(db, assignment, documents)


def _move(old: Path, new: Path) -> bool:
    """Tell whether it is at the new place now."""
    if old.exists():
        if new.exists():
            raise A4Error(f"The course now needs the name {new}. Rename what is there.")
        old.rename(new)
    return new.exists()
