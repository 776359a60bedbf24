"""Random terms for the rules: two assignments, a team or none, and every kind of fact."""

import math
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from random import Random
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from grading.rules.attempts import Timeline
from grading.rules.facts import (
    BLANK,
    FULL,
    IN_NOTEBOOK,
    EnteredTime,
    Facts,
    File,
    LateRule,
    Mark,
    Policy,
    Ruling,
    Scale,
    Span,
    Task,
    Term,
    Upload,
)
from grading.rules.grade import Grade, grades

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
START = datetime(2027, 10, 28, 21, 59, tzinfo=UTC)  # the clocks change three days later
NOW = START + 200 * DAY
TASKS = (Task("e", "code", 4), Task("q", "report", 2), Task("bonus", "report", 1, is_bonus=True))
ITEMS = {1: 0.5, 2: 1.5, 3: -1}
HOURS = (-50, -26, -3, -1, 0, 1, 5, 24, 25, 30, 49, 100, 200)  # after a deadline

Course = list[tuple[Term, Facts]]


@dataclass
class Simulation:
    """Draws one student's course. With `is_plain`, nothing in it is odd."""

    chance: Random
    is_plain: bool = False
    serial: int = 0
    slip_days: int = field(init=False)

    def __post_init__(self) -> None:
        self.slip_days = self.chance.choice((0, 0, 1, 3))

    def odd(self, probability: float) -> bool:
        return not self.is_plain and self.chance.random() < probability

    def course(self) -> Course:
        return [self.assignment("first", START), self.assignment("second", START + 20 * DAY)]

    def policy(self, name: str, deadline: datetime) -> Policy:
        pick = self.chance.choice
        points, percent = pick(((1, 0), (1, 0), (0.5, 0), (0, 10), (0, 0)))
        late = LateRule(
            points,
            percent,
            limit=pick((math.inf, math.inf, 2 if points else 25)),
            slip_days=self.slip_days,
            grace_minutes=pick((0, 0, 90)),
            fail_after_days=pick((math.inf, math.inf, 3)),
            canvas_deducts=pick((None, False, False, True)),
        )
        weights = pick(({"code": 0.4, "report": 0.6},) * 5 + ({"code": 1}, {"report": 1}))
        scale = pick((Scale(), Scale(), Scale(minimum=1, fail=1, cap=11), Scale(fail=2)))
        zone, due = ZoneInfo("Europe/Amsterdam"), None if self.odd(0.03) else deadline
        return Policy(name, TASKS, weights, scale, late, zone, due, pick((6, math.inf)))

    def assignment(self, name: str, deadline: datetime) -> tuple[Term, Facts]:
        chance, odd = self.chance, self.odd
        resit = (deadline + 6 * DAY, deadline + 40 * DAY) if chance.random() < 0.4 else None
        team = ("a", "b") if odd(0.25) else ("a",)
        times = [
            (resit[1] if resit and chance.random() < 0.35 else deadline)
            + chance.choice(HOURS) * HOUR
            + (0 if odd(0.1) else n) * timedelta(seconds=1)
            for n in range(chance.choice((0, 1, 1, 2, 2, 3, 4, 5)))
        ]
        uploads = [self.upload(time, chance.choice(team)) for time in sorted(times)]
        keys = [upload.key for upload in uploads]

        def some(probability: float) -> list[str]:
            return [key for key in keys if odd(probability)]

        def near(time: datetime) -> datetime:
            return time + chance.choice(HOURS) * HOUR

        term = Term(
            self.policy(name, deadline),
            items=ITEMS,
            on_time=set(some(0.25)),
            accepted=set(some(0.1)),
            counts={f"{k}/{chance.choice(('code', 'report'))}": odd(0.5) for k in some(0.05)},
            uncollected={"report"} if odd(0.03) else (),
            unowned=("0123abcd",) if odd(0.03) else (),
        )
        facts = Facts(
            uploads,
            extension=near(deadline) + chance.choice((0, 8)) * DAY if odd(0.2) else None,
            resit=resit,
            resit_extension=near(resit[1]) if resit and odd(0.2) else None,
            times=[EnteredTime(near(deadline), tuple(some(0.7)[:1]))] if odd(0.1) else (),
            feedback=sorted(near(t) for t in (deadline, *(resit or ())[1:]) if odd(0.25)),
            unread=[Span("c0ffee", *sorted((near(deadline), near(deadline))))] if odd(0.03) else (),
            excused={"bonus": ""} if odd(0.1) else {},
            ruling=Ruling(Decimal(chance.choice("169")), "", (*some(0.8),)) if odd(0.1) else None,
            flag="" if odd(0.02) else None,
            old_grade=Decimal(chance.choice((0, 10))) if odd(0.03) else None,
        )
        return self.marked(term, facts, share=0.9 if odd(0.3) else 1)

    def file(self, kind: str) -> File:
        """Few contents, so that the same comes again."""
        digest = f"{kind}{self.chance.randrange(5)}"
        if kind == "code":
            rank = self.chance.choice((BLANK, IN_NOTEBOOK)) if self.odd(0.15) else FULL
            uses = ("tools",) if digest < "code2" else ()
            return File("code", "A4.py", f"{digest}.{rank}", rank, uses=uses)
        if kind == "report":
            name = self.chance.choice(("main", "notebook")) if self.odd(0.1) else ""
            return File("report", "r.pdf", digest + name, name=name, is_sure=not name)
        return File(kind, f"{kind}.x", digest, name="tools")  # type: ignore[arg-type]

    def upload(self, time: datetime, owner: str, files: tuple[File, ...] | None = None) -> Upload:
        chance, self.serial = self.chance, self.serial + 1
        kinds = chance.choice((("code", "report"),) * 4 + (("code",), ("report",), ("module",)))
        source = chance.choice(_SOURCES) if files is None and self.odd(0.4) else "platform"
        files = tuple(map(self.file, kinds)) if files is None else files
        seen = time + chance.choice((0, 2, 60)) * HOUR
        clock, earliest, latest = {
            "platform": ("platform", time, time),
            "git": ("commit", time, time),
            "folder": ("file", None, seen),
            "stamped": ("timestamp", time, seen),
            "teacher": ("teacher", None, seen),
            "canvas": ("file", None, seen),
            "report": ("platform", time, time),
        }[source]
        return Upload(
            f"u{self.serial:03}",
            f"{source} {owner}",
            source,
            files,
            clock,  # type: ignore[arg-type]
            earliest,
            latest,
            seen,
            order=(self.serial,),
            commit="c0ffee" if source == "git" else "",
            marked_late={"canvas": chance.random() < 0.5, "report": True}.get(source),
            owners=(owner,),
        )

    def marked(self, term: Term, facts: Facts, share: float = 1) -> tuple[Term, Facts]:
        """Give `share` of the work that lacks them a score and marks, as its content deserves."""
        works = Timeline(term, facts).works
        scores, marks = dict(term.scores), {t.name: [*facts.marks.get(t.name, ())] for t in TASKS}
        for work in works["code"]:
            if work.key not in scores and self.chance.random() < share:
                scores[work.key] = {"e": worth(work.content, 4)}
                if self.odd(0.05):
                    seen = {"work": work.content, "points": 4, "automatic": worth(work.content, 4)}
                    marks["e"].append(Mark(self.chance.choice((0, 4)), **seen))
        for content in dict.fromkeys(work.content for work in works["report"]):
            for task in TASKS[1:]:
                is_new = all(mark.work != content for mark in marks[task.name])
                if is_new and self.chance.random() < share:
                    marks[task.name].append(self.mark(task, content))
        return replace(term, scores=scores), replace(facts, marks=marks)

    def mark(self, task: Task, content: str) -> Mark:
        mark = Mark(worth(content, task.points), work=content, points=task.points)
        if self.odd(0.15):
            changes = self.chance.choice(_ODD_MARKS)
            return replace(mark, **changes)
        return mark


_SOURCES = ("git", "git", "folder", "stamped", "teacher", "canvas", "report")
_ODD_MARKS: tuple[dict, ...] = (
    *({"items": (1, 2), "is_summed": True}, {"items": (3,), "is_summed": True}) * 2,
    *({"extra_credit": 0.5},) * 3,
    *({"points": 9}, {"manual": 99}, {"outdated": True}),
)


def worth(content: str, points: float) -> float:
    return points * (sum(content.encode()) % 5) / 4


def grade_of(course: Course) -> Grade:
    return grades(course, NOW)[course[0][0].policy.name]
