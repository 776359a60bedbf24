"""Rosters, mark sheets and the platforms' gradebooks, as people save them."""

import openpyxl
import pytest

from a4.checks.pca import assignment as PCA
from tests.gradebook.helpers import ADA, BOB, CY
from tests.grades import load_marks, record_marks
from tests.marking.helpers import read_rows

GERMAN = (
    "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Zuletzt geändert (Abgabe),"
    "Zuletzt geändert (Bewertung),Feedback als Kommentar\r\n"
    'Teilnehmer/in2324116,Bob Berg,bob@example.org,Abgegeben,,"100,00",-,"2. Mai 2023, 09:00",'
    '"- good  plots "\r\n'
)


@pytest.fixture
def unmarked(term):
    term.collect(term.upload(0, code=8, report=9), term.upload(0, "Bob", code=8, report=9))
    term.autograde()
    return term


def given(term, student, question=1):
    mark = load_marks(term.course, PCA)[student][f"question_{question}"]
    return mark.manual, mark.comment


def workbook(term, **tabs):
    book = openpyxl.Workbook()
    for title, rows in tabs.items():
        page = book.create_sheet(title)
        for row in rows:
            page.append(row)
    book.save(path := term.root.parent / "book.xlsx")
    return path


def take(term, path, *options, code=0):
    return term.run("marks", "pca", "--import", path, *options, code=code)


def test_every_tab_of_a_workbook_is_read_or_named(unmarked):
    tabs = {"one": [["student_id", "Q1"], [ADA, 1]], "help": [["Be kind"]]}
    odd = workbook(unmarked, **tabs, two=[["who", "first"], [BOB, 0.5]])
    assert "tab 'two' needs the columns" in take(unmarked, odd, code=1)
    assert given(unmarked, ADA) == (None, "")
    said = take(unmarked, workbook(unmarked, **tabs, two=[["Q1", "id"], [0.5, BOB]]))
    assert (given(unmarked, ADA)[0], given(unmarked, BOB)[0]) == (1, 0.5)
    assert "Not read: book.xlsx, tab 'help'" in said


def test_a_roster_on_two_tabs(term):
    tabs = {"a": [["id", "name"], ["s21", "Dee"]], "b": [["name", "id"], ["Eve", "s22"]]}
    assert "2 added" in term.run("roster", workbook(term, **tabs))


@pytest.mark.parametrize(
    ("header", "cells", "named"),
    [
        ("Q1,Q1 max", ",1", "Q1 max"),
        ("Q1,Q1 (max)", ",1", "Q1 (max)"),
        ("Q9a,Q9b", "1,1", "Q9a"),
        ("Q1.1,Q1.2", "1,1", "Q1.1"),
        ("Q1,question 1", "1,0", "question 1"),
        ("Q1 (max 10),Q2", "1,1", "Q1 (max 10)"),
        ("Q1,Feedback", "1,Good", "Feedback"),
    ],
)
def test_a_column_that_is_not_understood_is_named(unmarked, header, cells, named):
    sheet = unmarked.file("own.csv", f"student_id,{header}\n{ADA},{cells}\n")
    assert repr(named) in take(unmarked, sheet, code=1)
    assert given(unmarked, ADA) == (None, "")


@pytest.mark.parametrize(
    "header", ["Q1,Feedback 1", "Q1 /1,Q1 feedback", "Question 1 (1 point),comments_q1"]
)
def test_other_words_for_a_score_and_a_comment(unmarked, header):
    said = take(unmarked, unmarked.file("own.csv", f"id,{header},Marker\n{ADA},1,Good,Kim\n"))
    assert given(unmarked, ADA) == (1, "Good")
    assert "Not read: the column 'Marker'" in said


@pytest.mark.parametrize("encoding", ["cp1250", "cp1252", "gbk", "ascii"])
def test_a_sheet_resaved_in_a_code_page_changes_only_what_was_typed(unmarked, encoding):
    comments = {ADA: "błąd 👍", BOB: "λ ≥ 0"}
    record_marks(unmarked.course, PCA, {s: {1: (1, text)} for s, text in comments.items()})
    unmarked.run("marks", "pca", "--output", "out.csv", "--question", "1", "--question", "2")
    text = (unmarked.root / "out.csv").read_text("utf-8-sig").replace(",,,pca", ",1,ok,pca")
    assert "2 marks and 2 comments" in take(unmarked, unmarked.file("back.csv", text, encoding))
    assert {student: given(unmarked, student)[1] for student in comments} == comments


def test_a_changed_comment_in_a_code_page_is_taken(unmarked):
    record_marks(unmarked.course, PCA, {ADA: {1: (1, "很好")}})
    unmarked.run("marks", "pca", "--output", "out.csv")
    text = (unmarked.root / "out.csv").read_text("utf-8-sig").replace("很好", "错误")
    take(unmarked, unmarked.file("back.csv", text, "gbk"), "--encoding", "gbk")
    assert given(unmarked, ADA)[1] == "错误"


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *[("Łukasz", "cp1250"), ("Jiří", "cp1250"), ("Şahin", "cp1254")],
        *[("Γιώργος", "cp1253"), ("王", "gbk")],
    ],
)
def test_a_roster_in_a_code_page_says_what_was_assumed(term, name, encoding):
    path = term.file("more.csv", f"id,name\ns21,{name}\n", encoding)
    assert "is not Unicode, so it was read as" in term.run("roster", path)
    assert "not Unicode" not in term.run("roster", path, "--encoding", encoding)
    assert name in term.run("roster")
    assert "Cannot read more.csv as nope" in term.run("roster", path, "--encoding", "nope", code=1)


def test_a_roster_with_many_ticks_is_utf_8(term):
    rows = "".join(f"s{n},Zoë {n},✓\n" for n in range(30))
    assert "not Unicode" not in term.run("roster", term.file("more.csv", f"id,name,paid\n{rows}"))
    assert "Zoë 29" in term.run("roster")


def test_a_classroom_roster_whose_identifiers_are_names(term):
    text = 'identifier,github_username,github_id,name\n"One, Ann",ann1,7,\n'
    term.run("roster", term.file("classroom.csv", text))
    assert "One Ann,Ann,One,,,ann1" in term.run("roster")


def test_a_german_worksheet_as_the_roster(term):
    text = GERMAN + "Teilnehmer/in2324117,Dee Dorn,dee@example.org,,,100,-,-,\r\n"
    assert "1 added" in term.run("roster", term.file("worksheet.csv", text))
    assert "dee,,Dee Dorn,dee@example.org" in term.run("roster")


def fill(term, platform, text, *options, code=0):
    theirs = ("--gradebook", term.file("theirs.csv", text))
    return term.export("--format", platform, *theirs, "--output", "ours.csv", *options, code=code)


def test_a_german_worksheet_changes_in_its_grade_alone(ten):
    said = fill(ten, "moodle", GERMAN)
    expected = GERMAN.replace("ben,,", "ben,70,").replace('"- good  plots "', "- good  plots ")
    assert (ten.root / "ours.csv").read_bytes().decode() == expected
    assert "tick the box" in said


@pytest.mark.parametrize("maximum", ["1,000.00", "1.000,00", "1000"])
def test_a_maximum_in_thousands(ten, maximum):
    fill(ten, "moodle", GERMAN.replace("100,00", maximum))
    assert read_rows(ten.root / "ours.csv")[0]["Bewertung"] == "700"


def test_brightspaces_maximum_in_another_spelling(ten):
    fill(ten, "brightspace", f"Username,A4 Points Grade <Numeric max points: 20>\n{ADA},\n")
    assert [*read_rows(ten.root / "ours.csv")[0].values()] == [ADA, "20"]


def test_an_item_that_might_be_another_is_asked_about(ten):
    text = f"Student,ID,SIS User ID,Assignment 4 (1),PCA quiz (2)\nx,1,{ADA},,3\ny,2,{CY},,4\n"
    assert "--column" in fill(ten, "canvas", text, code=1)
    named = text.replace("Assignment 4", "Assignment A4: dimensionality reduction")
    fill(ten, "canvas", named, "--out-of", "10")
    assert [*read_rows(ten.root / "ours.csv")[0].values()][3:] == ["10.0", "3"]
