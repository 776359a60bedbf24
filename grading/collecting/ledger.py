"""Everything that was ever handed in for an assignment. submitted/ is derived from this."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Any, Literal

from a4kit.errors import A4Error
from a4kit.files import digest
from grading.collecting.moodle import STATUS_NOTE, Participant
from grading.collecting.receipts import Account, Contents, Stamp, is_by_hand
from grading.course import Course
from grading.files import write_atomically
from grading.gradebook.database import Connection, connect
from grading.gradebook.decisions import TEAMS
from grading.gradebook.documents import COURSE_WIDE, Documents
from grading.settings import load_settings

Kind = Literal["code", "python", "report", "notebook", "other"]


@dataclass(frozen=True)
class File:
    kind: Kind  # "code" is the graded file, "python" a module or data that it may use
    path: str
    digest: str
    stamp: Stamp
    weak: bool = False  # an untouched stub or a doubtful report: any other file beats it
    serial: int = 0  # a platform's own order of uploads or downloads
    work: str = ""  # in a repository, a digest of only the student's own lines
    has_questions: bool = False  # a PDF with the bookmarks that `a4 report` makes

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
    owners: list[str] = field(default_factory=list)  # none until it is matched
    teammates: list[str] = field(default_factory=list)  # of the owners, by the roster
    is_past: bool = False  # an earlier commit, read because the newest work is late

    @property
    def holders(self) -> list[str]:
        """Everyone whose work it is."""
        return [*self.owners, *self.teammates]

    @property
    def is_by_hand(self) -> bool:
        """Whether the instructor put it in submitted/."""
        return is_by_hand(self.source, self.stamp)

    def identity(self) -> tuple[object, ...]:
        files = sorted(
            (f.path, f.digest, f.serial, str(f.stamp.time), f.stamp.is_unreadable)
            for f in self.files
        )
        remarks = [note for note in self.notes if not files or note.startswith(STATUS_NOTE)]
        return self.sender.key, self.source, self.commit, *files, *self.refusals, *remarks

    def time(self, zone: tzinfo | None) -> datetime:
        return self.stamp.earliest(zone) if self.stamp else datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Span:
    """The time during which one commit was a repository's newest."""

    commit: str
    start: datetime
    end: datetime
    is_handout: bool = False  # the first commit, with no work in it


@dataclass(frozen=True)
class Fetch:
    """The last time that collect read a repository."""

    time: datetime
    commit: str
    name: str = ""  # of the repository, by which another copy of it is recognised
    read: tuple[str, ...] = ()  # the earlier commits whose files were taken too
    unread: tuple[Span, ...] | None = None  # the others, back from the newest work


@dataclass(frozen=True)
class Feedback:
    sent: datetime  # the first time
    accepted: datetime | None = None  # work that was collected up to then counts after all
    sent_on_resit: datetime | None = None  # the first time after the resit's deadline


FETCHES = Documents("fetch", Fetch)  # by sender
FEEDBACK = Documents("feedback", Feedback)  # by student
FOLDERS = Documents("folder", list[Contents])
_OWNERS = Documents("owner", list[str])  # by sender; course-wide, as a platform's accounts are
_HAND_INS = Documents("hand_in", HandIn)
_DISMISSALS = Documents("dismissal", bool)
_OTHERS: dict[str, Documents[Any]] = {
    "fetches": FETCHES,
    "participants": Documents("participant", Participant),
    "unreachable": Documents("unreachable", str),
    "written": FOLDERS,
    "teams": TEAMS,
    "repairs": Documents("repair", list[tuple[str, str]]),
}


def record_feedback(course: Course, assignment: str, students: list[str]) -> None:
    now, resit = datetime.now(UTC), load_settings(course.root).assignments[assignment].resit
    with connect(course, write=True) as db:
        sent = dict.fromkeys(students, Feedback(now)) | FEEDBACK.load(db, assignment)
        for student in students if resit and now > resit.deadline else ():
            sent[student] = replace(sent[student], sent_on_resit=sent[student].sent_on_resit or now)
        FEEDBACK.put(db, assignment, sent)


def collected_assignments(db: Connection) -> set[str]:
    return _HAND_INS.assignments(db)


def drop_owner(db: Connection, student: str) -> None:
    """Forget each decision that gave work to this student alone."""
    decisions = _OWNERS.load(db, COURSE_WIDE).items()
    _OWNERS.replace(db, COURSE_WIDE, {key: ids for key, ids in decisions if ids != [student]})


@dataclass
class Ledger:
    owners: dict[str, list[str]] = field(default_factory=dict)  # as the instructor decided
    fetches: dict[str, Fetch] = field(default_factory=dict)
    participants: dict[str, Participant] = field(default_factory=dict)  # of Moodle's worksheet
    hand_ins: list[HandIn] = field(default_factory=list)  # in the order of collecting
    unreachable: dict[str, str] = field(default_factory=dict)  # the reason, by student
    dismissed: set[str] = field(default_factory=set)  # tickets
    teams: dict[str, str] = field(default_factory=dict)  # by student
    # By student: what collect left in their folder, and during a write also what it is writing.
    written: dict[str, list[Contents]] = field(default_factory=dict)
    # By student: the digests before and after each edit that the instructor made in submitted/.
    repairs: dict[str, list[tuple[str, str]]] = field(default_factory=dict)

    @classmethod
    def load(cls, db: Connection, assignment: str) -> "Ledger":
        return cls(
            owners=_OWNERS.load(db, COURSE_WIDE),
            hand_ins=list(_HAND_INS.load(db, assignment).values()),
            dismissed=set(_DISMISSALS.load(db, assignment)),
            **{name: table.load(db, assignment) for name, table in _OTHERS.items()},
        )

    def save(self, db: Connection, assignment: str) -> None:
        _OWNERS.put(db, COURSE_WIDE, self.owners)
        _HAND_INS.replace(db, assignment, {str(n): each for n, each in enumerate(self.hand_ins)})
        _DISMISSALS.put(db, assignment, dict.fromkeys(self.dismissed, True))
        for name, table in _OTHERS.items():
            table.replace(db, assignment, getattr(self, name))


@dataclass(frozen=True)
class FileStore:
    """File contents by digest. Nothing is ever removed, so replaced work is not lost."""

    folder: Path

    def put(self, data: bytes) -> str:
        name = digest(data)
        write_atomically(self.folder / name, data)
        return name

    def has(self, name: str) -> bool:
        return (self.folder / name).is_file()

    def size(self, name: str) -> int:
        return (self.folder / name).stat().st_size

    def get(self, name: str) -> bytes:
        try:
            return (self.folder / name).read_bytes()
        except OSError as error:
            raise A4Error(
                f"Cannot read {error.filename}: {error.strerror}. Collect its source again."
            ) from None
