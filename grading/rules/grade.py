"""The one function: a student's grades, or what each is waiting for."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from grading.digests import digest_of
from grading.rules.attempts import Timeline, Work
from grading.rules.facts import KINDS, PARTS, Facts, Hold, Mark, Part, Task, Term


def grades(course: Sequence[tuple[Term, Facts]], now: datetime) -> dict[str, "Grade"]:
    """One student's, by assignment. Slip days go to the earliest deadline first."""
    found, waiting = {}, list[str]()
    least = most = course[0][0].policy.late.slip_days  # that can be left
    for term, facts in sorted(course, key=lambda each: each[0].policy.deadline or now):
        grade = found[term.policy.name] = Grade(term, facts, most, now)
        if grade.value is not None and grade.slip_days > least:
            grade.value, grade.holds = None, [Hold("slip days", tuple(waiting))]
        if grade.value is not None:
            least, most = least - grade.slip_days, most - grade.slip_days
        elif least and term.policy.deadline:
            is_dated = all(h.cause in ("unmarked", "outdated", "flagged") for h in grade.holds)
            days = max(each.days for each in grade.attempts) if is_dated else least
            least, waiting = max(least - days, 0), [*waiting, term.policy.name] if days else waiting
    return found


class Grade(Timeline):
    """`value` is None until it is final. `lead` is the attempt that counts, or is to be marked."""

    def __init__(self, term: Term, facts: Facts, slip_days: int, now: datetime) -> None:
        super().__init__(term, facts)
        self.attempts = [Attempt(*pair, term, facts) for pair in self.pairs()]
        self.lead, self.slip_days = _lead(self.attempts, slip_days)
        value = self.lead.sum(self.slip_days).grade
        holds = [] if facts.flag is None else [Hold("flagged")]
        holds += [*facts.cases, *self.cases, *self._lacks(now), *self._doubts_on_time()]
        if ruling := facts.ruling:
            new = {upload.key for upload in facts.uploads} - {*ruling.uploads}
            later = [a for a in self.attempts if any(w.timing.upload.key in new for w in a.works)]
            later = [each for each in later if each.sum(slip_days).grade > ruling.grade]
            holds = [h for h in holds if h.cause == "flagged" or new & {u.key for u in h.uploads}]
            holds += [Hold("ruling")] if later else []
            self.lead = _lead(later or self.attempts, slip_days)[0]
            value, self.slip_days = ruling.grade, 0
        if facts.old_grade not in (None, value) and all(h.ticket in term.dismissed for h in holds):
            change = str(facts.old_grade), str(value)
            ticket = digest_of(change, sorted(upload.key for upload in facts.uploads))[:8]
            holds.append(Hold("upgrade", change, (), ticket))
        distinct = {(hold.cause, hold.ticket): hold for hold in holds}.values()
        self.holds = [hold for hold in distinct if hold.ticket not in term.dismissed]
        self.value: Decimal | None = None if self.holds else value

    def _lacks(self, now: datetime) -> Iterator[Hold]:
        if self.lead.missing:
            deadline = self.deadlines[self.lead.is_resit]
            if deadline and not self._policy.days_late(now, deadline):
                yield Hold("not due", (deadline.isoformat(),))
            elif parts := [part for part in self.lead.missing if part in self._term.uncollected]:
                yield Hold("uncollected", tuple(parts))
            elif not deadline and not self._facts.uploads:
                yield Hold("no deadline")
            elif self._term.unowned:
                yield Hold("unowned", self._term.unowned)
        for cause in ("ungraded", "out of range", "outdated", "unmarked"):
            if tasks := [name for name, why in self.lead.lacking.items() if why == cause]:
                yield Hold(cause, tuple(tasks))

    def _doubts_on_time(self) -> Iterator[Hold]:
        facts, late, scale, lead = self._facts, self._policy.late, self._policy.scale, self.lead
        for time in (time for time in facts.times if not time.uploads):
            choices = [upload for upload in facts.uploads if upload.key in time.choices]
            yield Hold("whose time", (time.time.isoformat(),), tuple(choices or facts.uploads))
        for deadline in filter(None, self.deadlines):
            spans = (span for span in facts.unread if self._policy.ends_a_day(span, deadline))
            yield from (Hold("unread", (span.commit,)) for span in spans)
        can_fail = late.fail_after_days < 10**6 or scale.fail > scale.minimum
        has_cost = late.penalty(1, 1) or can_fail or facts.feedback
        is_sure = all(w.timing.basis != "unknown" and not any(w.timing.round) for w in lead.works)
        files = [file for each in self.timings for file in each.upload.files]
        versions = ({f.digest for f in files if f.kind in kinds} for kinds in KINDS.values())
        is_one_work = not facts.resit and all(len(own) <= 1 for own in versions)
        if self.untimed and not (is_one_work and (lead.missing or is_sure or not has_cost)):
            is_resit = any(each.is_resit and not each.upload.earliest for each in self.untimed)
            uploads = tuple(each.upload for each in self.untimed)
            yield Hold("which sitting" if is_resit else "no time", (), uploads)
        marked = tuple(each.upload for each in self.timings if each.upload.marked_late)
        if marked and not lead.missing and late.canvas_deducts is None:
            yield Hold("who deducts", (), marked)
        elif marked and late.canvas_deducts and lead.days:
            yield Hold("both deduct", (), marked)


class Sum(Struct, frozen=True):  # a grade with its steps, all in grade points
    parts: dict[Part, float]
    cap: float | None  # if it was reached
    penalty: float
    grade: Decimal


class Attempt:
    def __init__(self, code: Work | None, report: Work | None, term: Term, facts: Facts) -> None:
        self.code, self.report, self._policy = code, report, term.policy
        works, weights = dict(zip(PARTS, (code, report), strict=True)), term.policy.weights
        self.works = [work for part, work in works.items() if work and part in weights]
        self.missing = [part for part in weights if not works[part]]
        days = ((work.timing.is_resit, work.timing.days) for work in self.works)
        self.is_resit, self.days = max(days, default=(False, 0))
        self.fails = bool(self.missing) or self.days > term.policy.late.fail_after_days
        self.marks, self.lacking = dict[str, Mark](), dict[str, str]()  # and why, by task
        self.maxima, self._best = dict.fromkeys(PARTS, 0.0), dict.fromkeys(PARTS, 0.0)
        for task in term.policy.tasks:
            mark = self.marks[task.name] = _mark_on(task, works[task.part], term, facts)
            if task.name in facts.excused:
                continue
            if (lack := _lack(task, mark)) and task.part in weights and not self.fails:
                self.lacking[task.name] = lack
            highest = task.points + min(max(mark.extra_credit or 0, 0), task.points)
            self._best[task.part] += highest if lack else mark.score or 0
            self.maxima[task.part] += 0 if task.is_bonus else task.points

    def sum(self, slip_days: int) -> Sum:
        """What it earns or, while a score or a mark is lacking, could earn at best."""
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


def _lead(attempts: list[Attempt], slip_days: int) -> tuple[Attempt, int]:
    """The attempt that could get highest, with the fewest slip days that take it there."""
    ranked = []
    for index, attempt in enumerate(attempts):
        ways = range(min(slip_days, attempt.days) + 1)
        grade, saved = max((attempt.sum(days).grade, -days) for days in ways)
        age = index if attempt.missing else -index
        ranked.append((grade, saved, not attempt.missing, not attempt.lacking, age, attempt))
    ranked.sort(reverse=True)
    for _, saved, _, is_marked, _, attempt in ranked:
        if is_marked:  # none below it can win, so nobody marks those
            break
        if any(m.automatic is None and m.score is not None for m in attempt.marks.values()):
            return attempt, -saved  # a report that markers have begun stays before them
    return ranked[0][-1], -ranked[0][1]


def _mark_on(task: Task, work: Work | None, term: Term, facts: Facts) -> Mark:
    """Failing a mark on this work, the newest on any other is offered, to be confirmed."""
    if work is None:
        return Mark(points=task.points, automatic=0 if task.part == "code" else None)
    given, automatic = facts.marks.get(task.name, ()), term.scores.get(work.key, {}).get(task.name)
    own = [mark for mark in given if mark.work == work.content]
    mark = (own or given or [Mark()])[-1]
    is_agreed = len({(each.manual, each.extra_credit) for each in own}) == 1  # as teams join
    is_valid = is_agreed and not mark.outdated and mark.points == task.points
    is_given = mark.manual is not None or bool(mark.extra_credit)
    outdated = is_given and not (is_valid and mark.automatic == automatic)
    mark = replace(mark, work=work.content, points=task.points, automatic=automatic)
    return summed(replace(mark, outdated=outdated), term.items)


def summed(mark: Mark, items: Mapping[int, float]) -> Mark:
    if not mark.is_summed:
        return mark
    total = sum(items.get(item, 0) for item in mark.items)
    return replace(mark, manual=round(float(min(max(total, 0), mark.points)), 6))


def _lack(task: Task, mark: Mark) -> str:
    if task.part == "code" and mark.automatic is None:
        return "ungraded"
    if mark.score is None:
        return "outdated" if mark.outdated else "unmarked"
    is_in_range = all(0 <= (each or 0) <= task.points for each in (mark.manual, mark.extra_credit))
    return "" if is_in_range else "out of range"
