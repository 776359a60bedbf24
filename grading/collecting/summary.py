"""The table with which `a4-grade collect` ends."""

from collections import Counter

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from a4kit.assignment import Assignment
from grading.collecting.attempts import ClassAttempts
from grading.collecting.deadlines import Lateness
from grading.collecting.matching import Unmatched
from grading.collecting.parts import find_report
from grading.collecting.receipts import Receipt, load_problems
from grading.collecting.run import Outcome
from grading.course import Course
from grading.settings import load_settings
from grading.terminal import listed, printable

SHOW_ALL_UP_TO = 40  # students; in a larger class, those with nothing to remark are only counted

_STYLES = {"complete": "green", "late": "yellow", "unsettled": "magenta"}


def say(console: Console, text: str, style: str = "") -> None:
    console.print(Text(printable(text), style), soft_wrap=True)


def describe(work: Unmatched) -> str:
    sources = listed(dict.fromkeys(hand_in.source for hand_in in work.hand_ins))
    files = listed(dict.fromkeys(file.path for h in work.hand_ins for file in h.files))
    remarks = [text for h in work.hand_ins for text in h.refusals + h.notes]
    return "\n    ".join(filter(None, [sources, files * (files != sources), work.reason, *remarks]))


def print_summary(
    console: Console, course: Course, assignment: Assignment, outcome: Outcome, everyone: bool
) -> None:
    everything, held = ClassAttempts(course, assignment), load_problems(course, assignment)
    students, roster, receipts = (
        everything.students.known,
        everything.students.roster,
        everything.receipts,
    )
    attempts = {student: everything.of(student) for student in students}
    lateness = {student: each[-1].lateness for student, each in attempts.items()}
    required = load_settings(course.root).assignments[assignment.name].weights.required
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in ("Student", "Name", "Status", "Remarks"):
        table.add_column(heading, overflow="fold", no_wrap=heading in ("Student", "Status"))
    counts: Counter[str] = Counter()
    for id_, student in sorted(students.items()):
        receipt, verdict = receipts.get(id_), lateness[id_]
        status = _status(_parts(course, assignment, id_, receipt), required)
        statuses = (
            [status]
            + ["late"] * (verdict.verdict == "late")
            + ["unsettled"] * (id_ in held or verdict.undecided)
        )
        counts.update(statuses)
        remarks = _remarks(receipt, verdict, outcome.unused.get(id_, []))
        remarks += ["not on the roster"] * (everything.students.is_imported and id_ not in roster)
        if whole := [each for each in attempts[id_][:-1] if each.code and each.report]:
            remarks.append(f"The best of {len(whole) + 1} attempts counts.")
        if everyone or len(students) <= SHOW_ALL_UP_TO or remarks or statuses != ["complete"]:
            if everyone and receipt and receipt.code and receipt.code.commit:
                remarks.append(f"commit {receipt.code.commit[:10]}")
            if everyone and verdict.verdict != "late":
                remarks += filter(None, [verdict.explanation])
            words = (Text(word, _STYLES.get(word, "red")) for word in statuses)
            cells = (Text(printable(text)) for text in (id_, student.name))
            table.add_row(*cells, Text("\n").join(words), Text(printable("\n".join(remarks))))
    if table.rows:
        console.print(table)

    tally = [f"{count} {status}" for status, count in sorted(counts.items())]
    tally += [f"{len(outcome.unmatched)} unmatched"] * bool(outcome.unmatched)
    changed = f"{len(outcome.changed)} changed" if outcome.changed else "Nothing changed"
    say(console, f"{assignment.name}: {', '.join(tally) or 'no students'}. {changed}.", "bold")
    _print_clocks(console, lateness)
    if removed := sorted(everything.students.removed.keys() & receipts.keys()):
        say(console, f"Removed from the class, so their work is not graded: {listed(removed)}.")
    if outcome.unused:
        say(console, f"Files that are not used are kept in unused/{assignment.name}/.")
    _print_cases(console, assignment, outcome)


def _parts(
    course: Course, assignment: Assignment, student: str, receipt: Receipt | None
) -> dict[str, bool]:
    if receipt:
        code, report = bool(receipt.codes), bool(receipt.reports)
    else:  # put straight into submitted/, or nothing at all
        from a4kit.runner.submission import read_submission

        folder = course.submitted(student, assignment.name)
        code = read_submission(folder, assignment) is not None
        report = bool(find_report(folder, assignment))
    return {"code": code, "report": report}


def _status(handed_in: dict[str, bool], required: list[str]) -> str:
    if not any(handed_in.values()):
        return "missing"
    return next((f"no {part}" for part in required if not handed_in[part]), "complete")


def _remarks(receipt: Receipt | None, lateness: Lateness, unused: list[str]) -> list[str]:
    remarks = [lateness.explanation] * (lateness.verdict == "late")
    if receipt:
        remarks += ["the code is the untouched stub"] * any(c.untouched for c in receipt.codes[-1:])
        remarks += dict.fromkeys((*receipt.notes, *receipt.warnings))
    return remarks + [f"not used: {listed(unused)}"] * bool(unused)


def _print_clocks(console: Console, lateness: dict[str, Lateness]) -> None:
    """What holds for many students at once is said once."""
    everyone = sorted(lateness.items())
    if by_date := [s for s, each in everyone if each.verdict == "unverified" and each.handed_in]:
        say(
            console,
            f"On time by the commit date alone, which students control: {listed(by_date)}. "
            "Their work was first seen after the deadline.",
        )
    untimed = {s: each for s, each in everyone if each.verdict == "unknown" and each.undecided}
    for said in dict.fromkeys(each.explanation for each in untimed.values()):
        students = (student for student, each in untimed.items() if each.explanation == said)
        say(console, f"No grade yet for {listed(students)}. {said}", "magenta")


def _print_cases(console: Console, assignment: Assignment, outcome: Outcome) -> None:
    command = f"a4-grade collect {assignment.name}"
    if outcome.problems:
        say(console, "\nNot collected", "bold red")
        for problem in outcome.problems:
            case = f"{problem.ticket}  {problem.student}: " if problem.student else ""
            say(console, f"  {case}{problem.text}")
        say(console, f"Mend it and collect again, or close a case: {command} --dismiss CASE")
    if outcome.unmatched:
        say(console, f"\nUnmatched, and kept in unmatched/{assignment.name}/", "bold red")
        for work in outcome.unmatched:
            say(console, f"  {work.sender.ticket}  {describe(work)}")
        example = outcome.unmatched[0].sender.ticket
        say(console, f"Say whose it is: {command} --assign {example}=STUDENT")
        say(console, f"Or nobody's:     {command} --dismiss {example}")
