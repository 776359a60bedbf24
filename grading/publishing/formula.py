"""The sum that makes a grade."""

from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from grading.settings import Scale, Weights


@dataclass(frozen=True)
class Calculation:
    """A grade with its steps, all in grade points."""

    code: float
    report: float
    capped: bool
    penalty: float
    grade: Decimal


def calculate(
    code_share: float, report_share: float, penalty: float, weights: Weights, scale: Scale
) -> Calculation:
    """The shares are points earned over points asked for, so a bonus can take one above 1."""
    span = scale.maximum - scale.minimum
    code, report = span * weights.code * code_share, span * weights.report * report_share
    earned = scale.minimum + code + report
    # The cap comes first, so that a bonus cannot buy extra days.
    grade = max(min(earned, scale.cap) - penalty, scale.minimum)
    return Calculation(code, report, earned > scale.cap + 1e-9, penalty, rounded(grade, scale))


def rounded(grade: float, scale: Scale) -> Decimal:
    """Round half up, as people do: 5.45 is 5.5, although the nearest float is 5.4499..."""
    exact = Decimal(f"{grade:.{scale.decimals + 4}f}")
    return exact.quantize(Decimal(10) ** -scale.decimals, ROUND_HALF_UP)
