"""Reading what formats 1 and 2 stored. Format 1 kept in hidden files what 2 had in tables."""

import json
from collections import defaultdict
from collections.abc import Container
from pathlib import Path
from typing import Any

from a4kit.errors import A4Error
from grading.course import Course
from grading.gradebook.database import Connection

Old = dict[str, Any]  # a row or a document
Tables = dict[str, list[Old]]
Documents = dict[str, dict[str, Old]]  # by assignment, kind and key

_WHOSE = """submitted_notebook notebook
    JOIN submitted_assignment handed_in ON handed_in.id = notebook.assignment_id
    JOIN assignment ON assignment.id = handed_in.assignment_id"""
_MARKS = f"""SELECT student_id, cell.name, grade.id, auto_score, manual_score, extra_credit,
        needs_manual_grade, max_score, manual_comment FROM {_WHOSE}
    JOIN grade ON grade.notebook_id = notebook.id
    JOIN base_cell cell ON cell.id = grade.cell_id JOIN grade_cells ON grade_cells.id = cell.id
    LEFT JOIN base_cell answer ON answer.name = cell.name AND answer.notebook_id = cell.notebook_id
        AND answer.type = 'SolutionCell'
    LEFT JOIN comment ON comment.cell_id = answer.id AND comment.notebook_id = notebook.id
    WHERE assignment.name = ?"""


def take_tables(db: Connection) -> Tables:
    """The rows of our old tables, which are dropped with their triggers."""
    tables: Tables = defaultdict(list)
    ours = "SELECT type, name FROM sqlite_master WHERE name GLOB 'a4_*' AND type != 'index'"
    for kind, name in sorted(db.execute(ours), reverse=True):
        if kind == "table":
            rows = db.execute(f"SELECT * FROM {name} ORDER BY rowid")
            columns = [column[0] for column in rows.description]
            tables[name.removeprefix("a4_")] += [dict(zip(columns, r, strict=True)) for r in rows]
        db.execute(f"DROP {kind} {name}")
    return tables


def documents_in(tables: Tables, course: Course) -> Documents:
    found: Documents = defaultdict(lambda: defaultdict(dict))
    for kind, rows in tables.items():
        for row in (row for row in rows if row.keys() == {"assignment", "key", "content"}):
            found[row["assignment"]][kind][row["key"]] = json.loads(row["content"])
    if "history" in tables:
        return found
    folder = course.state / "collect"
    found[""]["student"] = _stored(course.state / "roster.json")
    found[""]["owner"] = {key: [id_] for key, id_ in _stored(folder / "decisions.json").items()}
    for path in course.state.glob("sheets/*.json"):
        found[path.stem.rpartition("-")[0]]["sheet"][path.stem] = _stored(path)
    for path in folder.glob("*/ledger.json"):
        ledger = _stored(path)
        for hand_in in ledger["hand_ins"]:
            hand_in["owners"] = [hand_in["student"]] if hand_in["student"] else []
        found[path.parent.name] |= {
            "hand_in": dict(enumerate(ledger["hand_ins"])),
            "dismissal": dict.fromkeys(ledger["dismissed"], True),
            "unreachable": ledger["unreachable"],
            "folder": ledger["written"],
            "repair": ledger["repairs"],
            "fetch": _stored(path.with_name("looks.json")),
            # Format 1 counted everyone's work that has no time as on time, and said so.
            "time": {"*": {"on_time": "9999-01-01T00:00:00Z"}},
        }
    return found


def take_names(db: Connection, roster: Container[str]) -> dict[str, dict[str, str]]:
    """The names in nbgrader's table. Whoever is there only for their folder's sake is dropped."""
    names, columns = {}, ("first_name", "last_name", "email")
    handed_in = {id_ for (id_,) in db.execute("SELECT student_id FROM submitted_assignment")}
    for id_, *values in db.execute(f"SELECT id, {', '.join(columns)} FROM student").fetchall():
        names[id_] = {key: value for key, value in zip(columns, values, strict=True) if value}
        if id_ in handed_in and id_ not in roster and not names[id_]:
            db.execute("DELETE FROM student WHERE id = ?", (id_,))
    return names


def submissions(db: Connection, assignment: str) -> list[tuple[str, str, bool, str | None]]:
    """Each row's student, id, flag and extension."""
    query = f"SELECT student_id, notebook.id, flagged, extension FROM {_WHOSE} WHERE name = ?"
    return db.execute(query, (assignment,)).fetchall()


def marks(db: Connection, assignment: str, markings: list[Old]) -> dict[str, Old]:
    """By student and task, in the shape in which format 2 set marks aside."""
    found: dict[str, Old] = defaultdict(dict)
    by_grade = {row["grade_id"]: row for row in markings}
    for student, task, id_, *values, comment in db.execute(_MARKS, (assignment,)):
        names = "automatic", "manual", "extra_credit", "needs_marker", "points"
        more = by_grade.get(id_, {})
        found[student][task] = dict(zip(names, values, strict=True)) | {
            "comment": comment or more.get("reason") or "",
            "items": json.loads(more.get("items") or "[]"),
            "is_summed": bool(more.get("is_summed")),
            "marker": more.get("marker") or "",
        }
    return found


def _stored(path: Path) -> Old:
    try:
        return json.loads(path.read_bytes())["content"] if path.exists() else {}
    except (ValueError, KeyError) as error:
        raise A4Error(f"{path} is damaged ({error}). Restore it from a backup.") from None
