"""The first command works: one Python, and versions that need no compiler."""

import subprocess
import tomllib
from importlib.metadata import version

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from uv import find_uv_bin

from grading.authoring.pins import pinned
from grading.material import BUNDLED, PYTHON
from tests.handout.helpers import read

SYSTEMS = ["x86_64-pc-windows-msvc", "x86_64-apple-darwin", "aarch64-apple-darwin", "linux"]


def project_of(handout):
    return tomllib.loads(read(handout / "pyproject.toml"))["project"]


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_handout_resolves_from_wheels_alone_to_its_own_pins(first_edition, system):
    python = read(first_edition / ".python-version").strip()
    wanted = project_of(first_edition)["dependencies"]
    options = f"--only-binary :all: --python-platform {system} --python-version {python}"
    done = subprocess.run(
        [find_uv_bin(), "pip", "compile", "-", "--no-header", "--no-annotate", *options.split()],
        input="\n".join(wanted).replace("{root:uri}", first_edition.as_uri()),
        cwd=first_edition,
        capture_output=True,
        text=True,
    )
    if "error sending request" in done.stderr:
        pytest.skip("the package index cannot be reached")
    assert done.returncode == 0, done.stderr
    kit, *libraries = sorted(done.stdout.splitlines(), key=lambda line: "==" in line)
    assert kit.startswith("a4kit @ ")
    assert len(libraries) > 100
    assert set(libraries) <= {line.partition(" ;")[0] for line in wanted}


def test_students_get_the_versions_that_the_grader_has(first_edition):
    pins = map(Requirement, project_of(first_edition)["dependencies"][1:])
    here = {pin.name: str(pin.specifier) for pin in pins if not pin.marker or pin.marker.evaluate()}
    assert here == {name: f"=={version(name)}" for name in here}
    assert {"osqp", "nbgrader", "mypy"} & set(here) == {"osqp"}


def test_every_installer_is_told_the_same_python(first_edition):
    for folder in (first_edition, BUNDLED):
        assert f"- python={PYTHON}\n" in read(folder / "environment.yml")
    assert f"py -{PYTHON} -m venv" in read(first_edition / "README.md")
    allowed = SpecifierSet(project_of(first_edition)["requires-python"])
    # Students who began on an older Python can go on with it.
    assert [n for n in range(20) if f"3.{n}.1" in allowed] == [11, 12, 13]


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Install a library that the lock lacks, as a lecturer does for a course of their own."""

    def install(needs):
        about = tmp_path / "own-1.0.dist-info" / "METADATA"
        about.parent.mkdir()
        about.write_text(f"Name: own\nVersion: 1.0\nRequires-Dist: {needs}\n", encoding="utf-8")
        monkeypatch.syspath_prepend(tmp_path)

    return install


def test_an_own_library_stays_as_declared_and_what_it_needs_is_pinned(install):
    install("Python_DateUtil>=2")
    assert pinned(["own>=1"]) == ["own>=1", *pinned(["python-dateutil"])]
    assert f"python-dateutil=={version('python-dateutil')}" in pinned(["own>=1"])


@pytest.mark.parametrize(
    ("declared", "needs"), [(["own", "scipy"], "numpy<2"), (["numpy<2", "own", "scipy"], "six")]
)
def test_a_course_that_rules_out_a_pin_is_never_given_lines_that_conflict(install, declared, needs):
    install(needs)
    assert pinned(declared) == declared
