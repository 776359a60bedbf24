"""Where each question starts in a report, and whether its answer is plainly empty."""

import re
from math import inf
from typing import NamedTuple

from a4kit.assignment import Assignment, Question
from a4kit.report.pdf import ELSEWHERE, NO_ANSWER
from grading.marking.rasterise import Line
from grading.marking.report import DrawnReport
from grading.tables import fold

_NUMBERED = re.compile(r"\s*(?:question|q)\s*(\d{1,3})(?!\d)\s*(.?)", re.IGNORECASE)
_MENTION = re.compile(
    r"\b(?:questions?|answers?|q) ?\d++(?:[^\d(]{1,5}\d++)*|^\d+[a-z]?[.):](?!\d)", re.IGNORECASE
)


class Position(NamedTuple):
    page: int
    down: float  # from 0 to 1


class Gap(NamedTuple):
    page: int
    heading: float  # how far down it is
    remark: float


def find_starts(report: DrawnReport, assignment: Assignment) -> dict[int, Position]:
    """By the question's number: at its bookmark, or else at the line most like its heading."""
    starts: dict[int, Position] = {}
    for title, page, down in report.bookmarks:
        if numbered := _NUMBERED.match(title):
            starts.setdefault(int(numbered[1]), Position(page, down))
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
        if int(numbered[1]) != question.number:
            return 0
        return 1 if numbered[2].islower() else 2
    return 2 if fold(text.lstrip("0123456789.) ")) == fold(question.title) else 0


def find_gap(report: DrawnReport, assignment: Assignment, question: Question) -> Gap | None:
    """What shows that `question` was left unanswered, if that is certain.

    Only our own report can tell. There each question starts a page, and a grey remark stands in
    for a missing answer.
    """
    starts = find_starts(report, assignment)
    if not report.is_as_typeset or report.problem or question.number not in starts:
        return None
    start = starts[question.number]
    end = min((at.page for at in starts.values() if at.page > start.page), default=inf)
    gap = None
    for place, line in _lines(report):
        if not start.page <= place.page < end:
            if not line.is_faint and _may_answer(line.text, question):
                return None
        elif line.text == NO_ANSWER and line.is_faint:
            gap = Gap(place.page, start.down if start.page == place.page else 0, place.down)
    return None if any(line.text == ELSEWHERE for _, line in _lines(report)) else gap


def _may_answer(text: str, question: Question) -> bool:
    """Whether a line under another question names this one, as "Questions 2 to 4" or "3)" do."""
    mentions = ([int(n) for n in re.findall(r"\d{1,3}", each)] for each in _MENTION.findall(text))
    is_named = any(min(numbers) <= question.number <= max(numbers) for numbers in mentions)
    is_bonus = question.bonus and "bonus" in text.lower()
    return is_named or is_bonus or fold(question.title) == fold(text)


def _lines(report: DrawnReport) -> list[tuple[Position, Line]]:
    return [
        (Position(index, line.top / page.height), line)
        for index, page in enumerate(report.pages)
        for line in page.lines
    ]
