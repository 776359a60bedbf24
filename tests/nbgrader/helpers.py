"""Running real nbgrader in a course, and reading what it left behind."""

import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil

from a4.checks.pca import assignment as PCA
from grading.gradebook.database import open_gradebook
from grading.reference import solution_path
from tests.grades import load_results

SCRIPTS = Path(sys.executable).parent
REFERENCE = solution_path(PCA).read_text(encoding="utf-8")
WRONG = REFERENCE + "\n\ndef only_num(X, non_num_idx):\n    return 'wrong'\n"  # 7 of 8
# These two make no difference until a test adds a check and an exercise.
DOUBLED = "\n\ndef doubled(X):\n    # BEGIN SOLUTION\n    return 2 * X\n    # END SOLUTION\n"
NOT_SEVENTEEN = """
def only_num(X, non_num_idx):
    return None if X.shape == (17, 3) else np.delete(X, non_num_idx, axis=1)
"""

_GRADES = """
SELECT student_id, cell.name, auto_score, manual_score, extra_credit, needs_manual_grade,
       timestamp, late_submission_penalty
FROM grade JOIN base_cell cell ON cell.id = grade.cell_id
JOIN submitted_notebook nb ON nb.id = grade.notebook_id
JOIN submitted_assignment handed_in ON handed_in.id = nb.assignment_id
"""


def run(program, *arguments, cwd, code=0, env=None):
    done = subprocess.run(
        [SCRIPTS / program, *arguments],
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done


def nbgrader(course, *arguments, **options):
    """The log of a command."""
    return run("nbgrader", *arguments, cwd=course.root, **options).stderr


def start_autograde(course, *options):
    return subprocess.Popen(
        [SCRIPTS / "nbgrader", "autograde", "pca", *options],
        cwd=course.root,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell's background jobs inherit an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def kill(process, victims):
    """Kill the run, and return those of its processes that are still alive a while later.

    `victims` is "main", "all" (as a power cut would) or "interrupt" (Ctrl-C).
    """
    family = []
    with suppress(psutil.NoSuchProcess):
        family = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(signal.SIGINT if victims == "interrupt" else signal.SIGKILL)
    for member in family if victims == "all" else ():
        with suppress(psutil.NoSuchProcess):
            member.kill()
    process.communicate(timeout=60)
    wait_until(lambda: not any(map(is_alive, family)), patience=20)
    return [member for member in family if is_alive(member)]


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until(condition, patience=300):
    deadline = time.monotonic() + patience
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)


def hand_in(course, student, source, name="A4.py", assignment="pca"):
    path = course.submitted(student, assignment) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(source if isinstance(source, bytes) else source.encode())
    return path


def configure(course, grading):
    (course.root / "course.toml").write_text(f"[grading]\n{grading}\n")


def query(course, statement):
    with closing(sqlite3.connect(course.database, timeout=60)) as database:
        return database.execute(statement).fetchall()


def current_scores(course):
    return {student: result.score for student, result in load_results(course, PCA).items()}


def mark(course, student, cell, score, comment=None):
    """Write as formgrader does."""
    with open_gradebook(course, patience=5) as gradebook:
        grade = gradebook.find_grade(cell, "pca", "pca", student)
        grade.manual_score, grade.needs_manual_grade = score, False
        if comment:
            gradebook.find_comment(cell, "pca", "pca", student).manual_comment = comment
        gradebook.db.commit()


def n_graded(course):
    return query(course, "SELECT count(*) FROM a4_fact WHERE kind = 'score'")[0][0]


def grades(course):
    return {(student, cell): tuple(rest) for student, cell, *rest in query(course, _GRADES)}


def everything(course):
    """The gradebook and the autograded files, without random ids."""
    records = query(course, "SELECT key, content FROM a4_fact WHERE kind LIKE '%score'")
    tables = query(course, "SELECT name FROM sqlite_master WHERE type = 'table'")
    return {
        "integrity": query(course, "PRAGMA integrity_check"),
        "rows": {table: query(course, f"SELECT count(*) FROM {table}") for (table,) in tables},
        "grades": grades(course),
        "records": sorted(records),
        "files": {
            str(path.relative_to(course.root)): path.read_bytes()
            for path in (course.root / "autograded").rglob("*")
            if path.is_file()
        },
    }
