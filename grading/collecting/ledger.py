"""Everything that was ever handed in for an assignment. submitted/ is derived from this."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Literal

from a4kit.errors import A4Error
from a4kit.files import digest
from grading.collecting.receipts import Account, Stamp
from grading.files import write_atomically

Kind = Literal["code", "python", "report", "notebook", "other"]
Contents = dict[str, str]  # digests by path


@dataclass(frozen=True)
class File:
    kind: Kind  # "code" is the graded file, "python" a module or data that it may use
    path: str
    digest: str
    stamp: Stamp
    weak: bool = False  # an untouched stub or a doubtful report: any other file beats it
    serial: int = 0  # a platform's own order of uploads or downloads
    work: str = ""  # in a repository, a digest of only the student's own lines

    @property
    def role(self) -> tuple[Kind, str]:
        """Files of one role replace each other. A report does so whatever its name."""
        return self.kind, self.path if self.kind in ("python", "other") else ""


@dataclass(frozen=True)
class Sender:
    """One account, folder, repository or stray file, and what it says about its owner."""

    key: str
    name: str
    platform: str = ""
    user: str = ""
    student: str = ""  # set if the roster led to it

    @property
    def ticket(self) -> str:
        return ticket(self.key)


def ticket(key: str) -> str:
    """A short name, to settle a case by on the command line."""
    return digest(key.encode(errors="replace"))[:8]


@dataclass
class HandIn:
    sender: Sender
    source: str
    files: list[File] = field(default_factory=list)
    account: Account | None = None
    stamp: Stamp | None = None  # of its newest entry, read or not
    commit: str = ""
    names: list[str] = field(default_factory=list)  # of files, which may hold a student number
    notes: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)  # what may hold work, and was not read
    student: str = ""  # empty until matched

    def identity(self) -> tuple[object, ...]:
        files = sorted((f.path, f.digest, f.serial, str(f.stamp.time)) for f in self.files)
        remarks = () if files else self.notes
        return self.sender.key, self.source, self.commit, *files, *self.refusals, *remarks

    def time(self, zone: tzinfo | None) -> datetime:
        return self.stamp.earliest(zone) if self.stamp else datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Fetch:
    """The last time that collect read a repository."""

    time: datetime
    commit: str


@dataclass
class Ledger:
    hand_ins: list[HandIn] = field(default_factory=list)  # in the order of collecting
    unreachable: dict[str, str] = field(default_factory=dict)  # the reason, by student
    dismissed: set[str] = field(default_factory=set)  # tickets
    # By student: what collect left in their folder, and during a write also what it is writing.
    written: dict[str, list[Contents]] = field(default_factory=dict)
    # By student: the digests before and after each edit that the instructor made in submitted/.
    repairs: dict[str, list[tuple[str, str]]] = field(default_factory=dict)


@dataclass(frozen=True)
class FileStore:
    """File contents by digest. Nothing is ever removed, so replaced work is not lost."""

    folder: Path

    def put(self, data: bytes) -> str:
        name = digest(data)
        write_atomically(self.folder / name, data)
        return name

    def size(self, name: str) -> int:
        return (self.folder / name).stat().st_size

    def get(self, name: str) -> bytes:
        try:
            return (self.folder / name).read_bytes()
        except OSError as error:
            raise A4Error(
                f"Cannot read {error.filename}: {error.strerror}. Collect its source again."
            ) from None
