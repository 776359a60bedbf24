"""Kills, markers, locks and failing graders: none of them may leave a wrong score."""

import shutil
import sqlite3
import threading
from contextlib import closing, contextmanager, suppress

import psutil
import pytest

from a4.checks.pca import assignment as PCA
from grading.course import Course
from grading.ledger.rebuild import load_standings
from grading.nbgrader.setup import init_course
from tests.nbgrader.helpers import (
    REFERENCE,
    WRONG,
    configure,
    current_scores,
    everything,
    grades,
    hand_in,
    kill,
    mark,
    n_graded,
    query,
    start_autograde,
    wait_until,
)

# Slow for no CPU time, so that a test can catch the run in the middle of it.
DAWDLE = """
import time
right = only_num
def only_num(X, non_num_idx, pause=[{seconds}]):
    time.sleep(pause.pop() if pause else 0)
    return right(X, non_num_idx)
"""


@pytest.fixture(scope="module")
def calm(tmp_path_factory, autograde):
    """An ungraded class, and what an undisturbed run makes of it."""
    fresh = init_course(tmp_path_factory.mktemp("fresh"))
    configure(fresh, "jobs = 1")
    for number in range(4):
        source = REFERENCE + DAWDLE.format(seconds=0.5) if number % 2 else WRONG
        hand_in(fresh, f"s{number}", f"{source}# {number}")
    load_standings(fresh, PCA)
    graded = Course(shutil.copytree(fresh.root, tmp_path_factory.mktemp("calm") / "course"))
    autograde(graded)
    return fresh, everything(graded)


def test_after_kills_the_next_run_does_exactly_the_rest(calm, autograde, tmp_path):
    fresh, undisturbed = calm
    course = Course(shutil.copytree(fresh.root, tmp_path / "course"))
    done = 0
    for victims in ("all", "main"):
        process = start_autograde(course)
        wait_until(lambda: n_graded(course) > done or process.poll() is not None)  # noqa: B023
        assert kill(process, victims) == []
        assert done < n_graded(course) < 4
        done = n_graded(course)
    assert f"{4 - done} to grade, {done} up to date" in autograde(course)
    assert everything(course) == undisturbed


@contextmanager
def meanwhile(action):
    """Repeat `action` beside the body."""
    over, errors = threading.Event(), []

    def repeat():
        try:
            while not over.wait(0.05):
                action()
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()
    assert not errors


def test_a_marker_at_work_loses_nothing_to_formgraders_autograde_button(marked, open_api):
    written = []

    def next_mark():
        if written:
            assert grades(marked)["bob", "question_2"][1] == written[-1]
        written.append(len(written) / 10_000)
        mark(marked, "bob", "question_2", written[-1], f"Comment {len(written)}")

    with meanwhile(next_mark):
        assert "1 to grade" in open_api(marked).autograde("pca", "bob")["log"]
    assert grades(marked)["bob", "question_2"][1:4] == (written[-1], None, False)
    assert (f"Comment {len(written)}",) in query(marked, "SELECT manual_comment FROM comment")


def test_a_forced_regrade_of_one_student_waits_for_a_held_lock(marked):
    before = everything(marked)
    process = start_autograde(marked, "--student", "bob", "--force")
    next(line for line in process.stderr if "1 to grade, 0 up to date" in line)
    with closing(sqlite3.connect(marked.database, timeout=60)) as other:
        other.execute("BEGIN EXCLUSIVE")
        next(line for line in process.stderr if "Waiting for it" in line)
    process.communicate(timeout=300)
    assert process.returncode == 0
    assert everything(marked) == before


def busy_launchers():
    for process in psutil.Process().children():
        with suppress(psutil.Error):
            if "grading.scoring.process" in process.cmdline():
                yield from ((process, child) for child in process.children() if child.children())


def test_a_fault_of_the_grader_is_tried_again_and_never_a_score(marked, autograde):
    """Ada's two tries lose their launcher and their process. Bob's first loses its worker."""
    for student in ("ada", "bob"):
        hand_in(marked, student, f"{REFERENCE}{DAWDLE.format(seconds=2)}# {student}")
    hit = []

    def sabotage():
        for process, launcher in busy_launchers():
            if len(hit) < 3 and launcher not in hit:
                [launcher, process, *launcher.children()][len(hit)].kill()
                hit.append(launcher)

    with meanwhile(sabotage):
        log = autograde(marked, succeeds=False)
    assert len(hit) == 3
    assert "ada was not graded" in log
    assert current_scores(marked) == {"bob": 8, "cy": 7}
    assert all(row[0] is None for key, row in grades(marked).items() if key[0] == "ada")
