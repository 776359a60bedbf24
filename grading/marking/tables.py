"""One task across the class: all its marks, its empty answers, and the marks that an item moved."""

from collections import defaultdict
from statistics import fmean

from grading.marking.desk import Desk, NbgraderSubmission, page_cache, version
from grading.marking.markup import render
from grading.marking.places import find_gap
from grading.marking.report import drawn_before
from grading.rules.facts import Mark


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
    return render(
        "table.html", rows=rows, marked=marked, mean=mean(marked), markers=markers, items=desk.items
    )


def unmarked_answers(desk: Desk) -> dict[NbgraderSubmission, Mark]:
    """Those to which no marker has given anything yet."""
    marks = {each: desk.mark(each) for each in desk.answers}
    return {each: mark for each, mark in marks.items() if mark.manual is None and not mark.comment}


def empty_answers(desk: Desk, unmarked: dict[NbgraderSubmission, Mark]) -> str:
    """Of the reports that have been drawn so far."""
    rows, unread = [], 0
    for each, mark in unmarked.items():
        report = drawn_before(each.report, page_cache(desk.course))
        unread += report is None
        if report and desk.question and (gap := find_gap(report, desk.assignment, desk.question)):
            rows.append((each, version(mark), report.pages[gap.page], gap))
    return render("empty.html", rows=rows, unread=unread)
