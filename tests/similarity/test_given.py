"""Nobody is listed for text that they did not write."""

import re

import docx
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from a4.checks.pca import assignment as PCA
from a4kit.report.answers import Answer, Answers
from a4kit.report.pdf import typeset
from a4kit.workspace.git import Repository
from benchmarks.similar import pdf
from grading.authoring.lessons.notebooks import student_notebook
from grading.reference import STUB_LINE
from grading.similarity import given
from grading.similarity.pdf_text import pdf_texts
from tests.collecting.helpers import zipped
from tests.edition.helpers import saved, with_code
from tests.marking.helpers import a4_grade
from tests.similarity.helpers import STUB, body, hand_in, module, prose, similar

OLD_ADVICE = prose("an earlier edition", 8)
OLD_STUB = STUB.replace(STUB_LINE, f"# {OLD_ADVICE}\n    {STUB_LINE}", 1)


def two_with(course, stub):
    for student in ("s1", "s2"):
        hand_in(course, student, module(student, stub=stub))
    hand_in(course, "s3", module("s3"))


def repository_with_an_old_stub(folder):
    folder.mkdir()
    repository = Repository(folder)
    repository.output("init")
    for stub in (OLD_STUB, STUB):
        repository.write({PCA.file: stub.encode()})
        repository.as_author("commit", "--no-gpg-sign", "--message", "Hand out")
    return folder


def test_a_class_that_mixes_both_editions(course, blank, tmp_path):
    files = {f"s{n}/A4.py": module(n).encode() for n in (1, 2, 3)}
    for n, seed in {4: 4, 5: 5, 6: 3}.items():
        notebook = with_code(blank, PCA, module(seed))
        answer = next(cell for cell in notebook.cells if cell.id == "pca-answer-2-text")
        answer.source = prose(n)
        files[f"s{n}/pca.ipynb"] = saved(notebook)
    (tmp_path / "roster.csv").write_text("id\n" + "".join(f"s{n}\n" for n in range(1, 7)))
    (tmp_path / "work.zip").write_bytes(zipped(files))
    a4_grade(course.root, "roster", tmp_path / "roster.csv")
    a4_grade(course.root, "collect", "pca", tmp_path / "work.zip")
    assert (course.submitted("s4", "pca") / "A4_notebook.pdf").exists()
    assert list(similar(course)) == ["s3 and s6"]


def test_the_lesson_in_print_and_a_few_old_comments_list_nobody(course, blank):
    texts = (cell.source for cell in blank.cells if cell.cell_type == "markdown")
    pages = [re.sub(r"data:\S+|[()\\]", " ", text) for text in texts]
    old = f"# {prose('skeleton', 1)}\n# {prose('of last year', 1)}\n"
    for student in ("s1", "s2"):
        hand_in(course, student, old + module(student), pdf([*pages, prose(student)]))
    assert similar(course) == {}


def test_a_printout_in_which_the_cells_run_into_each_other_lists_nobody(course):
    words = re.findall(r"\w+", " ".join(cell.source for cell in student_notebook(PCA).cells))
    pages = [" ".join(words[at : at + 200]) for at in range(0, len(words), 200)]
    for student in ("s1", "s2"):
        hand_in(course, student, module(student), pdf([*pages, prose(student)]))
    assert similar(course) == {}


def test_docstrings_and_given_functions_are_left_out_in_any_wording(course):
    stub = STUB.replace("Rows are instances", OLD_ADVICE).replace("This undoes", prose(0, 8))
    two_with(course, f"{stub}\n\ndef preprocess(X):\n    {body('given', 40)}\n")
    assert similar(course) == {}


def test_of_our_own_reports_only_the_answers_are_read(tmp_path):
    outputs = [new_output("stream", text="A warning of some library")]
    outputs.append(new_output("display_data", {"text/html": "<table><tr><td>mean</table>"}))
    cells = [new_markdown_cell("My `own` words."), new_code_cell("mine = 1", outputs=outputs)]
    answers = {question.number: Answer() for question in PCA.questions}
    answers[1] = Answer(prompt=new_markdown_cell("An earlier `prompt` on $x$"), cells=cells)
    report = typeset(PCA, "s1", Answers(answers), name="Ada Voorbeeld")
    (tmp_path / "report.pdf").write_bytes(report.pdf)
    [text] = pdf_texts([tmp_path / "report.pdf"])
    assert " ".join(text.split()) == "My own words. mine = 1"


def test_given_material_is_left_out_with_its_history(course, tmp_path):
    two_with(course, OLD_STUB)
    assert list(similar(course)) == ["s1 and s2"]
    assert similar(course, "--given", repository_with_an_old_stub(tmp_path / "handout")) == {}


def test_the_history_of_the_course_needs_no_option(course, tmp_path, monkeypatch):
    root = repository_with_an_old_stub(tmp_path / "copy")
    monkeypatch.setattr(given, "material_root", lambda: root)
    two_with(course, OLD_STUB)
    assert similar(course) == {}


def test_given_reads_documents_of_each_kind(tmp_path):
    (tmp_path / "slides.PDF").write_bytes(pdf(["from the slides"]))
    (tmp_path / "notes.txt").write_text("from the notes", encoding="utf-16")
    lab = new_code_cell("from_a_lab", outputs=[new_output("stream", text="its output")])
    (tmp_path / "lab.ipynb").write_bytes(saved(new_notebook(cells=[lab])))
    document = docx.Document()
    document.add_table(1, 1).cell(0, 0).text = "from the sheet"
    document.save(tmp_path / "sheet.docx")
    expected = {"from the slides", "from the notes", "from_a_lab\n\nits output", "from the sheet"}
    assert set(given.texts_under(tmp_path, PCA)) == expected


@pytest.mark.parametrize(
    ("name", "error"),
    [("a.pptx", "holds no text"), ("a.docx", "Cannot read"), ("a.ipynb", "Cannot read")],
)
def test_given_material_that_cannot_be_read_is_refused(course, tmp_path, name, error):
    (tmp_path / name).write_bytes(b"damaged")
    assert error in a4_grade(course.root, "similar", "pca", "--given", tmp_path / name, code=1)


def test_the_course_folder_cannot_be_given(course):
    assert "all work would be" in a4_grade(course.root, "similar", "pca", "--given", "..", code=1)
