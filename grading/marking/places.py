"""Where each question starts in a report, and whether its answer is plainly empty."""

import re
from typing import NamedTuple

from a4kit.assignment import Assignment, Question
from a4kit.report.pdf import ELSEWHERE, NO_ANSWER
from grading.marking.report import DrawnReport, Line
from grading.tables import fold

_NUMBERED = re.compile(r"\s*(?:question|q)\s*(\d{1,3})(?!\d)\s*(.?)", re.IGNORECASE)
_FOOTER = 0.93  # of the page's height


class Place(NamedTuple):
    page: int
    down: float  # from 0 to 1


def find_starts(report: DrawnReport, assignment: Assignment) -> dict[int, Place]:
    """By the question's number: at its bookmark, or else at the line most like its heading."""
    starts: dict[int, Place] = {}
    for title, page, down in report.bookmarks:
        if numbered := _NUMBERED.match(title):
            starts.setdefault(int(numbered[1]), Place(page, down))
    for question in assignment.questions:
        if question.number not in starts:
            # Of equals the last wins, since a table of contents comes first.
            ranked = [
                (likeness, line.height // 3, place)
                for place, line in _lines(report)
                if (likeness := _likeness(line.text, question))
            ]
            if ranked:
                starts[question.number] = max(ranked)[-1]
    return starts


def _likeness(text: str, question: Question) -> int:
    """2 for a heading, 1 for a sentence that starts like one, and otherwise 0."""
    if numbered := _NUMBERED.match(text):
        return (int(numbered[1]) == question.number) * (1 if numbered[2].islower() else 2)
    return 2 * (fold(text.lstrip("0123456789.) ")) == fold(question.title))


def find_gap(report: DrawnReport, assignment: Assignment, question: Question) -> Place | None:
    """The place that shows that `question` was left unanswered. In doubt there is none."""
    starts, lines = find_starts(report, assignment), _lines(report)
    start = starts.get(question.number)
    if start is None or report.problem or any(line.text == ELSEWHERE for _, line in lines):
        return None
    end = min((place for place in starts.values() if place > start), default=None)
    # A bookmark may point a little below the top of its heading.
    first, last = (Place(at.page, at.down - 0.01) if at else None for at in (start, end))
    own = [
        (place, line)
        for place, line in lines
        if first and first <= place and (not last or place < last) and place.down < _FOOTER
    ]
    if not own:
        return None
    *earlier, (place, line) = own
    if line.text == NO_ANSWER:  # the heading is larger than an answer, and the prompt smaller
        is_empty = all(abs(each.height - line.height) > 1 for _, each in earlier)
    else:
        is_bare = not earlier and fold(question.heading).startswith(fold(line.text))
        room = 4 * line.height / report.pages[place.page].height  # too little for a picture
        is_empty = is_bare and end is not None and end < (place.page, place.down + room)
    return place if is_empty else None


def _lines(report: DrawnReport) -> list[tuple[Place, Line]]:
    return [
        (Place(index, line.top / page.height), line)
        for index, page in enumerate(report.pages)
        for line in page.lines
    ]
