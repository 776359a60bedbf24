"""A platform writes each download anew, so the same work comes with other dates."""

import re

import pytest

from tests.gradebook.helpers import ADA, BOB, work
from tests.gradebook.test_combinations import TEN, within
from tests.gradebook.test_teams import pair
from tests.marking.helpers import read_rows

LATE = "Student ID,Assignment Name,Submitted Date\n"


def download(term, platform, files, handed_in, day):
    """The sources for work that Ada handed in on one day of April, and that was got on another."""
    if platform == "canvas":
        names = {f"voorbeeldada_101_{handed_in}{n}_{p}": files[p] for n, p in enumerate(files)}
    else:
        folder = ADA if platform == "folder" else "Ada Voorbeeld_7_assignsubmission_file"
        names = within(folder, files)
    worksheet = term.file(
        f"{handed_in}.csv",
        "Identifier,Full name,Email address,Status,Last modified (submission),Last modified (grade)"
        f'\nParticipant 7,Ada Voorbeeld,ada@example.org,Submitted,"{handed_in} April 2023, 9:00",-',
    )
    return [term.zip(names, time=(2023, 4, day, 12, 0, 0)), *[worksheet] * (platform == "moodle")]


def uploads(term):
    return re.findall(r"(?m)^\s+([0-9a-f]{8})  ", term.run("explain", "pca", ADA))


@pytest.mark.parametrize("platform", ["canvas", "moodle", "moodle alone", "folder"])
def test_a_withdrawn_upload_stays_withdrawn(term, platform):
    good, bad = work(8, 9), work(4, 9)
    term.collect(*download(term, platform, good, 1, 2))
    [first] = uploads(term)
    term.collect(*download(term, platform, bad, 3, 4))
    [second] = set(uploads(term)) - {first}
    term.collect("--dismiss", second)
    term.collect(*download(term, platform, bad, 3, 9))
    term.settle()
    assert term.grade() == TEN


@pytest.mark.parametrize("platform", ["canvas", "moodle", "moodle alone", "folder"])
def test_going_back_to_earlier_files_is_a_new_upload(term, platform):
    good, bad = work(8, 9), work(4, 9)
    for files, day in ((good, 1), (bad, 3), (good, 5), (good, 5)):
        term.collect(*download(term, platform, files, day, day + 1))
    term.settle()
    assert (term.grade(), len(uploads(term))) == (TEN, 3)


def test_late_work_on_canvas_keeps_its_time_and_its_ruling(term):
    term.set_rules(rules="late.canvas_deducts = false")
    names = {f"voorbeeldada_LATE_101_{n}_{p}": d for n, (p, d) in enumerate(work(8, 9).items())}
    term.collect(term.zip(names), term.file("none.csv", LATE))
    term.collect(term.file("late.csv", f"{LATE}101,A4,2023-05-02 09:00\n"))
    term.collect(term.zip(names, time=(2023, 5, 20, 9, 0, 0)))
    term.settle()
    assert term.grade() == ("9.0", "final")
    term.run("rule", "pca", ADA, "2", "--reason", "Copied.")
    term.collect(term.zip(names, time=(2023, 5, 25, 9, 0, 0)))
    assert term.grade()[0] == "2.0"


def test_the_same_files_again_are_not_listed_as_late_although_canvas_marks_them(term):
    term.set_rules(rules="late.canvas_deducts = false")
    files = [*enumerate(work(8, 9).items())]
    term.collect(term.zip({f"voorbeeldada_101_1{n}_{path}": data for n, (path, data) in files}))
    again = {f"voorbeeldada_LATE_101_2{n}_{path}": data for n, (path, data) in files}
    said = term.collect(term.zip(again), term.file("late.csv", f"{LATE}101,A4,2023-05-02 09:00\n"))
    assert "1 complete" in said and "1 late" not in said


@pytest.mark.parametrize("has_earlier_work", [False, True])
def test_late_work_that_canvas_reports_holds_the_grade_until_it_is_collected(
    term, has_earlier_work
):
    term.set_rules(rules="late.canvas_deducts = false")
    if has_earlier_work:
        term.collect(*download(term, "canvas", work(3, 4), 1, 20))
    report = term.file("late.csv", f"{LATE}101,A4,2023-05-02 09:00\n")
    term.collect(report)
    assert term.grade() == ("", "not collected")
    names = {f"voorbeeldada_LATE_101_9{n}_{p}": d for n, (p, d) in enumerate(work(8, 9).items())}
    term.collect(term.zip(names, time=(2023, 5, 20, 9, 0, 0)), report)
    term.settle()
    assert term.grade() == ("9.0", "final")


def test_the_time_of_next_mornings_resubmission_is_not_that_of_the_download(term):
    term.set_rules(rules="late.canvas_deducts = false")

    def late(serial, files, *time):
        names = {f"voorbeeldada_LATE_101_{serial}{n}_{p}": files[p] for n, p in enumerate(files)}
        return term.zip(names, time=(2023, 5, *time, 0, 0))

    report = term.file("late.csv", f"{LATE}101,A4,2023-05-03 08:00\n")
    term.collect(late(1, work(4, 4), 2, 17), report)
    term.settle()
    assert term.grade() == ("", "not collected")
    term.collect(late(2, work(8, 9), 3, 9), report)
    term.run("times", "pca", term.file("t.csv", f"student_id,handed_in\n{ADA},2023-05-02 08:00"))
    term.settle()
    assert term.grade() == ("8.0", "final")


@pytest.mark.parametrize("order", [1, -1])
def test_moving_canvas_due_date_makes_late_work_a_case_and_no_new_upload(term, order):
    term.set_rules(rules="late.canvas_deducts = false")
    files, report = [*work(8, 9).items()], f"{LATE}101,A4,2023-05-02 09:00\n"
    for mark in ("LATE_", "")[::order]:
        names = {f"voorbeeldada_{mark}101_{n}_{path}": data for n, (path, data) in enumerate(files)}
        said = term.collect(term.zip(names), term.file("late.csv", report if mark else LATE))
    term.settle()
    assert (term.grade(), len(uploads(term))) == (("", "unclear"), 1)
    term.follow(said, "collect")
    assert term.grade() == ("9.0", "final")


def with_bobs_hand_in(term, worksheet):
    bob = '\nParticipant 8,Bob Berg,bob@example.org,Submitted,"3 April 2023, 9:00",-'
    lines = (worksheet.read_text() + bob).splitlines()
    rows = [f"{lines[0]},Grade,Maximum Grade", *(f"{line},,10" for line in lines[1:])]
    return term.file("newer.csv", "\n".join(rows))


def test_a_hand_in_that_moodles_worksheet_shows_holds_the_grade_until_it_is_collected(term):
    adas, worksheet = download(term, "moodle", work(8, 9), 1, 2)
    worksheet = with_bobs_hand_in(term, worksheet)
    term.collect(adas, worksheet)
    term.settle()
    assert (term.grade(), term.grade(BOB)) == (TEN, ("", "not collected"))
    bobs = within("Bob Berg_8_assignsubmission_file", work(8, 9))
    term.collect(term.zip(bobs, time=(2023, 4, 4, 12, 0, 0)), worksheet)
    term.settle()
    assert term.grade(BOB) == TEN


def test_no_zero_goes_into_a_worksheet_beside_a_hand_in_that_was_not_collected(term):
    adas, worksheet = download(term, "moodle", work(8, 9), 1, 2)
    term.collect(adas, worksheet)
    term.settle()
    newer, output = with_bobs_hand_in(term, worksheet), term.file("filled.csv", "")
    said = term.run("export", "pca", "--format", "moodle", "--gradebook", newer, "--output", output)
    assert [row["Grade"] for row in read_rows(output)] == ["10.0"]
    assert f"{BOB} has work on Moodle that was not collected" in said


def test_erasing_a_teammate_does_not_choose_whose_code_counts(term):
    pair(term)
    term.collect(term.upload(-1, code=8, report=9), term.upload(0, "Bob", code=7))
    term.settle()
    term.run("forget", BOB, "--yes")
    assert term.grade() == ("", "unclear")
