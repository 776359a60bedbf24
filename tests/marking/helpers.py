"""A small simulated class, and ways to act on it as its teacher would."""

import csv
import io
import json
import os
import re
import subprocess
import sys
import time
from contextlib import chdir, contextmanager
from itertools import takewhile
from pathlib import Path

from click.testing import CliRunner

from a4.checks.pca import assignment as PCA
from grading.cli import main
from tests.grades import record_marks

SCRIPTS = Path(sys.executable).parent

ADA, BOB, CY, DEE, EVE = (f"s000000{number}" for number in range(1, 6))
ATTACK = "<img src=x onerror=alert(1)><script>alert(2)</script>"
ROSTER = f"""\
student_id,first name,last name,email
{ADA},Ada,Voorbeeld,ada@example.org
{BOB},"=Böb, {ATTACK}",van der Berg,bob@example.org
{CY},Cy,Codeonly,cy@example.org
{DEE},Dee,Reportonly,dee@example.org
{EVE},Eve,Absent,eve@example.org
"""
DEADLINE = "2024-03-30 23:59"


def set_rules(course, rules="", pca="", deadline=DEADLINE):
    due = f'deadline = "{deadline}"' if deadline else ""
    text = f'timezone = "Europe/Amsterdam"\n{rules}\n[assignments.pca]\n{due}\n{pca}\n'
    (course.root / "course.toml").write_text(text)


def a4_grade(folder, *arguments, code=0):
    with chdir(folder):
        outcome = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert outcome.exit_code == code, outcome.output
    return outcome.output


def nbgrader(folder, *arguments):
    done = subprocess.run(
        [SCRIPTS / "nbgrader", *arguments], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stderr


def mark(course, student, scores, comment=""):
    """Mark from question 1 on. None skips a question."""
    given = {n: (score, comment) for n, score in enumerate(scores, 1) if score is not None}
    record_marks(course, PCA, {student: given})


def read_rows(path, delimiter=","):
    text = path.read_bytes().decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline=""), delimiter=delimiter))


def exported(course):
    """The plain export, by student."""
    a4_grade(course.root, "export", "pca", "--output", "grades.csv")
    return {row["student_id"]: row for row in read_rows(course.root / "grades.csv")}


def outcome(course, student):
    row = exported(course)[student]
    return row["grade"], row["status"]


def report_of(course, student):
    return course.submitted(student, "pca") / f"A4_{student}.pdf"


def annotated(pdf, incremental=False):
    """With an answer in a note on the third page, as a PDF editor would add it."""
    from pypdf import PdfWriter
    from pypdf.annotations import FreeText

    writer = PdfWriter(io.BytesIO(pdf), incremental=incremental)
    writer.add_annotation(2, FreeText(text="Six, by the elbow.", rect=(60, 400, 400, 450)))
    writer.write(saved := io.BytesIO())
    return saved.getvalue()


def replace_report(course, student):
    with report_of(course, student).open("ab") as report:
        report.write(b"% a second version\n")


@contextmanager
def marking_server(folder, *options):
    """`a4-grade mark` on a free port, unless `options` name one. Gives the links by marker."""
    command = [SCRIPTS / "a4-grade", "mark", "--port=0", *map(str, options)]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            said = "".join(takewhile(lambda line: "Ctrl+C" not in line, server.stdout))
            yield dict(re.findall(r"  (.+): (http\S+)", said))
        finally:
            server.terminate()


@contextmanager
def jupyter_lab(folder, home, scripts=SCRIPTS):
    """A server in `folder` that keeps its own files in `home`. Gives its address and token."""
    home.mkdir(exist_ok=True)
    own = {f"JUPYTER_{kind}_DIR": str(home / kind) for kind in ("RUNTIME", "CONFIG", "DATA")}
    command = [
        scripts / "jupyter-lab",
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
    ]
    log = home / "log"
    with (
        log.open("w") as errors,
        subprocess.Popen(command, cwd=folder, env=os.environ | own, stderr=errors) as server,
    ):
        try:
            while "is running at" not in log.read_text():
                assert server.poll() is None, log.read_text()
                time.sleep(0.1)
            info = json.loads(next(home.glob("RUNTIME/jpserver-*.json")).read_text())
            yield info["url"], info["token"]
        finally:
            server.terminate()
