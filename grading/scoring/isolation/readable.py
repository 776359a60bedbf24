"""The files that a worker may read: Python, its libraries and the open parts of a4."""

import os
import sys
import sysconfig
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from zoneinfo import TZPATH

from a4kit.material import PACKAGE, SOLUTIONS, material_root
from a4kit.runner.submission.provided import library_names
from a4kit.runner.worker.access import SYSTEM_PATHS, course_paths
from grading.material import BUNDLED
from grading.scoring.isolation.landlock import LIST, READ

_PRIVATE = (PACKAGE, SOLUTIONS, "grading", "notebooks")
_PACKAGE_FOLDERS = ("site-packages", "dist-packages")


def readable_paths(hidden: list[Path]) -> Iterator[tuple[Path, int]]:
    """Yield paths with their rights, for both kinds of confinement, without those in `hidden`."""
    hidden_files = [path for path in hidden if path.is_relative_to(material_root() / PACKAGE)]
    hidden = [*hidden, *(root / name for root in {material_root(), BUNDLED} for name in _PRIVATE)]

    standard = {Path(sysconfig.get_path("stdlib")), Path(os.__file__).parent}
    standard |= {Path(entry) for entry in sys.path if Path(entry).name == "lib-dynload"}
    for folder in {path.resolve() for path in standard | _library_folders()}:
        if (folder / "nbgrader_config.py").exists():
            raise RuntimeError(f"Python's libraries lie loose in the course folder {folder}.")
        yield folder, LIST  # importing lists the folder
        for entry in folder.iterdir():
            if not _is_private(entry):
                yield from _without(entry, hidden)

    for folder in _shared_library_folders():
        yield from ((file, READ) for file in folder.glob("*.so*") if file.is_file())
    for name in {*SYSTEM_PATHS, *TZPATH}:  # conda's Python has time zones of its own
        yield from _without(Path(name), hidden)

    yield material_root() / PACKAGE, LIST
    for path in course_paths():
        yield from _without(path, hidden_files)


def _library_folders() -> set[Path]:
    """Find where the libraries are installed. Other folders on the path may be the instructor's."""
    specs = filter(None, map(find_spec, library_names() - {"a4kit"}))
    packages = (place for spec in specs for place in spec.submodule_search_locations or ())
    return {Path(package).parent for package in packages}


def _shared_library_folders() -> set[Path]:
    """Find where the C libraries are, which an extension module may load at any time."""
    lines = Path("/proc/self/maps").read_text().splitlines()
    mapped = {Path(line[line.index("/") :]) for line in lines if "/" in line and ".so" in line}
    system = {file.parent for file in mapped if not set(file.parts) & set(_PACKAGE_FOLDERS)}
    return system | {Path(sys.base_prefix, "lib"), Path(sys.prefix, "lib")}


def _is_private(entry: Path) -> bool:
    return (
        entry.name in (*_PRIVATE, *_PACKAGE_FOLDERS)
        or entry.name.startswith(".")
        or entry.suffix in (".pth", ".egg-link")
        or os.path.exists(entry / "nbgrader_config.py")  # noqa: PTH110 (never raises)
    )


def _without(path: Path, hidden: list[Path]) -> Iterator[tuple[Path, int]]:
    """Landlock can only allow, so a folder with a hidden part is allowed piece by piece."""
    real = path.resolve()
    if real in hidden:
        return
    if not any(str(secret).startswith(f"{real}/") for secret in hidden):
        yield path, READ
        return
    for entry in path.iterdir():
        if not entry.is_symlink():
            yield from _without(entry, hidden)
