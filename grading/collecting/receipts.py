"""What was collected from each student, when it was handed in, and who says so."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Literal

from a4kit.assignment import Assignment
from a4kit.files import digest, read_start
from grading.course import Course
from grading.gradebook.documents import Documents
from grading.gradebook.timestamps import parse_timestamp

TIMESTAMP = "timestamp.txt"
ANYONE = "*"  # in place of a student, for what may concern any of them
INTERRUPTED = "collect was interrupted"  # the problem of all whose folder is being written

Clock = Literal["platform", "timestamp", "commit", "download", "file"]
Contents = dict[str, str]  # digests by path


@dataclass(frozen=True)
class Stamp:
    """When a file was handed in."""

    time: datetime  # a platform's has no zone, so that correcting course.toml corrects it
    clock: Clock
    seen: datetime  # when collect first saw it, by this machine's clock
    absent: datetime | None = None  # when collect last saw the repository without it
    commit: str = ""  # the commit that last changed it
    marked_late: bool | None = None  # Canvas gives its verdict in place of a time
    is_unreadable: bool = False  # a time of hand-in is given, but cannot be read

    @property
    def is_upper_bound(self) -> bool:
        """Whether it says only that the file existed by then."""
        return self.clock in ("download", "file")

    def earliest(self, zone: tzinfo | None) -> datetime:
        """The time, corrected by what collect saw for itself."""
        time = self.time.replace(tzinfo=self.time.tzinfo or zone).astimezone(UTC)
        if self.clock not in ("platform", "timestamp"):
            time = min(time, self.seen)
        return max(time, self.absent or time)


def is_by_hand(source: str, stamp: Stamp | None) -> bool:
    """Whether the instructor put it straight into submitted/, and gave no time."""
    return source.startswith("submitted/") and stamp is not None and stamp.clock == "file"


@dataclass(frozen=True)
class Part:
    """One version of a student's code or report."""

    file: str  # within the student's submitted folder
    stamp: Stamp
    source: str  # the entry of a download, a folder or a repository
    commit: str = ""  # the commit that was collected
    untouched: bool = False  # the handout's stub, which is no work and so never late
    files: Contents = field(default_factory=dict)  # `file`, and the modules and data that it uses
    sender: str = ""

    @property
    def digest(self) -> str:
        return digest(repr(sorted(self.files.items())).encode())


def is_same(one: Part | None, other: Part | None) -> bool:
    """Whether they are one version, of which the instructor may have repaired a file."""
    return (one and (one.file, one.stamp)) == (other and (other.file, other.stamp))


@dataclass(frozen=True)
class Account:
    """A student's place in a platform's download, which uploaded feedback must repeat."""

    platform: str  # "brightspace", "canvas" or "moodle"
    user: str  # the platform's id; Moodle's is the participant number
    name: str
    folder: str  # the download's folder or, in a flat download, what precedes the file's name
    flat: bool = False
    file: str = ""  # in a flat download, the whole name of one of the student's files


@dataclass(frozen=True)
class Receipt:
    """`code` and `report` are the versions in submitted/."""

    timestamp: datetime  # as written to timestamp.txt
    code: Part | None = None
    report: Part | None = None
    accounts: dict[str, Account] = field(default_factory=dict)  # the newest, by platform
    notes: tuple[str, ...] = ()  # for the instructor
    codes: tuple[Part, ...] = ()  # every version that counts, the oldest first
    reports: tuple[Part, ...] = ()
    warnings: tuple[str, ...] = ()  # the notes that export repeats
    newest: datetime | None = None  # of all that was handed in, whether or not it counts
    resit_opened: datetime | None = None  # as collect knew it; see `Deadlines.resit_opening`
    resit: Stamp | None = None  # of the first work for the resit
    partners: tuple[str, ...] = ()  # the other owners of any of their hand-ins

    @property
    def senders(self) -> tuple[str, str]:
        return self.code.sender if self.code else "", self.report.sender if self.report else ""


RECEIPTS = Documents("receipt", Receipt)
PROBLEMS = Documents("problem", str)


def load_receipts(course: Course, assignment: Assignment) -> dict[str, Receipt]:
    """By student. A folder that was put straight into submitted/ has no receipt."""
    return RECEIPTS.read(course, assignment.name)


def load_problems(course: Course, assignment: Assignment) -> dict[str, str]:
    """By student: why work of theirs may exist that was not collected. No grade is safe then.

    Under `ANYONE` are the open cases that point to no student.
    """
    return PROBLEMS.read(course, assignment.name)


def read_timestamp(folder: Path) -> Stamp | None:
    """What a folder's timestamp.txt says."""
    path, now = folder / TIMESTAMP, datetime.now(UTC)
    if (content := read_start(path, 100)) is None:
        return None
    try:
        return Stamp(parse_timestamp(content.decode(errors="replace")), "timestamp", now)
    except ValueError:
        return Stamp(now, "file", now, is_unreadable=True)
