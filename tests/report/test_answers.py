"""What students do to cells, and where their words end up."""

import copy
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell

from a4.checks.pca import assignment as PCA
from a4kit.assignment import assignments
from a4kit.report.answers import find_answers
from a4kit.report.obstacles import remarks
from a4kit.report.pdf import typeset
from grading.authoring.lessons import student_notebook
from tests.report.helpers import text_of

blank = cache(student_notebook)


class Cells(list):
    def __init__(self):
        super().__init__(copy.deepcopy(blank(PCA).cells))

    def at(self, name):
        return [cell.get("id") for cell in self].index(f"pca-{name}")

    def type_in(self, name, text):
        self[self.at(name)]["source"] = text

    def paste_below(self, name, original, text):
        """Jupyter gives the copy all the metadata, and a new id."""
        self.insert(self.at(name) + 1, {**self[original], "id": "a-copy", "source": text})

    def answers(self):
        found = find_answers(self, PCA)
        texts = {n: [c["source"] for c in a.cells] for n, a in found.by_question.items() if a.cells}
        return texts | ({None: [c["source"] for c in found.elsewhere]} if found.elsewhere else {})


@pytest.fixture
def cells():
    return Cells()


@pytest.mark.parametrize("assignment", assignments().values(), ids=assignments())
def test_a_blank_notebook_has_prompts_but_no_answers_and_no_targets(assignment):
    found = find_answers(blank(assignment).cells, assignment)
    assert found.elsewhere == []
    for answer in found.by_question.values():
        assert answer.cells == []
        assert answer.prompt["source"].strip()
        assert "attachment:" not in answer.prompt["source"]


def test_text_beside_the_placeholder_and_in_added_cells(cells):
    cells.type_in("answer-1-text", "*Your answer here.* Because.")
    added = [new_markdown_cell("## My own heading"), new_code_cell("# Question 5 was fun\n1 + 1")]
    cells[cells.at("answer-1-text") + 1 : 0] = added
    assert cells.answers() == {1: ["Because.", "## My own heading", "# Question 5 was fun\n1 + 1"]}


def test_a_copied_cell_counts_where_it_was_pasted(cells):
    cells.paste_below("answer-4-text", cells.at("answer-1-text"), "copied answer cell")
    cells.paste_below("answer-5-text", cells.at("question-1"), "copied question cell")
    cells.paste_below("answer-7-text", 0, "# copied lesson cell")
    assert cells.answers() == {
        4: ["copied answer cell"],
        5: ["copied question cell"],
        7: ["# copied lesson cell"],
    }


def test_a_copy_of_the_question_is_no_answer(cells):
    cells.paste_below("question-1", cells.at("question-1"), cells[cells.at("question-1")].source)
    assert cells.answers() == {}


def test_an_answer_cell_that_was_deleted_and_made_anew(cells):
    cells[cells.at("answer-3-text")] = new_markdown_cell("anew")
    assert cells.answers() == {3: ["anew"]}


def test_an_answer_whose_question_was_deleted(cells):
    for number in range(1, 10):
        cells.type_in(f"answer-{number}-text", f"answer {number}")
        if number % 2 == 0:
            del cells[cells.at(f"question-{number}")]
    assert cells.answers() == {number: [f"answer {number}"] for number in range(1, 10)}


def test_a_question_that_was_typed_anew(cells):
    del cells[cells.at("question-4") : cells.at("answer-4-text") + 1]
    cells.append(new_markdown_cell("## question 4\nAll in one cell."))
    assert cells.answers() == {4: ["All in one cell."]}


@pytest.mark.parametrize("kind", ["raw", "code"])
def test_cells_whose_type_was_changed(cells, kind):
    cells.type_in("answer-1-text", "still here")
    for name in ("question-1", "answer-1-text"):
        cells[cells.at(name)]["cell_type"] = kind
    assert cells.answers() == {1: ["still here"]}


def test_an_answer_that_was_moved_into_the_lesson(cells):
    cells.type_in("answer-9-text", "far from home")
    cells.insert(1, cells.pop(cells.at("answer-9-text")))
    assert cells.answers() == {9: ["far from home"]}


@pytest.mark.parametrize("number", [q.number for q in PCA.questions])
def test_an_answer_typed_into_the_question_counts(cells, number):
    cells[cells.at(f"question-{number}")]["source"] += " My answer."
    [(found, [text])] = cells.answers().items()
    assert (found, "My answer." in text, "attachment:" in text) == (number, True, False)


def test_words_typed_into_any_text_of_the_lesson_are_kept_and_remarked_on(cells):
    texts = [cell for cell in cells if cell.cell_type == "markdown"]
    for cell in texts:
        cell.source += "\n\n"
    assert cells.answers() == {}
    for number, cell in enumerate(texts):
        cell.source += f"word{number}."
    found = find_answers(cells, PCA)
    report = typeset(PCA, "s1", found)
    printed = text_of(report.pdf)
    assert [n for n in range(len(texts)) if printed.count(f"word{n}.") != 1] == []
    said = " ".join(remarks(PCA, found, report))
    assert "typed in are on the last page" in said and "cell of question 2 itself" in said


def test_text_under_no_question_is_kept_apart(cells):
    cells[1:1] = [new_markdown_cell("a stray answer"), new_code_cell("scratch = 1")]
    assert cells.answers() == {None: ["a stray answer"]}
    found = find_answers(cells, PCA)
    assert "scratch = 1" in " ".join(remarks(PCA, found, typeset(PCA, "s1", found)))


@pytest.mark.parametrize("stripped", [["metadata"], ["id"], ["id", "metadata"]], ids=str)
def test_a_notebook_that_a_tool_has_stripped(cells, stripped):
    for number in range(1, 10):
        cells.type_in(f"answer-{number}-text", f"answer {number}")
    for cell in cells:
        for key in stripped:
            del cell[key]
    assert cells.answers() == {number: [f"answer {number}"] for number in range(1, 10)}


@pytest.mark.parametrize("stripped", [[], ["metadata"], ["id"], ["id", "metadata"]], ids=str)
@pytest.mark.parametrize("heading", ["5 revisited", "5", "7: see below", "6: because"])
@pytest.mark.parametrize("added", [False, True])
def test_a_heading_in_an_answer_moves_nothing_and_keeps_its_words(cells, heading, added, stripped):
    text, at = f"### Question {heading}\nwords", cells.at("answer-6-text")
    cells.type_in("answer-6-text", text)
    if added:
        cells[at] = new_markdown_cell(text)
    cells.insert(at + 1, new_markdown_cell("more"))
    for cell in cells:
        for key in stripped:
            del cell[key]
    assert cells.answers() == {6: [text, "more"]}


def test_headings_under_no_question_say_what_is_answered(cells):
    texts = ["## Question 1: because", "more", "## Question 2\nso"]
    cells[1:1] = map(new_markdown_cell, texts)
    assert cells.answers() == {1: texts[:2], 2: ["so"]}


def test_words_added_to_the_questions_own_heading_are_kept(cells):
    prompt = cells[cells.at("question-1")]
    prompt["source"] = prompt["source"].replace("\n", " Because.\n", 1)
    assert "Because." in find_answers(cells, PCA).by_question[1].cells[0]["source"]


def test_remarks_cover_macros_and_formulas_in_every_place(cells):
    cells.type_in("answer-1-text", r"$\mine$")
    cells.type_in("answer-2-text", "### Question 3\n$\\newcommand{\\mine}{x}$")
    cells[cells.at("question-4")]["source"] += r" $\nosuch$"
    cells.insert(1, new_markdown_cell(r"$\neither$"))
    found = find_answers(cells, PCA)
    said = "\n".join(remarks(PCA, found, typeset(PCA, "s1", found)))
    assert "mine" not in said
    assert 'Question 2 has a cell headed "Question 3"' in said
    assert r"Question 4: this formula is shown as typed: $\nosuch$" in said
    assert r"under no question: this formula is shown as typed: $\neither$" in said


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.randoms(use_true_random=False))
def test_no_mishap_loses_or_doubles_a_text(random):
    cells, typed = Cells(), []
    for number in range(1, 10):
        cells.type_in(f"answer-{number}-text", f"answer {number}")
        typed.append(f"answer {number}")
    for step in range(25):
        index, place = random.randrange(len(cells)), random.randrange(len(cells))
        mishap = random.choice(["move", "delete", "copy"])
        if mishap == "move":
            cells.insert(place, cells.pop(index))
        elif mishap == "copy":
            typed.append(f"copy {step}")
            changes = {"id": str(step), "cell_type": "markdown", "source": typed[-1]}
            cells.insert(place, {**cells[index], **changes})
        elif cells[index]["source"] not in typed:
            del cells[index]
    code = [cell["source"] for cell in cells if cell["cell_type"] == "code"]
    found = (text for texts in cells.answers().values() for text in texts if text not in code)
    assert sorted(found) == sorted(typed)


def test_a_comment_like_the_placeholder_stays_in_a_cell_of_the_students_own(cells):
    text = "def f():\n    # Your code here\n    pass"
    cells.insert(cells.at("question-2") + 1, new_code_cell(text))
    assert cells.answers() == {2: [text]}


def test_a_code_cell_of_the_lesson_that_is_moved_below_a_question_answers_it():
    cells = Cells()
    moved = cells.pop(cells.at("read-the-loadings-2"))
    cells.insert(cells.at("question-9") + 1, moved)
    assert cells.answers() == {9: [moved["source"]]}
