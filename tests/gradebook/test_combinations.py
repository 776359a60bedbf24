"""Features that meet: each of these once gave a wrong final grade, or damaged data."""

import shutil
import subprocess
import sys
import threading
import zipfile
from dataclasses import replace
from datetime import datetime, timedelta

import pytest
from sqlalchemy.orm.exc import StaleDataError

from a4.checks.pca import assignment as PCA
from grading.collecting.erasing import Eraser
from tests.collecting.helpers import Repo, files_in
from tests.gradebook.helpers import ADA, BOB, CY, case_in, code, report, traces, work
from tests.grades import record_marks, standings_by_id
from tests.marking.helpers import read_rows

RESIT = '[assignments.pca.resit]\nopens = "2023-06-01"\ndeadline = "2023-06-20"\n'
JUNE, DEE, TEN = datetime(2023, 6, 10, 12), "s1000004", ("10.0", "final")
AT_NOON = (2023, 5, 1, 12, 0, 0)


def times(term, *rows, header="id,handed_in"):
    return term.run("times", "pca", term.file("t.csv", "\n".join([header, *rows])))


def teams(term, **members):
    rows = "".join(f"{id_},{team}\n" for id_, team in members.items())
    return term.run("roster", term.file("t.csv", f"student_id,team\n{rows}"))


def grades(term):
    return [row["grade"] for row in term.rows().values()]


def notes(term, student=ADA):
    return term.rows()[student]["notes"]


def within(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def test_a_doctors_note_begins_no_resit(term):
    term.set_rules(RESIT)
    term.collect(term.upload(5, code=8, report=9))
    term.collect(term.upload(0, files={"doctors_note.pdf": b"%PDF-1.7"}, time=JUNE))
    term.settle()
    assert term.grade() == ("5.0", "final")


def test_the_same_pdf_in_the_resit_reopens_a_ruling(term):
    term.set_rules(RESIT)
    files = work(8, 9)
    term.collect(term.upload(0, files=files))
    term.settle()
    term.run("rule", "pca", ADA, "1", "--reason", "Copied")
    term.collect(term.upload(0, files={"report.pdf": files["report.pdf"]}, time=JUNE))
    term.settle()
    assert term.grade() == ("", "recheck") and "could beat the ruling" in notes(term)
    term.run("rule", "pca", ADA, "1", "--reason", "Still copied")
    assert term.grade() == ("1.0", "final")


def test_a_ruling_names_the_resit_that_it_covers(term):
    term.set_rules(RESIT)
    term.collect(term.upload(0, code=2, report=0), term.upload(0, code=8, report=9, time=JUNE))
    assert "2023-06-10 12:00 CEST, for the resit" in term.run(
        "rule", "pca", ADA, "6", "--reason", "Board"
    )
    term.settle()
    assert term.grade() == ("6.0", "final")


def test_a_resit_carries_the_right_code_over_and_not_the_later_broken_one(term):
    term.set_rules(RESIT)
    term.collect(term.upload(0, code=8, report=0), term.upload(2, code=0))
    term.collect(term.upload(0, report=9, time=JUNE))
    term.settle()
    assert term.grade() == TEN


@pytest.mark.parametrize("in_toml", [True, False])
@pytest.mark.parametrize(
    ("first", "days", "second", "grade"), [(0, 8, 8, "6.0"), (8, 19, 0, "10.0")]
)
def test_an_entered_time_is_not_for_later_uploads(term, in_toml, first, days, second, grade):
    term.collect(term.upload(1, code=first, report=9))
    if in_toml:
        term.set_rules(f'handed_in.{ADA} = "2023-05-01 12:00"')
    else:
        times(term, f"{ADA},2023-05-01 12:00")
    term.collect(term.upload(days, code=second))
    term.settle()
    assert term.grade() == (grade, "final")


def test_the_reports_time_is_not_that_of_a_late_commit(term):
    repo = Repo(term.root.parent / "repos" / ADA)
    repo.commit({"a4/reduction.py": code(8)}, "2023-05-06T12:00+02:00")
    term.collect(repo.folder.parent / "{id}", term.zip({f"{ADA}/report.pdf": report(9)}))
    times(term, f"{ADA},2023-05-01 12:00")
    term.settle()
    assert term.grade() == ("6.0", "final")  # the stub was on time, and earns more than 10 - 5
    assert [str(a.sum(0).grade) for a in standings_by_id(term.course, PCA)[ADA].story.attempts][
        -1
    ] == "5.0"


def test_a_time_that_fits_several_uploads_or_none_waits_for_a_name(term):
    term.collect(term.upload(2, code=8, report=9), term.upload(4, code=0))
    said = times(term, f"{ADA},2023-05-01 12:00", f"{BOB},2023-05-01 12:00")
    assert f"{ADA}: The time" in said and f"{BOB}: The time" in said
    term.collect(term.upload(3, "Bob", code=8, report=9))
    term.settle()
    assert grades(term)[:2] == ["", ""]
    for student in (ADA, BOB):
        term.collect("--count", case_in(term.run("explain", "pca", student)))
    assert grades(term)[:2] == ["10.0", "10.0"]


def test_an_extension_never_falls_before_the_classs_deadline(term):
    term.collect(term.upload(3, code=8, report=9))
    term.settle()
    term.set_rules(f'extensions.{ADA} = "2023-05-02"', deadline="2023-05-05")
    assert term.grade() == TEN


def test_feedback_leaves_what_was_on_time_and_those_who_got_no_page(term, time_machine):
    time_machine.move_to(datetime(2023, 5, 2, 9))
    term.collect(term.upload(-1, code=8), term.upload(-1, "Bob", code=8, report=0))
    term.settle()
    assert "with 2 pages" in term.run("feedback", "pca", "--output", "pages.zip")
    time_machine.move_to(datetime(2023, 5, 6))
    term.set_rules(f'extensions.{BOB} = "2023-05-04"')
    term.collect(
        term.upload(0, report=9),
        term.upload(2, "Bob", report=9),
        term.upload(2, "Cy", code=8, report=9),
    )
    term.settle()
    assert grades(term) == ["10.0", "10.0", "8.0"]


@pytest.mark.parametrize(
    ("advice", "expected"), [("--dismiss", "10 10 4 4"), ("--update-teams", "")]
)
def test_the_next_assignments_teams_change_no_grade_unasked(term, advice, expected):
    teams(term, **{ADA: "x", BOB: "x", CY: "y", DEE: "y"})
    term.collect(term.upload(-1, code=8, report=9), term.upload(0, "Cy", code=8, report=0))
    term.settle()
    teams(term, **{ADA: "x", CY: "x", BOB: "y", DEE: "y"})
    term.collect()
    assert grades(term) == [""] * 4
    term.follow(notes(term), f"collect pca {advice}")
    assert [float(grade) for grade in grades(term)] == [
        *map(float, (expected or "4 0 4 0").split())
    ]


@pytest.mark.parametrize(
    "names", [("none", "none"), ("-", "-"), ("N/A", "n/a"), ("1.1", "11"), ("1-12", "11-2")]
)
def test_placeholders_and_similar_names_make_no_team(term, names):
    teams(term, **dict(zip((ADA, BOB), names, strict=True)))
    term.collect(term.upload(0, code=8, report=9))
    term.settle()
    assert grades(term) == ["10.0", "0.0", "0.0"]


@pytest.mark.parametrize("header", ["student_id,team", "SID,Team Number", "id,Team ID"])
def test_a_team_has_any_name_and_the_roster_says_what_it_read(term, header):
    said = term.run("roster", term.file("t.csv", f"{header},Crew\n{ADA},🚀,x\n{BOB}, 🚀 ,y\n"))
    assert f"Team 🚀: {ADA}, {BOB}" in said and "Not read: 'Crew'" in said
    term.collect(term.upload(0, code=8, report=9))
    term.settle()
    assert grades(term) == ["10.0", "10.0", "0.0"]


@pytest.mark.parametrize("day", [datetime(2023, 4, 29), datetime(2023, 6, 10)])
def test_a_teammates_one_exercise_does_not_replace_the_whole(term, day):
    term.set_rules(RESIT)
    teams(term, **{ADA: "x", BOB: "x"})
    term.collect(term.upload(0, code=8, report=9, time=day))
    term.collect(term.upload(0, "Bob", code=1, time=day.replace(day=day.day + 1)))
    term.settle()
    assert term.grade() == term.grade(BOB) == ("", "unclear")
    term.follow(notes(term).partition(") or ")[0], "collect pca --count")
    assert term.grade() == term.grade(BOB) == TEN


def test_marks_wait_when_a_questions_points_change(ten, monkeypatch):
    *others, last = PCA.questions
    monkeypatch.setitem(vars(PCA), "questions", (*others, replace(last, points=1)))
    assert ten.grade() == ("", "recheck") and "Confirm question 9," in notes(ten)
    record_marks(ten.course, PCA, {ADA: {9: (1, "")}})
    assert ten.grade() == TEN


@pytest.mark.parametrize("is_new", [True, False])
def test_a_pdf_under_any_other_name_is_a_case(term, is_new):
    term.collect(term.upload(-1, code=8, files={"A4_report.pdf": report(0)}))
    term.collect(term.upload(0, files={"main.pdf": report(9)}))
    term.settle()
    assert term.grade()[0] == ""
    term.collect("--count", "main.pdf" if is_new else "A4_report.pdf")
    term.settle()
    assert term.grade() == ("10.0" if is_new else "4.0", "final")


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("Apr 3, 2027 11:30:15 PM", "2027-04-03 23:30"),
        ("2027-04-03 23.59", "2027-04-03 23:59"),
        ("2027-04-03 23,59", "2027-04-03 23:59"),
        ("Apr 3, 2027 11:30 PM UTC", "2027-04-04 01:30"),
        ("3 April 2027", "2027-04-03 23:59"),
        ("3 april 2027 24:00", "2027-04-03 23:59"),
        ("4/13/27 9:05 AM", "2027-04-13 09:05"),
        ("13.04.2027 09:05 CET", "2027-04-13 09:05"),
    ],
)
def test_a_time_is_read_as_it_was_typed(term, typed, read):
    assert f"extensions: {read} CEST" in times(term, f"{ADA};{typed}", header="id;extension")


@pytest.mark.parametrize(
    ("id_", "name", "login"), [("s21", "Anna Berg", ""), ("s21", "Tom", "thomas")]
)
def test_forget_leaves_others_alone(term, id_, name, login):
    rows = f"id,name,username\n{id_},{name},{login}\nAnna Berg-Olsen,Thomas Other,\n"
    term.run("roster", term.file("r.csv", rows))
    term.collect(term.zip(within("Anna Berg-Olsen", work(8, 9)), time=AT_NOON))
    term.settle()
    record_marks(
        term.course, PCA, {"Anna Berg-Olsen": {1: (1, "Well done Thomas, unlike Anna Berg")}}
    )
    term.nbgrader("generate_feedback", "pca")
    before = files_in(term.root / "feedback"), files_in(term.root / "submitted")
    assert "Anna Berg-Olsen, question_1" in term.run("forget", id_, "--yes")
    assert (files_in(term.root / "feedback"), files_in(term.root / "submitted")) == before
    assert "Well done Thomas, unlike Anna Berg" in term.run("explain", "pca", "Anna Berg-Olsen")


def test_a_team_keeps_the_work_of_an_uploader_who_was_erased_before_collect(term):
    teams(term, **{ADA: "x", BOB: "x"})
    term.run("forget", ADA, "--yes")
    term.collect(term.upload(0, code=8, files={f"A4_{ADA}.pdf": report(9)}))
    term.settle()
    assert term.grade(BOB) == TEN
    assert traces(term.root, ADA[1:], "Voorbeeld") == []


def test_a_ruling_during_forget_leaves_no_id_behind(ten, monkeypatch):
    said, run = [], Eraser.run
    ruler = threading.Thread(target=lambda: said.append(rule()))

    def rule():
        command = ["-m", "grading", "rule", "pca", ADA, "6", "--reason", "Board"]
        return subprocess.run(
            [sys.executable, *command], cwd=ten.root, capture_output=True, text=True
        )

    def run_slowly(eraser):
        ruler.start()
        ruler.join(2)
        return run(eraser)

    monkeypatch.setattr(Eraser, "run", run_slowly)
    ten.run("forget", ADA, "--yes")
    ruler.join()
    assert "fits no students" in said[0].stderr
    assert traces(ten.root, ADA[1:]) == []


def test_work_that_went_to_the_wrong_student_can_be_given_to_the_right_one(term):
    case = case_in(term.collect(term.zip(within("whose", work(8, 9)), time=AT_NOON)))
    term.collect("--assign", f"{case}={ADA}")
    term.settle()
    term.collect("--assign", f"{case}={BOB}")
    assert (term.grade(), term.grade(BOB)) == (("0.0", "missing code and report"), TEN)


def test_work_put_in_the_wrong_folder_and_moved_counts_for_nobody_unasked(ten):
    for name, content in work(8, 9).items():
        ten.file(f"c/submitted/{CY}/pca/{name}", content)
    ten.settle()
    shutil.move(ten.root / "submitted" / CY, ten.root / "submitted" / DEE)
    assert ten.grade(CY) == ("", "unclear")
    ten.follow(notes(ten, CY).partition("Repair")[0], "collect pca --dismiss")
    assert ten.grade(CY) == ("0.0", "missing code and report")


@pytest.mark.parametrize("heading", ["Group", "Gruppe"])
def test_a_moodle_group_is_known_by_its_name_and_not_by_its_number(term, heading):
    worksheet = term.file(
        "w.csv",
        f"Identifier,Full name,Email address,Status,{heading},"
        "Last modified (submission),Last modified (grade)\n"
        'Participant 2,Cy Smit,cy@example.org,Submitted,Team A,"1 May 2023, 9:00",-\n'
        'Participant 7,Ada Voorbeeld,ada@example.org,Submitted,Team B,"2 May 2023, 9:00",-\n'
        'Participant 8,Bob Berg,bob@example.org,Submitted,Team B,"2 May 2023, 9:00",-\n',
    )
    files = within("Team B_2_assignsubmission_file", work(8, 9)) | within(
        "Team A_1_assignsubmission_file", work(8, 0)
    )
    term.collect(term.zip(files), worksheet)
    term.settle()
    assert (grades(term), len(term.marked)) == (["9.0", "9.0", "4.0"], 2)
    term.run("feedback", "pca", "--output", "pages.zip")
    assert [name[:8] for name in zipfile.ZipFile(term.root / "pages.zip").namelist()] == [
        "Team B_2",
        "Team B_2",
        "Team A_1",
    ]


@pytest.mark.parametrize(
    "headings",
    ["Allow submissions from,Due date,Cut-off date", "Abgabebeginn,Fällig,Letzte Abgabe"],
)
def test_an_override_in_moodle_is_an_extension(term, headings):
    worksheet = term.file(
        "w.csv",
        f"Identifier,Full name,Email address,Status,{headings},"
        "Last modified (submission),Last modified (grade)\n"
        'Participant 7,Ada Voorbeeld,ada@example.org,Submitted,,"Friday, 5 May 2023, 11:59 PM",'
        '"9 May 2023, 9:00","4 May 2023, 9:00",-\n',
    )
    term.collect(term.zip(within("Ada Voorbeeld_7_assignsubmission_file", work(8, 9))), worksheet)
    term.settle()
    assert term.grade() == TEN
    assert "Deadline: 2023-05-05 23:59" in term.run("explain", "pca", ADA)


@pytest.mark.parametrize(
    ("folder", "advice"), [("Participant_7", "blind marking"), ("Default group", "in no group")]
)
def test_moodles_nameless_folders_get_advice(term, folder, advice):
    assert advice in term.collect(term.zip(within(f"{folder}_assignsubmission_file", work(8, 9))))


@pytest.mark.parametrize("ending", ["-1", "-0f8fad5b-d9cb-469f-a165-70867728950e"])
def test_a_module_that_canvas_renamed_is_imported(term, ending):
    main = (
        code(8)
        + b"from helpers import AXIS\ndef only_num(X, i):\n    return np.delete(X, i, AXIS)\n"
    )
    files = {
        f"11_A4{ending}.py": main,
        f"12_helpers{ending}.py": b"AXIS = 1",
        "13_A4.pdf": report(9),
    }
    term.collect(term.zip({f"voorbeeldada_5501_{name}": data for name, data in files.items()}))
    term.settle()
    assert term.grade() == TEN


@pytest.mark.parametrize(("deducts", "grade"), [("false", "8.0"), ("true", "10.0")])
def test_late_work_on_canvas_has_one_penalty(term, deducts, grade):
    files = enumerate(work(8, 9).items())
    term.collect(
        term.zip({f"voorbeeldada_LATE_5501_{n}_{name}": data for n, (name, data) in files})
    )
    term.settle()
    assert "Late Assignments report" in notes(term)
    late = term.file(
        "late.csv",
        "Student Name,Student ID,Assignment Name,Due Date,Submitted Date\n"
        'Ada Voorbeeld,5501,Quiz,"Apr 2, 2023","Apr 9, 2023 at 9:05am CEST"\n'
        'Ada Voorbeeld,5501,Fourth,"May 1, 2023","May 2, 2023 at 5:05pm MDT"\n',
    )
    assert "--item" in term.collect(late, code=1)
    term.collect(late, "--item", "fourth")
    assert term.grade() == ("", "late") and "canvas_deducts" in notes(term)
    term.set_rules(rules=f"late.canvas_deducts = {deducts}")
    assert term.grade() == (grade, "final")


def test_a_students_own_timestamp_needs_the_teachers_word(term):
    term.collect(term.zip(within(ADA, work(8, 9) | {"timestamp.txt": b"2023-05-02 12:00:00 UTC"})))
    term.settle()
    assert term.grade() == ("", "late")
    term.follow(notes(term), "collect pca --on-time")
    assert term.grade() == ("9.0", "final")


def test_an_old_gradebook_does_not_undo_another_assignments_grades(ten):
    text = f"OrgDefinedId,A4 Points Grade,SSC Points Grade,End-of-Line Indicator\n#{ADA},,,#\n"
    options = "--format", "brightspace", "--gradebook", ten.file("g.csv", text), "--out-of", "10"
    ten.export(*options, "--output", "pca.csv")
    assert "'A4 Points Grade' is left out" in ten.run(
        "export", "ssc", *options, "--output", "ssc.csv"
    )
    assert [*read_rows(ten.root / "ssc.csv")[0]] == [
        "OrgDefinedId",
        "SSC Points Grade",
        "End-of-Line Indicator",
    ]


def test_an_endless_line_of_commas_is_refused(term):
    assert "a line of more than" in term.run("roster", term.file("r.csv", "," * 45_000_000), code=1)


def test_staff_on_a_roster_are_no_students(term):
    text = "username,first_name,last_name,email,github_id,role\n"
    text += "prof,P,Q,,1,teacher\nhelp,R,S,,2,ta\nnew,T,U,,3,student\n"
    assert "1 added" in term.run("roster", term.file("r.csv", text))


def test_a_gradebook_on_a_network_drive_opens(ten, monkeypatch):
    monkeypatch.setattr(type(ten.root), "as_uri", lambda path: f"file://server{path}")
    assert ten.grade() == TEN


def test_a_feedback_page_counts_the_slip_days(term):
    term.set_rules(rules="[late]\nslip_days = 3\npercent_per_day = 10")
    term.collect(term.upload(2, code=8, report=9), term.upload(5, "Bob", code=8, report=9))
    term.settle()
    assert grades(term)[:2] == ["10.0", "8.0"]
    term.run("feedback", "pca", "--format", "plain", "--output", "pages.zip")
    page = zipfile.ZipFile(term.root / "pages.zip").read(f"A4_feedback_{ADA}.html").decode()
    assert "you used 2 here, and have 1 of 3 left" in page


def test_a_feedback_page_does_not_deny_work_that_came_after_it(term):
    term.collect(term.upload(0, code=8), term.upload(0, "Bob", code=8, report=9))
    term.settle()
    write = ("feedback", "pca", "--format", "plain", "--output", "pages.zip")
    term.run(*write)
    term.collect(term.upload(0, report=9, time=datetime.now() + timedelta(hours=20)))
    term.run(*write)
    page = zipfile.ZipFile(term.root / "pages.zip").read(f"A4_feedback_{ADA}.html").decode()
    assert "no report from you in time" in page and "when your feedback had gone out" in page


def test_a_scripts_pending_mark_never_lands_on_other_work(ten):
    with ten.api().gradebook as gradebook:
        grade = gradebook.find_grade("question_1", "pca", "pca", BOB)
        grade.manual_score = 0.25
        gradebook.db.connection().connection.commit()  # it holds no lock while it waits
        ten.collect(ten.upload(0.01, "Bob", report=9))
        with pytest.raises(StaleDataError):
            gradebook.db.commit()
