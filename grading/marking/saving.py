"""What a marker changes. Each change says what they saw, and stops if that is no longer so."""

from dataclasses import dataclass, replace

from a4kit.errors import A4Error
from grading.gradebook.marks import Mark, version_key
from grading.gradebook.rubric import Item, Move
from grading.gradebook.submissions import Submission, set_flag
from grading.marking.desk import Desk, version


class Conflict(A4Error):
    """The page is behind the gradebook."""


@dataclass(frozen=True)
class Change:
    id: str  # of the submission
    version: str  # of the mark that the marker saw
    work: str  # the digest of the report or the code that they saw
    mark: Mark


def save(desk: Desk, change: Change, is_undo: bool) -> Change:
    """Gives the change that would undo this one."""
    submission = desk.submission(change.id)
    work, stored = desk.present_work(submission), desk.mark(submission)
    if change.work != work:
        raise Conflict("The work was replaced while you marked it.")
    if work != desk.graded_work(submission):
        raise Conflict(f"Run `nbgrader autograde {desk.assignment.name}` first.")
    mark = _completed(desk, change.mark, stored, is_undo)
    # If the reply to a save was lost, the same save comes again.
    if change.version != version(stored) and mark != stored:
        raise Conflict(f"{stored.marker or 'Someone'} changed this mark meanwhile.")
    if not is_undo:
        _check(desk, mark)
    desk.book.put(mark)
    return Change(change.id, version(mark), work, stored)


def _completed(desk: Desk, given: Mark, stored: Mark, is_undo: bool) -> Mark:
    mark = replace(
        given, grade_id=stored.grade_id, automatic=stored.automatic, comment_id=stored.comment_id
    )
    mark = desk.rubric.scored(mark) if desk.question else replace(mark, items=(), is_summed=False)
    if is_undo:
        return mark
    # Whoever only rewords the comment does not become the marker of the score.
    is_same = replace(stored, comment=mark.comment, marker="", needs_marker=True) == mark
    return replace(
        mark,
        needs_marker=mark.manual is None and mark.automatic is None,
        marker=stored.marker if is_same and stored.score is not None else desk.marker,
    )


def _check(desk: Desk, mark: Mark) -> None:
    for what, value in {"The score": mark.manual, "Extra credit": mark.extra_credit}.items():
        if value is not None and not 0 <= value <= desk.points:
            raise A4Error(f"{what} must be from 0 to {desk.points:g}.")
    is_overruled = not desk.question and (mark.manual is not None or mark.extra_credit)
    if is_overruled and not mark.comment.strip():
        raise A4Error("Give the reason for changing the automatic score.")


def flag(desk: Desk, submission: Submission, seen: str | None, note: str | None) -> None:
    if submission.flag not in (seen, note):
        now = "taken off" if submission.flag is None else f"set, with the note “{submission.flag}”"
        raise Conflict(f"Meanwhile the flag was {now}. To overrule that, do it again.")
    set_flag(desk.db, submission.id, note)


def edit_item(desk: Desk, seen: Item | None, item: Item | None) -> list[Move]:
    """Without `seen` this adds `item`, and without `item` it removes `seen`."""
    if item and not (item.text.strip() and abs(item.points) <= desk.points):
        raise A4Error(f"An item needs a text, and points from −{desk.points:g} to {desk.points:g}.")
    if seen is None:
        if item and item not in (replace(each, id=0) for each in desk.rubric.items):
            desk.rubric.add(item)
        return []
    now = next((each for each in desk.rubric.items if each.id == seen.id), None)
    if now is None:
        raise Conflict("Meanwhile this item was removed.")
    if now != seen:
        raise Conflict(
            f"Meanwhile this item became {now.points:g}, “{now.text}”, for students "
            f"“{now.sentence}”. To overrule that, do it again."
        )
    moves = desk.rubric.change(seen.id, item)
    # A report that came back into submitted/ leaves a copy of its marks behind.
    shown = {version_key(each.student, each.report) for each in desk.submissions.values()}
    moves = [move for move in moves if move.set_aside not in shown]
    if item is None and moves:  # nothing could tell afterwards who had it
        raise A4Error("Some answers have this item. Take it off them first, or give it 0 points.")
    return moves
