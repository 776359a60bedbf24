"""The Python files of a handed-in folder, reached without following any link."""

import math
import os
import stat
from collections import deque
from contextlib import suppress
from pathlib import Path, PurePosixPath

from a4kit.runner.submission.model import Parsed, plain_lines

MAX_FILE_BYTES = 500_000
MAX_TOTAL_BYTES = 1_000_000
MAX_DEPTH = 8
MAX_ENTRIES = 20_000

_NOT_THE_STUDENTS = {"__MACOSX", "__pycache__", "node_modules", "site-packages"}
# Code is ASCII in every other encoding, so Latin-1 keeps it whole and garbles only comments.
_NARROW = ["ascii", "utf_8", "cp1252", "latin_1"]
_WIDE = ["utf_16", "utf_16_le", "utf_16_be"]  # code in these is full of zero bytes


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.remarks: dict[PurePosixPath, str] = {}  # how a file was saved, if that is unusual
        self.unread: list[PurePosixPath] = []
        self.links: list[PurePosixPath] = []
        self.parsed = Parsed()
        self._names: dict[PurePosixPath, set[str]] = {}
        self._texts: dict[PurePosixPath, str] = {}
        self._bytes_left = MAX_TOTAL_BYTES

    def files(self) -> list[PurePosixPath]:
        """List the regular files, the least deep first."""
        found, seen = [], 0
        pending = deque([PurePosixPath()])
        while pending and seen < MAX_ENTRIES:
            parent = pending.popleft()
            for name in sorted(os.listdir(self.root / parent))[:MAX_ENTRIES]:  # noqa: PTH208
                if name.startswith(".") or name in _NOT_THE_STUDENTS:
                    continue
                seen += 1
                mode = _mode(self.root / parent / name)
                if stat.S_ISREG(mode):
                    found.append(parent / name)
                elif stat.S_ISLNK(mode):
                    self.links.append(parent / name)
                elif stat.S_ISDIR(mode) and self._is_worth_entering(parent / name):
                    pending.append(parent / name)
        return found

    def has(self, path: PurePosixPath, *, folder: bool = False) -> bool:
        if path.name not in self.names_in(path.parent):
            return False
        return (stat.S_ISDIR if folder else stat.S_ISREG)(_mode(self.root / path))

    def names_in(self, folder: PurePosixPath) -> set[str]:
        if folder not in self._names:
            self._names[folder] = set()
            if not folder.parts or self.has(folder, folder=True):
                with suppress(PermissionError):
                    self._names[folder].update(os.listdir(self.root / folder))  # noqa: PTH208
        return self._names[folder]

    def text(self, path: PurePosixPath) -> str:
        """Decode a file. One that is too large reads as empty, with a remark."""
        if path not in self._texts:
            self._texts[path] = self._decode(path)
        return self._texts[path]

    def _decode(self, path: PurePosixPath) -> str:
        from charset_normalizer import from_bytes

        with open(self.root / path, "rb", opener=_open_no_link) as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            return self._refuse(path, f"it is larger than {MAX_FILE_BYTES // 1000} kB")
        if len(data) > self._bytes_left:
            return self._refuse(path, f"there is over {MAX_TOTAL_BYTES // 10**6} MB of code")
        self._bytes_left -= len(data)
        encodings = _NARROW + _WIDE if 0 in data else _NARROW
        match = from_bytes(data, cp_isolation=encodings, threshold=math.inf).best()
        assert match is not None  # any bytes are Latin-1
        if match.encoding not in ("ascii", "utf_8"):
            encoding = match.encoding.replace("_", "-").upper()
            self.remarks[path] = (
                f"is not saved as UTF-8, as Python expects. It was read as {encoding}."
            )
        elif match.bom:
            self.remarks[path] = "starts with a byte order mark, which was skipped."
        return plain_lines(str(match))

    def _refuse(self, path: PurePosixPath, reason: str) -> str:
        self.unread.append(path)
        self.remarks[path] = f"was not read: {reason}."
        return ""

    def _is_worth_entering(self, path: PurePosixPath) -> bool:
        is_environment = any(_mode(self.root / path / n) for n in ("pyvenv.cfg", "conda-meta"))
        readable = os.access(self.root / path, os.R_OK | os.X_OK)
        return len(path.parts) <= MAX_DEPTH and readable and not is_environment


def _mode(path: Path) -> int:
    try:
        return path.lstat().st_mode
    except OSError:
        return 0


def _open_no_link(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0))
