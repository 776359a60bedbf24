"""What we add to nbgrader's own tables. docs/autograding.md describes each."""

from collections.abc import Iterator

FORMAT = 2  # of a course folder; SQLite keeps it as the database's user_version

# Each of these tables holds one JSON document for an assignment and a key. See documents.py.
DECISIONS = (  # their changes go into the history
    *("owner", "dismissal", "repair", "feedback"),
    *("ruling", "excusal", "time", "team"),
)
DOCUMENTS = (
    *DECISIONS,
    *("student", "hand_in", "fetch", "participant", "unreachable", "folder"),
    *("receipt", "problem", "extension"),  # collect works these three out from the others
    *("other_score", "other_marks", "sheet", "export", "output", "forgotten"),
)

_TABLES = (
    """TABLE IF NOT EXISTS a4_record (
        submission_id TEXT PRIMARY KEY,  -- of submitted_notebook
        content TEXT NOT NULL,           -- JSON: version, stamp, result
        unlisted_score REAL              -- the score before a change that no run has listed yet
    )""",
    """TRIGGER IF NOT EXISTS a4_forget AFTER DELETE ON submitted_notebook
       BEGIN DELETE FROM a4_record WHERE submission_id = old.id; END""",
    # Students whom nobody entered: they are in nbgrader's table only for their folder's sake.
    "TABLE a4_unlisted (id TEXT PRIMARY KEY)",
    "TABLE a4_removed (id TEXT PRIMARY KEY, first_name TEXT, last_name TEXT, email TEXT)",
    """TRIGGER a4_remove AFTER DELETE ON student BEGIN
        INSERT OR REPLACE INTO a4_removed VALUES (old.id, old.first_name, old.last_name, old.email);
        DELETE FROM a4_unlisted WHERE id = old.id;
    END""",
    "TRIGGER a4_return AFTER INSERT ON student BEGIN DELETE FROM a4_removed WHERE id = new.id; END",
    """TABLE a4_history (
        id INTEGER PRIMARY KEY,
        time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
        author TEXT NOT NULL DEFAULT 'nbgrader',  -- our own commands sign what they change
        assignment TEXT, about TEXT, subject TEXT, before, after
    )""",
    # Without these, every look-up of one student's grades reads the whole class's.
    "INDEX IF NOT EXISTS a4_grade_of ON grade (notebook_id)",
    "INDEX IF NOT EXISTS a4_comment_of ON comment (notebook_id)",
    "INDEX IF NOT EXISTS a4_notebook_of ON submitted_notebook (assignment_id)",
    "INDEX IF NOT EXISTS a4_submission_of ON submitted_assignment (student_id)",
)
# What the marking page adds. A row about a student goes when their grade or submission does.
_MARKING = (
    """TABLE a4_item (
        id INTEGER PRIMARY KEY, assignment TEXT, question TEXT,
        content TEXT  -- JSON; NULL once the item is removed
    )""",
    """TABLE a4_marking (
        grade_id TEXT PRIMARY KEY, marker TEXT, is_summed,
        items TEXT,  -- JSON: ids of a4_item
        reason TEXT  -- for an exercise, on which nbgrader keeps no comment
    )""",
    "TABLE a4_claim (grade_id TEXT PRIMARY KEY, marker TEXT, is_open, until REAL)",
    "TABLE a4_flag (submission_id TEXT PRIMARY KEY, note TEXT)",
    """TRIGGER a4_unmark AFTER DELETE ON grade BEGIN
        DELETE FROM a4_marking WHERE grade_id = old.id;
        DELETE FROM a4_claim WHERE grade_id = old.id;
    END""",
    """TRIGGER a4_unflag AFTER DELETE ON submitted_notebook
       BEGIN DELETE FROM a4_flag WHERE submission_id = old.id; END""",
    # A score set through nbgrader is neither the last marker's nor the sum of their items.
    """TRIGGER a4_overrule AFTER UPDATE ON grade WHEN old.manual_score IS NOT new.manual_score
       BEGIN UPDATE a4_marking SET marker = '', is_summed = 0 WHERE grade_id = new.id; END""",
)
# Submissions with the same `work` are a team's, and have the same marks. See sharing.py.
_PARTNERS = """SELECT other.submission_id FROM a4_shared own
    JOIN a4_shared other ON other.work = own.work AND other.submission_id != own.submission_id"""
_SHARING = (
    """TABLE a4_shared (
        submission_id TEXT, cell_type TEXT, work TEXT NOT NULL,
        PRIMARY KEY (submission_id, cell_type)
    )""",
    "INDEX a4_shared_work ON a4_shared (work)",
    """TRIGGER a4_unshare AFTER DELETE ON submitted_notebook
       BEGIN DELETE FROM a4_shared WHERE submission_id = old.id; END""",
    f"""TRIGGER a4_share_grade AFTER UPDATE OF manual_score, extra_credit, needs_manual_grade
        ON grade BEGIN
        UPDATE grade SET manual_score = new.manual_score, extra_credit = new.extra_credit,
            needs_manual_grade = new.needs_manual_grade
        WHERE cell_id = new.cell_id AND notebook_id IN (
            {_PARTNERS} WHERE own.submission_id = new.notebook_id
            AND own.cell_type = (SELECT cell_type FROM grade_cells WHERE id = new.cell_id));
    END""",
    f"""TRIGGER a4_share_comment AFTER UPDATE OF manual_comment ON comment BEGIN
        UPDATE comment SET manual_comment = new.manual_comment
        WHERE cell_id = new.cell_id AND notebook_id IN (
            {_PARTNERS} WHERE own.submission_id = new.notebook_id AND own.cell_type = 'markdown');
    END""",
    *(
        f"""TRIGGER a4_share_marking_{event} AFTER {event} ON a4_marking BEGIN
            INSERT INTO a4_marking
            SELECT theirs.id, new.marker, new.is_summed, new.items, new.reason
            FROM grade mine JOIN grade theirs ON theirs.cell_id = mine.cell_id
            WHERE mine.id = new.grade_id AND theirs.notebook_id IN (
                {_PARTNERS} WHERE own.submission_id = mine.notebook_id
                AND own.cell_type = (SELECT cell_type FROM grade_cells WHERE id = mine.cell_id))
            ON CONFLICT (grade_id) DO UPDATE SET marker = new.marker, is_summed = new.is_summed,
                items = new.items, reason = new.reason;
        END"""
        for event in ("insert", "update")
    ),
    f"""TRIGGER a4_share_flag AFTER UPDATE OF flagged ON submitted_notebook BEGIN
        UPDATE submitted_notebook SET flagged = new.flagged
        WHERE id IN ({_PARTNERS} WHERE own.submission_id = new.id);
    END""",
)
_WHOSE = """FROM submitted_assignment handed_in
    JOIN assignment ON assignment.id = handed_in.assignment_id
    JOIN submitted_notebook notebook ON notebook.assignment_id = handed_in.id"""


def statements() -> Iterator[str]:
    yield from (f"CREATE {table}" for table in (*_TABLES, *_MARKING, *_SHARING))
    for name in DOCUMENTS:
        yield f"""CREATE TABLE a4_{name} (
            assignment TEXT, key TEXT, content TEXT NOT NULL, PRIMARY KEY (assignment, key)
        )"""


def history_triggers() -> Iterator[str]:
    """Triggers see every change, also one made by Formgrader or by a script."""
    cell = "(SELECT name FROM base_cell WHERE id = ROW.cell_id)"
    for table, column, subject in (
        ("grade", "manual_score", cell),
        ("grade", "extra_credit", f"{cell} || ' extra credit'"),
        ("comment", "manual_comment", f"{cell} || ' comment'"),
    ):
        names = f"assignment.name, student_id, {subject}"
        yield from _logged(table, column, names, f"{_WHOSE} WHERE notebook.id = ROW.notebook_id")
    yield from _logged(
        "grade",
        "needs_manual_grade",
        f"assignment.name, student_id, {cell} || ' to be confirmed'",
        f"{_WHOSE} WHERE notebook.id = ROW.notebook_id AND old.manual_score = new.manual_score",
        events=("UPDATE",),
    )
    names, source = "assignment.name, student_id, 'flag'", f"{_WHOSE} WHERE notebook.id = ROW.id"
    yield from _logged("submitted_notebook", "flagged", names, source, events=("UPDATE",))
    yield from _logged("assignment", "duedate", "ROW.name, '', 'due date'")
    yield from _logged("a4_removed", "id", "'', ROW.id, 'removed'")
    for name in DECISIONS:
        yield from _logged(f"a4_{name}", "content", f"ROW.assignment, ROW.key, '{name}'")
    yield from _marking_triggers()


def _marking_triggers() -> Iterator[str]:
    events = ("INSERT", "UPDATE")
    source = f"""{_WHOSE} JOIN grade ON grade.notebook_id = notebook.id
        JOIN base_cell cell ON cell.id = grade.cell_id WHERE grade.id = ROW.grade_id"""
    for column in ("items", "reason"):
        names = f"assignment.name, student_id, cell.name || ' {column}'"
        yield from _logged("a4_marking", column, names, source, events)
    source = f"{_WHOSE} WHERE notebook.id = ROW.submission_id"
    yield from _logged(
        "a4_flag", "note", "assignment.name, student_id, 'flag note'", source, events
    )
    names = "ROW.assignment, '', ROW.question || ' item ' || ROW.id"
    yield from _logged("a4_item", "content", names, events=events)


def _logged(
    table: str,
    column: str,
    names: str,
    source: str = "",
    events: tuple[str, ...] = ("INSERT", "UPDATE", "DELETE"),
) -> Iterator[str]:
    """`names` gives the history's assignment, about and subject. ROW is the row that changes."""
    for event in events:
        before = "NULL" if event == "INSERT" else f"old.{column}"
        after = "NULL" if event == "DELETE" else f"new.{column}"
        yield f"""CREATE TRIGGER a4_log_{table}_{column}_{event.lower()} AFTER {event} ON {table}
            WHEN {before} IS NOT {after} BEGIN
                INSERT INTO a4_history (assignment, about, subject, before, after)
                SELECT {names}, {before}, {after} {source};
            END""".replace("ROW.", "old." if event == "DELETE" else "new.")
