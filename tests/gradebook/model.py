"""The rules once more, by brute force, for a term in which every time is known."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from math import ceil

from tests.gradebook.helpers import DEADLINE

RESIT_OPENS, RESIT_ENDS = DEADLINE + timedelta(days=30), DEADLINE + timedelta(days=32)
RESIT_CAP = 8


@dataclass
class HandIn:
    time: datetime
    score: int | None  # of the code; None is a part left out
    points: float | None  # of the report
    seen: datetime | None = None  # by collect, if the student's own clock gave the time

    @property
    def is_resit(self):
        return self.time >= RESIT_OPENS


@dataclass
class Student:
    hand_ins: list = field(default_factory=list)  # the team's, in order
    deadline: datetime = DEADLINE
    feedback: list = field(default_factory=list)
    ruling: float | None = None
    slip_days: int = 0  # left by the other assignment

    def days(self, hand_in, time=None):
        deadline = RESIT_ENDS if hand_in.is_resit else self.deadline
        return max(0, ceil(((time or hand_in.time) - deadline) / timedelta(days=1)))

    def counts(self, hand_in):
        time, sent = hand_in.seen or hand_in.time, self.feedback
        if hand_in.is_resit:
            begun = min(each.seen or each.time for each in self.hand_ins if each.is_resit)
            sent = [each for each in sent if each > min(begun, RESIT_ENDS)]
        return not (self.days(hand_in, time) and any(each < time for each in sent))

    def stood(self, is_resit):
        """Each day's newest score and points."""
        sitting = [
            each for each in self.hand_ins if each.is_resit == is_resit and self.counts(each)
        ]
        for day in sorted({self.days(each) for each in sitting}):
            there = [each for each in sitting if self.days(each) <= day]
            scores = [each.score for each in there if each.score is not None]
            yield day, scores[-1:], [each.points for each in there if each.points is not None][-1:]

    def grade(self):
        first, grades = list(self.stood(False)), [0]
        for day, scores, points in first:
            late = max(day - self.slip_days, 0)
            grades += [_sum(score, worth) - late for score in scores for worth in points]
        for day, scores, points in self.stood(True):
            for score in scores or [each for _, own, _ in first for each in own]:
                for worth in points or [each for _, _, own in first for each in own]:
                    grades.append(min(_sum(score, worth), RESIT_CAP) - day)
        return f"{max(grades) if self.ruling is None else self.ruling:.1f}"


def _sum(score, points):
    return score / 2 + points * 6 / 9
