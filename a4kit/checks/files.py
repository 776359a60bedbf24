"""Which file `a4.check` looks at."""

from pathlib import Path

from a4kit.assignment import Assignment
from a4kit.material import material_root
from a4kit.workspace.folder import MANIFEST, handout_around

_elsewhere: dict[str, Path] = {}


def use_file(assignment_name: str, path: str | Path) -> None:
    """Check another file than the one in `a4`, for as long as this process runs."""
    _elsewhere[assignment_name] = Path(path).absolute()


def work_folder() -> Path:
    """The handout that `a4` is part of or, if it was installed from elsewhere, that we are in."""
    root = material_root()
    return root if (root / MANIFEST).is_file() else handout_around() or root


def checked_file(assignment: Assignment) -> Path:
    return _elsewhere.get(assignment.name) or work_folder() / assignment.file
