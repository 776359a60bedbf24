"""Which course the instructor's commands work with: a lecturer's own copy, or the bundled one."""

import re
from contextlib import suppress
from pathlib import Path

from a4kit.assignment import Assignment, assignments
from a4kit.basics.files import digest
from a4kit.errors import A4Error
from a4kit.material import PACKAGE, SOLUTIONS, material_root, use_material

BUNDLED = Path(__file__).resolve().parents[1]
_IN_WHEEL = Path(__file__).with_name("bundled")  # what is no package cannot lie in site-packages
LOCK = (_IN_WHEEL if _IN_WHEEL.is_dir() else BUNDLED) / "requirements.lock"
PYTHON = "3.13"  # the newest for which every library has wheels on every system
_OWN_MARK = ".a4-own"
_QUESTION_HEADER = re.compile(r"^ *# *%%.*\b(?:question|target)\b.*", re.MULTILINE)


def masters_folder() -> Path:
    return _beside_packages("notebooks")


def master_path(assignment: Assignment) -> Path:
    return masters_folder() / f"{assignment.name}.py"


def exercise_tests_folder() -> Path:
    return _beside_packages("tests/exercises")


def _beside_packages(name: str) -> Path:
    is_installed = material_root() == BUNDLED and _IN_WHEEL.is_dir()
    return (_IN_WHEEL if is_installed else material_root()) / name


def read_source(path: Path) -> str:
    """A text that the course's author writes."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise A4Error(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise A4Error(f"Cannot read {path}. Save it as UTF-8.") from None


def questions_digest(assignment: Assignment) -> str:
    """Changes with the master's lines that declare questions. It is far quicker than parsing."""
    headers = _QUESTION_HEADER.findall(read_source(master_path(assignment)))
    return digest("\n".join(headers).encode())[:16]


def use_built_material(root: Path) -> None:
    """For all that counts on the questions, whose record must be that of today's masters."""
    use_material(root)
    for assignment in assignments().values():
        if assignment.questions_record.get("digest") != questions_digest(assignment):
            raise A4Error(
                f"The questions in {master_path(assignment)} have changed. "
                f"Run `a4-grade build` in {root}, and restart Jupyter if it is running."
            )


def is_copy(folder: Path) -> bool:
    return all((folder / part).is_dir() for part in (f"{PACKAGE}/checks", SOLUTIONS, "notebooks"))


def copy_around() -> Path | None:
    """The copy of a course that the working directory lies in."""
    return next(filter(is_copy, (Path.cwd(), *Path.cwd().parents)), None)


def mark_as_own(copy: Path) -> None:
    """A hand-in could pose as a copy, to have its code run unconfined. It cannot forge this."""
    if copy.resolve() != BUNDLED:
        with suppress(OSError):  # a read-only copy can still be handed out
            (copy / _OWN_MARK).write_text(_identity(copy), encoding="ascii")


def use_own_material(root: Path) -> None:
    """For commands that people also run inside a student's folder."""
    mark = root / _OWN_MARK
    is_marked = mark.is_file() and mark.read_bytes() == _identity(root).encode()
    if not is_marked and root.resolve() != BUNDLED:
        raise A4Error(
            f"{root} looks like a copy of a course, but was never built on this computer. If it is "
            "yours, run `a4-grade build` there. If it is a student's, go to another folder."
        )
    use_material(root)


def _identity(folder: Path) -> str:
    """The number that the file system gave the folder, which nobody elsewhere can know."""
    return str(folder.stat().st_ino)
