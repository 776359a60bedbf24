"""docs/instructor.md, followed command by command. The test plays the students and the platform."""

import re
import shlex
import subprocess
import urllib.request
import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl

from a4.checks.pca import assignment as PCA
from a4kit.report import render_pdf
from grading.demo.download import SimulatedUpload, write_brightspace_zip
from grading.reference import solution_path
from tests.marking.helpers import ADA, BOB, a4_grade, jupyter_lab, nbgrader, read_rows

GUIDE = (Path(__file__).parents[2] / "docs" / "instructor.md").read_text(encoding="utf-8")
GRADEBOOK = """\
OrgDefinedId,Username,Last Name,First Name,A4 Points Grade <Numeric MaxPoints:10>,\
End-of-Line Indicator
#s0000001,#ada,Voorbeeld,Ada,,#
#s0000002,#bob,Berg,Bob,,#
"""


def git(*arguments, cwd):
    identity = ["-c", "user.name=Simulated", "-c", "user.email=simulated@example.org"]
    subprocess.run(["git", *identity, *arguments], cwd=cwd, check=True, capture_output=True)


def students_hand_in(home):
    """Both push the right code, and only Ada uploads a report."""
    for student in (ADA, BOB):
        clone = home / "host" / f"a4-{student}.git"
        git("clone", home / "handout", clone, cwd=home)
        (clone / "a4" / "reduction.py").write_bytes(solution_path(PCA).read_bytes())
        git("commit", "-am", "Solve the exercises", "--date=2024-03-20T12:00Z", cwd=clone)
    files = {f"A4_{ADA}.pdf": render_pdf(PCA, ADA, {1: "They lie on a line."})}
    upload = SimulatedUpload(41001, "Ada Voorbeeld", datetime(2024, 3, 27, 21, 26), files)
    write_brightspace_zip(home / "course" / "reports.zip", [upload])


def marker_fills_in(path):
    book = openpyxl.load_workbook(path)
    for cell in book.active[2][3:-1:2]:
        cell.value = 0.5
    book.save(path)


def test_the_guide_leads_to_an_importable_file(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2024-03-20T12:00Z")
    folder = tmp_path
    for language, block in re.findall(r"```(\w+)\n(.*?)```", GUIDE, re.DOTALL):
        if language == "toml":
            past = block.replace("2027", "2024") + "[grading]\njobs = 1\n"
            (folder / "course.toml").write_text(past)
            (folder / "gradebook.csv").write_text(GRADEBOOK, encoding="utf-8-sig")
            students_hand_in(tmp_path)
            continue
        for line in block.replace("git@git.example.org:course", f"{tmp_path}/host").splitlines():
            match shlex.split(line):
                case ["cd", name]:
                    folder /= name
                case ["a4-grade", *arguments]:
                    if "--import" in arguments:
                        marker_fills_in(folder / arguments[-1])
                    a4_grade(folder, *arguments)
                case ["nbgrader", *arguments]:
                    nbgrader(folder, *arguments)
                case ["jupyter", "lab"]:
                    with jupyter_lab(folder, tmp_path / "jupyter") as (url, token):
                        address = f"{url}formgrader/api/submitted_notebooks/pca/pca?token={token}"
                        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                        assert ADA in opener.open(address).read().decode()
                case _:
                    raise AssertionError(f"The test does not know how to run {line!r}")

    grades = [list(row.values())[4] for row in read_rows(folder / "to-import.csv")]
    assert grades == ["7.0", "0.0"]
    with zipfile.ZipFile(folder / "feedback.zip") as archive:
        [name] = archive.namelist()
        assert name.startswith("41001-7702 - Ada Voorbeeld")
        assert ">7.0<" in archive.read(name).decode()
    assert ">2</span> final grades" in (folder / "class.html").read_text(encoding="utf-8")
