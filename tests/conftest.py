import shutil
import subprocess

import pytest

from a4kit.assignment import assignments
from a4kit.checks import files
from grading.material import BUNDLED
from grading.reference import solution_path

RELEASE = "67f38a9"


@pytest.fixture(autouse=True)
def exercise_suites_run_on_the_solutions(request, monkeypatch):
    """In the handout, which has no such fixture, the same suites test the student's files."""
    if request.path.parent.name == "exercises":
        solutions = {name: solution_path(a) for name, a in assignments().items()}
        monkeypatch.setattr(files, "_elsewhere", solutions)


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """The source of the first release. In it, `python -m grading` is that release's a4-grade."""
    folder = tmp_path_factory.mktemp("release")
    archive = ["git", "archive", "--output", folder / "source.zip", RELEASE]
    if subprocess.run(archive, cwd=BUNDLED, capture_output=True).returncode:
        pytest.skip(f"this clone lacks the commit {RELEASE}")
    shutil.unpack_archive(folder / "source.zip", folder)
    return folder
