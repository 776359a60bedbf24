"""Whatever a student hands in, the marker gets a page."""

import io
import json

import nbformat
import pytest
import typst
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdfium2 import PdfDocument

from a4.checks.pca import assignment as PCA
from a4kit.assignment import assignments
from a4kit.errors import A4Error
from a4kit.report import render_pdf
from a4kit.report.answers import find_answers
from a4kit.report.pdf import typeset
from grading.authoring.lessons import marking_guide, student_notebook
from grading.gradebook.store import FileStore
from grading.marking import notebook
from grading.marking.markup import comment, markdown
from grading.marking.places import find_gap, find_starts
from grading.marking.report import draw_report, drawn_before
from tests.marking.helpers import annotated

PIECES = [
    *("<script>", "<img src=x onerror=y>", "</p>", "&lt;", "&#60;", '"', "`", "\n", "\n\n", "}"),
    *("$", "$$", r"\text{", r"\href{javascript:x}{", r"\style{position:fixed}{", r"\def\a{"),
    *("[a](", "![a](", "https://example.org/x.png", "javascript:x", "data:text/html,x", ")"),
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_markdown_neither_runs_nor_loads_nor_links(text):
    page = BeautifulSoup(markdown(text), "html.parser")
    assert not page.select("script, img, a, [href], [src], [style], [onerror]")


@pytest.mark.parametrize("assignment", assignments().values(), ids=assignments())
def test_all_maths_in_the_marking_guide_is_typeset(assignment):
    for guide in marking_guide(assignment).values():
        texts = [guide.prompt, guide.rubric, guide.model_answer]
        page = BeautifulSoup(markdown("\n\n".join(texts)), "html.parser")
        assert not [each for each in page.select("math") if "\\" in each.text]
        assert not [each for each in page.select("code") if each.text.startswith("$")]


def test_a_comment_keeps_its_lines_and_its_links():
    page = BeautifulSoup(comment("See\n[this](https://example.org/$a$) <b>"), "html.parser")
    assert (bool(page.br), page.a["href"], page.b) == (True, "https://example.org/$a$", None)


def test_questions_start_where_they_do_in_the_report(tmp_path):
    lesson = student_notebook(PCA)
    cells = {cell.id: cell for cell in lesson.cells}
    cells["pca-question-2"].source = "Its heading was deleted."
    cells["pca-question-3"].update(id="typed-anew", metadata={}, source="## question 3")
    nbformat.write(lesson, tmp_path / "pca.ipynb")
    blocks = notebook.read_blocks(tmp_path / "pca.ipynb", PCA)
    assert [block.question for block in blocks if block.question] == list(range(1, 10))


def test_a_damaged_pdf_is_said_to_be_so(tmp_path):
    report = drawn(b"%PDF-1.7 and no more", tmp_path)
    assert (report.pages, "damaged" in report.problem) == ([], True)


def drawn(pdf, folder):
    return draw_report(folder / FileStore(folder).put(pdf), folder)


def skipped_in(report):
    return [each.number for each in PCA.questions if find_gap(report, PCA, each)]


def test_only_what_is_plainly_empty_counts_as_skipped(tmp_path):
    answers = dict.fromkeys((2, 4, 7, 8), "Short.") | {3: "It is linear.\n\nNo answer.", 5: "$x$"}
    assert skipped_in(drawn(render_pdf(PCA, "s1", answers), tmp_path)) == [1, 6, 9]


def test_every_question_of_an_untouched_lesson_counts_as_skipped(tmp_path):
    report = typeset(PCA, "s1", find_answers(student_notebook(PCA).cells, PCA))
    assert skipped_in(drawn(report.pdf, tmp_path)) == list(range(1, 10))


@pytest.mark.parametrize(
    "answers",
    [
        {3: "No answer."},
        {3: "```\nprint(6)\n```\n\n*No answer.*"},
        {2: "Questions 2 to 4 have one answer."},
        {8: "Q3: I forgot this above."},
        {2: "2\\) Five.\n\n3\\) Six."},
        {2: f"## {PCA.questions[2].title}\nSix."},
    ],
)
def test_what_may_be_an_answer_is_not_skipped(tmp_path, answers):
    skipped = skipped_in(drawn(render_pdf(PCA, "s1", answers), tmp_path))
    assert (3 in skipped, 9 in skipped) == (False, True)


def test_nothing_is_skipped_in_a_report_that_another_program_has_saved(tmp_path):
    pdf = render_pdf(PCA, "s1", {})
    PdfDocument(pdf).save(by_pdfium := io.BytesIO())
    for edited in (by_pdfium.getvalue(), annotated(pdf), annotated(pdf, incremental=True)):
        assert skipped_in(drawn(edited, tmp_path)) == []


def test_a_report_from_another_program_is_read_by_its_headings(tmp_path):
    source = f"""
        Question 1: contents \\ Question 2: contents #pagebreak()
        *Question 1* \\ They lie on a line, as \\ question 2 will show.
        #parbreak() *Q2.* #rect(height: 4cm)
        *Question 3*
        #parbreak() *Question 4: six, by the elbow*
        #parbreak() *5. {PCA.questions[4].title}* #pagebreak() Scaling helps.
    """
    report = drawn(typst.compile(source.encode()), tmp_path)
    starts = find_starts(report, PCA)
    assert sorted(starts, key=starts.get) == [1, 2, 3, 4, 5]
    assert {start.page for start in starts.values()} == {1}
    assert skipped_in(report) == []


def test_only_a_digest_names_a_drawn_report(tmp_path):
    with pytest.raises(A4Error, match="no such report"):
        drawn_before("../secret", tmp_path)


def test_a_huge_page_makes_no_huge_picture(tmp_path):
    document = PdfDocument.new()
    document.new_page(14_000, 14_000)
    document.save(tmp_path / "A4.pdf")
    [page] = drawn((tmp_path / "A4.pdf").read_bytes(), tmp_path).pages
    assert page.width == page.height < 2000


@pytest.mark.parametrize(
    "text",
    ["", "<<<<<<< HEAD", "[" * 100_000, '{"nbformat": 4, "metadata": {}, "cells": [3]}'],
    ids=["empty", "conflict", "deep", "shapeless"],
)
def test_a_broken_notebook_is_said_to_be_so(tmp_path, text):
    (tmp_path / "pca.ipynb").write_text(text)
    with pytest.raises(A4Error, match="not a valid notebook"):
        notebook.read_blocks(tmp_path / "pca.ipynb", PCA)


def test_an_endless_notebook_is_cut_short(tmp_path):
    cell = {"cell_type": "markdown", "metadata": {}, "source": "\ud800" + "x" * 50_000}
    content = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell] * 100}
    (tmp_path / "pca.ipynb").write_text(json.dumps(content))
    *shown, last = notebook.read_blocks(tmp_path / "pca.ipynb", PCA)
    assert 0 < sum(len(block.content.encode()) for block in shown) <= notebook.MAX_CHARACTERS
    assert "too long" in last.content


def test_a_bonus_that_is_named_elsewhere_is_not_empty(tmp_path):
    report = drawn(render_pdf(PCA, "s1", {5: "**Bonus:** I ran it without scaling."}), tmp_path)
    assert 6 not in skipped_in(report) and 7 in skipped_in(report)
