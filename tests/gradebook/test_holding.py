"""What is not known is held or refused, and nothing that holds marks is overwritten."""

import re
import shutil
import sqlite3

import pytest

from grading.course import Course
from grading.gradebook import database
from tests.collecting.helpers import files_in
from tests.gradebook.helpers import ADA, BOB, CY, Term, case_in, code, report, work

MOODLE = "Ada Voorbeeld_3301_assignsubmission_file"
HEADER = (
    "Identifier,Full name,Email address,Status,Last modified (submission),Last modified (grade)"
)


def within(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


@pytest.mark.parametrize(
    ("when", "outcome"),
    [
        ("5 maj 2023 2059", ("6.0", "final")),
        ("5 maja 2023 2059", ("6.0", "final")),
        ("5 lip 2023 2059", ("", "late")),  # July in Polish, June in Croatian
        ("05.05.2023 2059", ("6.0", "final")),
        ("04.05.2023 2059", ("", "late")),
    ],
)
def test_a_date_in_another_language_is_read_or_held(term, when, outcome):
    files = within(f"41001-7702 - Ada Voorbeeld - {when}", work(8, 9))
    term.collect(term.zip(files, time=(2023, 8, 1, 9, 0, 0)))
    term.settle()
    assert term.grade() == outcome
    term.set_rules(f'handed_in.{ADA} = "2023-05-05 20:59"')
    assert term.grade() == ("6.0", "final")


def test_work_with_no_time_waits_for_a_time_or_the_teachers_word(term):
    folders = (MOODLE, "Bob Berg_3302_assignsubmission_file", CY)
    said = term.collect(*(term.zip(within(folder, work(8, 9))) for folder in folders))
    assert "--on-time all" in said
    term.settle()
    assert [term.grade(student) for student in (ADA, BOB, CY)] == [("", "late")] * 3
    assert "--on-time all" in term.export()

    term.collect("--on-time", "bob@example.org")
    assert [term.grade(student)[0] for student in (ADA, BOB, CY)] == ["", "10.0", ""]
    term.collect("--on-time", "ALL")
    term.run("times", "pca", term.file("t.csv", f"id,handed_in\n{ADA},2023-05-03 12:00"))
    assert [term.grade(student)[0] for student in (ADA, BOB, CY)] == ["8.0", "10.0", "10.0"]
    assert "on_time" in term.run("explain", "pca", BOB)


@pytest.mark.parametrize("second", [8, 2])
def test_the_teachers_word_does_not_cover_work_that_comes_later(term, second):
    term.collect(term.zip(within(ADA, work(4, 9))), "--on-time", "all")
    term.collect(term.zip(within(ADA, work(second)), time=(2024, 1, 1, 0, 0, 0)))
    term.settle()
    assert term.grade() == ("", "late")


def test_work_with_no_time_is_final_where_lateness_costs_nothing(term):
    term.set_rules("late = {points_per_day = 0}")
    assert "--on-time" not in term.collect(term.zip(within(MOODLE, work(8, 9))))
    term.settle()
    assert term.grade() == ("10.0", "final")


@pytest.mark.parametrize("collected", [True, False])
def test_what_the_teacher_puts_in_submitted_is_on_time(term, collected):
    for name, content in work(8, 9).items():
        term.file(f"c/submitted/{ADA}/pca/{name}", content)
    if collected:
        term.collect()
    term.settle()
    assert term.grade() == ("10.0", "final")
    assert "On time by the teacher's word alone" in term.export()


@pytest.mark.parametrize("collected", [True, False])
def test_an_unreadable_timestamp_holds_its_student_alone(ten, collected):
    folder = f"download/{CY}" if collected else f"c/submitted/{CY}/pca"
    for name, content in (work(8, 9) | {"timestamp.txt": "last Tuesday"}).items():
        ten.file(f"{folder}/{name}", content)
    ten.collect(*[ten.root.parent / "download"] * collected)
    ten.settle()
    assert (ten.grade(CY), ten.grade()) == (("", "late"), ("10.0", "final"))
    assert "handed_in" in ten.rows()[CY]["notes"]


@pytest.mark.parametrize(
    ("header", "row", "outcome"),
    [
        (
            HEADER,
            'Participant 3301,{ada},"Submitted for grading - Extension granted until: Friday, '
            '5 May 2023, 11:59 PM","Thursday, 4 May 2023, 9:00 AM",-',
            "10.0",
        ),
        (
            "ID,Vollständiger Name,E-Mail-Adresse,Status,Zuletzt geändert (Abgabe),"
            "Zuletzt geändert (Bewertung)",
            'Teilnehmer/in3301,{ada},"Zur Bewertung abgegeben - Verlängerung bis: Mittwoch, '
            '3. Mai 2023, 23:59","Donnerstag, 4. Mai 2023, 09:00",-',
            "9.0",
        ),
        (
            "Идентификатор,Полное имя,Адрес,Статус,Последнее изменение (ответ),"
            "Последнее изменение (оценка)",
            'Участник3301,{ada},Отправлено,"четверг, 4 мая 2023, 09:00",-',
            "7.0",
        ),
        (
            "ID,氏名,メールアドレス,ステータス,最終更新日時 (提出),最終更新日時 (評定)",
            "参加者3301,{ada},提出済み,2023年 05月 4日(木曜日) 09:00,-",
            "7.0",
        ),
        (HEADER, "Participant 3301,{ada},Submitted,4/5/2023 9:00,-", ""),
        (HEADER, 'Participant 3301,{ada},Extension until: 6/5/2023,"4 May 2023, 9:00 AM",-', ""),
    ],
)
def test_moodles_worksheet_in_any_language(term, header, row, outcome):
    text = f"{header}\n{row.format(ada='Ada Voorbeeld,ada@example.org')}\n"
    term.collect(term.zip(within(MOODLE, work(8, 9))), term.file("worksheet.csv", text))
    term.settle()
    assert term.grade()[0] == outcome


def test_a_draft_is_remarked_on_and_an_extension_keeps_a_student_from_failing(term):
    rows = [
        'Participant 3301,Ada Voorbeeld,ada@example.org,Draft (not submitted),"1 May 2023, 9:00",-',
        'Participant 3302,Bob Berg,bob@example.org,"Extension granted until: 5 May 2099, 9:00",-,-',
    ]
    worksheet = term.file("worksheet.csv", "\n".join([HEADER, *rows]))
    assert "Draft (not submitted)" in term.collect(term.zip(within(MOODLE, work(8, 9))), worksheet)
    term.settle()
    assert "Draft (not submitted)" in term.export()
    assert (term.grade(BOB)[0], term.grade(CY)[0]) == ("", "0.0")


def test_a_copy_without_hidden_files_gives_the_same_grades_and_loses_nothing(ten):
    undated = {f"{CY}/{name}": data for name, data in (work(4, 9) | {"x.txt": b"x"}).items()}
    case = case_in(ten.collect(ten.zip(undated | {"who.pdf": report(1)})))
    ten.settle()
    before = ten.rows(), files_in(ten.root / "unused"), files_in(ten.root / "unmatched")
    visible = shutil.ignore_patterns(".*")
    copy = Term(Course(shutil.copytree(ten.root, ten.root.parent / "copy", ignore=visible)))
    assert copy.rows() == before[0]
    copy.run("init", ".")
    assert case in copy.collect()
    assert (
        copy.rows(),
        files_in(copy.root / "unused"),
        files_in(copy.root / "unmatched"),
    ) == before
    assert copy.course.secret_file.stat().st_mode & 0o077 == 0


def test_a_file_that_the_instructor_put_in_unused_stays(ten):
    ten.file(f"c/unused/pca/{ADA}/my notes.txt", "mine")
    ten.collect()
    assert files_in(ten.root / "unused") == {f"pca/{ADA}/my notes.txt": b"mine"}


@pytest.mark.parametrize("command", ["export", "feedback", "overview"])
def test_no_output_replaces_a_file_of_the_course_or_one_with_marks(ten, command):
    ten.run("marks", "pca", "--output", "marks.csv")
    ten.file("c/canvas.csv", "Student,ID,Quiz (1)\nAda,5501,7\n")
    (ten.root / "link.csv").symlink_to("gradebook.db")
    before = files_in(ten.root)
    own = ("gradebook.db", "link.csv", "course.toml", f"submitted/{ADA}/pca/new.csv")
    for name in (*own, "marks.csv", "canvas.csv"):
        assert "Choose another name" in ten.run(command, "pca", "--output", name, code=1)
    assert files_in(ten.root) == before


def test_an_export_replaces_its_own_file_unless_that_was_edited(ten):
    ten.export()
    ten.export("--format", "canvas", "--output", "grades.csv")
    with (ten.root / "grades.csv").open("a") as file:
        file.write("Dee,,s9,,,8\n")
    assert "may hold marks" in ten.export(code=1)
    with pytest.raises(SystemExit):
        ten.nbgrader("export", "--to", "gradebook.db")
    (ten.root / "grades.csv").unlink()
    assert ten.grade() == ("10.0", "final")


def test_each_export_lists_what_differs_from_the_last(ten):
    ten.export()
    assert "No grade changed" in ten.export()
    ten.set_rules("weights = {code = 50, report = 50}")
    assert f"Changed since the last export:\n  7.0 -> 7.5\n    {BOB}\n\n" in ten.export()


@pytest.mark.parametrize("text", ["", "\n# nothing\n"])
def test_an_emptied_course_toml_is_an_error(ten, text):
    (ten.root / "course.toml").write_text(text)
    assert "holds no settings" in ten.export(code=1)


def test_a_deadline_of_24_00_is_the_end_of_that_day(ten):
    ten.set_rules(deadline="2023-04-30 24:00")
    assert ten.grade() == ("9.0", "final")


def test_one_file_for_the_other_assignment_is_one_case(term):
    others = {f"{id_}/report.pdf": report(9) for id_ in (ADA, BOB)}
    said = term.run("collect", "ssc", term.zip(others | {f"{CY}/A4_{CY}.pdf": report(9)}))
    assert f"{CY}: A4_{CY}.pdf is empty, or named for another assignment" in said
    assert "3 changed" in said
    assert "1 unsettled" in said


def test_every_name_that_collect_writes_is_safe_on_windows(term):
    odd = {"why? plot 1:2.png": b"1", "nul.txt": b"2", "dots./x": b"3", "C:/x/planted.py": code(8)}
    said = term.collect(term.zip(within(ADA, work(8, 9) | odd) | within("who?", work(1))))
    assert "on Windows it would escape" in said
    assert files_in(term.root / "unused/pca" / ADA).keys() == {
        *("why_ plot 1_2.png", "_nul.txt", "dots_/x")
    }
    paths = files_in(term.root)
    assert not any(re.search(r'[<>:"|?*]|(^|/)nul\b|[. ](/|$)', path) for path in paths)


@pytest.mark.parametrize("name", ["van_der_bergada", "शर्माप्रिया"])
def test_canvas_names_with_underscores_and_vowel_signs(term, name):
    term.collect(term.zip({f"{name}_LATE_5501_880123_A4_{ADA}.pdf": report(9)}))
    term.run("roster", term.file("canvas.csv", f"Student,ID,SIS User ID\nx,5501,{ADA}\n"))
    assert "Canvas marked the report as late" in term.collect()


@pytest.mark.parametrize("pragma", ["max_page_count = 1", "query_only = true"])
def test_a_full_or_read_only_disk_is_named(term, monkeypatch, pragma):
    def connect(*arguments, real=sqlite3.connect, **options):
        db = real(*arguments, **options)
        db.execute(f"PRAGMA {pragma}")
        return db

    rows = "".join(f"s{2_000_000 + n},{'x' * 60}\n" for n in range(300))
    download = term.zip({f"{ADA}/{n}.txt": bytes([n]) for n in range(99)})
    monkeypatch.setattr(database.sqlite3, "connect", connect)
    assert "Cannot use" in term.run("roster", term.file("more.csv", f"id,name\n{rows}"), code=1)
    assert "Cannot use" in term.collect(download, code=1)
