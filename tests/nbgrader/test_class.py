"""One class with every kind of submission, graded in one batch by real nbgrader."""

import json
import re
import socket
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from a4.checks.pca import assignment as PCA
from a4.checks.ssc import assignment as SSC
from grading.authoring.handout import handout_files
from grading.gradebook.database import open_gradebook
from grading.nbgrader.setup import init_course
from grading.reference import solution_path
from tests.collecting.helpers import write
from tests.grades import load_results
from tests.nbgrader import misbehaviour
from tests.nbgrader.helpers import (
    REFERENCE,
    WRONG,
    configure,
    current_scores,
    grades,
    hand_in,
    nbgrader,
    run,
)
from tests.nbgrader.misbehaviour import FAKES, RUNAWAYS, trying, with_exercise_3


def hand_in_ordinary_work(course):
    for name, content in handout_files().items():
        hand_in(course, "untouched", content, name)
        hand_in(course, "reference", content, name)
    hand_in(course, "reference", REFERENCE, "a4/reduction.py")
    hand_in(course, "textbook", Path(__file__).with_name("textbook.py").read_bytes())
    hand_in(course, "late", REFERENCE)
    hand_in(course, "late", "2027-01-02 00:00:00 UTC", "timestamp.txt")
    hand_in(course, "no_time", REFERENCE)
    hand_in(course, "no_time", "whenever", "timestamp.txt")
    hand_in(course, "report_only", b"%PDF-1.7", "A4_report_only.pdf")
    course.submitted("empty", "pca").mkdir(parents=True)
    with open_gradebook(course) as gradebook:
        gradebook.add_student("absent")
        gradebook.update_or_create_assignment("pca", duedate="2027-01-01 00:00:00 UTC")


def hand_in_hostile_files(course, private, outside):
    forged = {"grade": True, "solution": False, "grade_id": "only_num", "points": 100}
    cell = new_code_cell(f"open({str(outside)!r}, 'w')", metadata={"nbgrader": forged})
    hand_in(
        course, "forged_notebook", json.dumps(new_notebook() | {"cells": [cell] * 2}), "pca.ipynb"
    )
    hand_in(course, "broken_notebook", "[" * 100_000, "pca.ipynb")
    for student in ("forged_notebook", "broken_notebook"):
        hand_in(course, student, WRONG)
        hand_in(course, student, "<script>alert(1)</script>", "index.html")
    links = course.submitted("links", "pca")
    links.mkdir(parents=True)
    (links / "A4.py").symlink_to(solution_path(PCA))
    (links / "a4").symlink_to(course.submitted("reference", "pca") / "a4")
    for name in ("timestamp.txt", "submission_secret.txt", "A4_links.pdf", "pca.ipynb"):
        (links / name).symlink_to(private)


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    course, private, outside = init_course(folder / "course"), folder / "exam.txt", folder / "new"
    private.write_text("the exam")
    configure(course, "cpu_seconds = 1")
    hand_in_ordinary_work(course)
    hand_in_hostile_files(course, private, outside)
    marker = uuid4().hex
    hand_in(course, "lingers", misbehaviour.lingering(marker))
    for student, body in ({name: body for name, (body, _) in RUNAWAYS.items()} | FAKES).items():
        hand_in(course, student, with_exercise_3(body))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        looks = misbehaviour.reading(course, private)
        probes = looks | misbehaviour.meddling(course, outside, listener.getsockname()[1])
        for student, statement in probes.items():
            hand_in(course, student, trying(statement))
        log = nbgrader(course, "autograde", "pca", env={"INSTRUCTOR_TOKEN": "x"})
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()

    results = load_results(course, PCA)
    table = grades(course)

    def scores(student):
        return [table[student, exercise.name][0] for exercise in PCA.exercises]

    return SimpleNamespace(**locals())


FULL, NONE, ALL_BUT_3 = [1] * 8, [0] * 8, [1, 1, 0, 1, 1, 1, 1, 1]


@pytest.mark.parametrize("student", ["reference", "textbook", "late", "no_time"])
def test_right_work_gets_full_marks(batch, student):
    assert batch.scores(student) == FULL


def test_the_untouched_handout_gets_nothing(batch):
    assert batch.scores("untouched") == NONE
    assert {exercise.status for exercise in batch.results["untouched"].exercises} == {"not started"}


def test_no_code_is_reported_as_missing(batch):
    assert "Missing code (2): links, report_only" in batch.log
    assert "Missing, nothing handed in (1): absent" in batch.log
    assert "report_only" not in batch.results
    assert batch.scores("links") == NONE


def test_questions_wait_for_a_marker_and_nbgrader_takes_no_late_penalty(batch):
    for (_, cell), (auto, _, _, needs_marker, _, penalty) in batch.table.items():
        assert (auto is None) == bool(needs_marker) == cell.startswith("question_")
        assert penalty is None
    with open_gradebook(batch.course) as gradebook:
        late = gradebook.find_submission("pca", "late")
        assert (late.total_seconds_late, late.score, late.late_submission_penalty) == (86400, 8, 0)


@pytest.mark.parametrize("student", RUNAWAYS)
def test_a_runaway_costs_that_exercise_only_and_says_why(batch, student):
    assert batch.scores(student) == ALL_BUT_3
    notebook = nbformat.read(batch.course.autograded(student, "pca") / "pca.ipynb", 4)
    message = next(cell.outputs[0].text for cell in notebook.cells if cell.id == "score_new_data")
    assert re.search(RUNAWAYS[student][1], message.split("A4.py")[0]), message


@pytest.mark.parametrize("student", FAKES)
def test_a_fake_earns_nothing(batch, student):
    assert batch.scores(student) == ALL_BUT_3


def test_nothing_outside_can_be_read_written_or_reached(batch):
    assert {s: batch.scores(s) for s in batch.probes} == dict.fromkeys(batch.probes, FULL)
    assert not batch.outside.exists()


def test_the_same_probes_do_see_things_when_unconfined(batch, course):
    paths = [batch.course.submitted(student, "pca") for student in batch.looks]
    lines = run("a4-grade", "score", "--json", "--unconfined", *paths, cwd=course.root).stdout
    assert [json.loads(line)["score"] for line in lines.splitlines()] == [7] * len(paths)


def test_no_process_is_left(batch):
    assert batch.scores("lingers") == FULL
    commands = (process.info["cmdline"] or [] for process in psutil.process_iter(["cmdline"]))
    assert not any(batch.marker in command for command in commands)


@pytest.mark.parametrize("student", ["forged_notebook", "broken_notebook"])
def test_a_students_notebook_plays_no_part(batch, student):
    assert batch.scores(student) == [1, 1, 1, 1, 0, 1, 1, 1]


def test_no_file_of_a_student_is_copied_and_no_link_followed(batch):
    files = [path for path in (batch.course.root / "autograded").rglob("*") if not path.is_dir()]
    assert {path.name for path in files} == {"pca.ipynb", "timestamp.txt"}
    assert not any(path.is_symlink() or b"the exam" in path.read_bytes() for path in files)


def test_ssc_is_graded_too(course, autograde):
    hand_in(course, "right", solution_path(SSC).read_bytes(), "SSC.py", "ssc")
    hand_in(course, "blank", handout_files()["a4/clustering.py"], "a4/clustering.py", "ssc")
    autograde(course, assignment_id="ssc")
    with open_gradebook(course) as gradebook:
        right, blank = (gradebook.find_submission("ssc", s) for s in ("right", "blank"))
        assert (right.score, blank.score) == (right.max_code_score, 0)


def test_files_with_odd_names_and_their_data_are_graded_after_collect(course, autograde, tmp_path):
    source = REFERENCE + (
        "\nimport json\nAXIS = json.load(open('settings.json'))['axis']\n"
        "def only_num(X, non_num_idx):\n    return np.delete(X, non_num_idx, axis=AXIS)\n"
    )
    names = {"s1000001": "A4.py.txt", "s1000002": "A4.py.py", "s1000003": "A4.v2.py"}
    for student, name in names.items():
        write(
            tmp_path / "download" / student,
            {name: source.encode(), "settings.json": b'{"axis": 1}'},
        )
    run("a4-grade", "collect", "pca", tmp_path / "download", cwd=course.root)
    autograde(course)
    assert current_scores(course) == dict.fromkeys(names, 8)
