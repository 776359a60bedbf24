"""The whole story of one grade, for an appeal."""

import json
import shlex
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent
from typing import Any

from grading.files import replace_folder
from grading.gradebook import kinds
from grading.gradebook.database import connect
from grading.gradebook.facts import FactKind
from grading.gradebook.store import FileStore
from grading.ledger import wording
from grading.ledger.rebuild import files_to_grade
from grading.ledger.standings import Standing, Standings
from grading.publishing.evidence import failed_cases
from grading.rules.facts import PARTS

_IN_HISTORY: tuple[FactKind[Any], ...] = (
    *(kinds.STUDENTS, kinds.TEAMS, kinds.TIMES, kinds.BOUND_TIMES, kinds.EXTRA_TIME),
    *(kinds.EXCUSALS, kinds.RULINGS, kinds.FLAGS, kinds.FEEDBACK, kinds.EXPORTS, kinds.OWNERS),
    *(kinds.ON_TIME, kinds.ACCEPTED, kinds.COUNTS, kinds.REPAIRS, kinds.MARKS, kinds.OLD_HISTORY),
)
_OF_A_MARK = {
    "manual": "",
    "extra_credit": " extra credit",
    "comment": " comment",
    "items": " items",
}


def story(standings: Standings, standing: Standing) -> Iterator[str]:
    student = standing.student
    yield f"{student.name} ({student.id}), {standings.assignment.name}: {standing.outcome}".strip()
    reasons = (
        wording.word_hold(h, student.id, standing.policy)[1] for h in standing.story.holds[1:]
    )
    yield from dict.fromkeys([*standing.notes, *reasons])
    if standing.partners:
        yield f"With {', '.join(standing.partners)}."
    for title, lines in {
        "What was handed in": uploads(standing),
        "The attempts": _attempts(standing),
        "Failed cases. Secret ones are the same for the class, so do not pass them on": cases(
            standings, standing
        ),
        "Marks": _marks(standing),
        "History": _history(standings, standing),
        "The sum": _sum(standing),
    }.items():
        yield f"\n{title}"
        yield indent("\n".join(lines) or "None.", "  ")


def uploads(standing: Standing) -> Iterator[str]:
    remarks = {t.upload.key: ", for the resit" for t in standing.story.timings if t.is_resit}
    remarks |= {upload.key: ", after the feedback" for upload in standing.story.shut_out}
    for upload in sorted(standing.facts.uploads, key=lambda each: each.latest):
        if upload.files:
            said = wording.describe(upload, standing.policy) + remarks.get(upload.key, "")
            yield f"{wording.ticket(upload)}  {said}"


def _attempts(standing: Standing) -> Iterator[str]:
    policy, slip_days = standing.policy, standing.story.slip_days
    for number, attempt in enumerate(standing.story.attempts, start=1):
        title = f"Attempt {number}, for the resit" if attempt.is_resit else f"Attempt {number}"
        title += ", which leads" if attempt is standing.lead else ""
        yield f"{title}: {'at most ' if attempt.lacking else ''}{attempt.sum(slip_days).grade}"
        if deadline := standing.story.deadlines[attempt.is_resit]:
            yield f"  Deadline: {wording.moment(deadline, policy)}"
        for part, work in zip(PARTS, (attempt.code, attempt.report), strict=True):
            if work:
                upload = work.timing.upload
                commit = f", commit {upload.commit[:10]}" if upload.commit else ""
                yield f"  {part.title()} from {upload.source}{commit}"
                yield from (f"    {path}: handed_in/{sha}" for path, sha in work.files.items())
                if work.timing.basis != "never late":
                    yield f"    {wording.word_timing(work, policy)}"
        yield from (f"  No {part}." for part in attempt.missing)


def cases(standings: Standings, standing: Standing, replay: str | None = None) -> Iterator[str]:
    """Runs the code again: no stored result holds a secret."""
    course, assignment, stored = standings.course, standings.assignment, standing.result
    if not (standing.lead.code and (replay or (stored and stored.score < stored.max_score))):
        return
    command = f"a4-grade explain {assignment.name} {shlex.quote(standing.student.id)}"
    with TemporaryDirectory() as scratch:
        folder, store = Path(scratch, "code"), FileStore(course.file_store)
        replace_folder(folder, store.read(files_to_grade(standing.lead.code, store)))
        result, lines = failed_cases(course, assignment, folder, command, replay)
    if stored and result.score != stored.score:
        yield f"This run gave {result.score:g} points, and the one that counts {stored.score:g}."
    yield from result.notes
    yield from lines


def _marks(standing: Standing) -> Iterator[str]:
    for name, mark in standing.marks.items():
        score = standing.scores[name]
        said = [f"{name}: {'no score' if score is None else f'{score:g}'} of {mark.points:g}"]
        if mark.manual is not None and mark.automatic is not None:
            said.append(f"in place of the automatic {mark.automatic:g}")
        if mark.extra_credit:
            said.append(f"with {mark.extra_credit:g} extra credit")
        if name in standing.excused:
            said.append(f"excused ({standing.excused[name] or 'no reason given'})")
        yield ", ".join(said)
        if mark.comment:
            yield indent(mark.comment, "  ")


def _history(standings: Standings, standing: Standing) -> Iterator[str]:
    names, assignment = {standing.student.id}, standings.assignment.name
    names |= {upload.sender for upload in standing.facts.uploads}
    marks = standing.facts.marks
    items = {f"{task}/{id_}" for task in marks for mark in marks[task] for id_ in mark.items}
    with connect(standings.course) as db:
        places = [(kind, name, names) for kind in _IN_HISTORY for name in ("", assignment)]
        places.append((kinds.ITEMS, assignment, items))
        entries = [(e, kind) for kind, name, keys in places for e in kind.history(db, name, keys)]
    last: dict[tuple[str, str], str | None] = {}
    for entry, kind in sorted(entries, key=lambda pair: pair[0].id):
        before, last[kind.name, entry.key] = last.get((kind.name, entry.key)), entry.content
        for subject, *values in _changes(kind, entry.key, before, entry.content):
            was, now = ("nothing" if value is None else value for value in values)
            time = entry.time[:19].replace("T", " ")
            yield f"{time} UTC, {entry.author}, {subject}: {was} -> {now}"


def _changes(kind: FactKind[Any], key: str, before: str | None, after: str | None) -> list[Any]:
    """Each has its subject, its old value and its new one."""
    old, new = (json.loads(text or "{}") for text in (before, after))
    if kind is kinds.OLD_HISTORY:
        return [new]
    if kind is kinds.ITEMS:
        subject = f"{key.partition('/')[0]}, the points of the item {new.get('text')!r}"
        is_changed = old and new and old["points"] != new["points"]
        return [(subject, old["points"], new["points"])] if is_changed else []
    if kind is kinds.MARKS:
        if old.get("is_summed") and new.get("is_summed") and old.get("items") == new.get("items"):
            old["manual"] = new["manual"]  # it only followed an item, whose change has its own line
        fields = (field for field in _OF_A_MARK if old.get(field) != new.get(field))
        return [(key.split("/")[-1] + _OF_A_MARK[f], old.get(f), new.get(f)) for f in fields]
    return [(f"{kind.name} {key.partition('/')[2]}".strip(), before, after)]


def _sum(standing: Standing) -> Iterator[str]:
    policy, sums = standing.policy, standing.sum
    scores = {"code": standing.code_score, "report": standing.report_score}
    if sums.parts and not standing.lead.lacking:
        if policy.scale.minimum:
            yield f"The scale starts at {policy.scale.minimum:g}"
        for part, earned in sums.parts.items():
            points = f"{scores[part] or 0:g} of {standing.lead.maxima[part]:g} points"
            yield f"{part.title()}: {points}, {policy.weights[part]:.0%}: {earned:.3f}"
        if sums.cap is not None:
            yield f"Capped at {sums.cap:g}"
        if sums.penalty:
            yield f"Late: -{sums.penalty:g}"
    if standing.ruling:
        yield f"Ruling: {standing.ruling.grade}. {standing.ruling.reason}"
    is_fail = standing.grade is not None and standing.status != "final"
    yield f"Grade: {standing.outcome}" + (f", for {standing.status}" if is_fail else "")
