"""Let a running kernel take up the checks that `a4 update` has brought since it started."""

import importlib
import sys
from contextlib import ExitStack

from a4kit.assignment import assignments
from a4kit.errors import A4Error
from a4kit.material import PACKAGE, material_root
from a4kit.runner.worker.loader import Loader
from a4kit.workspace.folder import KIT_FOLDER, MANIFEST


def _edition() -> bytes:
    path = material_root() / MANIFEST
    return path.read_bytes() if path.is_file() else b""


def _kit() -> set[str]:
    return {wheel.name for wheel in (material_root() / KIT_FOLDER).glob("*.whl")}


_loaded_edition, _loaded_kit = _edition(), _kit()
until_corrected = ExitStack()  # what holds the course as it was, such as a warm process


def follow_corrections() -> None:
    """If the handout has changed, forget all that was read of the course."""
    global _loaded_edition
    if (edition := _edition()) == _loaded_edition:
        return
    if _kit() != _loaded_kit:
        raise A4Error(
            "The update brought new tools, which this kernel cannot take up. Save your files, "
            "stop JupyterLab with Ctrl+C in its terminal, and run `a4 lab` again."
        )
    until_corrected.close()
    own = {f"{PACKAGE}.{assignment.module}" for assignment in assignments().values()}
    for name, module in list(sys.modules.items()):
        if name.startswith(f"{PACKAGE}.") and name not in own:
            del sys.modules[name]
        elif name.startswith("a4kit."):
            for value in vars(module).values():
                if isinstance(value, type(assignments)):  # a function with a cache
                    value.cache_clear()
    importlib.invalidate_caches()
    _loaded_edition = edition
    _import_declarations()


def _import_declarations() -> None:
    """The loader of a student's file consults them at each import, so it has to stand aside."""
    finders = sys.meta_path
    sys.meta_path = [finder for finder in finders if not isinstance(finder, Loader)]
    try:
        assignments()
    finally:
        sys.meta_path = finders
