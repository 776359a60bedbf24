"""Which course the instructor's commands work with: a lecturer's own copy, or the bundled one."""

from pathlib import Path

from a4kit.errors import A4Error
from a4kit.material import PACKAGE, SOLUTIONS, material_root, use_material

BUNDLED = Path(__file__).resolve().parents[1]
_IN_WHEEL = Path(__file__).with_name("bundled")  # what is no package cannot lie in site-packages
_OWN_MARK = ".a4-own"


def masters_folder() -> Path:
    return _beside_packages("notebooks")


def exercise_tests_folder() -> Path:
    return _beside_packages("tests/exercises")


def is_installed() -> bool:
    """Whether the course in use lies among Python's packages, where nobody edits it."""
    return material_root() == BUNDLED and _IN_WHEEL.is_dir()


def _beside_packages(name: str) -> Path:
    return (_IN_WHEEL if is_installed() else material_root()) / name


def is_copy(folder: Path) -> bool:
    return all((folder / part).is_dir() for part in (f"{PACKAGE}/checks", SOLUTIONS, "notebooks"))


def copy_around() -> Path | None:
    """The copy of a course that the working directory lies in."""
    return next(filter(is_copy, (Path.cwd(), *Path.cwd().parents)), None)


def mark_as_own(copy: Path) -> None:
    """A hand-in could pose as a copy, to have its code run unconfined. It cannot forge this."""
    if copy.resolve() != BUNDLED:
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
