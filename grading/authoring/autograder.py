"""Gradescope's autograder zip: two scripts, the engine, the course with its solutions, a secret."""

import json
import secrets
import zipfile
from pathlib import Path

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from a4kit.material import PACKAGE, SOLUTIONS, material_root
from grading.authoring.files import filled, read_tree, zipped
from grading.authoring.handout.needs import unreleased_at
from grading.authoring.libraries import KIT, course_requirements, kit_requirements
from grading.authoring.pins import pinned
from grading.authoring.stale import require_built
from grading.course import Course
from grading.files import write_atomically
from grading.material import BUNDLED, PYTHON
from grading.scoring.gradescope import SECRET_FILE, UNRELEASED_FILE
from grading.settings import load_settings

_SCRIPTS = ("setup.sh", "run_autograder")
_MARK = b"Written by a4-grade gradescope"


def write_autograder(assignment: Assignment, course: Course | None, path: Path) -> None:
    """With no course, the secret is that of the zip which this one replaces, or else a new one."""
    if path.resolve().is_relative_to(material_root() / PACKAGE):
        raise A4Error(f"Students get files from {PACKAGE}/, and the zip holds the solutions.")
    if course:
        course.refuse_as_output(path)
    secret = _secret_in(path) if path.exists() else secrets.token_hex(32).encode()
    cpu_seconds = assignment.cpu_seconds
    if course:
        secret = course.secret
        cpu_seconds = load_settings(course.root).assignments[assignment.name].cpu_seconds
    require_built(assignment)
    fields = {"assignment": assignment.name, "cpu_seconds": cpu_seconds, "python": PYTHON}
    files = {
        **{name: filled(f"gradescope/{name}", fields).encode() for name in _SCRIPTS},
        "requirements.txt": "".join(f"{line}\n" for line in _requirements()).encode(),
        SECRET_FILE: secret,
        UNRELEASED_FILE: json.dumps(unreleased_at(assignment)).encode(),
        **read_tree(KIT, KIT.name),
        **read_tree(BUNDLED / "grading", "grading"),
        **read_tree(material_root() / PACKAGE, PACKAGE),
        **read_tree(material_root() / SOLUTIONS, SOLUTIONS),
    }
    write_atomically(path, zipped(files, _SCRIPTS, _MARK), private=True)


def _secret_in(path: Path) -> bytes:
    """Only a zip of ours may be replaced."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if archive.comment == _MARK and SECRET_FILE in archive.namelist():
                return archive.read(SECRET_FILE)
    raise A4Error(f"{path} exists, and is not an autograder of ours. Choose another name.")


def _requirements() -> list[str]:
    """The students' libraries but for Jupyter, and Ruff, by which the grader knows newer syntax."""
    kit = [line for line in kit_requirements() if not line.startswith("jupyter")]
    return pinned([*kit, *course_requirements(), "ruff"])
