"""Both lessons in a real kernel: blank, half done and complete."""

import io
import re

import numpy as np
import pytest
from PIL import Image

from a4kit.assignment import assignments
from grading.authoring.lessons import instructor_notebook, student_notebook
from grading.authoring.lessons.targets import target_paths
from grading.reference import solution_path, strip_solutions
from tests.lessons.helpers import Kernel, pictures_of, student_copy, text_of

pytestmark = pytest.mark.parametrize("assignment", assignments().values(), ids=assignments())


def outputs_of(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def assert_cells_wait_only_for_what_is_undone(notebook, done):
    guarded = [cell for cell in notebook.cells if cell.source.startswith("%%needs")]
    assert guarded
    for cell in guarded:
        undone = [name for name in cell.source.splitlines()[0].split()[1:] if name not in done]
        said = text_of(cell.outputs)
        named = undone[:1] if f"and {len(undone) - 1} more." in said else undone
        assert re.findall(r"`(\w+)` \(not started\)", said) == named, cell.id
        assert undone or not said.startswith("This cell"), cell.id
    assert "Warning" not in text_of(outputs_of(notebook))


def solved_up_to(assignment, count):
    """The student's file with the first `count` exercises done."""
    source = solution_path(assignment).read_text(encoding="utf-8")
    following = assignment.exercises[count].name
    cut = source.index(f"def {following}(")
    return source[:cut] + strip_solutions(source[cut:])


def test_run_all_reaches_the_end_from_blank_to_half_done_in_one_kernel(assignment, tmp_path):
    file = student_copy(tmp_path, assignment)
    names = [exercise.name for exercise in assignment.exercises]
    with Kernel(tmp_path) as kernel:
        for count in (0, 4):
            file.write_text(solved_up_to(assignment, count), encoding="utf-8")
            notebook = kernel.run(student_notebook(assignment))
            assert_cells_wait_only_for_what_is_undone(notebook, done=names[:count])
            board = f"{count} of {len(names)} exercises pass. Next: exercise {count + 1}."
            assert board in text_of(outputs_of(notebook))


def test_the_instructor_version_runs_twice_in_one_kernel(assignment, instructor_run):
    kernel, first = instructor_run(assignment)
    second = kernel.run(instructor_notebook(assignment))
    count = len(assignment.exercises)
    for notebook in (first, second):
        done = [exercise.name for exercise in assignment.exercises]
        assert_cells_wait_only_for_what_is_undone(notebook, done)
        assert f"{count} of {count} exercises pass." in text_of(outputs_of(notebook))
    assert len(pictures_of(outputs_of(second))) == len(pictures_of(outputs_of(first)))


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
