"""Taking a marker round the class, past the answers that other markers have."""

from collections import Counter
from functools import cache
from itertools import chain
from typing import Any

from msgspec.structs import asdict

from grading.gradebook.claims import Claim, load_claims, set_claims
from grading.gradebook.students import name_of
from grading.marking.desk import Desk, NbgraderSubmission, version
from grading.marking.markup import comment, markdown

_MOST_COMMENTS = 200


def open_answer(desk: Desk, submission: NbgraderSubmission, onward: bool) -> dict[str, Any]:
    """Give the marker this answer, or with `onward` the next one that waits, and all about it."""
    claims = load_claims(desk.db)
    waiting = [each for each in desk.answers if desk.mark(each).score is None]

    @cache
    def claim(each: NbgraderSubmission) -> Claim:
        return claims.get(desk.answer(each), Claim(desk.marker, is_open=False))

    def is_free(each: NbgraderSubmission) -> bool:
        return claim(each).marker == desk.marker

    def after(current: NbgraderSubmission) -> NbgraderSubmission | None:
        """One that is only kept for another marker is taken last."""
        others = [each for each in waiting if each.number > current.number]
        others += [each for each in waiting if each.number < current.number]
        kept = (each for each in others if not claim(each).is_open)
        return next(chain(filter(is_free, others), kept), None)

    if onward:
        submission = after(submission) or submission
    upcoming = after(submission)
    is_taken = not is_free(submission) and claim(submission).is_open
    mine = {} if is_taken else {desk.answer(submission): True}
    if upcoming and is_free(upcoming):
        mine[desk.answer(upcoming)] = False
    if desk.marker:
        set_claims(desk.db, desk.marker, mine)
    return _describe(desk, submission) | {
        "upcoming": upcoming and upcoming.id,
        "left": len(waiting),
        "rival": claim(submission).marker if is_taken else "",
    }


def _describe(desk: Desk, submission: NbgraderSubmission) -> dict[str, Any]:
    ids, student, mark = list(desk.submissions), submission.student, desk.mark(submission)
    team = [each for each in (student, *submission.shown.partners) if each in desk.book.students]
    comments = Counter(filter(None, (desk.mark(each).comment for each in desk.answers)))
    return {
        "id": submission.id,
        "task": desk.task,
        "number": submission.number,
        "total": len(ids),
        "previous": ids[submission.number - 2],
        "next": ids[submission.number % len(ids)],
        "who": [f"{name_of(desk.db, each)} ({each})" for each in team],
        "flag": submission.flag,
        "work": mark.work,
        "is_graded": bool(desk.question) or mark.automatic is not None,
        "mark": asdict(mark),
        "version": version(mark),
        "changed_by": desk.changed_by(submission),
        "rubric": desk.rubric,
        "is_outdated": mark.outdated,
        "has_other_work": any(each.work != mark.work for each in desk.marks_ever(submission)),
        "scores": {name: each.score for name, each in desk.book.students[student].marks.items()},
        "comments": [text for text, _ in comments.most_common(_MOST_COMMENTS)],
        "items": [
            {
                "item": item,
                "text": str(markdown(item.text)),
                "sentence": str(comment(item.sentence)),
            }
            for item in desk.items
        ],
    }
