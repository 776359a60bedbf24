"""The files of a hand-in, on disk or in an archive, read only when they are needed."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from io import BytesIO
from itertools import filterfalse, islice
from pathlib import Path
from tokenize import detect_encoding
from typing import Self

from a4kit.basics.files import MEGABYTE, read_start, walk
from a4kit.basics.text import decode
from a4kit.errors import A4Error
from a4kit.runner.submission import notebooks
from a4kit.runner.submission.program import Program, plain_lines
from a4kit.runner.submission.provided import is_course_file

MAX_FILE_BYTES = 500_000
MAX_TOTAL_BYTES = 1_000_000
MAX_ENTRIES = 20_000
MAX_SEARCHED_BYTES = 500 * MEGABYTE  # for the one-notebook edition

# A single file may be graded where it lies, which can be among the instructor's own.
_PRIVATE = ("solutions/", "grading/", "submitted/", "gradebook.db")


class Folder:
    def __init__(
        self, sizes: Mapping[str, int], read: Callable[[str], bytes], links: Sequence[str] = ()
    ) -> None:
        self.sizes, self.read, self.links = sizes, read, links
        self.remarks: dict[str, str] = {}  # how a file was saved, if that is unusual
        self.unread: list[str] = []
        self._texts: dict[str, str] = {}
        self._programs: dict[str, Program] = {}
        self._bytes_left = MAX_TOTAL_BYTES

    @classmethod
    def on_disk(cls, root: Path, around: str = "") -> Self:
        """All of `root` or, with `around`, what may belong to that one file in it."""
        sizes, links = {around: (root / around).stat().st_size} if around else {}, []
        for path, entry in islice(walk(root), MAX_ENTRIES):
            if entry.is_symlink():
                links.append(path)
            elif entry.is_file() and not (around and path.startswith(_PRIVATE)):
                with suppress(FileNotFoundError):  # an editor's temporary file
                    sizes[path] = entry.stat().st_size
        return cls(sizes, lambda path: read_start(root / path, sizes[path]) or b"", links)

    def editions(self) -> dict[str, bytes]:
        """Students rename and export the one-notebook edition, so it is known by its content."""
        found, room = {}, MAX_SEARCHED_BYTES
        for path in sorted(filterfalse(is_course_file, self.sizes), key=self.sizes.__getitem__):
            if (room := room - self.sizes[path]) < 0:
                break
            with suppress(PermissionError):
                if self.is_edition(path):
                    found[path] = self.read(path)
        return found

    def is_edition(self, path: str) -> bool:
        is_read = self.sizes[path] <= notebooks.MAX_NOTEBOOK_BYTES and notebooks.may_be_edition(
            path
        )
        return is_read and notebooks.edition_in(self.read(path)) is not None

    def take(self, path: str, code: notebooks.NotebookCode) -> str:
        """Let this be the text of an edition."""
        if code.doubts:
            doubts = shown("; ".join(code.doubts))
            self.remarks[path] = f"may not hold the code that was meant: {doubts}."
        return self._texts.setdefault(path, code.source)

    def text(self, path: str) -> str:
        """Decode a Python file. One that is too large reads as empty, with a remark."""
        if path not in self._texts:
            self._texts[path] = plain_lines(self._decode(path))
        return self._texts[path]

    def program(self, path: str) -> Program:
        if path not in self._programs:
            self._programs[path] = Program(self.text(path), shown(path))
        return self._programs[path]

    def _decode(self, path: str) -> str:
        is_readable = self.sizes[path] <= notebooks.MAX_NOTEBOOK_BYTES
        data = self.read(path) if is_readable else b""
        if (edition := self._edition(path, data)) is not None:
            return edition
        if is_readable and path.lower().endswith(".ipynb"):
            return notebooks.definitions_in(data, MAX_FILE_BYTES)
        if self.sizes[path] > MAX_FILE_BYTES:
            return self._refuse(path, f"it is larger than {MAX_FILE_BYTES // 1000} kB")
        if self.sizes[path] > self._bytes_left:
            return self._refuse(path, f"there is over {MAX_TOTAL_BYTES // 10**6} MB of code")
        self._bytes_left -= self.sizes[path]
        with suppress(SyntaxError, ValueError, LookupError):
            if b"\0" not in data[:4]:  # as there is in UTF-16, which Python does not read
                return data.decode(detect_encoding(BytesIO(data).readline)[0])
        self.remarks[path] = "is not saved as UTF-8, as Python expects. Its encoding was guessed."
        return decode(data)

    def _edition(self, path: str, data: bytes) -> str | None:
        """The code, if this is the one-notebook edition or an export of it."""
        if (assignment := notebooks.edition_in(data)) is None:
            return None
        try:
            return self.take(path, notebooks.code_in_edition(data, assignment))
        except A4Error as error:
            return self._refuse(path, error.message)

    def _refuse(self, path: str, reason: str) -> str:
        self.unread.append(path)
        self.remarks[path] = f"was not read: {reason}."
        return ""


def shown(path: str) -> str:
    """A file name may hold bytes that are not text."""
    return path.encode(errors="replace").decode()
