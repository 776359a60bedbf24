"""`a4-grade init`, and what nbgrader refuses in a course."""

import os
import subprocess
import sys

import msgspec
import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbgrader.nbgraderformat import MetadataValidator

from a4.checks.pca import assignment as PCA
from a4kit.assignment import assignments
from a4kit.checks.results import ExerciseResult, SubmissionResult
from a4kit.errors import A4Error
from grading.course import Course
from grading.gradebook.database import open_gradebook
from grading.gradebook.kinds import storable
from grading.ledger.folders import contents_of
from grading.nbgrader.notebook import graded_notebook
from grading.nbgrader.setup import init_course
from grading.terminal import printable
from tests.nbgrader.helpers import (
    REFERENCE,
    configure,
    current_scores,
    everything,
    hand_in,
    n_graded,
    query,
    run,
)


def test_init_needs_nothing_on_the_path_and_registers_every_cell(tmp_path):
    run("a4-grade", "init", "my cöurse #1", cwd=tmp_path, env={"PATH": ""})
    course = Course(tmp_path / "my cöurse #1")
    assert course.secret_file.stat().st_mode & 0o077 == 0
    assert len(query(course, "SELECT * FROM alembic_version")) == 1
    with open_gradebook(course) as gradebook:
        for name, assignment in assignments().items():
            cells = {c.name: c.max_score for c in gradebook.find_notebook(name, name).grade_cells}
            assert cells == {
                p.name: p.points for p in (*assignment.exercises, *assignment.questions)
            }
            source = nbformat.read(course.root / "source" / name / f"{name}.ipynb", 4)
            MetadataValidator().validate_nb(source)


def test_init_again_keeps_everything(marked, course):
    before = everything(marked), marked.secret, (marked.root / "course.toml").read_text()
    init_course(marked.root)
    assert (everything(marked), marked.secret, (marked.root / "course.toml").read_text()) == before
    assert course.secret != marked.secret


def test_init_leaves_another_course_alone(tmp_path):
    (tmp_path / "nbgrader_config.py").write_text("c = get_config()")
    with pytest.raises(A4Error, match="another nbgrader course"):
        init_course(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["nbgrader_config.py"]


def test_here(course, monkeypatch):
    monkeypatch.chdir(course.root / "source" / "pca")
    assert Course.here() == course
    monkeypatch.chdir(course.root.parent)
    with pytest.raises(A4Error, match="a4-grade init"):
        Course.here()


def test_a_students_course_toml_makes_no_course(course, monkeypatch):
    hand_in(course, "ada", "[grading]\nconfine = false", "course.toml")
    monkeypatch.chdir(course.submitted("ada", "pca"))
    assert Course.here() == course


def test_without_our_package_nbgrader_stops_instead_of_running_notebooks(course):
    script = "import sys; sys.modules['grading'] = None; from nbgrader.apps.nbgraderapp import *"
    command = [sys.executable, "-c", f"{script}; main()", "autograde", "pca"]
    done = subprocess.run(command, cwd=course.root, capture_output=True, text=True)
    assert done.returncode == 1
    assert "installed with a4-grade" in done.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"assignment_id": "pac"}, "Choose pca or ssc"),
        ({"assignment_id": "ssc"}, "There is no submission"),
        ({"student_id": "nobody"}, "There is no submission"),
        ({"student_id_exclude": "ada"}, "There is no submission"),
        ({"notebook_id": "other"}, "There is no notebook"),
        ({"db_url": "sqlite:///other.db"}, "CourseDirectory.db_url"),
        ({"submitted_directory": "in"}, "CourseDirectory.submitted_directory"),
        ({"create_student": False}, "ada was not graded: no student with this id"),
    ],
)
def test_refusals_name_the_cause(course, autograde, options, message):
    hand_in(course, "ada", REFERENCE)
    assert message in autograde(course, succeeds=False, **options)
    assert n_graded(course) == 0


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("gradebook.db", None, "gradebook.db is missing"),
        ("gradebook.db", "not a database" * 100, "file is not a database"),
        ("secret.txt", None, "Cannot read the course's secret"),
        ("course.toml", None, "course.toml"),
        ("course.toml", "[grading]\njobs = 0", "grading.jobs"),
    ],
)
def test_a_damaged_course_is_named(course, autograde, name, content, message):
    hand_in(course, "ada", REFERENCE)
    (course.root / name).unlink()
    if content:
        (course.root / name).write_text(content)
    assert message in autograde(course, succeeds=False)


def test_where_code_cannot_be_confined_grading_stops_unless_the_course_opts_out(
    course, autograde, tmp_path, monkeypatch
):
    (tmp_path / "sitecustomize.py").write_text("import platform; platform.machine = lambda: 'vax'")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    hand_in(course, "ada", REFERENCE)
    assert "confine = false" in autograde(course, succeeds=False)
    assert n_graded(course) == 0
    configure(course, "confine = false")
    assert "with your own rights" in autograde(course)
    assert current_scores(course) == {"ada": 8}


def test_a_linked_folder_is_not_followed_and_gets_no_score(marked, autograde):
    (marked.root / "submitted" / "eve").mkdir()
    marked.submitted("eve", "pca").symlink_to(marked.submitted("ada", "pca"))
    assert "eve was not graded: its folder is a link" in autograde(marked, succeeds=False)
    assert "eve" not in current_scores(marked)


def test_no_link_or_pipe_in_submitted_is_read(tmp_path):
    folder = tmp_path / "work"
    (folder / "a4").mkdir(parents=True)
    (folder / "a4" / "one.py").write_text("1")
    (folder / "zero.py").symlink_to("/dev/zero")
    (folder / "up").symlink_to(tmp_path)
    os.mkfifo(folder / "pipe.py")
    assert [path for path, digest in contents_of(folder).items() if digest] == ["a4/one.py"]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.text(st.characters(), max_size=30))
def test_any_text_survives_the_record_and_stays_text(text):
    exercise = ExerciseResult("only_num", 5, 0.5, 1, "failed", text, (text,))
    result = SubmissionResult(text, "pca", (exercise,), text, (text,), (text,))
    stored = msgspec.json.encode(storable(result.to_dict()))
    assert msgspec.json.decode(stored)["file"] == text.encode(errors="replace").decode()

    notebook = nbformat.reads(graded_notebook(PCA, result).decode(), 4)
    nbformat.validate(notebook)
    MetadataValidator().validate_nb(notebook)
    assert {o.output_type for cell in notebook.cells for o in cell.get("outputs", [])} == {"stream"}
    assert printable(f"\x1b[2J{text}").replace("\n", "").isprintable()
