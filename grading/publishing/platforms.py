"""The grades as a file that Brightspace, Canvas or Moodle imports."""

import codecs
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from a4kit.assignment import assignments
from a4kit.errors import A4Error
from grading.collecting.roster import FIELDS
from grading.gradebook.database import connect
from grading.gradebook.kinds import EXPORTS, PARTICIPANTS
from grading.gradebook.outputs import write_output
from grading.ledger.standings import Standing, Standings
from grading.publishing.columns import GradeColumn, find_grade_column, grade_items
from grading.reading import moodle
from grading.reading.parts import is_item_for
from grading.students import Matcher, Student
from grading.tables import Row, Table, Verbatim, csv_bytes, fold, read_table

# Canvas's "ID" and Moodle's "Identifier" are the platform's own numbers, not the student's.
_OWN_IDS = ("ID", "Identifier")
_STUDENT_IDS = {
    fold(heading) for field in ("number", "username", "email") for heading in FIELDS[field]
} - set(map(fold, _OWN_IDS))


def write_gradebook(
    standings: Standings,
    platform: str,
    path: Path,
    gradebook: Path | None = None,
    column: str | None = None,
    encoding: str | None = None,
    out_of: float | None = None,
) -> list[str]:
    """Fill in the teacher's own export `gradebook`, or else make a file from the roster.

    `out_of` is the maximum of the item in `gradebook`. Returns what the teacher should know before
    importing it.
    """
    students = _with_platform_ids(standings, platform)
    if gradebook is None:
        listed = _from_roster(standings, students, platform, column)
        write_output(standings.course, path, csv_bytes(listed))
        return [f"The grades are out of {standings.settings.scale.maximum:g}, as the item must be."]

    table = read_table(gradebook, [*_STUDENT_IDS, *_OWN_IDS], encoding)
    owners, remarks = _match_rows(table, students, platform)
    target = find_grade_column(table, platform, standings.assignment, column, out_of)
    table, target, stale = _without_stale_columns(table, target, standings, platform)
    by_id = {each.student.id: each for each in standings.students}
    new = _new_hand_ins(table, standings) if platform == "moodle" else set()
    uncollected = {n for n in new & owners.keys() if not by_id[owners[n]].account("moodle")}
    rows = [[*map(Verbatim, table.header)]]
    written: dict[Row, str] = {}
    for row in table.rows:
        cells: tuple[str, ...] | None = row.raw
        if row.line in uncollected:
            remarks.append(
                f"{owners[row.line]} has work on Moodle that was not collected. That row is left "
                "out. Download again, and collect with the worksheet."
            )
            continue
        if row.line in owners:
            cells, remark = _fill(row, by_id[owners[row.line]], target, standings)
            remarks += [f"{owners[row.line]} {remark}"] if remark else []
        if cells:
            rows.append([*map(Verbatim, cells)])
            written |= {row: cells[target.index]} if cells != row.raw else {}
    if absent := sorted(by_id.keys() - owners.values()):
        remarks.append(f"{gradebook.name} has no row for {', '.join(absent)}.")

    # Only Canvas reads semicolons unasked.
    delimiter = ";" if platform == "canvas" and table.delimiter == ";" else ","
    with gradebook.open("rb") as file:
        bom = file.read(3) == codecs.BOM_UTF8
    write_output(standings.course, path, csv_bytes(rows, delimiter, bom))
    pitfalls = _pitfalls(table, platform, target, written)
    return [*table.remarks, _describe(table, target, standings), *stale, *remarks, *pitfalls]


def _without_stale_columns(
    table: Table, target: GradeColumn, standings: Standings, platform: str
) -> tuple[Table, GradeColumn, list[str]]:
    """An old export would undo the grades that have gone out for another assignment since."""
    with connect(standings.course) as db:
        others = [
            a
            for a in assignments().values()
            if a != standings.assignment and EXPORTS.load(db, a.name)
        ]
    items = grade_items(table, platform).items()
    gone = {
        at for at, item in items if at != target.index and any(is_item_for(item, a) for a in others)
    }

    def kept(cells: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(cell for at, cell in enumerate(cells) if at not in gone)

    said = [
        f"The column {table.header[at]!r} is left out, so that its grades stay."
        for at in sorted(gone)
    ]
    rows = tuple(Row(row.line, kept(row.cells), kept(row.raw)) for row in table.rows)
    index = target.index - sum(at < target.index for at in gone)
    return replace(table, header=kept(table.header), rows=rows), replace(target, index=index), said


def _new_hand_ins(table: Table, standings: Standings) -> set[int]:
    """The lines on which Moodle's worksheet shows a hand-in that `collect` has not heard of."""
    is_source = any(sender.platform == "moodle" for sender in standings.senders.values())
    if not (is_source and moodle.modified_columns(table)):
        return set()
    with connect(standings.course) as db:
        collected = PARTICIPANTS.load(db, standings.assignment.name)
    known = {number: row.handed_in for number, row in collected.items()}
    rows = moodle.read_participants(table, ())
    numbers = moodle.participant_numbers(table).items()
    return {line for line, n in numbers if rows[n].handed_in not in (None, known.get(n))}


def _with_platform_ids(standings: Standings, platform: str) -> list[Student]:
    """The class, with the numbers under which the platform's download listed them."""
    students = []
    for each in standings.students:
        # A team's account does not say which member has that number, nor does a group's of one.
        account = None if each.partners or each.student.team else each.account(platform)
        ids = {platform: account[0].user} if account else each.student.platform_ids
        students.append(replace(each.student, platform_ids=ids))
    return students


def _from_roster(
    standings: Standings, students: list[Student], platform: str, column: str | None
) -> list[Sequence[object]]:
    item = column or standings.assignment.stem
    graded = [(s, each.grade) for s, each in zip(students, standings.students, strict=True)]
    if platform == "brightspace":
        header = ["OrgDefinedId", "Username", f"{item} Points Grade", "End-of-Line Indicator"]
        rows = [[s.id, s.username, grade, "#"] for s, grade in graded]
    elif platform == "canvas":
        header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", item]
        rows = [
            [s.name, s.platform_ids.get("canvas"), s.id, s.username, "", grade]
            for s, grade in graded
        ]
    else:
        header = ["ID number", "Username", "Email address", item]
        rows = [[s.id, s.username, s.email, grade] for s, grade in graded]
    # An empty cell could erase a grade that the platform holds.
    final = [row for row, (_, grade) in zip(rows, graded, strict=True) if grade is not None]
    return [header, *final]


def _match_rows(
    table: Table, students: list[Student], platform: str
) -> tuple[dict[int, str], list[str]]:
    """The student on each line. Ids and addresses decide, since names are not unique."""
    matcher = Matcher(students)
    columns = [index for index, heading in enumerate(table.header) if fold(heading) in _STUDENT_IDS]
    own_ids = moodle.participant_numbers(table) if platform == "moodle" else {}
    if platform == "canvas" and (canvas_id := table.column("ID")) is not None:
        own_ids = {row.line: row.cells[canvas_id] for row in table.rows}
    lines: dict[str, int] = {}
    remarks = []
    for row in table.rows:
        own_id = own_ids.get(row.line, "")
        clues = [row.cells[index] for index in columns if row.cells[index]]
        clues += [cell for cell in row.cells if "@" in cell and cell not in clues]
        fits = [matcher.by_platform_id(platform, own_id), *map(matcher.by_id, clues)]
        fitting = [{student.id for student in found} for found in fits if found]
        if len(agreed := set.intersection(*fitting) if fitting else set()) == 1:
            student = agreed.pop()
            if lines.setdefault(student, row.line) != row.line:
                raise A4Error(
                    f"{table.where(row)} and line {lines[student]} are both {student}. Remove one."
                )
        elif fitting:
            named = " and ".join(sorted(set.union(*fitting)))
            remarks.append(f"{table.where(row)} is left as it is: its ids point to {named}.")
        elif clues or own_id:
            who = " ".join(clues) or own_id
            remarks.append(f"{table.where(row)} is left as it is: {who} is not in this course.")
    if not lines:
        raise A4Error(
            f"No row of {table.path.name} has the number, login or e-mail address of a student in "
            f"this course. Is it an export from {platform.title()}?"
        )
    return {line: student for student, line in lines.items()}, remarks


def _fill(
    row: Row, standing: Standing, target: GradeColumn, standings: Standings
) -> tuple[tuple[str, ...] | None, str]:
    """The row to write, if any, and a remark if the platform already held something."""
    held = row.cells[target.index].strip("-")
    if held.upper() == "EX":
        return row.raw, "is excused, and stays so."
    if standing.grade is None:
        if not held:
            return row.raw, ""
        # Keeping the old grade would publish it anew, and an empty cell would erase it.
        return None, f"has no final grade, but {held} on the platform. That row is left out."
    grade, top = standing.grade, standings.settings.scale.maximum
    if target.maximum != top:
        grade = round(grade * Decimal(str(target.maximum)) / Decimal(str(top)), 4).normalize()
    text = f"{grade:f}".replace(".", "," if target.decimal_comma else ".")
    cells = (*row.raw[: target.index], text, *row.raw[target.index + 1 :])
    return cells, f"goes from {held} to {text}." if held and not _same(held, grade) else ""


def _pitfalls(
    table: Table, platform: str, target: GradeColumn, written: dict[Row, str]
) -> Iterator[str]:
    """What a platform leaves out of an import, with no word."""
    grades = [float(text.replace(",", ".")) for text in written.values()]
    if platform == "moodle" and (modified := moodle.modified_columns(table)):
        if any(row.cells[modified[-1]].strip("-") for row in written):
            yield (
                "Moodle may skip students whom it has graded before. At the upload, tick the box "
                "that allows updating records that were modified more recently in Moodle."
            )
        if 0 in grades:
            yield "Some versions of Moodle skip a grade of 0. Look for those in its preview."
    if platform == "brightspace":
        if max(grades, default=0) > target.maximum:
            yield "Brightspace caps grades at the maximum, unless the item has 'Can Exceed' ticked."
        if {"lastname", "firstname", "email"}.intersection(map(fold, table.header)):
            yield "Brightspace advises against importing names and addresses: export without them."


def _same(cell: str, grade: Decimal) -> bool:
    try:
        return Decimal(cell.replace(",", ".")) == grade
    except ArithmeticError:
        return False


def _describe(table: Table, target: GradeColumn, standings: Standings) -> str:
    top = standings.settings.scale.maximum
    said = f"The grades are in the column {table.header[target.index]!r}"
    if target.maximum != top:
        return f"{said}, converted from {top:g} to its {target.maximum:g} points."
    return f"{said}."
