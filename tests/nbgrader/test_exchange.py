"""nbgrader's exchange, from the release to the student's feedback."""

import os
import sys
from contextlib import suppress

import pytest
from jupyter_core.application import NoStart
from nbgrader.apps import NbGraderApp

from a4.checks.pca import assignment as PCA
from a4kit.assignment import find_assignment
from grading.authoring.handout import handout_files
from grading.reference import solution_path
from tests.collecting.helpers import files_in
from tests.nbgrader.helpers import REFERENCE, current_scores, grades


@pytest.fixture
def command(course, tmp_path, monkeypatch):
    """nbgrader's command line, in this process. Students have the exchange's settings only."""
    exchange = f"c.Exchange.root = {str(tmp_path / 'exchange')!r}\n"
    exchange += f"c.Exchange.cache = {str(tmp_path / 'cache')!r}\n"
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write(exchange)
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "nbgrader_config.py").write_text(
        f"{exchange}c.CourseDirectory.course_id = 'a4'"
    )
    monkeypatch.setattr("sys.path", list(sys.path))  # nbgrader adds to it

    def run(*arguments, student=False):
        monkeypatch.chdir(tmp_path / "home" if student else course.root)
        app = NbGraderApp.instance()
        try:
            app.initialize(list(arguments))
            with suppress(NoStart):
                app.start()
        finally:
            app.reset()

    return run


def test_the_release_is_the_handout_and_nothing_else(course, command):
    (course.root / "source" / "pca" / "answers.py").write_text(REFERENCE, "utf-8")
    command("generate_assignment", "pca")
    release = course.root / "release" / "pca"
    files = {
        p.relative_to(release).as_posix(): p.read_bytes() for p in release.rglob("*") if p.is_file()
    }
    cover = files.pop("pca.ipynb")
    alone = handout_files(chosen=[find_assignment("pca")])
    assert files == {name: alone[name] for name in alone if not name.startswith(".github/")}
    assert not [name for name in files if "ssc" in name or "clustering" in name or "solver" in name]
    assert b"notebooks/pca.ipynb" in cover
    assert not any(course.secret in content for content in (cover, *files.values()))


def test_from_release_to_feedback(course, command, tmp_path):
    work = tmp_path / "home" / "pca"
    command("generate_assignment", "pca")
    command("release_assignment", "pca")
    command("fetch_assignment", "pca", student=True)
    command("submit", "pca", "--student", "ada", student=True)
    command("collect", "pca")

    (work / "a4" / "reduction.py").write_text(REFERENCE, "utf-8")
    command("submit", "pca", "--student", "ada", student=True)
    command("collect", "pca", "--update")
    command("generate_assignment", "pca", "--force")
    command("autograde", "pca")
    command("db", "student", "add", "ada", "--first-name", "Ada")
    assert current_scores(course) == {"ada": 8}

    command("generate_feedback", "pca")
    command("release_feedback", "pca")
    command("fetch_feedback", "pca", "--student", "ada", student=True)
    (page,) = work.glob("feedback/*/pca.html")
    assert "mean_impute" in page.read_text("utf-8")

    command("db", "student", "remove", "ada", "--force")
    assert (current_scores(course), grades(course)) == ({}, {})


def test_collect_follows_no_link(course, command, tmp_path):
    inbound = tmp_path / "exchange" / "a4" / "inbound"
    sent = inbound / "eve+pca+2027-03-27 22:00:00 UTC+x"
    (sent / "a4").mkdir(parents=True)
    (sent / "a4" / "own.py").write_text("x = 1")
    (sent / "a4" / "reduction.py").symlink_to(solution_path(PCA))
    (sent / "state").symlink_to(course.state)
    os.mkfifo(sent / "pipe")
    (inbound / "mal+pca+2027-03-27 22:00:00 UTC+x").symlink_to(solution_path(PCA).parent)
    command("collect", "pca")
    assert files_in(course.root / "unused") == {"pca/eve/own.py": b"x = 1"}
    assert not any(b"def " in content for content in files_in(course.file_store).values())


def test_formgraders_lists_show_the_scores(marked, open_api):
    api = open_api(marked)
    assert api.get_autograded_students("pca") == {"ada", "bob", "cy"}
    rows = api.get_submissions("pca")
    scores = {row["student"]: (row["code_score"], row["written_score"]) for row in rows}
    assert scores == {"ada": (7.75, 0.5), "bob": (6.75, 0.5), "cy": (6.75, 0.5)}
