import os
import subprocess
import sys

import pytest

from a4.checks.pca import assignment as PCA
from a4.checks.ssc import assignment as SSC
from tests.collecting.helpers import (
    cases,
    code,
    collect,
    enrol,
    entry,
    files_in,
    pdf,
    submitted,
    write,
    zipped,
)


def test_without_a_roster_subfolders_name_the_students(empty_course, tmp_path):
    files = {f"{name}/A4.py": code(name) for name in ("alice", "s0123456", "123456")}
    collect(
        empty_course, PCA, [write(tmp_path / "a", files | {"bo.zip": zipped({"A4.py": code(1)})})]
    )
    collect(empty_course, PCA, [write(tmp_path / "b", {"#0123456/r.pdf": pdf()})])
    assert empty_course.submitters("pca") == ["123456", "alice", "bo", "s0123456"]
    assert submitted(empty_course, "s0123456") == {"A4.py": code("s0123456"), "r.pdf": pdf()}


def test_one_students_folder_and_a_stray_report(course, tmp_path):
    write(tmp_path, {"S1234567/a4/reduction.py": code(1), "A4_1234567.pdf": pdf()})
    collect(course, PCA, [str(tmp_path / "S1234567"), str(tmp_path / "A4_1234567.pdf")])
    assert submitted(course) == {"a4/reduction.py": code(1), "A4_1234567.pdf": pdf()}


@pytest.mark.parametrize(
    ("who", "file", "student"),
    [
        ("Jan de Vries", "A4_s2000002.pdf", "s2000002"),
        ("Jan de Vries", "a4_2000001.PDF", "s2000001"),
        ("Jan de Vries", "A4_S2000002.pdf.pdf", "s2000002"),
        ("jvries2 Jan de Vries", "report.pdf", "s2000002"),
        ("ZOE MULLER OSTBY", "report 20230501.pdf", "s0765432"),
        ("Zoe\u0308 Mu\u0308ller-Østby", "A4_s765432.pdf", "s0765432"),
        ("Ada Maria Voorbeeld", "A4_s1234567.pdf", "s1234567"),
    ],
)
def test_clues_that_agree(course, download, who, file, student):
    assert collect(course, PCA, [download({f"{entry(who)}/{file}": pdf()})]).changed == [student]


@pytest.mark.parametrize(
    ("path", "held"),
    [
        (f"{entry('Jan de Vries')}/report.pdf", {"s2000001", "s2000002"}),
        (f"{entry()}/A4_s1234576.pdf", {"s1234567"}),
        (f"{entry()}/A4_s0765432.pdf", {"s1234567", "s0765432"}),
        (f"{entry('Eve Unknown')}/A4_s1234567.pdf", {"s1234567"}),
        (f"{entry('Eve Unknown')}/report.pdf", set()),
        ("s1234567/A4_s0765432.pdf", {"s1234567", "s0765432"}),
        ("s9999999/A4_s1234567.pdf", {"s1234567"}),
        ("report.pdf", set()),
    ],
)
def test_it_never_guesses_and_keeps_the_file(course, download, path, held):
    outcome = collect(course, PCA, [download({path: pdf()})])
    assert (outcome.changed, len(outcome.unmatched)) == ([], 1)
    assert list(files_in(course.root / "unmatched").values()) == [pdf()]
    assert set(cases(course)) == held


def test_a_second_account_of_one_name_is_not_the_same_student(course, download):
    files = {f"{entry()}/A4_s1234567.pdf": pdf(1), f"{entry(user=2)}/report.pdf": pdf(2)}
    assert len(collect(course, PCA, [download(files)]).unmatched) == 1
    assert submitted(course) == {"A4_s1234567.pdf": pdf(1)}


def test_a_number_in_one_upload_settles_the_account(course, download):
    first, second = (entry("Jan de Vries", f"May {day}, 2023 926 PM") for day in (1, 2))
    collect(course, PCA, [download({f"{first}/A4.py": code(1)})])
    assert not collect(course, PCA, [download({f"{second}/A4_s2000002.pdf": pdf()})]).unmatched
    assert set(submitted(course, "s2000002")) == {"A4.py", "A4_s2000002.pdf"}


def test_a_longer_roster_settles_a_case_without_the_download(course, download):
    collect(course, PCA, [source := download({f"{entry('Eve New')}/A4.py": code(1)})])
    os.remove(source)  # noqa: PTH107
    enrol(course, "id,name\ns3,Eve New\n")
    assert collect(course, PCA).changed == ["s3"]
    assert files_in(course.root / "unmatched") == {}


def test_a_decision_is_remembered_and_can_be_changed(course, download, cli):
    source = download({f"{entry('Jan de Vries')}/report.pdf": pdf()})
    output = cli("collect", "pca", source).output
    case = output.split("--assign ")[1].split("=")[0]
    assert "1 unmatched" in output
    assert "fits no students" in cli("collect", "pca", "--assign", f"{case}=s9").output
    cli("collect", "pca", "--assign", f"{case}=2000001")
    assert "unmatched" not in cli("collect", "pca", source).output
    assert collect(course, SSC, [source]).changed == ["s2000001"]
    cli("collect", "pca", "--assign", "41001=jvries2")
    assert course.submitters("pca") == ["s2000002"]
    assert cases(course) == {}


def test_a_case_can_be_dismissed(course, download, cli):
    [doubt] = collect(course, PCA, [source := download({"A4_s1234576.pdf": pdf()})]).unmatched
    assert "no open case" in cli("collect", "pca", "--dismiss", "nonsense").output
    cli("collect", "pca", "--dismiss", doubt)
    assert not collect(course, PCA, [source]).unmatched


def test_on_a_terminal_it_asks(course, download):
    pty = pytest.importorskip("pty")
    source = download({f"{entry('Jan de Vries')}/report.pdf": pdf()})
    ours, theirs = pty.openpty()
    os.write(ours, b"s9\nb\n")
    command = [sys.executable, "-m", "grading", "collect", "pca", source]
    subprocess.run(command, cwd=course.root, stdin=theirs, stdout=theirs, check=True, timeout=300)
    assert b"b) s2000002" in os.read(ours, 65536)
    os.close(ours), os.close(theirs)
    assert course.submitters("pca") == ["s2000002"]


def test_the_table_says_who_lacks_what_and_names_stay_text(course, download, cli):
    files = {
        f"{entry()}/A4.py": code(1),
        f"{entry()}/A4_s1234567.pdf": pdf(),
        f"{entry('Zoë Müller-Østby', user=2)}/A4.py": code(2),
        f"{entry('Jan de Vries', user=3)}/A4_s2000001.pdf": pdf(),
        f"{entry('[bold]Eve', user=4)}/\x1b[2J.pdf": pdf(),
    }
    output = cli("collect", "pca", download(files)).output
    assert "1 complete, 1 missing, 1 no code, 1 no report, 1 unmatched" in output
    assert "[bold]Eve" in output
    assert "\x1b" not in output


def test_without_a_roster_any_folder_name_will_do(empty_course, tmp_path):
    files = {f"{name}/A4.py": code(name) for name in ("de Wit, Kim", "Zoe\u0308 (resit)")}
    collect(empty_course, PCA, [write(tmp_path / "a", files)])
    collect(empty_course, SSC, [write(tmp_path / "b", {"De Wit, Kim/report.pdf": pdf()})])
    assert empty_course.submitters("pca") == ["Zoë resit", "de Wit Kim"]
    assert empty_course.submitters("ssc") == ["de Wit Kim"]


def test_a_class_list_that_lost_its_leading_zeros(empty_course, download):
    enrol(empty_course, "id,name\n12345,Ada Voorbeeld\n")
    source = download({f"{entry()}/A4_s0012345.pdf": pdf()})
    assert collect(empty_course, PCA, [source]).changed == ["12345"]
    assert not enrol(empty_course, "id,name\ns0012345,Ada Voorbeeld\n").added


def test_moodles_worksheet_tells_namesakes_apart(course, download, tmp_path):
    enrol(course, "id,email\ns2000001,one@example.org\ns2000002,two@example.org\n")
    files = {f"Jan de Vries_{n}_assignsubmission_file/report.pdf": pdf(n) for n in (31, 32)}
    assert len(collect(course, PCA, [source := download(files)]).unmatched) == 2
    (worksheet := tmp_path / "worksheet.csv").write_text(
        "Identifier,Email address,Last modified (submission),Last modified (grade)\n"
        'Participant 31,two@example.org,"Monday, 1 May 2023, 9:26 PM",-\n'
        'Participant 32,one@example.org,"Monday, 1 May 2023, 9:27 PM",-\n'
    )
    assert not collect(course, PCA, [source, str(worksheet)]).unmatched
    assert submitted(course, "s2000002") == {"report.pdf": pdf(31)}
