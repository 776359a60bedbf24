import shutil
from itertools import count

import pytest
from click.testing import CliRunner

from grading.cli import main
from grading.course import Course
from grading.nbgrader.setup import init_course
from tests.collecting.helpers import enrol, zipped

ROSTER = """\
student_id,name,username
s1234567,Ada Voorbeeld,avoorb
s0765432,Zoë Müller-Østby,zmuller
s2000001,Jan de Vries,jvries1
s2000002,Jan de Vries,jvries2
"""


@pytest.fixture(scope="session")
def templates(tmp_path_factory):
    empty = init_course(tmp_path_factory.mktemp("empty") / "course")
    enrolled = Course(shutil.copytree(empty.root, tmp_path_factory.mktemp("class") / "course"))
    enrol(enrolled, ROSTER)
    return empty, enrolled


@pytest.fixture
def empty_course(templates, tmp_path):
    return Course(shutil.copytree(templates[0].root, tmp_path / "empty"))


@pytest.fixture
def course(templates, tmp_path):
    return Course(shutil.copytree(templates[1].root, tmp_path / "course"))


@pytest.fixture
def download(tmp_path):
    numbers = count()

    def write(files, **options):
        path = tmp_path / f"download{next(numbers)}.zip"
        path.write_bytes(zipped(files, **options))
        return str(path)

    return write


@pytest.fixture
def cli(course, monkeypatch):
    monkeypatch.chdir(course.root)
    monkeypatch.setenv("COLUMNS", "200")
    return lambda *arguments: CliRunner().invoke(main, arguments, catch_exceptions=False)
