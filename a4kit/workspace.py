"""The student's copy of the handout."""

from pathlib import Path

from a4kit.errors import A4Error
from a4kit.material import material_root

MANIFEST = ".handout.json"  # marks the top folder, and says what was handed out


def handout_around() -> Path | None:
    """The handout that the terminal or the notebook is in."""
    folders = (Path.cwd(), *Path.cwd().parents)
    return next((folder for folder in folders if (folder / MANIFEST).is_file()), None)


def find_workspace() -> Path:
    """That handout, or else the one that `a4` was installed from."""
    folder = handout_around() or material_root()
    if not (folder / MANIFEST).is_file():
        raise A4Error(
            "This is not a copy of the handout. Go to the folder that you cloned, and try again. "
            "(Instructors make one with `a4-grade handout DIR`.)"
        )
    return folder
