"""The files that a worker may read: Python, its libraries and the open parts of a4."""

import os
import sys
import sysconfig
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from a4kit.material import material_root
from a4kit.runner.submission.libraries import INSTRUCTOR_PACKAGES, LIBRARIES, OPEN_MODULES
from grading.scoring.isolation.landlock import LIST, READ

_SYSTEM_FILES = ("/dev/urandom", "/dev/zero", "/etc/ld.so.cache", "/etc/localtime")
_SYSTEM_FOLDERS = ("/usr/share/zoneinfo", "/usr/share/fonts")
_PACKAGE_FOLDERS = ("site-packages", "dist-packages")


def readable_paths(hidden: list[Path]) -> Iterator[tuple[Path, int]]:
    """Yield paths with their Landlock rights. Folders in `hidden` are left out of them."""
    course_package = material_root() / "a4"
    project = course_package.parent
    hidden = [*hidden, course_package, *(project / name for name in INSTRUCTOR_PACKAGES)]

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
    for name in _SYSTEM_FILES + _SYSTEM_FOLDERS:
        yield from _without(Path(name), hidden)

    yield course_package, LIST
    for name in OPEN_MODULES:
        yield from ((course_package / entry, READ) for entry in (name, f"{name}.py"))


def _library_folders() -> set[Path]:
    """Find where the libraries are installed. Other folders on the path may be the instructor's."""
    specs = filter(None, map(find_spec, LIBRARIES))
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
        entry.name in (*INSTRUCTOR_PACKAGES, *_PACKAGE_FOLDERS, "a4")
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
        yield real, READ
        return
    for entry in real.iterdir():
        if not entry.is_symlink():
            yield from _without(entry, hidden)
