"""Folders and zips as flat lists of files that are read only on demand, within limits."""

import io
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import IO

from a4kit.basics.files import MAX_DEPTH, MEGABYTE, is_clutter, walk

MAX_FILE = 100 * MEGABYTE
MAX_HAND_IN = 500 * MEGABYTE  # one student's files, unpacked
MAX_HAND_IN_FILES = 5_000
MAX_NESTING = 3  # zips within one hand-in
MAX_RATIO = 100  # for a whole download that unpacks to more than MAX_HAND_IN

_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)


class Refused(Exception):
    """A file, an archive or a repository that cannot be read. The message says why."""


@dataclass(frozen=True)
class Entry:
    path: str  # relative, with slashes, and safe to create
    size: int
    time: datetime  # a zip's has no zone
    opener: Callable[[], bytes]
    obstacle: str = ""  # why it must not be read

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def read(self) -> bytes:
        if self.obstacle:
            raise Refused(self.obstacle)
        if self.size > MAX_FILE:
            raise Refused(f"it is larger than {MAX_FILE // MEGABYTE} MB")
        try:
            return self.opener()
        except OSError as error:
            raise Refused(error.strerror or str(error)) from None
        except _ZIP_ERRORS as error:
            raise Refused(f"it is damaged ({error})") from None


LINK = "it is a link, and links are never followed"
TOO_DEEP = f"it lies more than {MAX_DEPTH} folders deep"


def safe_path(path: str) -> str:
    """`path` without what a file system or a terminal would trip over."""
    parts = []
    for part in unicodedata.normalize("NFC", path).replace("\\", "/").split("/"):
        part = re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "_", part)
        while len(part.encode()) > 240:
            part = part[: len(part) // 2 - 8] + part[len(part) // 2 + 8 :]
        if part not in ("", ".", ".."):
            parts.append(part)
    return "/".join(parts)


def portable_path(path: str) -> str:
    """`path` under a name that Windows allows too. A download's own folders keep theirs."""
    parts = (re.sub(r'[<>:"|?*]|[. ]$', "_", part) for part in path.split("/"))
    return "/".join(f"_{part}" if _DEVICE.match(part) else part for part in parts)


def file_entry(path: Path, name: str) -> Entry:
    status = path.lstat()
    kind = stat.S_IFMT(status.st_mode)
    obstacles = {stat.S_IFREG: "", stat.S_IFLNK: LINK, stat.S_IFDIR: f"it is closed, or {TOO_DEEP}"}
    time = datetime.fromtimestamp(status.st_mtime, UTC)
    obstacle = obstacles.get(kind, "it is not an ordinary file")
    return Entry(safe_path(name), status.st_size, time, path.read_bytes, obstacle)


def folder_entries(folder: Path) -> list[Entry]:
    return [file_entry(folder / path, path) for path, _ in walk(folder)]


def zip_entries(file: IO[bytes], limit: int) -> list[Entry]:
    """The files of a zip, which is refused whole if any would escape or all exceed `limit`."""
    try:
        archive = zipfile.ZipFile(file)
    except _ZIP_ERRORS:
        raise Refused("it is damaged, or not a zip") from None
    entries = []
    for member in archive.infolist():
        name = member.filename.replace("\\", "/")
        if not member.flag_bits & 0x800:  # macOS writes UTF-8 without saying so
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        if name.strip("/") and (re.match(r"/|[A-Za-z]:/", name) or ".." in name.split("/")):
            raise Refused(f"its entry {name!r} would escape its folder")
        path = safe_path(name)
        if path and not name.endswith("/") and not any(map(is_clutter, path.split("/"))):
            opener = partial(_read_member, archive, member)
            entries.append(Entry(path, member.file_size, _time(member), opener, _obstacle(member)))
    if sum(entry.size for entry in entries) > limit:
        raise Refused(f"it unpacks to more than {limit // MEGABYTE} MB")
    return entries


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        return file.read(member.file_size + 1)  # bounded, even if the stated size is a lie


def _time(member: zipfile.ZipInfo) -> datetime:
    try:
        return datetime(*member.date_time)
    except ValueError:
        return datetime(1980, 1, 1)


def _obstacle(member: zipfile.ZipInfo) -> str:
    if stat.S_ISLNK(member.external_attr >> 16):
        return LINK
    if re.search(r"[/\\][A-Za-z]:[/\\]", member.filename):
        return "its name has a drive, so on Windows it would escape its folder"
    if member.flag_bits & 1:
        return "it needs a password"
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "it is compressed in an unusual way"  # which zipfile would unpack without bound
    return TOO_DEEP if member.filename.count("/") > MAX_DEPTH else ""


def is_zip(path: str) -> bool:
    return path.lower().endswith(".zip")


@dataclass
class Unpacker:
    """Opens the zips within one hand-in, which share one allowance."""

    bytes_left: int = MAX_HAND_IN
    files_left: int = MAX_HAND_IN_FILES
    refusals: dict[str, str] = field(default_factory=dict)  # by path

    def unpack(self, entries: Iterable[Entry], depth: int = 0) -> Iterator[Entry]:
        """Each zip's files in its place, dated like the zip. A refused zip stays as it is."""
        for entry in entries:
            if not is_zip(entry.path):
                yield entry
                continue
            try:
                inner = self._open(entry, depth)
            except Refused as reason:
                self.refusals[entry.path] = str(reason)
                yield entry
                continue
            folder = entry.path[: -len(".zip")].rstrip(".")
            moved = (replace(e, path=f"{folder}/{e.path}", time=entry.time) for e in inner)
            yield from self.unpack(moved, depth + 1)

    def _open(self, entry: Entry, depth: int) -> list[Entry]:
        if depth == MAX_NESTING:
            raise Refused(f"zips are nested more than {MAX_NESTING} deep")
        inner = zip_entries(io.BytesIO(entry.read()), MAX_HAND_IN)
        size = sum(found.size for found in inner)
        if size > self.bytes_left or len(inner) > self.files_left:
            limits = f"{MAX_HAND_IN // MEGABYTE} MB or {MAX_HAND_IN_FILES:,} files"
            raise Refused(f"the hand-in unpacks to more than {limits}")
        self.bytes_left -= size
        self.files_left -= len(inner)
        return inner
