"""One page on the whole class: grades, scores, common mistakes and missed rubric items."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean, median

import numpy as np

from a4kit.assignment import Question
from a4kit.checks.advice import advice_on
from grading.gradebook.database import connect
from grading.gradebook.kinds import Item
from grading.gradebook.outputs import write_output
from grading.gradebook.rubric import load_rubric
from grading.ledger.standings import Standing, Standings
from grading.marking.markup import templates
from grading.settings import Scale

MISTAKES_SHOWN = 10
BINS = 20
_OUTCOMES = ("full marks", "some", "none", "no score yet")


@dataclass(frozen=True)
class Tally:
    """How many students missed a criterion of the rubric, or were given any other item."""

    item: Item
    students: int
    marked: int  # by the rubric or with 0, since another score does not say what was missed


@dataclass(frozen=True)
class Scores:
    """The class's scores on one exercise or question."""

    label: str
    maximum: float
    scores: list[float | None]
    rubric: list[Tally] = field(default_factory=list)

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
        Scores(f"{e.number}. {e.name}", e.points, _scores(coders, e.name))
        for e in standings.assignment.exercises
    ]
    report = []
    with connect(standings.course) as db:
        for q in standings.assignment.questions:
            rubric = _tallies(writers, q, load_rubric(db, standings.assignment.name, q.name))
            report.append(Scores(q.heading, q.points, _scores(writers, q.name), rubric))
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


def _scores(students: list[Standing], task: str) -> list[float | None]:
    return [each.scores[task] for each in students if task not in each.excused]


def _tallies(students: list[Standing], question: Question, items: list[Item]) -> list[Tally]:
    """As in the feedback, an answer with full marks has missed nothing."""
    given = (each.marks[question.name] for each in students if question.name not in each.excused)
    scored = (mark for mark in given if mark.score is not None)
    marks = [mark for mark in scored if mark.is_summed or (mark.manual == 0 and not mark.items)]
    lacking = [mark for mark in marks if (mark.manual or 0) < question.points]
    tallies = []
    for item in items:
        missed = sum(item.id not in mark.items for mark in lacking)
        applied = sum(item.id in mark.items for mark in marks)
        tallies.append(Tally(item, missed if item.is_criterion else applied, len(marks)))
    return sorted((each for each in tallies if each.students), key=lambda each: -each.students)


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
