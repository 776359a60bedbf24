import pytest

from a4kit.assignment import assignments
from a4kit.checks import files
from grading.reference import solution_path


@pytest.fixture(autouse=True)
def exercise_suites_run_on_the_solutions(request, monkeypatch):
    """In the handout, which has no such fixture, the same suites test the student's files."""
    if request.path.parent.name == "exercises":
        solutions = {name: solution_path(a) for name, a in assignments().items()}
        monkeypatch.setattr(files, "_elsewhere", solutions)
