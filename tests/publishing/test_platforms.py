"""The files that Brightspace, Canvas and Moodle import."""

import pytest

from tests.marking.helpers import ADA, BOB, CY, DEE, EVE, a4_grade, mark, read_rows

ITEM = "A4 Points Grade <Numeric MaxPoints:10 Weight:10>"
BRIGHTSPACE = f"""\
OrgDefinedId,Username,Last Name,Quiz Points Grade <Numeric MaxPoints:5>,{ITEM},End-of-Line Indicator
#0000002,#s0000002,"Berg, van der",4,,#
#0000001,#s0000001,Voorbeeld,5,,#
#0000003,#s0000003,Codeonly,,,#
#0000099,#s0000099,Stranger,3,,#
"""
CANVAS = """\
Student;ID;SIS User ID;SIS Login ID;Section;A4 (9001);SSC (9002);Current Score
;;;;;Manual Posting;;
Points Possible;;;;;20,00;10,00;(read only)
Voorbeeld, Ada;5501;0000001;;A;;;
Berg, Bob van der;5502;;s0000002;A;12,00;7,5;
Codeonly, Cy;5503;0000003;;A;EX;;
"""
MOODLE = """\
Identificatie,Volledige naam,E-mailadres,Status,Cijfer,Maximumcijfer,Laatst gewijzigd (cijfer)
Deelnemer 3301,Ada Voorbeeld,ADA@example.org,Ingestuurd,,"100,00",-
Deelnemer 3302,Bob van der Berg,bob@example.org,Ingestuurd,,"100,00",-
"""


def fill(course, platform, text, *options, encoding="utf-8", code=0):
    (course.root / "theirs.csv").write_text(text, encoding=encoding)
    arguments = ["--format", platform, "--gradebook", "theirs.csv", "--output", "ours.csv"]
    return a4_grade(course.root, "export", "pca", *arguments, *options, code=code)


def written(course):
    return (course.root / "ours.csv").read_text(encoding="utf-8")


def test_brightspace_changes_only_in_the_grade_column(marked):
    said = fill(marked, "brightspace", BRIGHTSPACE, encoding="utf-8-sig")
    expected = BRIGHTSPACE.replace("4,,#", "4,6.5,#").replace("5,,#", "5,10.0,#")
    assert written(marked) == "\ufeff" + expected.replace(",,,#", ",,0.0,#")
    assert "line 5 is left as it is: #0000099" in said
    assert f"has no row for {DEE}, {EVE}" in said


def test_canvas_keeps_its_extra_rows_its_commas_and_its_maximum(marked):
    said = fill(marked, "canvas", CANVAS)
    assert written(marked) == CANVAS.replace("A;;;", "A;20;;").replace("12,00", "13")
    assert "converted from 10 to its 20 points" in said
    assert f"{BOB} goes from 12,00 to 13" in said
    assert f"{CY} is excused" in said


def test_an_unknown_maximum_is_asked_for(marked):
    without = CANVAS.replace("20,00", "")
    assert "--out-of" in fill(marked, "canvas", without, code=1)
    assert not (marked.root / "ours.csv").exists()
    assert "out of 20, not 100" in fill(marked, "canvas", CANVAS, "--out-of", "100", code=1)
    fill(marked, "canvas", without, "--out-of", "100")
    assert written(marked) == without.replace("A;;;", "A;100;;").replace("12,00", "65")


def test_a_file_made_from_the_roster_says_what_the_grades_are_out_of(marked):
    bare = a4_grade(marked.root, "export", "pca", "--format", "moodle", "--output", "bare.csv")
    assert "out of 10" in bare


def test_a_moodle_worksheet_in_another_language(marked):
    mark(marked, BOB, [0.75])
    fill(marked, "moodle", MOODLE.replace("100,00", "10,00"))
    rows = read_rows(marked.root / "ours.csv")
    assert [row["Cijfer"] for row in rows] == ["10,0", "6,3"]
    assert rows[0]["Laatst gewijzigd (cijfer)"] == "-"
    fill(marked, "moodle", MOODLE)
    assert [row["Cijfer"] for row in read_rows(marked.root / "ours.csv")] == ["100", "63"]


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace('"Berg, van der"', "Berg").replace(",", ";"),
        lambda text: f"Grades of group 2\n\n{text}\n,,,,,\n",
        str.upper,
        lambda text: text.replace("#000000", ""),
    ],
    ids=["semicolons", "title", "capitals", "zeros dropped"],
)
def test_a_gradebook_that_went_through_a_spreadsheet(marked, resave):
    fill(marked, "brightspace", resave(BRIGHTSPACE), encoding="utf-16")
    grades = [list(row.values())[4] for row in read_rows(marked.root / "ours.csv")]
    assert grades == ["6.5", "10.0", "0.0", ""]


def test_the_order_of_the_columns_does_not_matter(marked):
    text = "Maximum Grade,Email address,Identifier,Grade\n100.00,bob@example.org,Participant 7,\n"
    fill(marked, "moodle", text)
    assert read_rows(marked.root / "ours.csv")[0]["Grade"] == "65"


def test_an_old_grade_is_neither_published_again_nor_erased(course):
    said = fill(course, "brightspace", BRIGHTSPACE.replace("4,,#", "4,9.5,#"))
    rows = {row["Username"]: row[ITEM] for row in read_rows(course.root / "ours.csv")}
    assert rows[f"#{ADA}"] == ""
    assert f"#{BOB}" not in rows
    assert f"{BOB} has no final grade, but 9.5" in said


def test_ids_that_disagree_get_no_grade(marked):
    said = fill(marked, "brightspace", BRIGHTSPACE.replace("#s0000002", "#s0000004"))
    assert read_rows(marked.root / "ours.csv")[0][ITEM] == ""
    assert f"point to {BOB} and {DEE}" in said


def test_an_unclear_column_is_asked_for(marked):
    text = BRIGHTSPACE.replace("A4 Points", "Week 4 Points")
    assert "--column" in fill(marked, "brightspace", text, code=1)
    assert not (marked.root / "ours.csv").exists()
    fill(marked, "brightspace", text, "--column", "week 4")
    assert "4,6.5,#" in written(marked)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (f"Username,Quiz Points Grade\n{ADA},3\n", "--column"),
        (f"Username,SSC Points Grade\n{ADA},\n", "--column"),
        (f"Username,A4 Points Grade\n{ADA},\n{ADA},\n", f"are both {ADA}"),
        ("Name,A4 Points Grade\nAda Voorbeeld,\n", "No row"),
    ],
)
def test_a_wrong_file_is_refused(marked, text, complaint):
    assert complaint in fill(marked, "brightspace", text, code=1)


@pytest.mark.parametrize(
    ("platform", "id_column", "grade_column"),
    [
        ("brightspace", "OrgDefinedId", "A4 Points Grade"),
        ("canvas", "SIS User ID", "A4"),
        ("moodle", "ID number", "A4"),
    ],
)
def test_without_a_gradebook_only_final_grades_are_listed(
    course, platform, id_column, grade_column
):
    mark(course, ADA, [1] * 9)
    a4_grade(course.root, "export", "pca", "--format", platform, "--output", "ours.csv")
    grades = {row[id_column]: row[grade_column] for row in read_rows(course.root / "ours.csv")}
    assert grades == {ADA: "10.0", CY: "0.0", DEE: "0.0", EVE: "0.0"}
