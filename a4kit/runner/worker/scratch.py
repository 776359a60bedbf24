"""The folder in which a student's code may write."""

import os
from pathlib import Path

from a4kit.runner.worker.outcomes import Limits


def is_overfull(scratch: str, limits: Limits, size: int = 0) -> bool:
    """`size` is what has been written besides."""
    files = 0
    pending = [scratch]
    while pending:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    files += 1
                    size += entry.stat(follow_symlinks=False).st_size
                    if files > limits.files or size > limits.disk:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue  # the student's code has just removed it
        except OSError:
            return True  # closed to us or nested too deeply, so it could hold anything
    return size > limits.disk


def empty(scratch: str) -> None:
    """Remove the contents, however deep they go and whatever their permissions are."""
    while entries := list(Path(scratch).iterdir()):
        for entry in entries:
            if entry.is_symlink() or not entry.is_dir():
                entry.unlink()
                continue
            entry.chmod(0o700)
            for inner in entry.iterdir():  # move folders up rather than follow them down
                if inner.is_symlink() or not inner.is_dir():
                    inner.unlink()
                else:
                    inner.chmod(0o700)
                    inner.rename(Path(scratch, os.urandom(8).hex()))
            entry.rmdir()


def fill(scratch: Path, files: dict[str, bytes]) -> None:
    """Make the copy of a submission, in which its code may do as it likes."""
    for path, content in files.items():
        (scratch / path).parent.mkdir(parents=True, exist_ok=True)
        (scratch / path).write_bytes(content)
