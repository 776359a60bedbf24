"""The whole story of one grade, for an appeal."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent

from grading.collecting.ledger import FileStore
from grading.collecting.parts import find_report
from grading.files import replace_folder
from grading.gradebook.database import connect
from grading.gradebook.decisions import EXCUSALS
from grading.gradebook.history import changes_about
from grading.publishing.standings import Standing, Standings
from grading.scoring.evidence import failed_cases


def story(standings: Standings, standing: Standing) -> Iterator[str]:
    student = standing.student
    yield f"{student.name} ({student.id}), {standings.assignment.name}: {standing.outcome}".strip()
    yield from standing.notes
    yield from [f"With {', '.join(standing.partners)}."] * bool(standing.partners)
    for title, lines in {
        "What was handed in": _attempts(standings, standing),
        "Failed cases. Secret ones are the same for the class, so do not pass them on": cases(
            standings, standing
        ),
        "Marks": _marks(standings, standing),
        "History": _history(standings, standing),
        "The sum": _sum(standings.under_rules_of(standing), standing),
    }.items():
        yield f"\n{title}"
        yield indent("\n".join(lines) or "None.", "  ")


def _attempts(standings: Standings, lead: Standing) -> Iterator[str]:
    for number, each in enumerate(lead.rivals, start=1):
        attempt, zone = each.attempt, standings.settings.timezone
        role = ", for the resit" * attempt.is_resit + ", which leads" * (attempt == lead.attempt)
        yield f"Attempt {number}{role}: {each.outcome}"
        if each.deadline:
            yield f"  Deadline: {each.deadline.astimezone(zone):%Y-%m-%d %H:%M %Z}"
        for name, part in {"Code": attempt.code, "Report": attempt.report}.items():
            if part:
                commit = f", commit {part.commit[:10]}" * bool(part.commit)
                time = f"{part.stamp.earliest(zone).astimezone(zone):%Y-%m-%d %H:%M %Z}"
                yield f"  {name} from {part.source}{commit}, {time} ({part.stamp.clock} clock)"
                yield from (f"    {path}: handed_in/{sha}" for path, sha in part.files.items())
        if each.has_folder and not (attempt.code or attempt.report):
            folder = standings.course.submitted(each.student.id, standings.assignment.name)
            report = find_report(folder, standings.assignment)
            files = filter(
                None, (each.result.file if each.result else "", report.name if report else "")
            )
            yield f"  In submitted/: {', '.join(files)}"
        yield from [f"  {each.lateness.explanation}"] * bool(each.lateness.explanation)
        yield from (f"  No {part}." for part in each.missing)


def cases(standings: Standings, standing: Standing, replay: str | None = None) -> Iterator[str]:
    """Runs the code again: no stored result holds a secret."""
    course, assignment, stored = standings.course, standings.assignment, standing.result
    if not replay and not (stored and stored.file and stored.score < stored.max_score):
        return
    command = f"a4-grade explain {assignment.name} {shlex.quote(standing.student.id)}"
    with TemporaryDirectory() as scratch:
        folder = course.submitted(standing.student.id, assignment.name)
        if not standing.is_shown and (code := standing.attempt.code):
            folder, store = Path(scratch, "code"), FileStore(course.file_store)
            replace_folder(folder, {path: store.get(sha) for path, sha in code.files.items()})
        result, lines = failed_cases(course, assignment, folder, command, replay)
    if stored and result.score != stored.score:
        yield f"This run gave {result.score:g} points, and the one that counts {stored.score:g}."
    yield from result.notes
    yield from lines


def _marks(standings: Standings, standing: Standing) -> Iterator[str]:
    assignment = standings.assignment
    excusals = EXCUSALS.read(standings.course, assignment.name).get(standing.student.id, {})
    points = {e.name: e.points for e in assignment.exercises}
    for name, most in (points | {q.name: q.points for q in assignment.questions}).items():
        mark, score = standing.marks[name], standing.scores[name]
        said = [f"{name}: {'no score' if score is None else f'{score:g}'} of {most:g}"]
        if mark.manual is not None and mark.automatic is not None:
            said.append(f"in place of the automatic {mark.automatic:g}")
        if mark.extra_credit:
            said.append(f"with {mark.extra_credit:g} extra credit")
        if name in excusals:
            said.append(f"excused ({excusals[name] or 'no reason given'})")
        yield ", ".join(said)
        yield from [indent(mark.comment, "  ")] * bool(mark.comment)


def _history(standings: Standings, standing: Standing) -> Iterator[str]:
    parts = (part for each in standing.rivals for part in (each.attempt.code, each.attempt.report))
    names = {standing.student.id, *(part.sender for part in parts if part and part.sender)}
    with connect(standings.course) as db:
        changes = changes_about(db, standings.assignment.name, names)
    for time, author, subject, *values in changes:
        before, after = ("nothing" if value is None else value for value in values)
        yield f"{time[:19].replace('T', ' ')} UTC, {author}, {subject}: {before} -> {after}"


def _sum(standings: Standings, standing: Standing) -> Iterator[str]:
    lead = next((each for each in standing.rivals if each.attempt == standing.attempt), standing)
    weights, scale = standings.rules.weights, standings.settings.scale
    if sums := lead.calculation:
        yield from [f"The scale starts at {scale.minimum:g}"] * bool(scale.minimum)
        for name, score, most, weight, earned in (
            ("Code", lead.code_score, standings.code_max, weights.code, sums.code),
            ("Report", lead.report_score, standings.report_max, weights.report, sums.report),
        ):
            if weight:
                yield f"{name}: {score or 0:g} of {most:g} points, {weight:.0%}: {earned:.3f}"
        yield from [f"Capped at {scale.cap:g}"] * sums.capped
        yield from [f"Late: -{sums.penalty:g}"] * bool(sums.penalty)
    yield f"Grade: {lead.outcome}" + f", for {lead.status}" * bool(
        lead.grade is not None and not sums
    )
    if standing.ruling:
        yield f"Ruling: {standing.ruling.grade}. {standing.ruling.reason}"
