"""What is entered in nbgrader's own commands and screens counts, and what they show is true."""

import inspect
from contextlib import ExitStack
from datetime import datetime

import pytest
from nbgrader.apps import NbGraderAPI
from nbgrader.exchange.default import ExchangeCollect
from nbgrader.server_extensions.formgrader.base import BaseHandler

from grading.nbgrader.formgrader import CORRECTIONS
from tests.gradebook.helpers import ADA, BOB, CY, code, work
from tests.marking.helpers import jupyter_lab

EARLY = datetime(2023, 5, 1, 21)


def test_all_that_we_patch_is_where_we_expect_it():
    assert all(callable(getattr(NbGraderAPI, name)) for name in CORRECTIONS)
    assert "self.do_copy(src_path, dest_path)" in inspect.getsource(ExchangeCollect.copy_files)
    assert "self._path_to_record(" in inspect.getsource(ExchangeCollect.init_src)
    assert callable(BaseHandler.render)


def test_students_and_names_from_the_command_line_count(ten):
    ten.nbgrader("db", "student", "add", "s9", "--last-name", "New")
    ten.nbgrader("db", "student", "add", ADA, "--first-name", "Ada", "--last-name", "Married")
    ten.nbgrader("db", "student", "remove", BOB, "--force")
    assert "Removed from the class" in ten.collect(ten.upload(1, "Bob", report=9))
    assert "Removed from the class" in ten.autograde()
    names = {student: row["name"] for student, row in ten.rows().items()}
    assert names == {ADA: "Ada Married", CY: "Cy Smit", "s9": "New"}


def test_a_due_date_counts_unless_course_toml_has_another(ten):
    ten.nbgrader("db", "assignment", "add", "pca", "--duedate", "2023-04-30 21:59 UTC")
    assert "Set the right one in course.toml" in ten.export(code=1)
    ten.set_rules(deadline=None)
    assert ten.grade() == ("9.0", "final")
    ten.set_rules()
    ten.nbgrader("db", "assignment", "add", "pca")
    assert ten.grade() == ("10.0", "final")


def test_feedback_through_the_exchange_reaches_those_who_used_it_and_counts_as_sent(
    ten, time_machine
):
    time_machine.move_to(datetime(2023, 5, 2, 9))
    ten.use_exchange()
    ten.submit(BOB, EARLY, work(6))
    ten.nbgrader("collect", "pca")
    ten.settle()
    ten.nbgrader("generate_feedback", "pca")
    assert f"The work of {ADA} did not come" in ten.api().release_feedback("pca")["log"]
    assert len(list(ten.root.parent.glob("root/a4/feedback/*.html"))) == 1

    ten.submit(BOB, datetime(2023, 5, 2, 10), {"A4.py": code(8, "later")})
    ten.nbgrader("collect", "pca", "--update")
    ten.settle()
    assert f"--accept {BOB}" in ten.rows()[BOB]["notes"]


@pytest.fixture
def formgrader(ten, browser, tmp_path):
    """Gives a function that opens a page, once the server runs in the course folder."""

    def start():
        url, token = stack.enter_context(jupyter_lab(ten.root, tmp_path / "jupyter"))
        page = stack.enter_context(browser.new_page())
        page.set_default_timeout(15_000)
        page.on("pageerror", errors.append)
        page.goto(f"{url}formgrader?token={token}")

        def visit(path):
            page.goto(f"{url}formgrader/{path}")
            page.wait_for_selector("input[type=search]")
            return page

        return visit

    errors = []
    with ExitStack() as stack:
        yield start
    assert errors == []


def cells(page, text):
    row = page.locator("#main-table tr", has_text=text)
    return [cell.strip() for cell in row.locator("td").all_inner_texts()]


def press(page, row, button):
    page.locator("#main-table tr", has_text=row).locator(f"{button} a").click()
    said = page.locator(".modal.in").inner_text(timeout=90_000)
    page.locator(".modal.in [data-dismiss]").first.click()
    page.wait_for_selector(".modal", state="detached")
    return said


def save(page, row, **fields):
    page.locator("#main-table tr", has_text=row).locator(".edit a").click()
    for name, value in fields.items():
        page.locator(f".modal.in .modal-{name.replace('_', '-')}").fill(value)
    page.locator(".modal.in .save").click()
    page.wait_for_selector(".modal", state="detached")


def test_the_lists_agree_with_the_export_and_edits_count(ten, formgrader):
    ten.collect(ten.upload(0, "Cy", code=8))
    ten.autograde()
    with ten.api().gradebook as gradebook:
        gradebook.find_submission_notebook("pca", "pca", BOB).flagged = True
        gradebook.db.commit()
    visit = formgrader()

    page = visit("manage_submissions/pca")
    assert [cells(page, student)[3:5] for student in (ADA, BOB, CY)] == [
        ["final: 10.0", "17 / 17"],
        ["flagged", "12.5 / 17"],
        ["missing report: 0.0", "8 / 17"],
    ]
    page = visit("gradebook/pca/pca")
    page.fill("input[type=search]", BOB[1:])
    page.wait_for_function("document.querySelectorAll('#main-table tr').length == 1")
    assert cells(page, "Submission #")[2:5] == ["12.5 / 17", "8 / 8", "4.5 / 9"]

    save(visit("manage_students"), CY, last_name="Renamed")
    assert ten.rows()[CY]["name"] == "Renamed"

    page = visit("manage_assignments")
    assert page.locator(".alert:visible").count() == 0
    assert cells(page, "pca")[1] == "2023-05-01 23:59 CEST"
    assert "Successfully" in press(page, "pca", ".generate-feedback")
    said = press(page, "pca", ".release-feedback")
    assert "Use `a4-grade feedback pca`" in said
    assert "Traceback" not in said
    page.locator("#main-table tr", has_text="pca").locator(".edit a").click()
    assert "It is set in course.toml" in page.locator(".modal.in").inner_text()

    ten.set_rules(deadline=None)
    save(visit("manage_assignments"), "pca", duedate="2023-06-01T12:00")
    ten.set_rules()
    page = visit("manage_assignments")
    assert "Set the right one in course.toml" in page.locator("#a4-error").inner_text()
    save(page, "pca", duedate="")
    assert ten.grade() == ("10.0", "final")
    page.get_by_role("link", name="Add new assignment").click()
    assert "a4-grade add NAME" in page.locator(".modal.in").inner_text(timeout=90_000)


def test_collect_keeps_the_marked_report_and_feedback_goes_back(ten, formgrader):
    ten.use_exchange()
    page = formgrader()("manage_assignments")
    assert "Successfully" in press(page, "pca", ".assign")
    assert "Successfully" in press(page, "pca", ".release")
    ten.submit(ADA, EARLY, work(6))
    assert "Successfully" in press(page, "pca", ".collect")
    ten.autograde()
    assert ten.grade() == ("9.0", "final")
    press(page, "pca", ".generate-feedback")
    assert f"Releasing feedback for student '{ADA}'" in press(page, "pca", ".release-feedback")
