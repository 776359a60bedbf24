"""One run of `a4-grade collect`.

Files go into the store, then into the ledger, and only then into submitted/. Each step can be
repeated, so the next run finishes whatever a kill interrupted.
"""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime

from filelock import FileLock, Timeout

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from grading.collecting.entries import Refused
from grading.collecting.git import without_password
from grading.collecting.ledger import Fetch, File, FileStore, HandIn, Ledger
from grading.collecting.matching import OwnerFinder, Unmatched
from grading.collecting.platforms import Participant
from grading.collecting.problems import Problem, open_problems
from grading.collecting.receipts import ANYONE, state_folder
from grading.collecting.repositories import PLACEHOLDER, Remote, read_repository, roster_remotes
from grading.collecting.roster import known_students, load_roster
from grading.collecting.sources import Sources
from grading.collecting.submitted import FolderWriter
from grading.course import Course
from grading.files import load_json, save_json
from grading.progress import with_progress
from grading.settings import load_settings
from grading.students import Matcher, is_valid_id

JOBS = 8


@dataclass
class Outcome:
    changed: list[str] = field(default_factory=list)  # students whose folder was written
    unmatched: list[Unmatched] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    unused: dict[str, list[str]] = field(default_factory=dict)  # paths, by student


def collect(
    course: Course, assignment: Assignment, sources: Sequence[str] = (), git: bool = True
) -> Outcome:
    """Collect `sources` and the roster's repositories, asking nothing."""
    with open_collection(course, assignment) as collection:
        collection.gather(sources, git)
        return collection.publish()


@contextmanager
def open_collection(course: Course, assignment: Assignment) -> Iterator["Collection"]:
    lock = FileLock(course.state / "collect.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise A4Error("Another `a4-grade collect` is running in this course.") from None
    try:
        yield Collection(course, assignment)
    except OSError as error:
        raise A4Error(f"Collecting stopped: {error}. Mend that and run it again.") from None
    finally:
        lock.release()


class Collection:
    def __init__(self, course: Course, assignment: Assignment) -> None:
        self._course, self._assignment = course, assignment
        settings = load_settings(course.root)
        self._zone = settings.timezone
        self._required = settings.assignments[assignment.name].weights.required
        self._roster = load_roster(course)
        self._state = state_folder(course, assignment)
        self._store = FileStore(self._state.parent / "files")
        self._ledger = load_json(self._state / "ledger.json", Ledger)
        self._looks = load_json(self._state / "looks.json", dict[str, Fetch])
        # Shared by the assignments, since a platform's accounts are.
        self._decisions = load_json(self._state.parent / "decisions.json", dict[str, str])
        self._strays: list[Problem] = []

    def gather(self, sources: Sequence[str], git: bool = True) -> None:
        """Read the sources into the ledger."""
        patterns = [source for source in sources if PLACEHOLDER.search(source)]
        if patterns and not self._roster:
            raise A4Error("A pattern is filled in from the roster. Run `a4-grade roster` first.")
        with ExitStack() as open_files:
            opened = Sources(self._assignment, open_files)
            for source in sources:
                if source not in patterns:
                    opened.add(source)
            platforms = {delivery.sender.platform for delivery in opened.deliveries}
            if opened.worksheet and "moodle" not in platforms:
                raise A4Error("Give Moodle's worksheet together with Moodle's download.")
            self._learn_accounts(opened.worksheet)
            unreachable: dict[str, str] = {}
            for pattern in patterns or [""] * git:
                remotes, unfit = roster_remotes(self._roster.values(), pattern)
                opened.remotes += remotes
                unreachable |= unfit
            now = datetime.now(UTC)
            deliveries = with_progress("Read", opened.deliveries, len(opened.deliveries))
            self._record(opened.read(delivery, self._store, now) for delivery in deliveries)
        self._ledger.unreachable |= unreachable
        self._record(self._read_repositories(opened.remotes))
        self._save()
        # Last: a look that is on record while its files are not would make them seem late.
        save_json(self._state / "looks.json", self._looks)

    def _learn_accounts(self, worksheet: dict[str, Participant]) -> None:
        """Moodle's download has only names. The worksheet's addresses tell namesakes apart."""
        matcher = Matcher(self._roster.values())
        for user, participant in worksheet.items():
            for student in matcher.by_id(participant.email):
                student.platform_ids["moodle"] = user

    def _record(self, hand_ins: Iterable[HandIn]) -> None:
        known = {hand_in.identity() for hand_in in self._ledger.hand_ins}
        for hand_in in hand_ins:
            if (hand_in.files or hand_in.notes or hand_in.refusals) and (
                hand_in.identity() not in known
            ):
                known.add(hand_in.identity())
                self._ledger.hand_ins.append(hand_in)

    def _read_repositories(self, remotes: list[Remote]) -> Iterator[HandIn]:
        known: dict[str, list[File]] = defaultdict(list)
        for hand_in in self._ledger.hand_ins:
            known[hand_in.sender.key] += hand_in.files
        stop = threading.Event()

        def read(remote: Remote) -> tuple[HandIn, Fetch] | Refused:
            key = remote.sender.key
            last_look = self._looks.get(key)
            try:
                return read_repository(
                    remote, self._assignment, self._store, known[key], last_look, stop
                )
            except Refused as reason:
                return reason

        reached, failed = set(), {}
        pool = ThreadPoolExecutor(JOBS)
        try:
            results = with_progress("Fetched", pool.map(read, remotes), len(remotes))
            for result, remote in zip(results, remotes, strict=True):
                student = remote.sender.student
                if not isinstance(result, Refused):
                    hand_in, self._looks[remote.sender.key] = result
                    reached.add(student)
                    yield hand_in
                    continue
                text = f"cannot read {without_password(remote.url)}: {result}"
                if student:
                    failed[student] = text
                else:
                    self._strays.append(Problem("", "", text))
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
        unreachable = self._ledger.unreachable | failed
        self._ledger.unreachable = {s: text for s, text in unreachable.items() if s not in reached}

    def unmatched(self) -> list[Unmatched]:
        """Match what can be matched, and return the rest."""
        known = known_students(self._course)
        students = (self._roster or known).values()
        unmatched = OwnerFinder(students, bool(self._roster)).match(
            self._ledger.hand_ins, self._decisions
        )
        return [work for work in unmatched if work.sender.ticket not in self._ledger.dismissed]

    def assign(self, which: str, typed: str) -> str:
        """Give a sender's work to a student, now and in later runs. Returns the student's id."""
        hand_ins = self._ledger.hand_ins
        keys = {h.sender.key for h in hand_ins if h.sender.ticket == which} or {
            h.sender.key for h in hand_ins if which.casefold() in h.source.casefold()
        }
        if len(keys) != 1:
            raise A4Error(f"{which!r} fits {len(keys) or 'no'} senders. Give a case from the list.")
        found = [s.id for s in Matcher(known_students(self._course).values()).by_id(typed)]
        if not found and not self._roster and is_valid_id(typed):
            found = [typed]
        if len(found) != 1:
            raise A4Error(f"{typed!r} fits {len(found) or 'no'} students on the roster.")
        self._decisions[keys.pop()] = found[0]
        save_json(self._state.parent / "decisions.json", self._decisions)
        return found[0]

    def dismiss(self, which: str) -> None:
        """Close a case without giving its work to anyone."""
        cases = [work.sender.ticket for work in self.unmatched()]
        cases += [
            problem.ticket for problem in open_problems(self._ledger, self._zone, self._required)
        ]
        if which not in cases and which not in self._ledger.dismissed:
            raise A4Error(f"There is no open case {which!r}.")
        self._ledger.dismissed.add(which)
        self._save()

    def publish(self) -> Outcome:
        """Bring submitted/, the receipts and the kept files in line with the ledger."""
        outcome = Outcome(unmatched=self.unmatched())
        writer = FolderWriter(self._course, self._assignment, self._store, self._ledger, self._zone)
        writer.prepare()
        outcome.problems = open_problems(self._ledger, self._zone, self._required) + self._strays
        held = {problem.student: problem.text for problem in outcome.problems if problem.student}
        for work in outcome.unmatched:
            text = f"unmatched work may be theirs (case {work.sender.ticket})"
            held |= {student.id: text for student in work.candidates}
        if clueless := [work.sender.ticket for work in outcome.unmatched if not work.candidates]:
            held[ANYONE] = ", ".join(clueless)
        self._save()
        save_json(self._state / "problems.json", held)
        outcome.changed, outcome.unused = writer.write(outcome.unmatched)
        self._save()
        return outcome

    def _save(self) -> None:
        save_json(self._state / "ledger.json", self._ledger)
