"""One task across the class: all its marks, its empty answers, and the marks that an item moved."""

from collections import defaultdict
from statistics import fmean

from grading.gradebook.marks import Mark
from grading.gradebook.rubric import Move
from grading.gradebook.submissions import Submission
from grading.marking.desk import Desk, page_cache, version
from grading.marking.markup import render
from grading.marking.places import find_gap
from grading.marking.report import drawn_before


def class_table(desk: Desk) -> str:
    rows = [(each, desk.mark(each)) for each in desk.answers]
    marked = [mark for _, mark in rows if mark.score is not None]
    by_marker: dict[str, list[Mark]] = defaultdict(list)
    for mark in marked:
        by_marker[mark.marker].append(mark)

    def mean(marks: list[Mark]) -> float | None:
        return fmean(mark.score or 0 for mark in marks) if marks else None

    markers = [
        (name, own, mean(own), mean([mark for mark in marked if mark.marker != name]))
        for name, own in sorted(by_marker.items())
    ]
    items = desk.rubric.items if desk.question else []
    return render(
        "table.html", rows=rows, marked=marked, mean=mean(marked), markers=markers, items=items
    )


def unmarked_answers(desk: Desk) -> dict[Submission, Mark]:
    """Those to which no marker has given anything yet."""
    marks = {each: desk.mark(each) for each in desk.answers}
    return {each: mark for each, mark in marks.items() if mark.manual is None and not mark.comment}


def empty_answers(desk: Desk, unmarked: dict[Submission, Mark]) -> str:
    """Of the reports that have been drawn so far."""
    rows, unread = [], 0
    for each, mark in unmarked.items():
        report = drawn_before(each.report, page_cache(desk.course))
        unread += report is None
        if report and desk.question and (gap := find_gap(report, desk.assignment, desk.question)):
            rows.append((each, version(mark), report.pages[gap.page], gap))
    return render("empty.html", rows=rows, unread=unread)


def moved_marks(desk: Desk, moves: list[Move]) -> str:
    by_student = {each.student: each for each in desk.submissions.values()}
    rows = [(by_student[move.student], move) for move in moves if move.student in by_student]
    return render("moved.html", rows=sorted(rows, key=lambda row: row[0].number)) if rows else ""
