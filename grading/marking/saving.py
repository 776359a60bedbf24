"""What a marker changes. Each change says what they saw, and stops if that is no longer so."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product

from msgspec.structs import replace

from a4kit.errors import A4Error
from grading.gradebook.kinds import ITEMS, MARKS, Item, sender_of
from grading.gradebook.rubric import add_item
from grading.marking.desk import Desk, NbgraderSubmission, version
from grading.rules.facts import Mark


class Conflict(A4Error):
    """The page is behind the gradebook."""


@dataclass(frozen=True)
class Change:
    id: str  # of the submission
    version: str  # of the mark that the marker saw
    work: str  # the digest of the report or the code that they saw
    mark: Mark


@dataclass(frozen=True)
class Move:
    """What a change to an item did to a mark that has it."""

    submission: NbgraderSubmission
    before: Mark
    after: Mark


@dataclass
class Saved:
    marks: list[Mark] = field(default_factory=list)  # as they are stored
    undo: list[Change] = field(default_factory=list)  # the changes that would take them back
    conflicts: list[str] = field(default_factory=list)


def save(desk: Desk, changes: list[Change], rubric: str) -> Saved:
    """`rubric` is the one that the marker saw."""
    if rubric != desk.rubric:
        raise Conflict("The rubric was changed while you marked.")
    return _store_all(desk, changes, is_undo=False)


def undo(desk: Desk, changes: list[Change]) -> Saved:
    return _store_all(desk, changes, is_undo=True)


def _store_all(desk: Desk, changes: list[Change], is_undo: bool) -> Saved:
    """A conflict over one answer does not stop the others."""
    saved = Saved()
    for change in changes:
        submission = desk.submission(change.id)
        before = desk.mark(submission)
        if version(before) != change.version:  # a save that comes again, if it is no conflict
            seen = (m for m in _marks_given(desk, submission) if version(m) == change.version)
            before = next(seen, before)
        try:
            mark = _store(desk, submission, change, is_undo)
        except Conflict as conflict:
            saved.conflicts.append(f"#{submission.number}: {conflict.message}")
        else:
            saved.marks.append(mark)
            saved.undo.append(Change(change.id, version(mark), mark.work, before))
    if saved.conflicts and not saved.marks:
        raise Conflict(" ".join(saved.conflicts))
    return saved


def _store(desk: Desk, submission: NbgraderSubmission, change: Change, is_undo: bool) -> Mark:
    stored = desk.mark(submission)
    if change.work != stored.work:
        raise Conflict("Other work has taken the place of what you marked.")
    if not stored.work:
        raise A4Error("Nothing was handed in for this.")
    if not desk.question and stored.automatic is None:
        raise Conflict(f"Run `nbgrader autograde {desk.assignment.name}` first.")
    mark = _completed(desk, change.mark, stored, is_undo)
    # If the reply to a save was lost, the same save comes again.
    if change.version != version(stored) and mark != stored:
        raise Conflict(f"{desk.changed_by(submission)} changed this mark meanwhile.")
    if set(mark.items) != set(change.mark.items):
        raise Conflict("An item of this mark was removed meanwhile.")
    if is_undo:
        _check_was_given(desk, submission, mark)
    else:
        _check(desk, mark)
    return desk.book.put(submission.student, desk.task, mark)


def _completed(desk: Desk, given: Mark, stored: Mark, is_undo: bool) -> Mark:
    mark = desk.scored(
        replace(given, work=stored.work, points=stored.points, automatic=stored.automatic)
    )
    if is_undo:
        return mark
    # Whoever only rewords the comment does not become the marker of the score.
    is_same = replace(stored, comment=mark.comment, marker="") == mark and stored.score is not None
    return replace(mark, outdated=False, marker=stored.marker if is_same else desk.marker)


def _check(desk: Desk, mark: Mark) -> None:
    for what, value in {"The score": mark.manual, "Extra credit": mark.extra_credit}.items():
        if value is not None and not 0 <= value <= desk.points:
            raise A4Error(f"{what} must be from 0 to {desk.points:g}.")
    is_overruled = not desk.question and (mark.manual is not None or mark.extra_credit)
    if is_overruled and not mark.comment.strip():
        raise A4Error("Give the reason for changing the automatic score.")


def _check_was_given(desk: Desk, submission: NbgraderSubmission, mark: Mark) -> None:
    """An undo brings back a marker's name too, so it must not be able to invent one's mark."""
    if mark not in _marks_given(desk, submission):
        raise A4Error("This answer never had that mark.")


def _marks_given(desk: Desk, submission: NbgraderSubmission) -> Iterator[Mark]:
    """Each that the answer may have shown, in terms of today's work and rubric."""
    now = desk.mark(submission)
    for mark, outdated in product((Mark(), *desk.marks_ever(submission)), (False, True)):
        mark = replace(mark, work=now.work, points=now.points, automatic=now.automatic)
        yield desk.scored(replace(mark, outdated=outdated))


def flag(desk: Desk, submission: NbgraderSubmission, seen: str | None, note: str | None) -> None:
    if submission.flag not in (seen, note):
        now = "taken off" if submission.flag is None else f"set, with the note “{submission.flag}”"
        raise Conflict(f"Meanwhile the flag was {now}. To overrule that, do it again.")
    desk.book.flag(submission.student, note)


def edit_item(desk: Desk, seen: Item | None, item: Item | None) -> list[Move]:
    """Without `seen` this adds `item`, and without `item` it removes `seen`."""
    name = desk.assignment.name
    if not desk.question:
        raise A4Error("An exercise has no rubric.")
    if item and not (item.text.strip() and abs(item.points) <= desk.points):
        raise A4Error(f"An item needs a text, and points from −{desk.points:g} to {desk.points:g}.")
    if seen is None:
        if item and item not in (dataclasses.replace(each, id=0) for each in desk.items):
            add_item(desk.db, name, desk.task, item)
        return []
    now = next((each for each in desk.items if each.id == seen.id), None)
    if now is None:
        raise Conflict("Meanwhile this item was removed.")
    if now != seen:
        raise Conflict(
            f"Meanwhile this item became {now.points:g}, “{now.text}”, for students "
            f"“{now.sentence}”. To overrule that, do it again."
        )
    marked = _marks_with(desk, seen.id)
    if item is None and marked:  # nothing could tell afterwards who had it
        raise A4Error("Some answers have this item. Take it off them first, or give it 0 points.")
    ITEMS.add(
        desk.db, name, {f"{desk.task}/{seen.id}": item and dataclasses.replace(item, id=seen.id)}
    )
    del desk.items
    for each in desk.submissions.values():
        marks = each.shown.marks | {desk.task: desk.scored(desk.mark(each))}
        desk.book.show(each.student, replace(each.shown, marks=marks))
    return [Move(each, before, desk.scored(before)) for each, before in marked]


def _marks_with(desk: Desk, item: int) -> list[tuple[NbgraderSubmission, Mark]]:
    """On any version of anyone's report."""
    holders: dict[str, list[NbgraderSubmission]] = {}
    for each in desk.submissions.values():
        for sender in each.shown.senders[""]:
            holders.setdefault(sender, []).append(each)
    marks = (
        (key, mark)
        for key, mark in MARKS.load(desk.db, desk.assignment.name).items()
        if item in mark.items
    )
    found = {
        (each.number, mark.work): (each, desk.scored(mark))
        for key, mark in marks
        for each in holders.get(sender_of(key), ())
    }
    return [found[key] for key in sorted(found)]
