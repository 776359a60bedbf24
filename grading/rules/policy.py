"""What the course asks, and what it charges for lateness."""

import math
from datetime import UTC, datetime, timedelta, tzinfo
from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated, Literal

from msgspec import Meta, Struct

Part = Literal["code", "report"]
PARTS: tuple[Part, ...] = ("code", "report")

# The kinds of value in course.toml. The text is what an error asks for.
Number = Annotated[float, Meta(ge=0, le=1e6), "a number from 0 to a million, without quotes"]
Count = Annotated[int, Meta(ge=0, le=366), "a whole number from 0 to 366, without quotes"]


class Scale(Struct, frozen=True):
    minimum: Number = 0
    maximum: Number = 10
    cap: Number = 10
    fail: Number = 0
    decimals: Annotated[int, Meta(ge=0, le=6), "a whole number from 0 to 6, without quotes"] = 1

    def rounded(self, grade: float) -> Decimal:
        """Round half up, as people do: 5.45 is 5.5, although the nearest float is 5.4499..."""
        exact = Decimal(f"{grade:.{self.decimals + 4}f}")
        return exact.quantize(Decimal(10) ** -self.decimals, ROUND_HALF_UP)


class LateRule(Struct, frozen=True):
    points_per_day: Number = 1
    percent_per_day: Number = 0  # only one of the two is above 0
    limit: Number = math.inf  # in the unit of that one
    slip_days: Count = 0
    grace_minutes: Number = 0
    fail_after_days: Number = math.inf
    canvas_deducts: Annotated[bool | None, "true or false, without quotes"] = None

    def penalty(self, days: int, grade: float) -> float:
        if self.percent_per_day:
            return grade * min(days * self.percent_per_day, self.limit, 100) / 100
        return min(days * self.points_per_day, self.limit)


class Task(Struct, frozen=True):
    """An exercise or a question."""

    name: str
    part: Part
    points: float
    is_bonus: bool = False


class Policy(Struct, frozen=True):
    name: str  # of the assignment
    tasks: tuple[Task, ...]
    weights: dict[Part, float]  # of the parts that count. They add up to 1
    scale: Scale
    late: LateRule
    zone: tzinfo = UTC
    deadline: datetime | None = None
    resit_cap: float = math.inf

    def days_late(self, time: datetime, deadline: datetime | None) -> int:
        # Platforms show whole minutes, so a deadline of 23:59 lasts until 23:59:59.
        time, grace = time.replace(second=0, microsecond=0), self.late.grace_minutes
        if deadline is None or time <= deadline + timedelta(minutes=grace):
            return 0
        # Within one zone Python subtracts wall-clock times: a day of 23 or 25 hours is one day.
        overdue = time.astimezone(self.zone) - deadline.astimezone(self.zone)
        return max(1, math.ceil((overdue - timedelta(minutes=grace)) / timedelta(days=1)))
