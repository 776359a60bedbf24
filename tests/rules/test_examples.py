"""Each rule of docs/rules.md, on an example whose grade can be worked out by hand."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from grading.rules.facts import (
    Facts,
    File,
    LateRule,
    Mark,
    Policy,
    Ruling,
    Scale,
    Task,
    Term,
    Upload,
)
from grading.rules.grade import Grade, grades

DUE, DAY = datetime(2027, 10, 1, 23, 59, tzinfo=UTC), timedelta(days=1)
NOW, RESIT = DUE + 200 * DAY, (DUE + 60 * DAY, DUE + 80 * DAY)
TASKS = (Task("e", "code", 8), Task("q", "report", 9), Task("bonus", "report", 1, is_bonus=True))
POLICY = Policy("first", TASKS, {"code": 0.4, "report": 0.6}, Scale(), LateRule(), deadline=DUE)
KEYS = count()


def upload(day, code=None, report=None, **facts):
    """A file's digest is the score that it deserves."""
    files = [] if code is None else [File("code", "A4.py", str(code))]
    files += [] if report is None else [File("report", "r.pdf", str(report), is_sure=True)]
    time = DUE + day * DAY
    plain = Upload(f"u{next(KEYS)}", "a", "", tuple(files), "platform", time, time, time)
    return replace(plain, **facts)


def marked(*uploads, late=POLICY.late, policy=POLICY, **more):
    term, facts = Term(replace(policy, late=late)), Facts(uploads, **more)
    works = Grade(term, facts, 0, NOW).works
    reports = [work.content for work in works["report"]]
    marks = {
        "q": [Mark(min(float(each), 9), work=each, points=9) for each in reports],
        "bonus": [Mark(max(float(each) - 9, 0), work=each, points=1) for each in reports],
    }
    scores = {work.key: {"e": float(work.content)} for work in works["code"]}
    return replace(term, scores=scores), replace(facts, marks=marks)


def outcome(*course):
    last = [*grades(course, NOW).values()][-1]
    return last.holds[0].cause if last.value is None else float(last.value)


def grade(*uploads, **facts):
    return outcome(marked(*uploads, **facts))


@settings(derandomize=True, max_examples=300)
@given(code=st.integers(0, 8 * 12), report=st.integers(0, 10 * 8), days=st.integers(0, 12))
def test_the_sum_agrees_with_exact_arithmetic(code, report, days):
    code, report = Fraction(code, 12), Fraction(report, 8)
    exact = max(min(4 * code / 8 + 6 * report / 9, 10) - days, 0)
    stored = round(float(code), 6)  # as the grader stores a third
    assert grade(upload(days, stored, float(report))) == int(exact * 10 + Fraction(1, 2)) / 10


def test_the_deadline_is_the_later_of_the_classs_and_the_extension():
    assert grade(upload(2, 8, 9), extension=DUE + DAY) == 9
    assert grade(upload(-1, 8, 9), extension=DUE - 3 * DAY) == 10


def test_the_best_attempt_counts_and_within_a_day_the_newest():
    assert grade(upload(0, 8, 9), upload(1, 0)) == 10
    assert grade(upload(0, 0, 9), upload(1, 8)) == 9
    assert grade(upload(-0.5, 8, 9), upload(0, 0)) == 6


def test_without_an_order_different_work_is_a_case():
    assert grade(upload(0, 8, 9), upload(0, 0)) == "which is newer"
    assert grade(upload(0, 8, 9, order=(1,)), upload(0, 0, order=(2,))) == 6


@pytest.mark.parametrize(
    ("late", "expected"),
    [
        (LateRule(0, 10), 4.9),  # of 7, and not compounded
        (LateRule(0, 10, limit=20), 5.6),
        (LateRule(1, limit=2.5), 4.5),
        (LateRule(1, slip_days=2), 6),
        (LateRule(1, slip_days=5, fail_after_days=2), 0),  # they move no deadline
    ],
)
def test_the_penalty(late, expected):
    assert grade(upload(3, 8, 4.5), late=late) == expected


def test_a_percentage_is_of_the_capped_grade():
    assert grade(upload(1, 8, 10), late=LateRule(0, 10)) == 9


def test_slip_days_go_to_the_first_deadline_and_only_where_they_help():
    late, second = LateRule(slip_days=3), replace(POLICY, name="second", deadline=DUE + 10 * DAY)
    later = marked(upload(12, 8, 9), late=late, policy=second)
    assert outcome(later, marked(upload(2, 8, 9), late=late)) == 9
    assert outcome(later, marked(upload(0, 8, 9), upload(2, 4), late=late)) == 10
    term, facts = marked(upload(2, 8, 9), late=late)
    assert outcome(later, (term, replace(facts, marks={}))) == "slip days"


def test_an_unknown_time_holds_and_a_second_download_is_no_new_work():
    undated = {"clock": "file", "earliest": None}
    assert grade(upload(3, 8, 9, **undated)) == "no time"
    assert grade(upload(-1, 8, 9, **undated), upload(3, 8, 9, **undated)) == 10
    both = upload(-3, 0, 9, **undated), upload(-2, 8, sender="b"), upload(-1, 0, 9, **undated)
    assert grade(*both) == 10


def test_feedback_shuts_out_only_what_is_late_and_came_after_it():
    sent = [DUE + 1.5 * DAY]
    assert grade(upload(0, 0, 9), upload(2, 8), feedback=sent) == 6
    assert grade(upload(0, 0, 9), upload(1, 8, seen=NOW), feedback=sent) == 9
    assert grade(upload(0, 0, 9), upload(2, 8), feedback=sent, extension=DUE + 2 * DAY) == 10
    assert (
        grade(upload(0, 0, 9), upload(-0.1, 8, commit="c", seen=NOW), upload(-2, 0), feedback=sent)
        == 6
    )


def test_a_resit_takes_the_part_that_gives_the_best_grade():
    assert grade(upload(0, 8, 0), upload(2, 0), upload(70, report=9), resit=RESIT) == 10
    capped = replace(POLICY, resit_cap=6)
    assert grade(upload(81, 8, 9), resit=RESIT, policy=capped, late=LateRule(slip_days=2)) == 5


def test_later_work_reopens_a_ruling_only_if_it_could_beat_it():
    first = upload(0, 4, 0)
    ruling = Ruling(Decimal(7), "", (first.key,))
    assert grade(first, upload(1, report=9), ruling=ruling) == 7
    assert grade(first, upload(1, 8, 9), ruling=ruling) == "ruling"


def test_a_teammates_worse_code_is_a_case():
    assert grade(upload(-1, 8, 9, owners=("a",)), upload(0, 1, owners=("b",))) == "whose code"
    assert grade(upload(-1, 1, 9, owners=("a",)), upload(0, 8, owners=("b",))) == 10


@pytest.mark.parametrize("change", [{"points": 10}, {"work": "another report"}])
def test_a_mark_for_other_points_or_other_work_waits(change):
    term, facts = marked(upload(0, 8, 9))
    marks = facts.marks | {"q": [replace(facts.marks["q"][0], **change)]}
    assert outcome((term, replace(facts, marks=marks))) == "outdated"
