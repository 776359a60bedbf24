"""What was collected from each student, when it was handed in, and who says so."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Literal

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from grading.course import Course
from grading.files import load_json
from grading.gradebook.timestamps import parse_timestamp

TIMESTAMP = "timestamp.txt"
ANYONE = "*"  # in place of a student, for work with no clue to its owner

Clock = Literal["platform", "timestamp", "commit", "download", "file"]


@dataclass(frozen=True)
class Stamp:
    """When a file was handed in. A "download" or "file" clock only says: by then."""

    time: datetime  # a platform's has no zone, so that correcting course.toml corrects it
    clock: Clock
    seen: datetime  # when collect first saw it, by this machine's clock
    absent: datetime | None = None  # when collect last saw the repository without it
    commit: str = ""  # the commit that last changed it
    marked_late: bool | None = None  # Canvas gives its verdict in place of a time

    def earliest(self, zone: tzinfo | None) -> datetime:
        """The time, corrected by what collect saw for itself."""
        time = self.time.replace(tzinfo=self.time.tzinfo or zone).astimezone(UTC)
        if self.clock not in ("platform", "timestamp"):
            time = min(time, self.seen)
        return max(time, self.absent or time)


@dataclass(frozen=True)
class Part:
    file: str  # within the student's submitted folder
    stamp: Stamp
    source: str  # the entry of a download, a folder or a repository
    commit: str = ""  # the commit that was collected
    untouched: bool = False  # the handout's stub, which is no work and so never late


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
    timestamp: datetime  # as written to timestamp.txt
    code: Part | None = None
    report: Part | None = None
    notebook: Part | None = None
    accounts: dict[str, Account] = field(default_factory=dict)  # the newest, by platform
    notes: tuple[str, ...] = ()  # for the instructor


def state_folder(course: Course, assignment: Assignment) -> Path:
    return course.state / "collect" / assignment.name


def load_receipts(course: Course, assignment: Assignment) -> dict[str, Receipt]:
    """By student. Work that came through nbgrader's exchange has no receipt."""
    return load_json(state_folder(course, assignment) / "receipts.json", dict[str, Receipt])


def load_problems(course: Course, assignment: Assignment) -> dict[str, str]:
    """By student: why work of theirs may exist that was not collected. No grade is safe then.

    Under `ANYONE` are the open cases that point to no student.
    """
    return load_json(state_folder(course, assignment) / "problems.json", dict[str, str])


def read_timestamp(folder: Path) -> datetime | None:
    """The time in a folder's timestamp.txt."""
    path = folder / TIMESTAMP
    if path.is_symlink() or not path.is_file():
        return None
    with path.open(errors="replace") as file:
        text = file.read(100)
    try:
        return parse_timestamp(text)
    except ValueError:
        raise A4Error(f"{path} holds {text!r}, which is not a time.") from None
