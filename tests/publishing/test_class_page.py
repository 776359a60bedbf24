"""The class page, in a browser."""

import pytest
from msgspec.structs import replace

from a4.checks.pca import assignment as PCA
from grading.gradebook.database import connect
from grading.gradebook.kinds import Item
from grading.gradebook.rubric import add_item, load_rubric
from grading.gradebook.shown import MarkBook
from grading.rules.grade import summed
from tests.marking.conftest import browser  # noqa: F401
from tests.marking.helpers import ADA, ATTACK, BOB, DEE, a4_grade

QUESTION = PCA.questions[1]
WIDE = f"Derives ${' + '.join('x' * 40)}$ in `{'a_long_name_' * 9}`"


@pytest.fixture
def opened(marked, browser):  # noqa: F811
    """Question 2 has a new rubric. Ada met both criteria, Bob one, and Dee neither."""
    items = [
        Item(0.5, "Names the cause.", is_criterion=True),
        Item(0.5, WIDE, is_criterion=True),
        Item(-0.25, f"Too long. {ATTACK}"),
        Item(0.25, "Given to nobody."),
    ]
    with connect(marked, write=True) as db:
        for item in items:
            add_item(db, "pca", QUESTION.name, item)
        points = {item.id: item.points for item in load_rubric(db, "pca", QUESTION.name)}
        book, (cause, derives, too_long, _) = MarkBook(db, PCA), list(points)[-4:]
        for student, ids in {ADA: (cause, derives), BOB: (cause, too_long), DEE: ()}.items():
            mark = replace(book.students[student].marks[QUESTION.name], items=ids, is_summed=True)
            book.put(student, QUESTION.name, summed(mark, points))

    def open_page(width=1280):
        a4_grade(marked.root, "overview", "pca", "--output", "class.html")
        page = browser.new_page(viewport={"width": width, "height": 700})
        page.goto((marked.root / "class.html").as_uri())
        return page

    return open_page


def tallies(page):
    return [" ".join(text.split())[:26] for text in page.locator(".rubric li").all_inner_texts()]


def test_questions_have_titles_and_show_what_was_missed(marked, opened):
    page = opened()
    titles = page.locator("#questions th[scope]").all_inner_texts()
    assert titles == [question.heading for question in PCA.questions]
    assert QUESTION.title in page.inner_text("tr:has(+ .rubric)")
    assert tallies(page) == [
        "2 of 3 missed 0.5 Derives ",
        "1 of 3 missed 0.5 Names th",
        "1 of 3 got -0.25 Too long.",
    ]
    assert page.locator("script, [onerror]").count() == 0

    a4_grade(marked.root, "excuse", "pca", DEE, QUESTION.number)
    assert tallies(opened()) == ["1 of 2 missed 0.5 Derives ", "1 of 2 got -0.25 Too long."]


def test_it_fits_a_phone(opened):
    page = opened(width=320)
    page.get_by_text("Show names and grades").click()
    assert page.locator("#mistakes .quiet").count()
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert min(bar.bounding_box()["width"] for bar in page.locator(".stack").all()) > 250


def test_a_zero_without_the_rubric_has_missed_everything(marked, opened):
    with connect(marked, write=True) as db:
        book = MarkBook(db, PCA)
        book.put(
            DEE, QUESTION.name, replace(book.students[DEE].marks[QUESTION.name], is_summed=False)
        )
    assert tallies(opened())[0] == "2 of 3 missed 0.5 Derives "
