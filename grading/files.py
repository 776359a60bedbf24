"""Storing files so that a kill leaves either the old one or the new one."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from uuid import uuid4

from a4kit.basics.files import read_start
from a4kit.errors import A4Error


def write_atomically(path: Path, data: bytes, private: bool = False) -> None:
    """Replace `path`, unless it already holds `data`. A `private` file is its owner's alone."""
    draft = path.with_name(f".{uuid4().hex}.part")
    try:
        if path.is_file() and path.read_bytes() == data:
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            if private:
                draft.touch(0o600)
            draft.write_bytes(data)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise A4Error(f"Cannot write {path}: {error.strerror}.") from None


def holds(folder: Path, files: Mapping[str, bytes]) -> bool:
    """Whether `folder` holds exactly these files."""
    return (
        folder.is_dir()
        and {path.name for path in folder.iterdir()} == set(files)
        and all(read_start(folder / name, len(data) + 1) == data for name, data in files.items())
    )


def replace_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Make `folder` hold exactly these files, by path. With none, remove it.

    A kill leaves the old folder, the new one or none, and the next call clears up after it.
    """
    workshop = folder.with_name(f".{folder.name}.part")
    try:
        shutil.rmtree(workshop, ignore_errors=True)
        (workshop / "new").mkdir(parents=True)
        for path, content in files.items():
            (workshop / "new" / path).parent.mkdir(parents=True, exist_ok=True)
            (workshop / "new" / path).write_bytes(content)
        if folder.exists() or folder.is_symlink():
            folder.rename(workshop / "old")
        if files:
            (workshop / "new").rename(folder)
        shutil.rmtree(workshop)
    except OSError as error:
        raise A4Error(f"Cannot write {folder}: {error.strerror}.") from None
