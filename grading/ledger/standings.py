"""What the rules gave, as every command, page and file shows it. Nothing here decides."""

import shlex
from collections.abc import Container
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from a4kit.assignment import Assignment
from a4kit.checks.results import SubmissionResult
from grading.course import Course
from grading.gradebook.kinds import Score, Sender
from grading.gradebook.timestamps import EXCHANGE_SECRET
from grading.ledger import wording
from grading.reading.moodle import STATUS_NOTE
from grading.reading.parts import named_for
from grading.rules.attempts import Work
from grading.rules.facts import Facts, File, Part, Term, Upload
from grading.rules.grade import Attempt, Grade
from grading.settings import Settings
from grading.students import Matcher, Student


@dataclass
class Standings:
    course: Course
    assignment: Assignment
    settings: Settings
    term: Term
    scores: dict[str, Score]  # the stale ones too
    senders: dict[str, Sender]
    roster: Container[str]
    removed: list[str]  # from the class, although they hold work
    students: list["Standing"] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)  # those whose folder has just been written

    @property
    def maxima(self) -> dict[Part, float]:
        """For a student who is excused from nothing."""
        return Attempt(None, None, self.term, Facts()).maxima

    def of(self, typed: str) -> "Standing":
        student = Matcher(each.student for each in self.students).one(typed)
        return next(each for each in self.students if each.student == student)


class Standing:
    def __init__(
        self,
        standings: Standings,
        student: Student,
        facts: Facts,
        course: dict[str, Grade],
        partners: tuple[str, ...],
    ) -> None:
        """`course` has their grades for all assignments that share slip days."""
        self._standings, self.policy = standings, standings.term.policy
        self.student, self.facts, self.partners, self._course = student, facts, partners, course
        self.story = course[self.policy.name]
        self.grade, self.lead, self.ruling = self.story.value, self.story.lead, facts.ruling
        self.marks, self.missing, self.excused = self.lead.marks, self.lead.missing, facts.excused
        self.code_max, self.report_max = self.lead.maxima["code"], self.lead.maxima["report"]
        self.scores = {name: m.score if facts.uploads else None for name, m in self.marks.items()}
        self.code_score, self.report_score = self._total("code"), self._total("report")
        self.sum = self.lead.sum(self.story.slip_days)
        self.last = latest(self.lead.works)
        self.status, self.reason = self._status()

    def _total(self, part: Part) -> float | None:
        names = (t.name for t in self.policy.tasks if t.part == part and t.name not in self.excused)
        given = [score for name in names if (score := self.scores[name]) is not None]
        return round(sum(given), 6) if given else None

    def _status(self) -> tuple[str, str]:
        """The reason says why there is no grade, and what to do about it."""
        status, reason = "", ""
        if holds := self.story.holds:
            is_stale = self.lead.code is not None and self.lead.code.key in self._standings.scores
            status, reason = wording.word_hold(holds[0], self.student.id, self.policy, is_stale)
        if status or self.ruling or not self.lead.fails:
            return status or "final", reason
        return f"missing {' and '.join(self.missing)}" if self.missing else "too late", reason

    @property
    def penalty(self) -> float | None:
        """A share of a grade that is not known yet is not known either."""
        if self.ruling:
            return 0
        if self.lead.lacking and self.policy.late.percent_per_day:
            return None
        return round(self.sum.penalty, 6)

    @property
    def outcome(self) -> str:
        return f"no grade ({self.status})" if self.grade is None else str(self.grade)

    @property
    def deadline(self) -> datetime | None:
        return self.story.deadlines[self.lead.is_resit]

    @property
    def result(self) -> SubmissionResult | None:
        """Only a current one."""
        if self.lead.code and self.lead.code.key in self._standings.term.scores:
            return self._standings.scores[self.lead.code.key].result
        return None

    @property
    def is_carried_over(self) -> bool:
        """Whether an earlier release graded the code."""
        scores = (self._standings.scores.get(work.key) for work in self.codes)
        return any(score and score.is_carried_over for score in scores)

    @property
    def codes(self) -> list[Work]:
        """The versions that need a score. A team's all do, since the newest may be the worse."""
        works = self.story.works["code"]
        if len({work.timing.upload.owners for work in works}) > 1:
            return works
        return [attempt.code for attempt in self.story.attempts if attempt.code]

    @property
    def points(self) -> float:
        """All that it has so far, as nbgrader adds them up."""
        return round(float(self.code_score or 0) + (self.report_score or 0), 6)

    @property
    def slip_days_left(self) -> tuple[int, bool]:
        """The count, and whether work that has no grade yet may still take some."""
        used = sum(each.slip_days for each in self._course.values() if each.value is not None)
        held = (each for each in self._course.values() if each.value is None)
        return self.policy.late.slip_days - used, any(each.timings for each in held)

    def account(self, platform: str) -> tuple[Sender, Upload] | None:
        """Their newest upload to `platform`, or else their team's."""
        senders, id_ = self._standings.senders, self.student.id
        there = (u for u in self.facts.uploads if senders[u.sender].platform == platform)
        upload = max(there, key=lambda u: (id_ in u.owners, u.latest, u.order), default=None)
        return (senders[upload.sender], upload) if upload else None

    @cached_property
    def remarks(self) -> list[str]:
        """What collect noted on the work in view, and on the newest."""
        senders = {work.timing.upload.sender for work in self.lead.works}
        newest = {
            t.upload.sender: t.upload
            for t in self.story.timings
            if t.upload.sender in senders or t is self.story.timings[-1]
        }
        heads = (u for u in self.facts.uploads if u.commit)
        uploads = (
            *(w.timing.upload for w in self.lead.works),
            *newest.values(),
            *sorted(heads, key=lambda u: u.order)[-1:],
        )
        return [*dict.fromkeys(note for upload in uploads for note in upload.notes)]

    @property
    def is_late(self) -> bool:
        """Whether any of the work is, although an earlier attempt may count."""
        news = [work.timing for works in self.story.works.values() for work in works]
        undated = (t for t in (*news, *self.story.untimed) if t.basis in ("canvas", "unknown"))
        return any(t.upload.marked_late for t in undated) or self.story.attempts[-1].days > 0

    @cached_property
    def unused(self) -> dict[str, str]:
        """The newest under each name, of all files that the leading attempt does without."""
        files = [file for timing in self.story.timings for file in timing.upload.files]
        works = self.lead.code, self.lead.report, *self.story.works["code"][-1:]
        used = {EXCHANGE_SECRET, *(path for work in works if work for path in work.files)}
        kept = (f for f in files if f.kind in ("module", "report", "other") and f.path not in used)
        return {f.path: f.digest for f in kept} | {
            f"after feedback/{f.path}": f.digest for f in self._waiting
        }

    @property
    def _waiting(self) -> list[File]:
        """What is new in the uploads that came after the feedback."""
        known = {file.digest for timing in self.story.timings for file in timing.upload.files}
        files = (file for upload in self.story.shut_out for file in upload.files)
        return [file for file in files if file.digest not in known and file.path != EXCHANGE_SECRET]

    @property
    def has_work_after_feedback(self) -> bool:
        return any(file.kind in ("code", "module", "report") for file in self._waiting)

    @property
    def warnings(self) -> list[str]:
        """What is worth a look, although it holds no grade."""
        alone = (
            t.upload.files
            for t in self.story.timings
            if not t.upload.commit and all(f.kind != "report" for f in t.upload.files)
        )
        said = [
            f"{file.path} does not seem to be the report."
            for own in alone
            for file in own
            if self.lead.report and file.path.lower().endswith(".pdf") and not named_for(file.path)
        ]
        said += [note for note in self.remarks if note.startswith(STATUS_NOTE)]
        if self.has_work_after_feedback:
            said.append(
                "Work came after the feedback, and does not count. To let it: "
                f"a4-grade collect {self.policy.name} --accept {shlex.quote(self.student.id)}"
            )
        if (result := self.result) and all(e.status == "not started" for e in result.exercises):
            said.append("The code is there, but no exercise is started.")
        return [*said, *self.flags]

    @property
    def flags(self) -> list[str]:
        """What the teacher should look at in the code."""
        if not (code := self.lead.code):
            return []
        notes = (note for note in code.timing.upload.notes if code.file.path in note)
        return [*dict.fromkeys([*(self.result.flags if self.result else ()), *notes])]

    @cached_property
    def _in_question(self) -> Work | None:
        """The last part of the sitting that was not plainly on time."""
        sitting = (w for w in self.lead.works if w.timing.is_resit == self.lead.is_resit)
        return latest([work for work in sitting if wording.verdict(work.timing, self.deadline)])

    @property
    def verdict(self) -> str:
        """On lateness, without the time."""
        return wording.verdict(work.timing, self.deadline) if (work := self._in_question) else ""

    @property
    def notes(self) -> list[str]:
        """All that the instructor should know about this grade."""
        lateness = wording.word_timing(work, self.policy) if (work := self._in_question) else ""
        notes = self.reason, lateness, *self.exceptions, *self.warnings
        return list(dict.fromkeys(filter(None, notes)))

    @property
    def exceptions(self) -> list[str]:
        """How this grade departs from the usual sum. Students see it, so it has no reasons."""
        excused = (task.name for task in self.policy.tasks if task.name in self.excused)
        said = [f"Excused from {name.replace('question_', 'question ')}." for name in excused]
        if self.grade is not None and (self.ruling or self.lead.is_resit):
            said.append("The grade was set by a ruling." if self.ruling else "The resit counts.")
        if self.grade is not None and self.story.slip_days:
            said.append(f"Slip days cover {wording.days(self.story.slip_days)}.")
        return said


def latest(works: list[Work]) -> Work | None:
    """The part that decides how late an attempt is."""
    dated = (work for work in works if work.timing.basis != "never late")
    return max(dated, key=lambda w: (w.timing.is_resit, w.timing.days, w.timing.time), default=None)
