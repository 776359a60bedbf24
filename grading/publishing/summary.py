"""Tell the instructor who has a grade, who has none, and why."""

from collections import defaultdict

from grading.gradebook import kinds
from grading.gradebook.database import connect
from grading.ledger.standings import Standings
from grading.terminal import grouped


def summary(standings: Standings) -> list[str]:
    held, failed, noted = [], [], _identical_reports(standings)
    grades = {each.student.id: each.grade for each in standings.students}
    for each in standings.students:
        id_ = each.student.id
        if each.grade is None:
            held.append((id_, f"{each.status}: {each.reason}"))
            continue
        if each.status != "final":
            failed.append((id_, each.status))
        notes = [each.verdict, *each.exceptions, *each.warnings]
        if any(grades.get(partner) not in (None, each.grade) for partner in each.partners):
            notes.append("Someone in their team has another grade.")
        noted += [(id_, note) for note in notes if note]
    lines = [f"{len(grades) - len(held)} of {len(grades)} students have a final grade."]
    if cases := ", ".join(standings.term.unowned):
        command = f"a4-grade collect {standings.assignment.name}"
        lines.append(f"Some work is nobody's yet (case {cases}). See `{command}`.")
    for title, reasons in (
        ("Worth a look before you import", noted),
        (f"The fail grade, {standings.settings.scale.fail:g}", failed),
        ("No grade yet", held),
    ):
        if reasons:
            lines += ["", f"{title}:", *grouped(reasons)]
    return lines


def _identical_reports(standings: Standings) -> list[tuple[str, str]]:
    holders = defaultdict(list)
    for each in standings.students:
        if each.lead.report:
            holders[each.lead.report.content].append(each)
    see = f"See `a4-grade similar {standings.assignment.name}`."
    return [
        (each.student.id, f"Their reports are identical (file {digest[:8]}). {see}")
        for digest, same in holders.items()
        if {each.student.id for each in same[1:]} - set(same[0].partners)
        for each in same
    ]


def record_export(standings: Standings) -> list[str]:
    """Note that these grades went out. Returns how they differ from the last export's."""
    name, now = standings.assignment.name, {s.student.id: s.grade for s in standings.students}
    final = [each for each in standings.students if each.grade is not None]
    with connect(standings.course, write=True) as db:
        last = kinds.EXPORTS.load(db, name)
        kinds.EXPORTS.add(db, name, {each.student.id: each.grade for each in final})
        # From here on the grade rests on this release alone.
        proven = (s for s in final if s.facts.old_grade is not None and not s.is_carried_over)
        kinds.OLD_GRADES.add(db, name, {each.student.id: None for each in proven})
    if not last:
        return []
    changes = []
    for id_ in sorted(last.keys() | now.keys()):
        if last.get(id_) != now.get(id_):
            grade = "no grade" if now.get(id_) is None else now[id_]
            changes.append((id_, f"{last[id_]} -> {grade}" if id_ in last else "new"))
    if not changes:
        return ["", "No grade changed since the last export."]
    return ["", "Changed since the last export:", *grouped(changes)]
