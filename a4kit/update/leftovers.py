"""Clear away what a killed git, and Python, leave in a student's repository."""

import shutil
import time
from pathlib import Path

import psutil

from a4kit.errors import A4Error
from a4kit.workspace.git import Repository

_PATIENCE = 5  # seconds to wait for a git that is at work
_BRIEF = 1  # seconds for which an editor with git built in may hold a lock
_BYTECODE = "__pycache__"


def remove_stale_locks(repository: Repository) -> None:
    """A lock is stale if it is not new, and no git is at work in the repository."""
    folder, started = repository.own_folder(), time.monotonic()
    while locks := [*folder.glob("*.lock"), *folder.glob("refs/**/*.lock")]:
        waited = time.monotonic() - started
        if not _is_git_at_work(repository.root) and (waited > _BRIEF or all(map(_is_old, locks))):
            for lock in locks:
                lock.unlink(missing_ok=True)
        elif waited > _PATIENCE:
            raise A4Error(
                "Another git command is at work in this folder. Finish or close it, and try again."
            )
        else:
            time.sleep(0.05)


def _is_old(lock: Path) -> bool:
    try:
        return time.time() - lock.stat().st_mtime > _BRIEF
    except FileNotFoundError:
        return False


def _is_git_at_work(root: Path) -> bool:
    processes = (each.info for each in psutil.process_iter(["name", "cwd"]))
    folders = (p["cwd"] for p in processes if p["name"] in ("git", "git.exe") and p["cwd"])
    return any(Path(folder).is_relative_to(root.resolve()) for folder in folders)


def remove_bytecode_folders(repository: Repository) -> None:
    """Of a package that was withdrawn, only its bytecode stays. Python would still import it."""
    for name in repository.paths("ls-files", "--others", "--directory"):
        folder = repository.root / name
        if name.endswith("/") and folder.name != _BYTECODE and _holds_only_bytecode(folder):
            shutil.rmtree(folder, ignore_errors=True)


def _holds_only_bytecode(folder: Path) -> bool:
    files = (path for path in folder.rglob("*") if not path.is_dir())
    only = all(path.parent.name == _BYTECODE and path.suffix == ".pyc" for path in files)
    return only and any(folder.rglob(_BYTECODE))
