"""A folder that stands for `/`, and holds only the files that a worker may read.

Its files may be hard links to the real ones. So nothing here opens, changes or follows what is
already in it: entries are only added and unlinked.
"""

import fcntl
import os
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import a4kit
from a4kit.runner.worker.scratch import empty
from grading.scoring.isolation.kernel import is_overlay
from grading.scoring.isolation.landlock import READ

SCRATCH = "a4-scratch"  # the folder in the root that holds the workers' own
USERS = range(60600, 61100)  # unused by convention, and within what a rootless container maps

_PREFIX = "a4-root-"
_PASSABLE, _LISTABLE = 0o711, 0o755


@contextmanager
def shared_root(temporary: Path, run: str, readable: Iterable[tuple[Path, int]]) -> Iterator[Path]:
    """The first launcher of a run builds the root, and the last one to leave removes it."""
    home = temporary / f"{_PREFIX}{run}"
    try:
        with _locked(temporary, fcntl.LOCK_EX) as turn:
            _remove_unused(temporary)
            with suppress(FileExistsError):
                home.mkdir(0o700)
            if not _is_ours(home):
                raise RuntimeError(f"{home} belongs to another user.")
            with _locked(home, fcntl.LOCK_SH):
                if not (home / "root").exists():
                    _Builder(home / "draft").build(readable)
                    (home / "draft").rename(home / "root")
                fcntl.flock(turn, fcntl.LOCK_UN)
                yield home / "root"
    finally:
        with _locked(temporary, fcntl.LOCK_EX):
            _remove_unused(temporary)


@contextmanager
def _locked(folder: Path, how: int) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, how)
        yield descriptor
    finally:
        os.close(descriptor)


def _remove_unused(temporary: Path) -> None:
    """Also those of earlier runs, whose launchers were all killed."""
    for home in filter(_is_ours, temporary.glob(f"{_PREFIX}*")):
        with suppress(OSError), _locked(home, fcntl.LOCK_EX | fcntl.LOCK_NB):
            for scratch in home.glob(f"root/{SCRATCH}"):
                empty(str(scratch))  # a worker may have nested folders too deeply for rmtree
            shutil.rmtree(home)


def _is_ours(home: Path) -> bool:
    status = home.lstat()
    return stat.S_ISDIR(status.st_mode) and status.st_uid == os.geteuid()


class _Builder:
    """Puts each file at its real path, with the symbolic links by which it is known."""

    def __init__(self, root: Path) -> None:
        self._root = str(root)
        self._links_are_cheap = not is_overlay(root.parent)  # there, each first syncs a full copy
        self._folders = {Path("/"): Path("/")}  # their real paths

    def build(self, readable: Iterable[tuple[Path, int]]) -> None:
        _make_folder(self._root, _PASSABLE)
        _make_folder(f"{self._root}/{SCRATCH}", _PASSABLE)
        for path, rights in [*readable, (Path(os.devnull), READ)]:
            if path.exists() and rights == READ:
                self._add(str(self._reach(path)))
            elif path.exists():
                Path(f"{self._root}{self._folder(path)}").chmod(_LISTABLE)
        # Python and the C library look for files under these names, which may be links.
        searched = os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
        for path in map(Path, (*sys.path, *a4kit.__path__, *searched, "/lib", "/lib64")):
            if path.is_absolute() and path.exists():
                self._reach(path)

    def _reach(self, path: Path) -> Path:
        """Make the folders and links that lead to `path`, and return its real path."""
        step = Path(os.path.normpath(self._folder(path.parent) / path.name))
        if not step.is_symlink():
            return step
        self._add(str(step))
        return self._reach(step.resolve())

    def _folder(self, path: Path) -> Path:
        if path not in self._folders:
            real = self._folders[path] = self._reach(path)
            inside = Path(f"{self._root}{real}")
            if not inside.exists():
                _make_folder(str(inside), inside.parent.stat().st_mode)
        return self._folders[path]

    def _add(self, real: str) -> None:
        """Paths are strings here, as there are tens of thousands."""
        inside = self._root + real
        with suppress(FileNotFoundError, FileExistsError):  # it has just gone, or is listed twice
            status = os.lstat(real)
            if stat.S_ISDIR(status.st_mode):
                _make_folder(inside, _LISTABLE)
                for name in os.listdir(real):  # noqa: PTH208
                    self._add(f"{real}/{name}")
            elif stat.S_ISLNK(status.st_mode):
                Path(inside).symlink_to(os.path.realpath(real))
            elif stat.S_ISREG(status.st_mode):
                self._add_file(real, inside, status)
            elif stat.S_ISCHR(status.st_mode):
                os.mknod(inside, stat.S_IFCHR, status.st_rdev)
                Path(inside).chmod(0o666 if real == os.devnull else 0o444)

    def _add_file(self, real: str, inside: str, status: os.stat_result) -> None:
        """A link shares the real file's permissions, which must let a worker read but not write."""
        is_read_only = status.st_mode & (stat.S_IROTH | stat.S_IWOTH) == stat.S_IROTH
        is_a_workers = status.st_uid in USERS or status.st_gid in USERS
        if self._links_are_cheap and is_read_only and not is_a_workers:
            with suppress(OSError):  # on another file system, say
                os.link(real, inside)
                return
        Path(inside).touch(exist_ok=False)  # never write through a link that is there already
        shutil.copy2(real, inside)  # with its time, or Python would distrust the bytecode
        Path(inside).chmod(0o444)


def _make_folder(path: str, mode: int) -> None:
    Path(path).mkdir(exist_ok=True)
    Path(path).chmod(mode)  # whatever the umask is
