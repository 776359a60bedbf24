from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from a4.checks.pca import assignment as PCA
from a4kit.errors import A4Error
from grading.ledger.wording import clock
from tests.collecting.helpers import (
    code,
    collect,
    configure,
    entry,
    newest,
    pdf,
    standing,
    write,
)

MOODLE = {"Ada Voorbeeld_3301_assignsubmission_file/A4.py": code(1)}


@pytest.mark.parametrize(
    ("deadline", "when", "days"),
    [
        ("2023-03-26 23:59", "Mar 26, 2023 1158 PM", 0),  # the clocks went forward that night
        ("2023-03-26 23:59", "Mar 27, 2023 1201 AM", 1),
        ("2023-03-25 23:59", "Mar 27, 2023 1201 AM", 2),  # only 23 hours and 2 minutes later
        ("2023-10-29 23:59", "Oct 29, 2023 1158 PM", 0),  # and back
        ("2023-10-29 23:59", "Oct 30, 2023 1201 AM", 1),
        ("2023-10-28 23:59", "Oct 29, 2023 1158 PM", 1),  # almost 25 hours later
    ],
)
def test_around_midnight_when_the_clocks_change(course, download, deadline, when, days):
    collect(course, PCA, [download({f"{entry(when=when)}/A4.py": code(1)})])
    configure(course, deadline=deadline)  # the zone is set only now
    assert (newest(course).days, clock(newest(course))) == (days, "the platform's clock")


@pytest.mark.parametrize(
    ("timestamp", "days"),
    [
        ("2023-05-01 21:59:59.9 UTC", 0),
        ("2023-05-01 22:00:00 UTC", 1),
        ("2023-05-01 23:58:00 CET", 0),
    ],
)
def test_in_submitted_timestamp_txt_decides(course, timestamp, days):
    configure(course)
    write(
        course.submitted("s1234567", "pca"), {"A4.py": code(1), "timestamp.txt": timestamp.encode()}
    )
    assert (newest(course).days, clock(newest(course))) == (days, "timestamp.txt")


@pytest.mark.parametrize(
    ("extra", "penalty", "fails"),
    [
        ("", 2, False),
        ('extensions.1234567 = "2023-05-02 23:59"', 1, False),
        ("late.limit = 1.5", 1.5, False),
        ("late.percent_per_day = 15", 3, False),
        ("late.percent_per_day = 15\n[late]\nlimit = 1", 3, False),
        ("[late]\npercent_per_day = 15\nlimit = 20", 2, False),
        ("[late]\npoints_per_day = 0.5\ngrace_minutes = 10", 0.5, False),
        ("[late]\nfail_after_days = 1", 2, True),
        ("late.points_per_day = 3\n[late]\npoints_per_day = 2\ngrace_minutes = 10", 3, False),
        ("[assignments.ssc.late]\npoints_per_day = 3", 2, False),
        ("weights = {code = 100, report = 0}", 0, False),  # only the report was late
    ],
)
def test_the_rules_apply_without_collecting_again(course, download, extra, penalty, fails):
    late = entry(when="May 3, 2023 1205 AM")
    collect(course, PCA, [download({f"{entry()}/A4.py": code(1), f"{late}/r.pdf": pdf()})])
    configure(course, extra)
    last, rule = standing(course).story.attempts[-1], standing(course).policy.late
    assert (rule.penalty(last.days, 10), last.fails) == (penalty, fails)


def test_a_mistyped_extension_is_an_error(course):
    configure(course, "extensions.s1234576 = 2023-06-01")
    with pytest.raises(A4Error, match="s1234576"):
        standing(course)


def test_uploading_the_same_file_again_is_not_late(course, download):
    configure(course)
    late = entry(when="May 3, 2023 926 PM")
    collect(course, PCA, [download({f"{folder}/A4.py": code(1) for folder in (entry(), late)})])
    assert newest(course).days == 0


def test_canvas_says_late_but_not_by_how_much(course, download):
    configure(course)
    files = {"voorbeeldada_LATE_5_9_A4.py": code(1), "mullerøstbyzoë_6_8_A4.py": code(2)}
    collect(course, PCA, [download(files)])
    assert (standing(course).is_late, newest(course).basis) == (True, "unknown")
    assert (newest(course, "s0765432").days, newest(course, "s0765432").basis) == (0, "canvas")


def test_the_date_of_a_download_or_a_copy_makes_nobody_late(course, download, tmp_path):
    configure(course)
    collect(course, PCA, [download(MOODLE), write(tmp_path / "in", {"s2000001/A4.py": code(1)})])
    for student in ("s1234567", "s2000001"):
        assert (newest(course, student).basis, newest(course, student).days) == ("unknown", 0)


@pytest.mark.parametrize(
    "text",
    [
        "Identifier,Full name,Last modified (submission),Last modified (grade)\n"
        'Participant 3301,Ada Voorbeeld,"Tuesday, 2 May 2023, 12:01 AM",-\nParticipant 2,Bo,-,-',
        "ID;Name;Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung)\n"
        "Teilnehmer/in3301;Ada Voorbeeld;Dienstag, 2. Mai 2023, 00:01;-",
    ],
)
def test_moodles_worksheet_gives_the_times(course, download, tmp_path, text):
    configure(course)
    collect(course, PCA, [source := download(MOODLE)])
    (worksheet := tmp_path / "grades.csv").write_text(text, encoding="utf-8")
    with pytest.raises(A4Error, match="together"):
        collect(course, PCA, [str(worksheet)])
    collect(course, PCA, [source, str(worksheet)])
    assert newest(course).time == datetime(2023, 5, 1, 22, 1, tzinfo=UTC)


def test_handing_in_later_never_costs_less(course):
    configure(course, "[late]\ngrace_minutes = 5")
    policy, due = standing(course).policy, datetime(2023, 10, 28, 21, 59, tzinfo=UTC)
    minutes = st.integers(-3000, 3000).map(lambda n: timedelta(minutes=n))

    @settings(max_examples=150, derandomize=True, deadline=None)
    @given(minutes, minutes)
    def check(one, other):
        early, late = (policy.days_late(due + d, due) for d in sorted([one, other]))
        assert early <= late
        assert (early > 0) == (min(one, other) > timedelta(minutes=5))

    check()
