from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from a4.checks.pca import assignment as PCA
from a4kit.errors import A4Error
from grading.gradebook.database import open_gradebook
from grading.students import Matcher, Student, student_key
from tests.collecting.helpers import collect, enrol, roster_of, write

EXPORTS = {
    "brightspace": (
        "\ufeffOrgDefinedId,Username,Last Name,First Name,A4 Points Grade <Numeric MaxPoints:10>,"
        "End-of-Line Indicator\n#0123456,#avoorb,Voorbeeld,Ada,,#\n",
        Student("0123456", "Ada", "Voorbeeld", username="avoorb"),
    ),
    "canvas": (
        "Student,ID,SIS User ID,SIS Login ID,Section,A4 (9001)\n,,,,,Manual Posting\n"
        '    Points Possible,,,,,10\n"Voorbeeld, Ada",5501,0123456,avoorb,A,\n'
        '"Student, Test",5599,,3fa2,A,\n',
        Student("0123456", "Ada", "Voorbeeld", username="avoorb", platform_ids={"canvas": "5501"}),
    ),
    "moodle participants": (
        "First name,Last name,ID number,Email address,Groups\nAda,Voorbeeld,0123456,a@x.org,\n",
        Student("0123456", "Ada", "Voorbeeld", "a@x.org"),
    ),
    "moodle worksheet": (
        "Identifier,Full name,Email address,Grade\nParticipant 3301,Ada Voorbeeld,s012@x.org,\n",
        Student("s012", "", "Ada Voorbeeld", "s012@x.org"),
    ),
    "github classroom": (
        "identifier,github_username,github_id,name\nS0123456,AdaV,77,Ada Voorbeeld\n",
        Student("s0123456", "", "Ada Voorbeeld", handle="AdaV"),
    ),
    "classroom 50": (
        "username,first_name,last_name,email,section,github_id\nAdaV,Ada,Voorbeeld,a@x.org,A,77\n",
        Student("AdaV", "Ada", "Voorbeeld", "a@x.org", handle="AdaV"),
    ),
    "typed in Dutch": (
        "Klas\n\nSTUDENTNUMMER;Voornaam;Tussenvoegsel;Achternaam\n0123456;Jan;de;Vries\nTotaal;1",
        Student("0123456", "Jan", "de Vries"),
    ),
}


@pytest.mark.parametrize(("text", "student"), EXPORTS.values(), ids=EXPORTS)
def test_exports_and_lists(empty_course, text, student):
    enrol(empty_course, text)
    assert roster_of(empty_course) == {student.id: replace(student, is_imported=True)}
    with open_gradebook(empty_course) as gradebook:
        assert gradebook.find_student(student.id).last_name == student.last_name


@settings(max_examples=50, derandomize=True)
@given(st.text("0123456789", min_size=1, max_size=9))
def test_spellings_of_a_number_are_one_student_and_zeros_count(number):
    assert {student_key(prefix + number) for prefix in ("", "s", "S", "#", "#s")} == {number}
    matcher = Matcher([Student(f"s{number}"), Student(f"s0{number}")])
    assert [student.id for student in matcher.by_id(number)] == [f"s{number}"]


def test_an_update_adds_details_and_keeps_ids_and_people(course):
    changes = enrol(course, "id,github\n#1234567,AdaV\n765432,zoe\n3000000,new\n")
    roster = roster_of(course)
    assert (roster["s1234567"].handle, roster["s1234567"].name) == ("AdaV", "Ada Voorbeeld")
    assert roster["s0765432"].handle == "zoe"  # a spreadsheet dropped the zero
    assert [student.id for student in changes.added] == ["3000000"]
    assert [student.id for student in changes.absent] == ["s2000001", "s2000002"]


def test_a_list_without_numbers_joins_by_email(empty_course):
    enrol(empty_course, EXPORTS["moodle participants"][0])
    enrol(empty_course, EXPORTS["classroom 50"][0])
    assert {s.id: s.handle for s in roster_of(empty_course).values()} == {"0123456": "AdaV"}


def test_a_later_roster_adopts_the_names_of_collected_folders(empty_course):
    write(empty_course.submitted("s1234567", "pca"), {"A4.py": b""})
    collect(empty_course, PCA)
    enrol(empty_course, "id,name\n1234567,Ada\n")
    assert list(roster_of(empty_course)) == ["s1234567"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,name\ns9,Ada\n9,Bo\n", "line 3 and roster.csv, line 2 give different details"),
        ("id,name\n../x,Ada\n", "cannot name a folder"),
        ("id,name\ns*,Ada\n", "cannot name a folder"),
        ("id,name\n9,Bo\n,Ada\n", "line 3 has no student id"),
        ("id,name\n1.23E+06,Ada\n", "reformatted"),
        ("who,name\n1,Ada\n", "--id-column"),
        ("id,name\n", "no students"),
    ],
)
def test_a_bad_list_changes_nothing(course, text, message):
    before = roster_of(course)
    with pytest.raises(A4Error, match=message):
        enrol(course, text)
    assert roster_of(course) == before


def test_the_command_imports_and_prints(cli, tmp_path):
    (path := tmp_path / "list.csv").write_text("Nr,Name\n009,=[red]Bo\n")
    assert "5 students: 1 added" in cli("roster", str(path), "--id-column", "nr").output
    assert "009,,'=[red]Bo," in cli("roster").output
