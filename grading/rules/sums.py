"""What one attempt earns, or could earn at best while a score or a mark is lacking."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from grading.rules.attempts import Pair, Work
from grading.rules.facts import Mark, Record, Term
from grading.rules.policy import PARTS, Part, Task


class Sum(Struct, frozen=True):
    """A grade with its steps, all in grade points."""

    parts: dict[Part, float]
    cap: float | None  # if it was reached
    penalty: float
    grade: Decimal


class Attempt:
    def __init__(self, pair: Pair, term: Term, record: Record) -> None:
        self._policy = policy = term.policy
        self.code, self.report = pair
        works = dict(zip(PARTS, pair, strict=True))
        self.works = [work for part, work in works.items() if work and part in policy.weights]
        self.missing = [part for part in policy.weights if not works[part]]
        self.last = max(self.works, key=lambda w: (w.is_resit, w.days, w.timing.time), default=None)
        self.is_resit, self.days = (self.last.is_resit, self.last.days) if self.last else (False, 0)
        self.fails = bool(self.missing) or self.days > policy.late.fail_after_days
        self.marks: dict[str, Mark] = {}
        self.lacking: list[Task] = []  # those that count, and have no valid score
        self.maxima = dict.fromkeys(PARTS, 0.0)
        self._best = dict.fromkeys(PARTS, 0.0)
        for task in policy.tasks:
            given = record.marks.get(task.name, ())
            mark = self.marks[task.name] = mark_on(task, works[task.part], given, term)
            if task.name in record.excused:
                continue
            score = mark.score if is_in_range(mark) else None
            if score is None:
                score = task.points + (mark.extra_credit or 0)
                if task.part in policy.weights and not self.fails:
                    self.lacking.append(task)
            self._best[task.part] += score
            self.maxima[task.part] += 0 if task.is_bonus else task.points

    def sum(self, slip_days: int) -> Sum:
        policy, scale = self._policy, self._policy.scale
        if self.fails:
            return Sum({}, None, 0, scale.rounded(scale.fail))
        span = scale.maximum - scale.minimum
        parts = {p: span * w * self._best[p] / self.maxima[p] for p, w in policy.weights.items()}
        earned = scale.minimum + sum(parts.values())
        cap = min(scale.cap, policy.resit_cap) if self.is_resit else scale.cap
        capped = min(earned, cap)  # first, so that a bonus cannot buy extra days
        days = self.days if self.is_resit else max(self.days - slip_days, 0)
        penalty = policy.late.penalty(days, capped)
        grade = scale.rounded(max(capped - penalty, scale.minimum))
        return Sum(parts, cap if earned > cap + 1e-9 else None, penalty, grade)


def mark_on(task: Task, work: Work | None, given: Sequence[Mark], term: Term) -> Mark:
    """Failing a mark on this work, the newest on any other is offered, to be confirmed."""
    if work is None:
        return Mark(points=task.points, automatic=0 if task.part == "code" else None)
    automatic = term.scores.get(work.key, {}).get(task.name)
    if not given:
        return Mark(work=work.content, points=task.points, automatic=automatic)
    own = [mark for mark in given if mark.work == work.content]
    mark = (own or given)[-1]
    is_agreed = len({(each.manual, each.extra_credit) for each in own}) == 1  # as teams join
    is_confirmed = is_agreed and (mark.points, mark.automatic) == (task.points, automatic)
    has_score = mark.manual is not None or bool(mark.extra_credit)
    outdated = has_score and (mark.outdated or not is_confirmed)
    mark = replace(mark, work=work.content, points=task.points, automatic=automatic)
    return summed(replace(mark, outdated=outdated), term.items)


def summed(mark: Mark, items: Mapping[int, float]) -> Mark:
    total = min(max(sum(items.get(item, 0) for item in mark.items), 0), mark.points)
    return replace(mark, manual=round(float(total), 6)) if mark.is_summed else mark


def is_in_range(mark: Mark) -> bool:
    return 0 <= (mark.manual or 0) <= mark.points and 0 <= (mark.extra_credit or 0) <= mark.points
