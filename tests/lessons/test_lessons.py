"""Both lessons in a real kernel: blank, half done and complete."""

import io
import os
import re

import numpy as np
import pytest
from PIL import Image

from a4kit.assignment import assignments
from grading.authoring.answers import known_answers
from grading.authoring.handout.pages import pages
from grading.authoring.lessons import instructor_notebook, student_notebook
from grading.authoring.lessons.targets import target_paths
from grading.reference import solution_path, stub_source
from tests.lessons.helpers import SPY, Kernel, pictures_of, student_copy, text_of

pytestmark = pytest.mark.parametrize("assignment", assignments().values(), ids=assignments())

# What the text goes on to say about the cells that run on the student's functions.
CONCLUSIONS = {
    "pca": [
        "np.allclose(my_rebuilt, X_norm_rebuilt)",
        "np.allclose(pca_dict['R_squared'], shares)",
        "abs(np.mean(mine) - with_pca) < 0.001",
    ],
    "ssc": [
        "plain_ari < 0.5 and ssc_ari == 1 and sorted(dimensions) == [1, 1, 2]",
        "sorted(found['dimensions']) == hidden_dimensions",
        "adjusted_rand_score(hidden_truth, found['labels']) > 0.95",
        "wine_ari > 0.85",
        "adjusted_rand_score(objects, by_motion) == 1",
        "max(digit_ari['k-means alone'], digit_ari['SSC']) < digit_ari['SSC, rows of length 1']",
    ],
}


def outputs_of(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def mixed_answers(assignment, member):
    """The solution, with another known right answer to each exercise for each member."""
    parts = [solution_path(assignment).read_text(encoding="utf-8")]
    for exercise in assignment.exercises:
        right = [answer.code for answer in known_answers(assignment, exercise) if answer.right]
        parts.append(right[member % len(right)])
    return "\n\n".join(parts)


def with_model_answers(assignment):
    """The instructor's notebook, running on the student's file."""
    notebook = instructor_notebook(assignment)
    del notebook.cells[0]
    return notebook


def test_every_question_can_be_answered_with_no_exercise_solved(assignment, tmp_path):
    student_copy(tmp_path, assignment)
    with Kernel(tmp_path) as kernel:
        notebook = kernel.run(with_model_answers(assignment))
    said = text_of(outputs_of(notebook))
    assert "0 of 8 exercises pass. Next: exercise 1." in said
    assert "This cell waits for exercise" in said
    assert not re.search("Warning|has no value|To get|could not finish|works with your", said)


def test_a_mixed_class_of_right_answers_comes_to_the_same_conclusions(
    assignment, instructor_run, tmp_path
):
    """With A4_MIXED_CLASS=5, all answers get a turn."""
    reference, _ = instructor_run(assignment)
    notebook = student_notebook(assignment)
    file = student_copy(tmp_path, assignment)
    with Kernel(tmp_path) as kernel:
        kernel.execute(SPY)
        for member in range(int(os.getenv("A4_MIXED_CLASS", "1"))):
            file.write_text(mixed_answers(assignment, member), encoding="utf-8")
            said = text_of(outputs_of(kernel.run(notebook)))
            assert "8 of 8 exercises pass." in said
            assert not re.search("This cell|Not passing", said)
            assert kernel.value("spied_outcomes") == reference.value("spied_outcomes")
            for conclusion in CONCLUSIONS[assignment.name]:
                shown = kernel.execute(f"import a4.lesson\nbool({conclusion})")
                assert text_of(shown) == "True", (member, conclusion)


def test_run_all_reaches_the_end_after_answers_that_overwrite_every_variable(assignment, tmp_path):
    notebook = student_notebook(assignment)
    for cell in notebook.cells:
        if cell.cell_type == "code" and cell.metadata.a4.role == "answer":
            cell.source = "globals().update({n: None for n in dir() if n not in usual})"
    student_copy(tmp_path, assignment).write_bytes(solution_path(assignment).read_bytes())
    with Kernel(tmp_path) as kernel:
        kernel.execute("usual = {*dir(), 'usual', 'board'}")
        said = text_of(outputs_of(kernel.run(notebook)))
    assert "not the lesson's. To go back, run the cell" in said
    assert said.endswith("8 of 8 exercises pass.")


def test_the_model_answers_disturb_no_cell_of_the_lesson(assignment, instructor_run):
    assert "the lesson's" not in text_of(outputs_of(instructor_run(assignment)[1]))


def test_no_weight_and_no_rule_of_the_course_is_stated(assignment):
    """Those are in course.toml, which a lesson knows nothing of."""
    text = " ".join(cell.source for cell in student_notebook(assignment).cells)
    text += pages("kit.whl", [assignment], ())["README.md"].decode()
    assert not re.findall(r"% of your grade|you fail|cannot pass", text)


def test_no_text_in_a_figure_is_under_ten_pixels_on_a_small_laptop(assignment, instructor_run):
    assert instructor_run(assignment)[0].value("float(min(spied_text_sizes))") >= 10


def test_no_line_of_a_docstring_wraps_on_a_small_laptop(assignment):
    docstrings = re.findall(r'(?ms)^ *""".*?"""', stub_source(assignment))
    assert len(docstrings) > len(assignment.exercises)
    assert [line for text in docstrings for line in text.splitlines() if len(line) > 72] == []


def test_every_picture_has_alt_text_and_shows_without_a_kernel(assignment, instructor_run):
    _, notebook = instructor_run(assignment)
    shown = [output.get("data", {}) for output in outputs_of(notebook)]
    pictures = [data for data in shown if "image/png" in data]
    assert len(pictures) > 10
    assert all(re.search(r'alt="[^"]{30,}"', data.get("text/html", "")) for data in pictures)
    with_sliders = [cell for cell in notebook.cells if re.search(r"(?m)^sliders\(", cell.source)]
    assert with_sliders
    assert all(pictures_of(cell.outputs) for cell in with_sliders)


def test_the_stored_targets_show_what_the_model_answers_draw(assignment, instructor_run):
    def thumbnail(png):
        return np.asarray(Image.open(io.BytesIO(png)).convert("L").resize((12, 12)), dtype=float)

    _, notebook = instructor_run(assignment)
    cells = [cell for cell in notebook.cells if "target" in cell.metadata.a4]
    paths = [path for q in assignment.questions for path in target_paths(assignment, q)]
    for cell, path in zip(cells, paths, strict=True):
        # Loosely, because each version of matplotlib sets text a little differently.
        difference = thumbnail(pictures_of(cell.outputs)[-1]) - thumbnail(path.read_bytes())
        assert np.abs(difference).mean() < 4, f"Run `a4-grade build --targets` for {path.name}"
        assert Image.open(path).info["Description"] == cell.outputs[-1].data["text/plain"]
