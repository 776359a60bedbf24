"""Tell the instructor who has a grade, who has none, and why."""

from collections import defaultdict
from collections.abc import Iterable

from grading.collecting.deadlines import Lateness
from grading.gradebook.database import connect
from grading.gradebook.decisions import EXPORTS
from grading.gradebook.scores import report_digests
from grading.publishing.standings import Standings


def grouped(reasons: Iterable[tuple[str, str]]) -> list[str]:
    """Indented lines that give each reason once, above the students whom it concerns."""
    students = defaultdict(list)
    for student, reason in reasons:
        students[reason].append(student)
    return [
        line
        for reason in sorted(students)
        for line in (f"  {reason}", f"    {', '.join(students[reason])}")
    ]


def summary(standings: Standings) -> list[str]:
    held, failed, noted = [], [], []
    for each in standings.students:
        if each.grade is None:
            held.append((each.student.id, f"{each.status}: {each.reason}"))
            continue
        if not (each.calculation or each.ruling):
            failed.append((each.student.id, each.status))
        noted += [
            (each.student.id, note)
            for note in (
                *_timing(each.lateness),
                *each.exceptions,
                *each.warnings,
                *each.code_notes,
            )
        ]

    grades = {each.student.id: each.grade for each in standings.students}
    noted += [
        (each.student.id, "Someone in their team has another grade.")
        for each in standings.students
        if len({grades.get(id_) for id_ in (each.student.id, *each.partners)} - {None}) > 1
    ]
    noted += _identical_reports(standings)
    total = len(standings.students)
    lines = [f"{total - len(held)} of {total} students have a final grade."]
    if standings.unmatched:
        command = f"a4-grade collect {standings.assignment.name}"
        lines.append(f"Some work is nobody's yet (case {standings.unmatched}). See `{command}`.")
    for title, reasons in (
        ("Worth a look before you import", noted),
        (f"The fail grade, {standings.settings.scale.fail:g}", failed),
        ("No grade yet", held),
    ):
        if reasons:
            lines += ["", f"{title}:", *grouped(reasons)]
    return lines


def _identical_reports(standings: Standings) -> list[tuple[str, str]]:
    digests, holders = report_digests(standings.course, standings.assignment), defaultdict(list)
    for each in standings.students:
        if digest := digests.get(each.student.id):
            holders[digest].append(each)
    see = f"See `a4-grade similar {standings.assignment.name}`."
    return [
        (each.student.id, f"Their reports are identical (file {digest[:8]}). {see}")
        for digest, same in holders.items()
        if {each.student.id for each in same[1:]} - set(same[0].partners)
        for each in same
    ]


def changes_since_last_export(standings: Standings) -> list[str]:
    """Also makes this export the last one."""
    name = standings.assignment.name
    now = {
        each.student.id: str(each.grade) for each in standings.students if each.grade is not None
    }
    with connect(standings.course, write=True) as db:
        last = EXPORTS.load(db, name).get("last")
        EXPORTS.put(db, name, {"last": now})
    if last is None:
        return []
    changes = [
        (id_, f"{last[id_]} -> {now.get(id_, 'no grade')}" if id_ in last else "new")
        for id_ in sorted(last.keys() | now.keys())
        if last.get(id_) != now.get(id_)
    ]
    title = (
        "Changed since the last export:" if changes else "No grade changed since the last export."
    )
    return ["", title, *grouped(changes)]


def _timing(lateness: Lateness) -> list[str]:
    """A note on lateness. It leaves the time out, so that students can be grouped by it."""
    days = f"{lateness.days} day{'s' * (lateness.days != 1)}"
    return {
        "on time": [],
        "unverified": [f"On time by {lateness.clock} alone."],
        "unknown": [],  # it is held, unless lateness costs nothing,
        "late": [f"{days if lateness.days else 'Marked as'} late by {lateness.clock}."],
    }[lateness.verdict]
