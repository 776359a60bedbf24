"""Every kind of fact, under what its key begins with. docs/architecture.md describes them."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from msgspec import Struct

from a4kit.basics.files import digest
from a4kit.checks.results import SubmissionResult
from grading.gradebook.facts import FactKind
from grading.rules.facts import Clock, EnteredTime, File, Mark, Ruling, Span, Upload
from grading.students import Student

TICKET = 8  # so many characters name a case or an upload on the command line


class Sender(Struct, frozen=True, omit_defaults=True):
    """One account, folder, repository or stray file, and what it says about its owner."""

    address: str
    name: str
    platform: str = ""
    user: str = ""  # the platform's number
    is_flat: bool = False  # whether the download has files with long names, and no folders
    students: tuple[str, ...] = ()  # whose it is, if the roster led to it

    @property
    def id(self) -> str:
        return digest(self.address.encode(errors="replace"))[: 2 * TICKET]


FORMER_MEMBER = Sender("a former member", "a former member")  # who was erased from a team


class Match(Struct, omit_defaults=True):
    """Whose an upload is."""

    names: tuple[str, ...] = ()  # of its files, which may hold a student number
    owners: tuple[str, ...] = ()
    team: str = ""  # in place of owners, if it bears a team's name
    reason: str = ""  # why it has no owner yet
    candidates: tuple[str, ...] = ()
    is_dismissed: bool = False


class Stamp(Struct, frozen=True):
    """Since when a file in a repository has held the same work."""

    work: str  # a digest of only the student's own lines
    commit: str
    time: datetime
    clock: Clock
    seen: datetime


class Fetch(Struct, frozen=True):
    """What has been read of a repository."""

    name: str  # by which another copy of it is recognised
    heads: dict[str, tuple[datetime, datetime | None]] = {}  # when each was seen, and last absent
    stamps: dict[str, Stamp] = {}  # of the last head's files
    read: tuple[str, ...] = ()  # the earlier commits whose files were taken too
    unread: tuple[Span, ...] | None = None  # the others, back from the newest work


class Participant(Struct, frozen=True):
    """A row of Moodle's worksheet."""

    name: str
    email: str
    group: str = ""
    handed_in: datetime | None = None  # on the wall clock, as is the extension
    extension: datetime | None = None
    unreadable: str = ""  # an extension whose time cannot be read
    odd_status: str = ""  # as that of a draft
    is_disputed: bool = False  # another worksheet, of unknown age, gives less time
    # What other worksheets said, as pairs of hand-in and extension. A resit replaces both.
    others: tuple[tuple[datetime | None, datetime | None], ...] = ()

    @property
    def versions(self) -> set[tuple[datetime | None, datetime | None]]:
        return {*self.others, (self.handed_in, self.extension)}


class Score(Struct, frozen=True):
    result: SubmissionResult
    checks: str  # a digest of the checks, the solutions, the secret and the limits
    is_carried_over: bool = False  # by an upgrade: it counts, but the next run grades it again


def storable(result: dict[str, Any]) -> SubmissionResult:
    """A student's text can hold what UTF-8 cannot."""
    text = json.dumps(result | {"path": ""}, ensure_ascii=False)
    return SubmissionResult.from_dict(json.loads(text.encode(errors="replace")))


class SentRow(Struct, frozen=True):
    """What one row of a mark sheet held when it went out."""

    report: str
    marks: dict[str, Mark]


@dataclass(frozen=True)
class Item:
    """One line of a question's rubric."""

    points: float
    text: str  # for markers
    sentence: str = ""  # for students
    is_criterion: bool = False  # part of a full answer, so feedback also says when it is lacking
    id: int = 0


# By student. The first is course-wide.
STUDENTS = FactKind("student", Student)
TEAMS = FactKind("team", str)
TIMES = FactKind("time", datetime)  # imported, by "student/name of the table in course.toml"
# Likewise, also for those in course.toml. The key of an earlier one goes on with its upload's.
BOUND_TIMES = FactKind("time of upload", EnteredTime)
EXTRA_TIME = FactKind("extra time", timedelta)  # granted through nbgrader
UNREACHABLE = FactKind("unreachable", str)
AWAITED = FactKind("awaited", datetime)  # late work that Canvas reported, by "student/Canvas's id"
EXCUSALS = FactKind("excusal", dict[str, str])  # the reason, by task
RULINGS = FactKind("ruling", Ruling)
FLAGS = FactKind("flag", str)  # its note
FEEDBACK = FactKind("feedback", tuple[datetime, ...])
EXPORTS = FactKind("export", Decimal)
OLD_GRADES = FactKind("grade before the upgrade", Decimal)
LISTED_SCORES = FactKind("listed score", float)  # as the last finished autograde reported it
SHEETS = FactKind("sheet", SentRow)  # by "student/sheet"
OLD_HISTORY = FactKind("old history", tuple[str, Any, Any])  # of format 2: subject, old and new
ABOUT_STUDENTS: tuple[FactKind[Any], ...] = (
    *(STUDENTS, TEAMS, TIMES, BOUND_TIMES, EXTRA_TIME, UNREACHABLE, EXCUSALS, RULINGS, FLAGS),
    *(AWAITED, FEEDBACK, EXPORTS, OLD_GRADES, LISTED_SCORES, SHEETS, OLD_HISTORY),
)

# By sender. An upload's key is "sender/digest". The first is course-wide, as accounts are.
OWNERS = FactKind("owner", tuple[str, ...])  # as the teacher decided
SENDERS = FactKind("sender", Sender)
FETCHES = FactKind("fetch", Fetch)
LOOKS = FactKind("look", datetime)  # the last time at which a repository was as it was read
UPLOADS = FactKind("upload", Upload)
MATCHES = FactKind("match", Match)
ON_TIME = FactKind("on_time", bool)
ACCEPTED = FactKind("accepted", bool)
COUNTS = FactKind("counts", bool)  # by "upload/part"
REPAIRS = FactKind("repair", File)  # by "sender/digest of the file that it replaces"
MARKS = FactKind("mark", Mark)  # by "sender/content/task"
ABOUT_WORK: tuple[FactKind[Any], ...] = (
    *(OWNERS, SENDERS, FETCHES, LOOKS, UPLOADS, MATCHES, ON_TIME, ACCEPTED, COUNTS, REPAIRS),
    *(MARKS, OLD_HISTORY),
)

SCORES = FactKind("score", Score)  # by `Work.key`
ITEMS = FactKind("item", Item)  # by "question/id"
PARTICIPANTS = FactKind("participant", Participant)  # by Moodle's number
DISMISSALS = FactKind("dismissal", bool)  # by ticket
DUE_DATES = FactKind("due date", datetime)  # entered through nbgrader, under the key ""
HEIRS = FactKind("heir", str)  # the team of an erased student, by a keyed hash of their id
FORGOTTEN = FactKind("forgotten", list[str])  # course-wide: keyed hashes
OUTPUTS = FactKind("output", list[str])  # course-wide: digests of the files that we wrote, by path


def canvas_sender(user: str) -> str:
    return Sender(f"canvas {user}", "").id


def sender_of(upload_key: str) -> str:
    return upload_key.partition("/")[0]
