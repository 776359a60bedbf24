"""Marking in nbgrader's formgrader, in a real browser on a real Jupyter server."""

import shutil

import pytest

from a4.checks.pca import assignment as PCA
from grading.course import Course
from grading.ledger.rebuild import load_standings
from grading.publishing.pages import write_pages
from tests.grades import load_marks
from tests.marking.helpers import (
    ADA,
    ATTACK,
    BOB,
    DEE,
    exported,
    jupyter_lab,
    mark,
    outcome,
    replace_report,
    report_of,
)
from tests.marking.markers import Marker, Server, history

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def _server(_autograded, browser, tmp_path_factory):
    home = tmp_path_factory.mktemp("server")
    course = Course(shutil.copytree(_autograded.root, home / "course"))
    with jupyter_lab(course.root, home) as (url, token):
        yield Server(course, url, token)


@pytest.fixture
def server(_server, _autograded):
    """With nothing marked yet."""
    shutil.copyfile(_autograded.database, _server.course.database)
    shutil.copyfile(report_of(_autograded, DEE), report_of(_server.course, DEE))
    return _server


@pytest.fixture
def markers(server, browser):
    made = []
    yield lambda name: made.append(Marker(browser, server, name)) or made[-1]
    for marker in made:
        marker.page.context.close()
    assert not [surprise for marker in made for surprise in marker.surprises]


@pytest.fixture
def kim(markers):
    return markers("Kim")


def feedback(marker, student):
    course = marker.server.course
    write_pages(load_standings(course, PCA), [student])
    marker.page.goto("about:blank")
    marker.page.set_content((course.root / f"feedback/{student}/pca/pca.html").read_text("utf-8"))
    return marker["body"].inner_text()


def test_a_question_goes_round_the_class_and_back(kim, server):
    kim.open(ADA, "question_8")
    assert "token" not in kim.page.url
    kim.type("\n")
    assert (kim.student, "no score yet" in kim["#problem"].inner_text()) == (ADA, True)
    kim.type("13\n")
    second = kim.student
    kim.type("*\n")
    third = kim.student
    kim.type("0\n")
    assert "whole class" in kim["#status"].inner_text()  # Cy has no report to mark
    rows = exported(server.course)
    assert [rows[each]["question_8"] for each in (ADA, second, third)] == ["0.75", "1", "0"]

    kim.press("b")
    assert kim.student == second
    kim.press("Control+z", "Control+z")
    assert [server.stored(s, "question_8").score for s in (ADA, second, third)] == [
        0.75,
        None,
        None,
    ]
    kim.press("]", "?")
    assert kim["#heading"].inner_text().startswith("Question 9")
    assert "Undo" in kim["#keys-dialog"].inner_text()
    kim.press("Escape")
    kim["header a"].click()
    kim.page.wait_for_url("**/formgrader/gradebook/pca/pca")


def test_an_item_changed_after_marking_reaches_export_and_feedback(kim, server):
    for student in (ADA, BOB):
        mark(server.course, student, [None, 1, 1, 1, 1, 0, 1, 1, 2])
    kim.open(BOB, "question_1").type("1s0,75\n")
    kim.open(ADA, "question_1").type("i-0.25\tSloppy\tDefine your terms.\n")
    kim.type("13\n")
    assert (exported(server.course)[ADA]["question_1"], outcome(server.course, ADA)[0]) == (
        "0.25",
        "9.5",
    )

    kim.click(".item:first-child .edit")
    kim["[name=points]"].fill("1")
    kim["[name=sentence]"].fill("Sees the pattern.")
    kim.press("Enter")
    moved = kim["#moved-dialog tr"]
    assert moved.filter(has_text=ADA).inner_text().split()[2:] == ["0.25", "0.75"]
    assert "typed" in moved.filter(has_text=BOB).inner_text()
    rows = exported(server.course)
    assert [rows[each]["question_1"] for each in (ADA, BOB)] == ["0.75", "0.75"]
    assert rows[ADA]["grade"] == "9.8"
    assert history(server.course, "question_1") == [("Kim", 0.75), ("Kim", 0.25)]

    text = " ".join(feedback(kim, ADA).split())
    assert "+1 Sees the pattern. 0 Not earned (0.5) Links that" in text
    assert "-0.25 Define your terms." in text
    assert not [secret for secret in ("Sloppy", "correlated", "Kim") if secret in text]


@pytest.mark.parametrize("start", ["", "s"])
def test_a_score_tab_and_a_comment_store_just_that(kim, server, start):
    kim.open(ADA, "question_9").type(f"{start}0.5\tNearly, but 1 * 2 is not it.\n")
    stored = server.stored(ADA, "question_9")
    assert (stored.score, stored.comment, stored.items) == (0.5, "Nearly, but 1 * 2 is not it.", ())

    student = kim.student
    kim.type("1cnear")
    kim.press("ArrowDown", "Enter", "Enter")
    assert server.stored(student, "question_9").comment == stored.comment


def test_scrolling_changes_no_mark(kim, server):
    mark(server.course, ADA, [0.5])
    before = load_marks(server.course, PCA)
    for task in ("question_1", "only_num"):
        kim.open(ADA, task).press("s")
        top = kim["#view"].evaluate("view => view.scrollTop")
        kim["#score"].hover()
        kim.page.mouse.wheel(0, 200)
        kim.press("ArrowDown", "ArrowDown")
        assert kim["#view"].evaluate("view => view.scrollTop") > top
        kim.press("Enter")
    assert load_marks(server.course, PCA) == before


def test_two_markers_at_once(kim, markers, server):
    lee = markers("Lee").open(ADA, "question_2")
    kim.open(ADA, "question_2")
    assert "Lee has this answer open" in kim["#notices"].inner_text()
    lee.type("1cFrom Lee\n")
    kim.type("23cFrom Kim\n")
    assert (server.stored(ADA, "question_2").comment, kim.student) == ("From Lee", ADA)
    assert kim["#theirs"].inner_text() == "0.5 · items 1 · “From Lee”"
    assert kim["#mine"].inner_text() == "0.5 · items 2, 3 · “From Kim”"
    kim.press("Enter")
    assert server.stored(ADA, "question_2").marker == "Lee"
    kim.press("!", "n")
    assert server.stored(ADA, "question_2").marker == "Kim"
    assert {kim.student, lee.student} == {BOB, DEE}

    lee.press("Control+z")  # would take Kim's mark away
    assert "Not undone" in lee["#problem"].inner_text()
    kim.press("b")
    lee.type("fCopied?\n")
    kim.type("fToo short\n")
    assert "Copied?" in kim["#flag-dialog .problem"].inner_text()
    assert outcome(server.course, ADA)[1] == "flagged"

    lee.press("n", "0", "Enter", "t")
    assert "0.50 below" in lee["#markers tr"].filter(has_text="Lee").inner_text()
    lee.click("#markers button:text('Kim')")
    assert "Flagged: Copied? From Kim" in lee["#answers tr:visible"].inner_text()


def test_a_mark_for_a_replaced_report_is_stopped(kim, server):
    mark(server.course, DEE, [None, 1])
    kim.open(DEE, "question_1").type("12")
    replace_report(server.course, DEE)
    kim.press("Enter")
    assert "taken the place of what you marked" in kim["#problem"].inner_text()
    assert server.stored(DEE, "question_1").score is None

    kim.open(DEE, "question_2")
    assert "changed after this mark" in kim["#notices"].inner_text()
    kim.press("[", "x")
    assert server.stored(DEE, "question_2").outdated  # passing by confirms nothing
    kim.press("]", "Enter")
    assert server.stored(DEE, "question_2").score == 1
    assert "Another version was marked too" in kim.open(DEE, "question_2")["#notices"].inner_text()


def test_both_reports_are_shown_when_one_replaces_the_other(kim, server):
    kim.open(DEE, "question_1").type("12")
    old = kim[".page img"].first.get_attribute("src")
    replace_report(server.course, DEE)
    kim.press("Enter")
    assert "was replaced" in kim["#conflict"].inner_text()
    assert kim[".page img"].first.get_attribute("src") != old
    kim.click("[data-view=earlier]")
    assert kim[".page img"].first.get_attribute("src") == old
    assert server.stored(DEE, "question_1").manual is None


def test_slips_are_refused(kim, server):
    kim.open(ADA, "question_4")
    for score, extra, problem in [
        ("5", "", "from 0 to 1"),
        ("1e-1", "", "not a number"),
        ("1", "25", "Extra credit must be from 0 to 1"),
    ]:
        kim["#score"].fill(score)
        kim["#extra"].fill(extra)
        kim.press("Enter")
        assert problem in kim["#problem"].inner_text()
    assert server.stored(ADA, "question_4").manual is None
    kim["#extra"].fill(".25")
    kim.press("Enter")
    assert server.stored(ADA, "question_4").score == 1.25


def test_nothing_typed_is_lost(kim, server):
    kim.open(ADA, "question_3").type("1cHalf a thought")
    kim.reload()
    assert (kim["#score"].input_value(), kim["#comment"].input_value()) == ("0.5", "Half a thought")

    kim.page.context.set_offline(True)
    kim.type("fAsk Lee\n")
    assert "does not answer" in kim["#flag-dialog .problem"].inner_text()
    kim.press("Escape", "Enter")
    assert "does not answer" in kim["#problem"].inner_text()
    kim.page.context.set_offline(False)
    kim.page.context.clear_cookies()
    kim.press("Enter")
    assert "signed out" in kim["#problem"].inner_text()
    assert server.stored(ADA, "question_3").manual is None

    kim.open(ADA, "question_3").press("f")
    assert kim["[name=note]"].input_value() == "Ask Lee"
    kim.press("Escape", "Enter")
    stored = server.stored(ADA, "question_3")
    assert (stored.score, stored.comment) == (0.5, "Half a thought")


def test_an_override_keeps_the_automatic_score_and_takes_a_reason(kim, server):
    kim.open(BOB, "only_num").type("0.5\n")
    assert "reason" in kim["#problem"].inner_text()
    kim.type("cOnly a slip.\n")
    assert kim["#given"].inner_text() == "automatic: 0 · by Kim"
    assert exported(server.course)[BOB]["code_score"] == "7.5"
    assert "Only a slip." in feedback(kim, BOB)


def test_empty_answers_are_confirmed_together(kim, server):
    for student in (BOB, DEE, ADA):  # which draws their reports
        kim.open(student, "question_6")
    kim.press("e")
    assert kim[".gap"].count() == 2
    kim.press("Enter")
    assert [server.stored(s, "question_6").score for s in (ADA, BOB, DEE)] == [0, None, 0]
    kim.press("Control+z")
    assert [server.stored(s, "question_6").score for s in (ADA, BOB, DEE)] == [None] * 3


@pytest.mark.parametrize("student", [ADA, BOB], ids=["bookmarks", "headings"])
def test_the_report_opens_at_the_answer_and_can_be_read(kim, server, student):
    kim.open(student, "question_7")
    heading = kim["svg text"].filter(has_text="Question 7")
    assert 0 <= heading.bounding_box()["y"] - kim["#view"].bounding_box()["y"] < 50
    assert (
        kim[".page"].filter(has_text="Question 7").locator("img").evaluate("it => it.naturalWidth")
    )
    line = kim["svg text"].filter(has_text="Answer 7.")
    line.click(click_count=3)
    assert "Answer 7. It depends." in kim.page.evaluate("String(getSelection())")
    width = line.bounding_box()["width"]
    assert width > 600
    kim.press("+")
    assert line.bounding_box()["width"] > 1.1 * width


def test_it_works_in_the_frame_that_jupyterlab_gives_it(kim, server):
    kim.open(ADA, "question_1")
    kim.page.goto(f"{server.url}formgrader/gradebook")
    sandbox = "allow-scripts allow-same-origin allow-forms"
    kim.page.set_content(
        f'<iframe width=1200 height=700 sandbox="{sandbox}" src="{server.address(ADA)}"></iframe>'
    )
    frame = kim.page.frame_locator("iframe")
    frame.locator("body[aria-busy=false]").wait_for()
    with kim.page.expect_download() as download:
        frame.locator("#pdf").click()
    assert download.value.path().read_bytes() == report_of(server.course, ADA).read_bytes()
    kim.page.keyboard.type("1\n")
    expect(frame.locator("#status")).to_contain_text("Saved")


@pytest.mark.parametrize("delay", [0, 200])
def test_the_answer_fills_the_pane_that_jupyterlab_leaves_at_1280_pixels(kim, server, delay):
    kim.page.set_viewport_size({"width": 950, "height": 620})  # what its side bars leave
    kim.delay(delay).open(ADA, "question_1")
    line = kim["svg text"].filter(has_text="Answer 1.").bounding_box()
    assert line["width"] > 0.9 * kim["#view"].bounding_box()["width"]
    pixels_per_point = kim[".page"].first.bounding_box()["height"] / 842  # of an A4 page
    assert 11 * pixels_per_point >= 13  # the answer's font


def test_comments_read_as_in_the_notebook_and_fit_a_phone(kim, server):
    maths = r"\begin{align}a &= \left(\frac{1}{\frac{2}{3}}\right)\end{align} \\(x\\) $\arg z$"
    text = f"{maths} X*w*2 costs $5 and $10. https://example.org/{'long' * 40} ${'x+' * 60}x$"
    kim.open(ADA, "question_1")["#comment"].fill(text)
    preview = kim["#preview"]
    expect(preview).to_contain_text("X*w*2 costs $5 and $10.")
    assert (preview.locator("math").count(), "\\" in preview.inner_text()) == (4, False)
    kim.press("Escape", "1", "Enter")

    kim.page.set_viewport_size({"width": 360, "height": 700})
    assert "X*w*2 costs $5 and $10." in feedback(kim, ADA)
    assert kim.page.evaluate("document.documentElement.scrollWidth") == 360
    bracket, fraction = (kim[part].first.bounding_box() for part in ("mo:text-is('(')", "mfrac"))
    assert bracket["height"] > 0.8 * fraction["height"]


def test_a_students_files_stay_text(kim, server):
    kim.open(BOB, "only_num")
    assert f"    raise ValueError({ATTACK!r})" in kim["#view"].inner_text()
    assert ATTACK in kim["#checks"].inner_text()
    assert ATTACK in kim["#who"].text_content()
    kim.click("[data-view=notebook]")
    assert "a table" in kim["#view"].inner_text()
    assert kim["#view"].text_content().count("<script>alert(2)</script>") == 4
    assert kim["#view"].locator("script, svg, a, [onerror]").count() == 0
    assert kim["iframe, embed, object"].count() == 0  # where a PDF could run its script
    assert kim.page.request.get(f"{server.address(BOB)}/page.html").status == 404


def test_only_a_signed_in_page_is_answered(kim, server):
    request, address = kim.page.request, server.address(ADA)
    assert request.get(f"{address}?pdf=1", max_redirects=0).status == 302
    kim.open(ADA, "question_1")
    assert request.post(address, data={"action": "table", "task": "question_1"}).status == 403
