"""Storing files so that a kill leaves either the old one or the new one."""

import hashlib
import os
import shutil
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TypeVar
from uuid import uuid4

import msgspec

from a4kit.errors import A4Error

MEGABYTE = 2**20
VERSION = 1
MAX_DEPTH = 20
_HASHED_BYTES = 32 * MEGABYTE  # a longer file is known by its start and its size

T = TypeVar("T")


class _Stored(msgspec.Struct):
    version: int
    content: msgspec.Raw


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path`, unless it already holds `data`."""
    draft = path.with_name(f".{uuid4().hex}.part")
    try:
        if path.is_file() and path.read_bytes() == data:
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(data)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise A4Error(f"Cannot write {path}: {error.strerror}.") from None


def save_json(path: Path, content: object) -> None:
    write_atomically(
        path, msgspec.json.encode({"version": VERSION, "content": content}, order="deterministic")
    )


def load_json(path: Path, shape: type[T]) -> T:
    """What `save_json` stored, or an empty `shape` if it stored nothing yet."""
    if not path.exists():
        return shape()
    try:
        stored = msgspec.json.decode(path.read_bytes(), type=_Stored)
        if stored.version > VERSION:
            raise A4Error(f"A newer release of a4 wrote {path}. Upgrade to read it.")
        return msgspec.json.decode(stored.content, type=shape)
    except msgspec.DecodeError as error:
        raise A4Error(f"{path} is damaged ({error}). Restore it from a backup.") from None


def regular_files(folder: Path, depth: int = MAX_DEPTH) -> Iterator[Path]:
    """The files below `folder` in a fixed order, without links, devices and hidden folders."""
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        if entry.is_file(follow_symlinks=False):
            yield folder / entry.name
        elif entry.is_dir(follow_symlinks=False) and depth and not _is_clutter(entry.name):
            yield from regular_files(folder / entry.name, depth - 1)


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name == "__pycache__"


def read_start(path: Path, size: int) -> bytes | None:
    """Up to `size` bytes of a regular file. None for a link, a pipe or nothing at all."""
    try:
        status = path.lstat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    with path.open("rb") as file:
        return file.read(min(size, status.st_size))


def holds(folder: Path, files: Mapping[str, bytes]) -> bool:
    """Whether `folder` holds exactly these files."""
    return (
        folder.is_dir()
        and {path.name for path in folder.iterdir()} == set(files)
        and all(read_start(folder / name, len(data) + 1) == data for name, data in files.items())
    )


def fill(folder: Path, files: Mapping[str, bytes]) -> None:
    """Make `folder` hold exactly these files."""
    for name, content in files.items():
        write_atomically(folder / name, content)
    for path in folder.iterdir():
        if path.name in files:
            continue
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()


def folder_digest(folder: Path) -> str:
    """Changes with any file's name or content. Not with its time, which a copy would reset."""
    if folder.is_symlink() or folder.parent.is_symlink():
        raise OSError("its folder is a link, and links are never followed")
    digest = hashlib.sha256()
    prefix = len(os.fsencode(folder))
    for path in regular_files(folder):
        digest.update(os.fsencode(path)[prefix:] + b"\0" + file_digest(path).encode())
    return digest.hexdigest()


def file_digest(path: Path) -> str:
    start = read_start(path, _HASHED_BYTES) or b""
    size = len(start) if len(start) < _HASHED_BYTES else path.lstat().st_size
    return f"{hashlib.sha256(start).hexdigest()}+{size}"
