"""The student's copy of the handout."""

from pathlib import Path

from a4kit.errors import A4Error
from a4kit.material import material_root

MANIFEST = ".handout.json"  # marks the top folder, and says what was handed out
KIT_FOLDER = "kit"  # holds this package, as a wheel whose version names its content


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


def has_other_kit(handout: Path) -> bool:
    """Whether the handout brings another a4kit than this. uv follows by itself, pip does not."""
    brought = {wheel.name.split("-")[1] for wheel in (handout / KIT_FOLDER).glob("a4kit-*.whl")}
    # An instructor's a4kit is a part of a4-grade, and has no version of its own.
    beside = Path(__file__).parents[2].glob("a4kit-*.dist-info")
    installed = {folder.stem.removeprefix("a4kit-") for folder in beside}
    return bool(brought and installed) and brought.isdisjoint(installed)
