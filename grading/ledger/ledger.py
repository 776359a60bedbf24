"""One assignment's facts, sorted by student and handed to the rules."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any, TypeVar

from msgspec.structs import replace

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from grading.course import Course
from grading.gradebook import kinds
from grading.gradebook.database import Connection
from grading.gradebook.facts import FactKind
from grading.gradebook.students import load_class
from grading.ledger.cases import (
    awaited_work,
    case,
    cases_in,
    lacking_on_moodle,
    lost_tasks,
    withdrawn_commits,
)
from grading.ledger.extensions import MoodleExtensions
from grading.ledger.leftovers import rivals, without_leftovers
from grading.ledger.owners import Ownership, participants_by_student, roster_teams
from grading.ledger.passes import lost_passes
from grading.ledger.standings import Standing, Standings
from grading.reading.parts import WORD_PROCESSORS
from grading.rules.facts import (
    PARTS,
    EnteredTime,
    Facts,
    File,
    Hold,
    Mark,
    Policy,
    Task,
    Term,
    Upload,
)
from grading.rules.grade import grades
from grading.scoring.staleness import checks_digest, rules_digest
from grading.settings import FILE_NAME, Settings

TIME_TABLES = ("handed_in", "resit.handed_in")

T = TypeVar("T")


class Ledger:
    """Works within the transaction `db`. What it works out is forgotten when a fact is added."""

    def __init__(self, course: Course, db: Connection, assignment: Assignment, settings: Settings):
        self.course, self.db, self.assignment, self.settings = course, db, assignment, settings
        self.name, self.rules = assignment.name, settings.assignments[assignment.name]
        self.others: list[Ledger] = []  # those with which it shares slip days
        self.students = load_class(db)
        self._loaded: dict[str, dict[str, Any]] = {}
        self._lasting = {*vars(self), "_lasting"}

    def __getitem__(self, kind: FactKind[T]) -> dict[str, T]:
        if kind.name not in self._loaded:
            self._loaded[kind.name] = kind.load(self.db, self.name)
        return self._loaded[kind.name]

    def add(self, kind: FactKind[T], news: Mapping[str, T | None]) -> None:
        changes = self.db.total_changes
        kind.add(self.db, self.name, news)
        if self.db.total_changes != changes:
            self._loaded.pop(kind.name, None)
            for name in vars(self).keys() - self._lasting:
                delattr(self, name)
            if kind is kinds.MATCHES:
                self.students = load_class(self.db)

    @cached_property
    def uploads(self) -> dict[str, Upload]:
        """With their times in UTC. A platform's have no zone, so that course.toml corrects them."""
        found, bounds = {}, dict[str, datetime]()
        entered = {key: e.time for e in self[kinds.BOUND_TIMES].values() for key in e.uploads}
        for upload in sorted(self[kinds.UPLOADS].values(), key=lambda u: u.order, reverse=True):
            has_zone = self.settings.timezone or upload.latest.tzinfo
            if upload.clock == "platform" and self.deadline and not has_zone:
                raise A4Error(f"The platform's times have no zone. Set timezone in {FILE_NAME}.")
            earliest = upload.earliest and self.in_utc(upload.earliest)
            latest = self.in_utc(upload.latest)
            if earliest != latest:
                latest = max(min(latest, upload.seen), earliest or datetime.min.replace(tzinfo=UTC))
            if upload.marked_late is not None:  # Canvas's own order beats the date of a copy
                latest = latest if earliest else min(latest, bounds.get(upload.sender, latest))
                bounds[upload.sender] = entered.get(upload.key, latest) - timedelta.resolution
            files = tuple(self._repaired(file, upload) for file in upload.files)
            owners = self.ownership.owners.get(upload.key, ())
            found[upload.key] = replace(
                upload, earliest=earliest, latest=latest, files=files, owners=owners
            )
        senders = self[kinds.SENDERS]
        on_moodle = (
            u for u in found.values() if u.owners and senders[u.sender].platform == "moodle"
        )
        return found | {upload.key: upload for upload in without_leftovers(on_moodle)}

    def _repaired(self, file: File, upload: Upload) -> File:
        """A repair holds however often, and by whichever route, the team hands that file in."""
        repairs, ownership = self[kinds.REPAIRS], self.ownership
        if not repairs:
            return file
        holders = ownership.holders.get(upload.key, ())
        others = (kinds.sender_of(key) for id_ in holders for key in ownership.held[id_])
        keys = (f"{sender}/{file.digest}" for sender in (upload.sender, *others))
        repair = next((repairs[key] for key in keys if key in repairs), file)
        may_change_kind = file.path.lower().endswith((".pdf", *WORD_PROCESSORS))
        if repair.kind != file.kind:
            return repair if may_change_kind else file
        return replace(repair, path=file.path)

    def in_utc(self, time: datetime) -> datetime:
        return time.replace(tzinfo=time.tzinfo or self.settings.timezone or UTC).astimezone(UTC)

    @cached_property
    def ownership(self) -> Ownership:
        return Ownership(self[kinds.MATCHES], self[kinds.TEAMS])

    def uploads_of(self, student: str) -> list[Upload]:
        return [self.uploads[key] for key in self.ownership.held.get(student, ())]

    @cached_property
    def new_teams(self) -> dict[str, str]:
        """As the roster has them now. Whoever left the class has left their work to the team."""
        everyone = self.students.roster | self.students.removed
        return roster_teams(everyone.values()) if self.rules.teams else {}

    @property
    def are_teams_fixed(self) -> bool:
        """Once a grade has gone out, new teams on the roster may be for the next assignment."""
        return bool(self[kinds.EXPORTS] or self[kinds.FEEDBACK])

    @cached_property
    def regrouped(self) -> list[str]:
        """Those whose work the roster's teams would change, if the teacher has to say."""
        if self.new_teams == self[kinds.TEAMS]:
            return []
        old, new = self.ownership.held, Ownership(self[kinds.MATCHES], self.new_teams).held
        if self.are_teams_fixed:  # but a newcomer must not get a 0 beside their team's work
            return [*new.keys() - {*old, *self[kinds.EXPORTS], *self[kinds.FEEDBACK]}]
        return [student for student, keys in old.items() if new.get(student) != keys]

    @cached_property
    def deadline(self) -> datetime | None:
        """The class's. A due date from nbgrader counts only while course.toml has none."""
        due_date = self[kinds.DUE_DATES].get("")
        if due_date and self.rules.deadline not in (None, due_date):
            raise A4Error(
                f"Formgrader has the due date {due_date:%Y-%m-%d %H:%M} UTC for {self.name}, but "
                f"{FILE_NAME} has another. Set the right one in {FILE_NAME}, and clear the other "
                f"with `nbgrader db assignment add {self.name}`."
            )
        return self.rules.deadline or due_date

    def entered(self, table: str) -> dict[str, datetime]:
        """The times that the teacher gave, by student. Those in course.toml win."""
        section, _, name = table.rpartition(".")
        typed = getattr(self.rules.resit if section else self.rules, name, {})
        keys = (key.rpartition("/") for key in self[kinds.TIMES])
        imported = {id_: self[kinds.TIMES][f"{id_}/{table}"] for id_, _, t in keys if t == table}
        return imported | {self._student(id_, table): time for id_, time in typed.items()}

    def _student(self, typed: str, table: str) -> str:
        if len(found := self.students.matcher.by_id(typed)) != 1:
            raise A4Error(  # left alone, a typo would cost some student their extension
                f"{FILE_NAME}: [assignments.{self.name}.{table}] names {typed!r}, which fits "
                f"{len(found) or 'no'} students. Use an id from the roster."
            )
        return found[0].id

    @cached_property
    def on_moodle(self) -> MoodleExtensions:
        listed = self[kinds.PARTICIPANTS].items()
        rows = {n: r for n, r in listed if r.extension or r.unreadable or r.others}
        owned = ((self[kinds.SENDERS][u.sender], u.owners) for u in self.uploads.values())
        granted = participants_by_student(rows, owned, self.students.matcher) if rows else []
        return MoodleExtensions(granted, self.rules.resit, self.entered("extensions"), self.in_utc)

    @cached_property
    def extensions(self) -> dict[str, datetime]:
        extra = self[kinds.EXTRA_TIME].items()
        in_nbgrader = {id_: self.deadline + time for id_, time in extra} if self.deadline else {}
        return in_nbgrader | self.on_moodle.first | self.entered("extensions")

    @cached_property
    def current_scores(self) -> dict[str, kinds.Score]:
        scores = self[kinds.SCORES]
        rules = rules_digest(self.course, self.assignment) if scores else ""
        return {key: s for key, s in scores.items() if s.checks == checks_digest(rules, s.result)}

    @cached_property
    def policy(self) -> Policy:
        tasks = [Task(each.name, "code", each.points) for each in self.assignment.exercises]
        tasks += [Task(q.name, "report", q.points, q.bonus) for q in self.assignment.questions]
        rules, scale, zone = self.rules, self.settings.scale, self.settings.timezone or UTC
        cap = rules.resit.cap if rules.resit else scale.cap
        return Policy(
            self.name, tuple(tasks), rules.weights, scale, rules.late, zone, self.deadline, cap
        )

    @cached_property
    def term(self) -> Term:
        results = {key: score.result.exercises for key, score in self.current_scores.items()}
        collected = {
            f.kind for upload in self.uploads.values() if upload.owners for f in upload.files
        }
        return Term(
            self.policy,
            scores={key: {each.name: each.score for each in own} for key, own in results.items()},
            items={item.id: item.points for item in self[kinds.ITEMS].values()},
            on_time=self[kinds.ON_TIME],
            accepted=self[kinds.ACCEPTED],
            counts=self[kinds.COUNTS],
            dismissed=self[kinds.DISMISSALS],
            uncollected=set(PARTS) - collected,
            unowned=self.ownership.clueless,
        )

    def _open_cases(self) -> dict[str, list[Hold]]:
        """By student."""
        cases: dict[str, list[Hold]] = defaultdict(list)
        ownership = self.ownership
        repaired = {file.digest for file in self[kinds.REPAIRS].values()}
        for student in ownership.held:
            uploads = self.uploads_of(student)
            cases[student] += cases_in(uploads, self.assignment, self.policy)
            for upload, file, used in rivals(uploads, self.assignment, repaired):
                if used.kind in self.rules.weights:
                    text = f"{file.path} may be meant to replace {used.path}"
                    cases[student].append(case("rival file", text, file.digest, upload))
        for sender, hold in withdrawn_commits(self.uploads.values(), self[kinds.FETCHES]):
            keys = (key for key in ownership.holders if kinds.sender_of(key) == sender)
            for student in {student for key in keys for student in ownership.holders[key]}:
                cases[student].append(hold)
        for student, hold in self._uncollected():  # it may be the whole team's work
            for each in ownership.with_teammates([student]):
                cases[each].append(hold)
        for key, match in ownership.open.items():
            for each in ownership.with_teammates(match.candidates):
                cases[each].append(Hold("unmatched", (key[: kinds.TICKET],)))
        for student, text in self.on_moodle.doubts:
            cases[student].append(case("extension", text, student))
        for student in self.regrouped:
            cases[student].append(case("teams", "", sorted(self.new_teams.items())))
        return cases

    def _uncollected(self) -> Iterator[tuple[str, Hold]]:
        """With each student, the work that git, Canvas or Moodle has and we have not."""
        for student, text in self[kinds.UNREACHABLE].items():
            yield student, case("unread work", text, student)
        yield from awaited_work(self[kinds.AWAITED], self.uploads.values(), self.policy.zone)
        senders = self[kinds.SENDERS]
        lacking = lacking_on_moodle(self[kinds.PARTICIPANTS], senders.values())
        for student, row in participants_by_student(lacking, (), self.students.matcher):
            if all(senders[u.sender].platform != "moodle" for u in self.uploads_of(student)):
                text = "Moodle's worksheet shows a hand-in, but the download lacks it"
                yield student, case("unread work", text, (student, row.handed_in))

    def _with_its_author(self, upload: Upload) -> Upload:
        """The team has inherited an erased member's work, but it is still another's than theirs."""
        is_inherited = self[kinds.SENDERS][upload.sender] == kinds.FORMER_MEMBER
        return replace(upload, owners=(upload.sender,)) if is_inherited else upload

    @cached_property
    def facts_of(self) -> dict[str, Facts]:
        marks: dict[str, list[tuple[int, str, Mark]]] = defaultdict(list)
        for age, (key, mark) in enumerate(self[kinds.MARKS].items()):
            sender, _, task = key.split("/")
            marks[sender].append((age, task, mark))
        times: dict[str, list[EnteredTime]] = defaultdict(list)
        for key, time in self[kinds.BOUND_TIMES].items():
            times[key.partition("/")[0]].append(time)
        resit = self.rules.resit
        resit_extensions = self.on_moodle.resit | self.entered("resit.extensions")
        sitters = {self._student(id_, "resit") for id_ in resit.students or ()} if resit else set()
        cases, flags, facts_of = self._open_cases(), self[kinds.FLAGS], {}
        for id_ in self.students.known:
            uploads, own = self.uploads_of(id_), defaultdict(list)
            senders = {upload.sender for upload in uploads}
            uploads = [*map(self._with_its_author, uploads)]
            for _, task, mark in sorted(each for sender in senders for each in marks[sender]):
                own[task].append(mark)
            fetches = (self[kinds.FETCHES].get(sender) for sender in sorted(senders))
            may_resit = resit is not None and (resit.students is None or id_ in sitters)
            facts = Facts(
                uploads,
                own,
                extension=self.extensions.get(id_),
                resit=(resit.opens, resit.deadline) if resit and may_resit else None,
                resit_extension=resit_extensions.get(id_),
                times=times[id_],
                feedback=self[kinds.FEEDBACK].get(id_, ()),
                unread=[span for fetch in fetches if fetch for span in fetch.unread or ()],
                excused=self[kinds.EXCUSALS].get(id_, {}),
                ruling=self[kinds.RULINGS].get(id_),
                flag=next((flags[s] for s in self.ownership.team_of(id_) if s in flags), None),
                cases=[*cases.get(id_, ()), *lost_tasks(own, self.policy)],
                old_grade=self[kinds.OLD_GRADES].get(id_),
            )
            disputes = lost_passes(self.term, facts, self.current_scores)
            facts_of[id_] = replace(facts, cases=[*facts.cases, *disputes])
        return facts_of

    @cached_property
    def standings(self) -> Standings:
        now, course = datetime.now(UTC), self.others or [self]
        standings = Standings(
            self.course,
            self.assignment,
            self.settings,
            self.term,
            self[kinds.SCORES],
            self[kinds.SENDERS],
            self.students.roster,
            sorted(self.students.removed.keys() & self.ownership.held.keys()),
        )
        for id_, student in sorted(self.students.known.items()):
            own = grades([(each.term, each.facts_of.get(id_, Facts())) for each in course], now)
            partners = tuple(s for s in self.ownership.team_of(id_) if s != id_)
            standings.students.append(
                Standing(standings, student, self.facts_of[id_], own, partners)
            )
        return standings
