"""Marking in nbgrader's formgrader, in a real browser on a real Jupyter server."""

import shutil
from dataclasses import dataclass

import pytest

from a4.checks.pca import assignment as PCA
from grading.course import Course
from grading.gradebook.marks import load_marks
from tests.marking.helpers import (
    ADA,
    ATTACK,
    BOB,
    CY,
    DEE,
    exported,
    jupyter_lab,
    mark,
    nbgrader,
    outcome,
    replace_report,
)

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)


@dataclass
class Server:
    course: Course
    url: str
    token: str

    def address(self, student):
        marks = load_marks(self.course, PCA)[student]
        return f"{self.url}formgrader/submissions/{marks.id}/"


@pytest.fixture(scope="module")
def server(_autograded, browser, tmp_path_factory):
    home = tmp_path_factory.mktemp("server")
    course = Course(shutil.copytree(_autograded.root, home / "course"))
    with jupyter_lab(course.root, home) as (url, token):
        yield Server(course, url, token)


@pytest.fixture
def page(server, browser):
    """A marker's tab. Whatever the test does, no script may speak and nothing may be fetched."""
    page = browser.new_page(viewport={"width": 1400, "height": 850})
    page.set_default_timeout(60_000)
    surprises = []

    def refuse(route):
        surprises.append(route.request.url)
        route.abort()

    page.on("dialog", lambda dialog: (surprises.append(dialog.message), dialog.dismiss()))
    page.route(lambda url: not url.startswith(server.url) or "leak" in url, refuse)
    page.goto(f"{server.url}formgrader/gradebook?token={server.token}")
    page.on("pageerror", lambda error: surprises.append(error.message))
    yield page
    page.close()
    assert not surprises


def open_script(page, server, student, task):
    page.goto(f"{server.address(student)}#{task}")
    expect(page.locator("#marking")).not_to_have_attribute("inert", "")


def test_a_mark_reaches_the_export_after_a_regrade(page, server):
    course = server.course
    mark(course, BOB, [1, 1, None, 1, 1, 0, 1, 1, 2])
    open_script(page, server, BOB, "question_3")
    page.fill("#question_3-comment", "Nearly.")
    page.focus("#question_3")
    page.keyboard.type("0,5")
    page.keyboard.press("Enter")
    expect(page).not_to_have_url(f"{server.address(BOB)}#question_3")

    nbgrader(course.root, "autograde", "pca", "--force", "--student", BOB)
    assert exported(course)[BOB]["question_3"] == "0.5"
    assert outcome(course, BOB) == ("9.2", "final")
    assert load_marks(course, PCA)[BOB]["question_3"].comment == "Nearly."


def test_the_report_opens_at_the_bookmark_beside_rubric_and_model_answer(page, server):
    open_script(page, server, ADA, "question_7")
    view, task = page.locator("#view-report"), page.locator("#task-question_7")
    top = view.bounding_box()["y"]
    assert 0 <= view.locator("[data-starts=question_7]").bounding_box()["y"] - top < 40
    shown = view.locator(".page", has=page.locator("[data-starts=question_7]")).locator("img")
    assert "Question 7" in shown.get_attribute("alt")
    assert shown.evaluate("image => image.decode().then(() => image.naturalWidth)") > 1000
    for part in (".score", ".rubric", ".model-answer"):
        expect(task.locator(part)).to_be_in_viewport()

    open_script(page, server, BOB, "question_7")
    expect(task).to_contain_text("no bookmark")
    assert view.evaluate("view => view.scrollTop") == 0


def test_one_question_goes_round_the_class(page, server):
    mark(server.course, BOB, [None] * 7 + [1])
    open_script(page, server, ADA, "question_8")
    page.keyboard.type("1\n")
    expect(page).to_have_url(f"{server.address(DEE)}#question_8")  # Cy has no report to mark
    expect(page.locator("#question_8")).to_be_focused()
    page.keyboard.type("0\n")
    expect(page).to_have_url(f"{server.url}formgrader/gradebook/pca/pca#question_8")
    rows = exported(server.course)
    assert [rows[student]["question_8"] for student in (ADA, CY, DEE)] == ["1", "", "0"]


def test_marks_from_a_sheet_show_on_the_next_visit(page, server):
    open_script(page, server, CY, "question_2")
    mark(server.course, CY, [None, 0.25], "From a sheet.")
    page.reload()
    expect(page.locator("#question_2")).to_have_value("0.25")
    expect(page.locator("#question_2-comment")).to_have_value("From a sheet.")


def test_a_students_files_stay_text(page, server):
    open_script(page, server, BOB, "exercises")
    assert f"    raise ValueError({ATTACK!r})" in page.locator("#view-code").inner_text()
    expect(page.locator("[data-exercise=only_num]")).to_contain_text(ATTACK)
    page.click("#who summary")
    expect(page.locator("#who")).to_contain_text(ATTACK)
    page.click("[data-view=notebook]")
    notebook = page.locator("#view-notebook")
    expect(notebook).to_contain_text("a table")
    assert notebook.text_content().count("<script>alert(2)</script>") == 4
    assert notebook.locator("script, svg, a, [onerror]").count() == 0
    assert page.locator("iframe, embed, object").count() == 0  # where a PDF could run its script
    assert page.request.get(f"{server.address(BOB)}page.html").status == 404


def test_a_slip_or_a_failed_save_keeps_the_marker_on_the_page(page, server):
    open_script(page, server, DEE, "question_4")
    page.keyboard.type("5\n")
    expect(page.locator("#question_4:invalid")).to_be_visible()

    page.route("**/api/grade/*", lambda route: route.fulfill(status=500))
    page.fill("#question_4", "0.5")
    page.keyboard.press("Enter")
    expect(page.locator("#unsaved")).to_be_visible()
    assert load_marks(server.course, PCA)[DEE]["question_4"].score is None

    page.unroute("**/api/grade/*")
    page.click("#retry")
    expect(page.locator("#unsaved")).to_be_hidden()
    assert page.url == f"{server.address(DEE)}#question_4"
    assert load_marks(server.course, PCA)[DEE]["question_4"].score == 0.5


def test_a_mark_on_a_replaced_report_can_be_confirmed(page, server):
    mark(server.course, DEE, [1])
    replace_report(server.course, DEE)
    open_script(page, server, DEE, "question_1")
    expect(page.locator("#marking")).to_contain_text("changed after grading")
    assert page.evaluate(f"$.post(base_url + '/api/submission/pca/{DEE}/autograde')")
    page.reload()
    task = page.locator("#task-question_1")
    expect(task).to_contain_text("replaced after this mark")
    task.get_by_role("button", name="Confirm").click()
    expect(page.locator("[data-task=question_1]")).to_have_class("marked")
    expect(task.locator(".warning")).to_be_hidden()
    assert load_marks(server.course, PCA)[DEE]["question_1"].score == 1
