"""One page on the whole class: grades, scores, and the mistakes that were most common."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median

import numpy as np

from a4kit.checks.advice import advice_on
from grading.gradebook.outputs import write_output
from grading.ledger.standings import Standing, Standings
from grading.marking.markup import templates
from grading.settings import Scale

MISTAKES_SHOWN = 10
BINS = 20
_OUTCOMES = ("full marks", "some", "none", "no score yet")


@dataclass(frozen=True)
class Item:
    """The class's scores on one exercise or question."""

    label: str
    maximum: float
    scores: list[float | None]

    @property
    def mean(self) -> float | None:
        given = [score for score in self.scores if score is not None]
        return fmean(given) if given else None

    @property
    def outcomes(self) -> Counter[str]:
        return Counter(map(self._outcome, self.scores))

    def _outcome(self, score: float | None) -> str:
        if score is None:
            return "no score yet"
        return "full marks" if score >= self.maximum else "some" if score > 0 else "none"


@dataclass(frozen=True)
class Mistake:
    name: str
    exercise: str
    advice: str
    students: int


def write_overview(standings: Standings, path: Path) -> None:
    coders = [each for each in standings.students if each.lead.code]
    writers = [each for each in standings.students if each.lead.report]
    code = [
        Item(f"{e.number}. {e.name}", e.points, [each.scores[e.name] for each in coders])
        for e in standings.assignment.exercises
    ]
    report = [
        Item(q.heading.partition(":")[0], q.points, [each.scores[q.name] for each in writers])
        for q in standings.assignment.questions
    ]
    grades = [float(each.grade) for each in standings.students if each.grade is not None]
    page = (
        templates("grading.publishing")
        .get_template("class.html")
        .render(
            standings=standings,
            n_grades=len(grades),
            mean=fmean(grades) if grades else None,
            median=median(grades) if grades else None,
            n_coders=len(coders),
            n_writers=len(writers),
            bins=_histogram(grades, standings.settings.scale),
            outcomes=_OUTCOMES,
            code=code,
            report=report,
            mistakes=common_mistakes(standings, coders)[:MISTAKES_SHOWN],
        )
    )
    write_output(standings.course, path, page.encode(errors="replace"))


def common_mistakes(standings: Standings, students: Sequence[Standing]) -> list[Mistake]:
    known = {exercise.name: exercise for exercise in standings.assignment.exercises}
    counts = Counter(
        (exercise.name, mistake)
        for each in students
        if each.result
        for exercise in each.result.exercises
        for mistake in exercise.mistakes
    )
    return [
        Mistake(
            mistake,
            f"{known[name].number}. {name}",
            advice_on(known[name]).get(mistake, ""),
            count,
        )
        for (name, mistake), count in counts.most_common()
    ]


def _histogram(grades: list[float], scale: Scale) -> list[tuple[float, float, int]]:
    """Each bin's lowest grade, the next bin's, and the number of students."""
    # Rounding can take a grade past the cap.
    ends = [scale.minimum, scale.fail, scale.maximum, scale.cap, *grades]
    counts, edges = np.histogram(grades, np.linspace(min(ends), max(ends), BINS + 1).round(9))
    return list(zip(edges.tolist(), edges[1:].tolist(), counts.tolist(), strict=False))
