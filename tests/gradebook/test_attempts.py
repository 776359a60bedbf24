"""The best attempt counts, and nothing that comes later lowers it."""

import getpass
import re
import shutil
import subprocess
from datetime import datetime

import pytest

from a4.checks.pca import assignment as PCA
from a4kit.report import render_pdf
from tests.collecting.helpers import BEFORE, STUB, Repo
from tests.gradebook.helpers import ADA, BOB, CY, case_in, code, notebook, report, work
from tests.nbgrader.helpers import REFERENCE, mark

MODULE = "a4/reduction.py"
TEN = ("10.0", "final")


def on(day, hour=12):
    return f"2023-05-{day:02}T{hour}:00+02:00"


@pytest.fixture
def repo(term):
    term.run("roster", term.file("more.csv", f"id,repository\n{ADA},repos/a4-ada\n"))
    return Repo(term.root.parent / "repos/a4-ada")


@pytest.mark.parametrize("collected_before", [True, False])
def test_a_comment_pushed_ten_days_on_changes_nothing(term, repo, collected_before):
    repo.commit({MODULE: code(8), "A4.pdf": report(9)}, BEFORE)
    if collected_before:
        term.collect()
        term.settle()
    repo.commit({MODULE: code(8, "a comment")}, on(11))
    term.collect()
    if not collected_before:
        term.settle()
    assert term.grade() == TEN
    term.settle()
    assert (term.grade(), len(term.marked)) == (TEN, 1)


@pytest.mark.parametrize("undone", [MODULE, "A4.pdf", "both"])
def test_work_that_a_late_commit_takes_away_still_counts(term, repo, undone):
    repo.commit({MODULE: code(8)}, on(1, 10))
    repo.commit({"A4.pdf": report(9)}, on(1, 11))
    if undone != MODULE:
        repo.git("rm", "-q", "A4.pdf")
    repo.commit({} if undone == "A4.pdf" else {MODULE: STUB}, on(9))
    term.collect()
    term.settle()
    assert term.grade() == TEN


def test_each_late_day_is_read_from_the_history_and_has_its_own_penalty(term, repo):
    repo.commit({MODULE: code(0), "A4.pdf": report(9)}, BEFORE)  # 6
    repo.commit({MODULE: code(2)}, on(2, 10))
    repo.commit({MODULE: code(6)}, on(2, 20))  # 9 - 1
    repo.commit({MODULE: code(8)}, on(4))  # 10 - 3
    term.collect()
    term.settle()
    assert (term.grade(), term.rows()[ADA]["days_late"]) == (("8.0", "final"), "1")
    term.set_rules(f'extensions.{ADA} = "2023-05-04 23:59"')
    assert term.grade() == TEN


def test_a_moved_deadline_waits_for_the_commit_that_it_needs(term, repo):
    repo.commit({MODULE: code(8), "A4.pdf": report(9)}, on(1, 10))
    repo.commit({MODULE: code(7)}, on(1, 20))
    term.collect()
    term.settle()
    term.set_rules(deadline="2023-05-01 12:00")
    assert term.grade() == ("", "not collected")
    term.collect()
    term.settle()
    assert term.grade() == TEN


def test_a_later_report_is_marked_only_if_it_could_win(ten):
    ten.collect(ten.upload(1, report=9), ten.upload(1, "Bob", report=3))
    assert (ten.grade(), ten.grade(BOB)) == (TEN, ("", "recheck"))
    assert "Confirm question 1" in ten.rows()[BOB]["notes"]
    ten.settle()
    assert len(ten.marked) == 3
    assert (ten.grade(), ten.grade(BOB)) == (TEN, ("7.0", "final"))
    assert ten.course.submitted(BOB, "pca").joinpath("report.pdf").read_bytes() == ten.marked[1]

    ten.collect(ten.upload(2, "Bob", report=9))
    ten.settle()
    assert ten.grade(BOB) == ("8.0", "final")


def test_an_override_stays_with_the_code_that_it_was_given_for(term):
    term.collect(term.upload(0, code=3, report=9))
    term.settle()
    mark(term.course, ADA, "only_num", 1)
    term.collect(term.upload(1, files={"A4.py": code(3, "later")}))
    term.settle()
    assert term.grade() == ("8.0", "final")


@pytest.mark.parametrize(("days", "name"), [(3, "doctors_note.pdf"), (0.01, "figure1.pdf")])
def test_a_pdf_that_is_not_the_report_does_not_replace_it(ten, days, name):
    said = ten.collect(ten.upload(days, files={name: b"%PDF-1.7 other"}))
    assert f"{name} does not seem to be the report" in said
    assert ten.grade() == TEN
    assert (ten.root / "unused/pca" / ADA / name).is_file()


@pytest.mark.parametrize("name", ["Report final (2).pdf", f"A4_{ADA}.pdf", "Ada Voorbeeld.pdf"])
def test_a_new_report_in_time_replaces_the_old_one_under_another_name(ten, name):
    ten.collect(ten.upload(0.01, files={name: report(0)}))
    ten.settle()
    assert ten.grade() == ("4.0", "final")


def test_a_pdf_from_a4_report_is_the_report_whatever_its_name(ten):
    ten.collect(ten.upload(0.01, files={"scan.pdf": render_pdf(PCA, ADA, {})}))
    assert ten.course.submitted(ADA, "pca").joinpath("scan.pdf").is_file()


@pytest.mark.parametrize("is_report", [True, False])
@pytest.mark.parametrize("name", ["A4_typos.pdf", "scan 2.pdf"])
def test_a_pdf_that_may_be_the_report_is_asked_about(ten, is_report, name):
    case = case_in(ten.collect(ten.upload(0.01, files={name: report(0)})))
    assert ten.grade() == ("", "not collected")
    if is_report:
        shutil.copy(ten.root / "unused/pca" / ADA / name, ten.course.submitted(ADA, "pca"))
    ten.collect(*() if is_report else ("--dismiss", case))
    ten.settle()
    assert ten.grade() == ("4.0" if is_report else "10.0", "final")


def test_work_after_the_feedback_counts_once_it_is_accepted(ten, time_machine):
    time_machine.move_to(datetime(2023, 5, 2, 9))
    ten.run("feedback", "pca", "--format", "plain", "--output", "feedback.zip")
    time_machine.move_to(datetime(2023, 5, 3))
    ten.collect(ten.upload(1, "Bob", report=9), ten.upload(1, "Cy", code=8, report=9))
    ten.settle()
    assert (ten.grade(BOB), ten.grade(CY)[0]) == (("7.0", "final"), "0.0")
    assert f"a4-grade collect pca --accept {BOB}" in ten.export()
    ten.collect("--accept", BOB)
    ten.settle()
    assert (ten.grade(BOB), ten.grade(CY)[0]) == (("9.0", "final"), "0.0")


@pytest.mark.parametrize("beside", [{}, {"a4/reduction.py": STUB}])
def test_functions_in_a_notebook_are_graded(term, beside):
    cells = ["%matplotlib inline\nprint(undefined)", *REFERENCE.split("\n\n\n"), "while True: pass"]
    term.collect(term.upload(0, report=9, files={"pca.ipynb": notebook(*cells), **beside}))
    term.settle()
    assert term.grade() == TEN


def test_a_late_notebook_does_not_pass_for_the_stub_that_was_on_time(term):
    term.collect(term.upload(0, report=9, files={"A4.py": STUB}))
    term.collect(term.upload(6, code=8, files={"pca.ipynb": notebook(REFERENCE)}))
    term.settle()
    assert term.grade() == ("6.0", "final")


def test_a_module_with_work_beats_a_later_notebook(ten):
    ten.collect(ten.upload(0.01, files={"pca.ipynb": notebook(code(2).decode())}))
    ten.settle()
    assert ten.grade() == TEN


@pytest.mark.parametrize("first", ["pattern", "clones", "other/clones"])
def test_a_backdated_commit_is_late_by_every_route(term, first):
    repo = Repo(term.root.parent / "repos" / ADA)

    def source(route):
        folder = term.root.parent / route
        shutil.rmtree(folder, ignore_errors=True)
        subprocess.run(["git", "clone", "-q", repo.folder, folder / ADA], check=True)
        return repo.folder.parent / "{id}" if route == "pattern" else folder

    term.collect(source(first))
    repo.commit({MODULE: code(8)}, BEFORE)
    assert "had not been pushed by" in term.collect(source("clones"))


def test_one_unmatched_clone_is_one_case(term):
    Repo(term.root.parent / "clones/stranger").commit({MODULE: code(8)})
    said = term.collect(term.root.parent / "clones")
    assert "1 unmatched" in said
    assert "unmatched" not in term.collect("--assign", f"{case_in(said)}={CY}")


def test_a_case_may_go_to_two_students(term):
    case = case_in(term.collect(term.zip({f"group 7/{n}": d for n, d in work(8, 9).items()})))
    term.collect("--assign", f"{case}={ADA}", "--assign", f"{case}={BOB}", "--on-time", "all")
    term.settle()
    assert term.grade() == term.grade(BOB) == TEN

    term.collect("--assign", f"{case}={CY}")
    assert f'owner: ["{ADA}","{BOB}"] -> ["{CY}"]' in term.run("explain", "pca", CY)


def test_every_change_to_a_mark_is_kept_with_its_time_and_author(ten):
    mark(ten.course, ADA, "question_1", 0.5, "Second thoughts.")
    ten.export()
    ten.nbgrader("db", "student", "remove", ADA, "--force")
    ten.export()
    ten.nbgrader("db", "student", "add", ADA)
    changes = re.findall(r"UTC, (.*), question_1: (.*)", ten.run("explain", "pca", ADA))
    assert changes == [(getpass.getuser(), "nothing -> 1.0"), ("nbgrader", "1.0 -> 0.5")]
