"""One run of `a4-grade collect`.

Files go into the store, then into the ledger, and only then into submitted/. Each step can be
repeated, so the next run finishes whatever a kill interrupted.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property

from filelock import FileLock, Timeout

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from grading.collecting.attempts import Attempt
from grading.collecting.deadlines import EXTENSIONS, Deadlines
from grading.collecting.fetching import fetch_all
from grading.collecting.forgotten import Forgotten
from grading.collecting.ledger import FEEDBACK, FOLDERS, FileStore, HandIn, Ledger
from grading.collecting.matching import OwnerFinder, Unmatched, participants_by_student
from grading.collecting.problems import Problem, open_problems
from grading.collecting.receipts import ANYONE, INTERRUPTED, PROBLEMS, RECEIPTS
from grading.collecting.repositories import PLACEHOLDER, roster_remotes
from grading.collecting.sources import Sources
from grading.collecting.submitted import FolderWriter
from grading.collecting.teams import are_teams_fixed, members_of, roster_teams
from grading.course import Course
from grading.gradebook.database import connect
from grading.gradebook.decisions import TEAMS, TIMES, VOUCHED
from grading.gradebook.students import load_class
from grading.progress import with_progress
from grading.settings import FILE_NAME, load_settings
from grading.students import Matcher, Student, is_valid_id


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
def open_collection(
    course: Course, assignment: Assignment, patience: float = 0
) -> Iterator["Collection"]:
    with collect_lock(course, patience):
        yield Collection(course, assignment)


@contextmanager
def collect_lock(course: Course, patience: float = 0) -> Iterator[None]:
    try:
        with FileLock(course.state / "collect.lock", timeout=patience):
            yield
    except Timeout:
        raise A4Error("Another `a4-grade collect` is running in this course.") from None
    except OSError as error:
        raise A4Error(f"Stopped: {error}. Mend that and run it again.") from None


class Collection:
    def __init__(self, course: Course, assignment: Assignment) -> None:
        self._course, self._assignment, self._name = course, assignment, assignment.name
        settings = load_settings(course.root)
        self._zone = settings.timezone
        self._required = settings.assignments[assignment.name].weights.required
        self._class = load_class(course)
        self.forgotten = Forgotten(course, self._class.roster.values())
        self.store = FileStore(course.file_store)
        with connect(course) as db:
            self.ledger = Ledger.load(db, assignment.name)
        self._strays: list[str] = []  # repositories that cannot be read, and are nobody's
        self._roster_teams = roster_teams(course, self._name, self._class.roster.values())
        if self.ledger.teams != self._roster_teams and not are_teams_fixed(course, self._name):
            self.update_teams()

    def update_teams(self) -> None:
        self.ledger.teams = self._roster_teams

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self._class.known.values())

    def gather(
        self, sources: Sequence[str], git: bool = True, encoding: str | None = None
    ) -> list[str]:
        """Read the sources into the ledger. Returns remarks on how they were read."""
        roster = self._class.roster.values()
        patterns = [source for source in sources if PLACEHOLDER.search(source)]
        if patterns and not roster:
            raise A4Error("A pattern is filled in from the roster. Run `a4-grade roster` first.")
        with ExitStack() as open_files:
            opened = Sources(self._assignment, open_files, encoding)
            for source in sources:
                if source not in patterns:
                    opened.add(source)
            platforms = {delivery.sender.platform for delivery in opened.deliveries}
            if opened.worksheet and "moodle" not in platforms:
                raise A4Error("Give Moodle's worksheet together with Moodle's download.")
            self._leave_out_forgotten(opened)
            self.ledger.participants |= opened.worksheet
            for pattern in patterns or [""] * git:
                remotes, unfit = roster_remotes(roster, pattern)
                opened.remotes += remotes
                self.ledger.unreachable |= unfit
            now = datetime.now(UTC)
            deliveries = with_progress("Read", opened.deliveries, len(opened.deliveries))
            self.record(opened.read(delivery, self.store, now) for delivery in deliveries)
        if opened.remotes:
            deadlines = Deadlines(self._course, self._assignment)
            fetched, self._strays = fetch_all(
                opened.remotes, self._assignment, self.store, self.ledger, deadlines
            )
            self.record(fetched)
        self._save()
        if self.ledger.teams != self._roster_teams:
            opened.remarks.append(
                "The teams have changed since grades went out, and the old ones still count. "
                f"To take the new ones: a4-grade collect {self._name} --update-teams"
            )
        return opened.remarks

    def _leave_out_forgotten(self, opened: Sources) -> None:
        """Before anything of theirs is stored."""
        has_sent, total = self.forgotten.has_sent, len(opened.deliveries) + len(opened.remotes)
        opened.deliveries = [
            d for d in opened.deliveries if not has_sent(d.sender, (e.path for e in d.entries))
        ]
        opened.remotes = [remote for remote in opened.remotes if not has_sent(remote.sender)]
        rows = opened.worksheet.items()
        opened.worksheet = {n: row for n, row in rows if not self.forgotten.has_id(row.email)}
        if count := total - len(opened.deliveries) - len(opened.remotes):
            opened.remarks.append(f"Hand-ins left out, since their student was erased: {count}.")

    def record(self, hand_ins: Iterable[HandIn]) -> None:
        known = {hand_in.identity() for hand_in in self.ledger.hand_ins}
        for hand_in in hand_ins:
            is_empty = not (hand_in.files or hand_in.notes or hand_in.refusals)
            if not is_empty and hand_in.identity() not in known:
                known.add(hand_in.identity())
                self.ledger.hand_ins.append(hand_in)

    def unmatched(self) -> list[Unmatched]:
        """Match what can be matched, and return the rest."""
        listed = self._class.roster if self._class.is_imported else self._class.known
        students = (listed | self._class.removed).values()
        # Moodle's download has only names. The worksheet's addresses tell namesakes apart.
        matcher = Matcher(students if self.ledger.participants else ())
        for number, participant in self.ledger.participants.items():
            for student in matcher.by_id(participant.email):
                student.platform_ids["moodle"] = number
        finder = OwnerFinder(students, self._class.is_imported, members_of(self.ledger.teams))
        unmatched = finder.match(self.ledger.hand_ins, self.ledger.owners)
        return [work for work in unmatched if work.sender.ticket not in self.ledger.dismissed]

    def assign(self, which: str, *typed: str) -> list[str]:
        """Give a sender's work to these students, now and in later runs. Returns their ids."""
        hand_ins = self.ledger.hand_ins
        keys = {h.sender.key for h in hand_ins if h.sender.ticket == which} or {
            h.sender.key for h in hand_ins if which.casefold() in h.source.casefold()
        }
        if len(keys) != 1:
            raise A4Error(f"{which!r} fits {len(keys) or 'no'} senders. Give a case from the list.")
        owners = self.ledger.owners[keys.pop()] = list(dict.fromkeys(map(self._student, typed)))
        self._save()
        return owners

    def _student(self, typed: str) -> str:
        is_new = not (self._matcher.by_id(typed) or self._class.is_imported) and is_valid_id(typed)
        return typed if is_new else self._matcher.one(typed).id

    def owners_for(self, login: str) -> list[str]:
        """nbgrader takes a login for an id. The roster may know better."""
        found = self._matcher.by_id(login)
        return [found[0].id if len(found) == 1 else login] if is_valid_id(login) else []

    def accept(self, typed: str) -> None:
        """Let all that a student has handed in so far count, although it came after feedback."""
        student = self._student(typed)
        with connect(self._course, write=True) as db:
            if not (feedback := FEEDBACK.load(db, self._name, student).get(student)):
                raise A4Error(f"No feedback has gone to {student}, so all their work counts.")
            FEEDBACK.put(db, self._name, {student: replace(feedback, accepted=datetime.now(UTC))})

    def vouch(self, typed: str) -> None:
        """Let what a student, or "all", handed in so far be on time, where it has no time."""
        student = ANYONE if typed.lower() == "all" else self._matcher.one(typed).id
        with connect(self._course, write=True) as db:
            own = TIMES.load(db, self._name).get(student, {})
            TIMES.put(db, self._name, {student: own | {VOUCHED: datetime.now(UTC)}})

    def dismiss(self, *cases: str) -> None:
        """Close cases without giving their work to anyone."""
        outcome = self._plan()[0]
        known = {work.sender.ticket for work in outcome.unmatched} | self.ledger.dismissed
        if unknown := set(cases) - known - {problem.ticket for problem in outcome.problems}:
            raise A4Error(f"There is no open case {min(unknown)!r}.")
        self.ledger.dismissed.update(cases)
        self._save()

    def publish(self) -> Outcome:
        """Bring submitted/, the receipts and the kept files in line with the ledger."""
        outcome, writer = self._plan()
        held = {problem.student: problem.text for problem in outcome.problems if problem.student}
        for work in outcome.unmatched:
            text = f"unmatched work may be theirs (case {work.sender.ticket})"
            teams = {self.ledger.teams.get(student.id) for student in work.candidates}
            held |= {student.id: text for student in work.candidates}
            held |= {id_: text for id_, team in self.ledger.teams.items() if team in teams}
        if clueless := [work.sender.ticket for work in outcome.unmatched if not work.candidates]:
            held[ANYONE] = ", ".join(clueless)
        outcome.changed = self._write(writer, held)
        outcome.unused = writer.write_the_rest(outcome.unmatched)
        return outcome

    def show(self, wanted: Mapping[str, Attempt | None]) -> None:
        """Write only these students' folders, each with that attempt if one is given."""
        # Only a whole collect changes the teams.
        self.ledger.teams = TEAMS.read(self._course, self._name)
        writer = self._writer(wanted)
        stored = PROBLEMS.read(self._course, self._name)
        held = {s: text for s, text in stored.items() if s not in wanted or text != INTERRUPTED}
        asked = open_problems(self.ledger, self._zone, self._required, _questions(writer))
        self._write(writer, {p.student: p.text for p in asked if p.student in wanted} | held)

    def _plan(self) -> tuple[Outcome, FolderWriter]:
        unmatched, unreadable = self.unmatched(), self._take_extensions()
        writer = self._writer()
        others = unreadable + _questions(writer)
        problems = open_problems(self.ledger, self._zone, self._required, others)
        problems += [Problem("", "", text) for text in self._strays]
        return Outcome(unmatched=unmatched, problems=problems), writer

    def _writer(self, wanted: Mapping[str, Attempt | None] | None = None) -> FolderWriter:
        owners = {id_: Student(id_) for each in self.ledger.hand_ins for id_ in each.holders}
        everyone = owners | self._class.known | self._class.removed
        deadlines = Deadlines(self._course, self._assignment, everyone.values())
        writer = FolderWriter(self._course, self._assignment, self.store, self.ledger, self._zone)
        writer.prepare(deadlines, wanted)
        return writer

    def _take_extensions(self) -> list[tuple[str, str]]:
        """Store those of Moodle's worksheet. Returns the problems with the unreadable ones."""
        rows = participants_by_student(self.ledger, self._class.known.values())
        with connect(self._course, write=True) as db:
            granted = {student: row.extension for student, row in rows.items() if row.extension}
            EXTENSIONS.replace(db, self._name, granted)
        text = (
            f"cannot read Moodle's extension {{!r}}. Enter it in {FILE_NAME}, and close this case"
        )
        return [(id_, text.format(row.unreadable)) for id_, row in rows.items() if row.unreadable]

    def _write(self, writer: FolderWriter, held: dict[str, str]) -> list[str]:
        """Until the folders are written, their students are held: a kill must not leave a grade."""
        interrupted = dict.fromkeys(writer.changing, INTERRUPTED)
        receipts = {student: each.receipt for student, each in writer.selections.items()}
        with connect(self._course, write=True) as db:
            self.ledger.save(db, self._name)
            emptied = {s for s, contents in self.ledger.written.items() if not contents[0]}
            kept = {s: r for s, r in RECEIPTS.load(db, self._name).items() if s not in emptied}
            RECEIPTS.replace(db, self._name, kept | receipts)
            PROBLEMS.replace(db, self._name, held | interrupted)
        if changed := writer.write():
            with connect(self._course, write=True) as db:
                FOLDERS.put(db, self._name, self.ledger.written)
                PROBLEMS.replace(db, self._name, held)
        return changed

    def _save(self) -> None:
        with connect(self._course, write=True) as db:
            self.ledger.save(db, self._name)


def _questions(writer: FolderWriter) -> list[tuple[str, str]]:
    return [(id_, each.question) for id_, each in writer.selections.items() if each.question]
