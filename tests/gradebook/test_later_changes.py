"""Work that comes in pieces, is repaired, or is dated twice."""

import re
from datetime import datetime, timedelta

import pytest

from a4.checks.pca import assignment as PCA
from grading.reading.work import handout_stub
from tests.collecting.helpers import AFTER, BEFORE, Repo, files_in
from tests.gradebook.helpers import ADA, BOB, DEADLINE, NAMES, SimulatedUpload, code, report, work
from tests.gradebook.test_combinations import JUNE, RESIT, TEN, notes, teams, times, within

MAIN = code(8) + b"\nfrom helpers import only_num\n"
HELPER = b"import numpy as np\n\ndef only_num(X, skip):\n    return np.delete(X, skip, axis=1)\n"
TODAY = (2023, 5, 20, 12, 0, 0)


def put(term, name, content, student=ADA):
    (term.course.submitted(student, "pca") / name).write_bytes(content)


@pytest.mark.parametrize("order", [1, -1])
def test_a_helper_that_holds_an_exercise_may_come_alone(term, order):
    first, second = [{"A4.py": MAIN}, {"helpers.py": HELPER}][::order]
    term.collect(term.upload(0, report=9, files=first), term.upload(0.01, files=second))
    term.settle()
    assert term.grade() == TEN


def test_a_helper_that_the_teacher_adds_leaves_late_code_late(term):
    term.collect(term.upload(0, report=9), term.upload(3, files={"A4.py": MAIN}))
    put(term, "helpers.py", HELPER)
    term.settle()
    assert term.grade() == ("7.0", "final")


def test_a_report_that_the_teacher_adds_replaces_a_late_one(term):
    term.collect(term.upload(2, code=8, report=0))
    put(term, "right.pdf", report(9))
    term.settle()
    assert term.grade() == ("8.0", "final")


def test_the_same_file_again_does_not_displace_the_one_that_the_teacher_added(term):
    term.set_rules(rules="[late]\nslip_days = 1")
    term.collect(term.upload(0, report=0, files={"reduction.py": code(4)}))
    put(term, "better.py", code(8))
    term.settle()
    term.collect(term.upload(1, report=9, files={"reduction.py": code(4)}))
    term.settle()
    assert term.grade() == TEN


@pytest.mark.parametrize("is_deleted", [False, True])
@pytest.mark.parametrize("is_restored_late", [False, True])
def test_in_git_too_a_stub_never_replaces_work(term, is_deleted, is_restored_late):
    repo = Repo(term.root.parent / ADA)
    repo.commit({"a4/reduction.py": code(8), "A4.pdf": report(9)}, "2023-04-20T12:00:00+02:00")
    if is_deleted:
        (repo.folder / "a4/reduction.py").unlink()
    repo.commit({} if is_deleted else {"a4/reduction.py": handout_stub(PCA)}, BEFORE)
    if is_restored_late:
        repo.commit({"a4/reduction.py": code(8, "again")}, AFTER)
    term.collect(repo.folder)
    term.settle()
    assert term.grade() == TEN


def test_a_report_that_is_replaced_in_a_resit_leaves_the_first_sitting_alone(term):
    term.set_rules(RESIT + "cap = 6")
    term.collect(term.upload(0, code=4, report=0), term.upload(0, code=8, time=JUNE))
    term.settle()
    put(term, "report.pdf", report(9))
    term.settle()
    assert term.grade() == ("6.0", "final")


@pytest.mark.parametrize("is_for_the_resit", [True, False])
def test_a_first_report_that_is_added_in_a_resit_may_be_for_either_sitting(term, is_for_the_resit):
    term.set_rules(RESIT + "cap = 6")
    term.collect(term.upload(0, code=4), term.upload(0, code=8, time=JUNE))
    put(term, "report.pdf", report(9))
    term.settle()
    assert term.grade() == ("", "late")
    if is_for_the_resit:
        term.collect("--on-time", ADA)
    else:
        times(term, f"{ADA},2023-05-01 12:00")
    term.settle()
    assert term.grade() == ("6.0" if is_for_the_resit else "8.0", "final")


def test_forget_leaves_a_namesakes_account_open(term):
    term.run("roster", term.file("r.csv", f"id,name\n{BOB},{NAMES['Ada']}\n"))

    def upload(user, student, days, exercises):
        folder = SimulatedUpload(user, NAMES["Ada"], DEADLINE - timedelta(days), {}).folder
        files = {"A4.py": code(exercises), f"A4_{student}.pdf": report(9)}
        return term.zip(within(folder, files))

    term.collect(upload(501, ADA, 2, 8), upload(502, BOB, 2, 4))
    term.run("forget", ADA, "--yes")
    term.collect(upload(502, BOB, 1, 8))
    term.settle()
    assert term.grade(BOB) == TEN


@pytest.mark.parametrize("is_same", [True, False])
def test_a_repair_in_both_of_a_teams_folders_is_one_repair_or_a_case(term, is_same):
    teams(term, **{ADA: "T", BOB: "T"})
    term.collect(term.upload(2, code=4, report=9))
    put(term, "A4.py", code(8))
    put(term, "A4.py", code(8) if is_same else code(6), BOB)
    term.settle()
    if not is_same:
        assert term.grade() == ("", "unclear")
        assert code(6) in files_in(term.root / "unused").values()
        term.follow(notes(term), "collect pca --dismiss")
    assert term.grade() == term.grade(BOB) == ("8.0", "final")


def test_a_student_who_leaves_the_class_leaves_their_work_to_the_team(term):
    teams(term, **{ADA: "T", BOB: "T"})
    term.collect(term.upload(0, code=8, report=9))
    term.settle()
    term.export()
    term.nbgrader("db", "student", "remove", ADA, "--force")
    assert "teams have changed" not in term.collect("--update-teams")
    assert term.grade(BOB) == TEN


def canvas(term, files, serial, mark=""):
    names = {
        f"voorbeeldada_{mark}101_{serial}{n}_{name}": files[name] for n, name in enumerate(files)
    }
    return term.zip(names, time=TODAY)


@pytest.mark.parametrize("deducts", ["true", "false"])
def test_late_work_on_canvas_never_lowers_what_was_on_time(term, deducts):
    term.set_rules(rules=f"[late]\ncanvas_deducts = {deducts}")
    first = work(8, 9)
    late = term.file(
        "late.csv", "Student ID,Assignment Name,Submitted Date\n101,A4,2023-05-05 09:00\n"
    )
    term.collect(canvas(term, first, 5))
    term.collect(canvas(term, first | work(4), 6, "LATE_"), late)
    term.settle()
    assert term.grade() == TEN


def moodle(term, files, day, extension=""):
    status = f"Submitted - Extension granted until: {extension}" if extension else "Submitted"
    worksheet = term.file(
        f"{day}{len(extension)}.csv",
        "Identifier,Full name,Email address,Status,Last modified (submission),Last modified (grade)"
        f'\nParticipant 7,Ada Voorbeeld,ada@example.org,{status},"{day} May 2023, 9:00",-\n',
    )
    return term.zip(within("Ada Voorbeeld_7_assignsubmission_file", files), time=TODAY), worksheet


def test_a_stale_worksheet_dates_no_new_work_and_a_fresh_one_no_old_work(term):
    (old, stale), (new, fresh) = moodle(term, work(4, 9), 1), moodle(term, work(8, 9), 2)
    term.collect(old, stale)
    term.collect(new, stale)
    term.settle()
    assert term.grade() == ("", "late")
    term.collect(old, new, fresh)
    term.settle()
    assert term.grade() == ("9.0", "final")


def test_two_worksheets_that_disagree_on_one_upload_hold_its_grade(term):
    download, stale = moodle(term, work(8, 9), 1)
    term.collect(download, stale)
    term.collect(download, moodle(term, {}, 4)[1])
    term.settle()
    assert term.grade() == ("", "late") and "two times" in notes(term)
    times(term, f"{ADA},2023-05-04 09:00")
    assert term.grade() == ("7.0", "final")


def test_a_time_of_hand_in_that_is_entered_through_nbgrader_counts(term):
    term.collect(term.upload(2, code=8, report=9))
    term.settle()
    with term.api().gradebook as gradebook:
        gradebook.update_or_create_submission("pca", ADA, timestamp=datetime(2023, 5, 1, 10))
    assert term.grade() == TEN
    times(term, f"{ADA},none")
    assert term.grade() == ("8.0", "final")


def test_another_leading_attempt_is_no_changed_score(term):
    term.collect(term.upload(0, code=5, report=9), term.upload(1, code=8, report=0))
    term.autograde()
    term.mark()
    assert "Score changed" not in term.autograde()
    term.settle()
    assert term.grade() == ("8.5", "final")


@pytest.mark.parametrize("name", ["A4_final.pdf", "main.pdf"])
@pytest.mark.parametrize("is_new", [True, False])
def test_a_later_pdf_beside_the_earlier_one_is_a_case(term, name, is_new):
    first = {"A4.py": code(8), "A4.pdf": report(0)}
    term.collect(*moodle(term, first, 1))
    said = term.collect(*moodle(term, first | {name: report(9)}, 2))
    assert f"{name} may be meant to replace A4.pdf" in said
    if is_new:
        put(term, name, (term.root / "unused/pca" / ADA / name).read_bytes())
    else:
        term.follow(said, "collect")
    term.settle()
    assert term.grade() == ("9.0" if is_new else "4.0", "final")


@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("A4_final.pdf", "unclear"),
        ("report_v2.pdf", "unclear"),
        ("A4 (2).pdf", "final"),
        ("x.pdf", "final"),
    ],
)
def test_in_git_only_a_pdf_that_is_named_like_a_report_is_a_rival(term, name, status):
    repo = Repo(term.root.parent / ADA)
    repo.commit({"a4/reduction.py": code(8), "A4.pdf": report(0)}, "2023-04-20T12:00:00+02:00")
    repo.commit({name: report(9)}, BEFORE)
    term.collect(repo.folder)
    term.settle()
    assert term.grade()[1] == status


def test_later_code_beside_the_earlier_is_a_case(term):
    first = work(4, 9)
    term.collect(*moodle(term, first, 1))
    assert "A4_v2.py" in term.collect(*moodle(term, first | {"A4_v2.py": code(8)}, 2))
    term.settle()
    assert term.grade() == ("", "unclear")


def test_a_note_on_moodle_makes_the_files_beside_it_no_newer(term):
    first = work(4, 9)
    term.collect(*moodle(term, first, 1), term.upload(0, code=8))
    term.set_rules(f'extensions.{ADA} = "2023-05-03 23:59"')
    term.collect(*moodle(term, first | {"note.txt": b"Thanks"}, 2))
    term.settle()
    assert term.grade() == TEN


def test_each_upload_keeps_the_time_that_was_entered_for_it(term):
    term.collect(term.upload(1, code=8))
    times(term, f"{ADA},2023-05-01 12:00")
    term.collect(term.upload(3, files={"mine.pdf": report(9)}))
    times(term, f"{ADA},2023-05-01 13:00")
    term.collect("--count", "mine.pdf")
    term.settle()
    assert term.grade() == TEN
    times(term, f"{ADA},none")
    assert term.grade() == ("7.0", "final")


def test_a_second_upload_can_get_the_same_time(term):
    term.collect(term.file(f"{ADA}.py", code(8)))
    times(term, f"{ADA},2023-05-02 20:00")
    term.collect(term.file(f"A4_{ADA}.pdf", report(9)))
    said = times(term, f"{ADA},2023-05-02 20:00")
    term.settle()
    assert term.grade()[0] == ""
    term.follow(said, "collect")
    term.settle()
    assert term.grade() == ("9.0", "final")


def test_so_can_one_that_is_late_by_the_platforms_clock(term):
    term.collect(term.upload(1, code=8))
    times(term, f"{ADA},2023-05-01 20:00")
    term.collect(term.upload(1.01, report=9))
    term.settle()
    said = times(term, f"{ADA},2023-05-01 20:00")
    assert term.grade() == ("9.0", "final")
    term.follow(said, "collect")
    assert term.grade() == TEN


@pytest.mark.parametrize("order", [1, -1])
def test_an_older_worksheet_takes_no_extension_away(term, order):
    files = work(8, 9)
    old, new = moodle(term, work(4), 1), moodle(term, files, 4, "5 May 2023 9:00")
    for sources in (old, new)[::order]:
        term.collect(*sources)
    term.settle()
    assert term.grade() == TEN
    said = term.collect(*moodle(term, files, 4))
    assert term.grade() == ("", "late")
    term.follow(said, "collect")
    assert term.grade() == TEN


@pytest.mark.parametrize(("day", "grade"), [("15 June", ""), ("5 July", "7.0")])
def test_moodles_extension_for_a_resit_leaves_the_first_sitting_late(term, day, grade):
    term.set_rules(RESIT)
    term.collect(*moodle(term, work(8, 9), 4, f"{day} 2023 9:00"))
    term.settle()
    assert term.grade()[0] == grade


@pytest.mark.parametrize("order", [1, -1])
def test_the_first_sitting_keeps_the_extension_that_the_resits_replaced(term, order):
    term.set_rules(RESIT)
    files = work(8, 9)
    for day in ("5 May", "5 July")[::order]:
        said = term.collect(*moodle(term, files, 4, f"{day} 2023 9:00"))
    if order == -1:
        term.follow(said, "collect")  # the worksheets disagree, and their ages are unknown
    term.settle()
    assert term.grade() == TEN


def test_code_that_rests_on_its_date_is_listed_although_the_report_came_after_it(term):
    repo = Repo(term.root.parent / ADA)
    repo.commit({"a4/reduction.py": code(8)}, BEFORE)
    said = term.collect(repo.folder, term.upload(0, report=9))
    assert f"by the commit date alone, which students control: {ADA}" in " ".join(said.split())


def test_a_repair_holds_for_the_same_file_by_another_route(term):
    term.collect(term.upload(-2, code=4, report=9))
    put(term, "A4.py", code(8))
    term.settle()
    repo = Repo(term.root.parent / ADA)
    repo.commit({"a4/reduction.py": code(4)}, BEFORE)
    term.collect(repo.folder)
    term.settle()
    assert term.grade() == TEN


def test_a_withdrawn_commit_fails_nobody_whose_earlier_ones_were_not_read(term):
    repo = Repo(term.root.parent / ADA)
    repo.commit({"a4/reduction.py": code(8), "A4.pdf": report(9)}, "2023-04-20T12:00:00+02:00")
    repo.commit({"a4/reduction.py": code(4)}, BEFORE)
    term.collect(repo.folder)
    [upload] = re.findall(r"(\w{8})  a4/reduction.py from", term.run("explain", "pca", ADA))
    assert "was withdrawn" in term.collect("--dismiss", upload)
    term.settle()
    assert term.grade() == ("", "unclear")


@pytest.mark.parametrize(("is_uploaded", "outcome"), [(False, ("", "not collected")), (True, TEN)])
def test_a_report_that_was_deleted_in_git_is_not_simply_missing(term, is_uploaded, outcome):
    repo = Repo(term.root.parent / ADA)
    repo.commit({"a4/reduction.py": code(8), "A4 é.pdf": report(3)}, "2023-04-20T12:00:00+02:00")
    (repo.folder / "A4 é.pdf").unlink()
    repo.commit({}, BEFORE)
    said = term.collect(repo.folder, *([term.upload(0, report=9)] if is_uploaded else []))
    term.settle()
    assert ("There is no report, but they deleted A4 é.pdf" in said) != is_uploaded
    assert term.grade() == outcome


@pytest.mark.parametrize(
    ("name", "grade"), [("report_final.pdf", ("9.0", "final")), ("main.pdf", ("", "not collected"))]
)
def test_in_git_a_report_may_be_replaced_under_any_name(term, name, grade):
    repo = Repo(term.root.parent / ADA)
    repo.commit({"a4/reduction.py": code(8), "A4.pdf": report(0)}, "2023-04-20T12:00:00+02:00")
    (repo.folder / "A4.pdf").unlink()
    repo.commit({name: report(9)}, "2023-05-02T12:00:00+02:00")
    term.collect(repo.folder)
    term.settle()
    assert term.grade() == grade


@pytest.mark.parametrize("is_repaired", [False, True])
def test_a_backup_of_late_code_leaves_it_late(term, is_repaired):
    term.collect(term.upload(0, report=9), term.upload(3, files={"A4.py": code(8)}))
    put(term, "A4 - Copy.py", code(8))
    if is_repaired:
        put(term, "A4.py", code(8, "mended"))
    term.settle()
    assert term.grade() == ("7.0", "final")


def test_a_pdf_of_a_late_document_is_late_too(term):
    term.collect(term.upload(0, code=8), term.upload(3, files={"A4.docx": b"text"}))
    put(term, "A4.pdf", report(9))
    term.settle()
    assert term.grade() == ("7.0", "final")


def test_a_notebook_without_a_report_holds_the_grade(term):
    term.collect(term.upload(0, code=8, files={"mine.ipynb": b'{"cells": []}'}))
    term.settle()
    assert term.grade()[0] == ""


@pytest.mark.parametrize(
    ("word_day", "pdf_day", "is_held"), [(0, 3, True), (3, 0, True), (-1, 0, False)]
)
def test_a_word_file_that_may_be_the_best_report_holds_the_grade(term, word_day, pdf_day, is_held):
    document = term.upload(word_day, files={"A4_report.docx": b"text"})
    term.collect(term.upload(-2, code=8), document, term.upload(pdf_day, report=0))
    term.settle()
    assert (term.grade()[0] == "") == is_held


@pytest.mark.parametrize("has_pdf", [False, True])
def test_in_git_a_word_file_alone_holds_the_grade(term, has_pdf):
    repo = Repo(term.root.parent / ADA)
    files = {"a4/reduction.py": code(8), "A4_report.docx": b"text"}
    repo.commit(files | ({"A4.pdf": report(9)} if has_pdf else {}), BEFORE)
    term.collect(repo.folder, term.upload(0, code=8, report=9, who="Bob"))
    term.settle()
    if not has_pdf:
        assert term.grade() == ("", "not collected")
        put(term, "A4_report.pdf", report(9))
        term.settle()
    assert term.grade() == TEN


@pytest.mark.parametrize("late", ["new report", "the same", "a note"])
def test_a_time_for_late_work_on_canvas_leaves_the_earlier_on_time(term, late):
    term.set_rules(rules="late.canvas_deducts = false")
    first = work(8, 9)
    second = {
        "new report": first | {"report.pdf": report(9)},
        "the same": first,
        "a note": {"doctors_note.pdf": report(0)},
    }
    term.collect(canvas(term, first, 5), canvas(term, second[late], 6, "LATE_"))
    term.set_rules(f'handed_in.{ADA} = "2023-05-05 10:00"', "late.canvas_deducts = false")
    term.settle()
    assert term.grade() == TEN


def test_an_erased_students_work_never_goes_to_a_namesake(term):
    term.run("roster", term.file("r.csv", f"student_id,name\n{BOB},Ada Voorbeeld\n"))
    download = term.upload(0, code=8, report=9)
    term.run("forget", BOB, "--yes")
    assert "and an erased student" in term.collect(download)
    assert term.grade() == ("", "not collected")
