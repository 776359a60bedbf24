"""One page on the whole class: grades, scores, and the mistakes that were most common."""

import base64
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median

import numpy as np
from matplotlib.ticker import MaxNLocator

from a4.figures.style import BLUE, RED, SKY, Picture, picture, subplots
from a4kit.checks.advice import COMMON_MISTAKES
from grading.files import write_atomically
from grading.marking.markup import templates
from grading.publishing.standings import Standing, Standings

MISTAKES_SHOWN = 10
_OUTCOMES = {"full marks": BLUE, "some": SKY, "none": RED, "no score yet": "#DDDDDD"}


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
    coders = [each for each in standings.students if "code" not in each.missing]
    writers = [each for each in standings.students if each.has_report]
    code = [
        Item(f"{e.number}. {e.name}", e.points, [each.scores[e.name] for each in coders])
        for e in standings.assignment.exercises
    ]
    report = [
        Item(q.heading.partition(":")[0], q.points, [each.scores[q.name] for each in writers])
        for q in standings.assignment.questions
    ]
    grades = [float(each.grade) for each in standings.students if each.grade is not None]
    pictures = {
        "grades": _histogram(grades, standings),
        "code": _bars(code, "exercise"),
        "report": _bars(report, "question"),
    }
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
            pictures={k: (base64.b64encode(p.png).decode(), p.alt) for k, p in pictures.items()},
            mistakes=common_mistakes(standings, coders)[:MISTAKES_SHOWN],
        )
    )
    write_atomically(path, page.encode(errors="replace"))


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
            {**COMMON_MISTAKES, **known[name].mistakes}.get(mistake, ""),
            count,
        )
        for (name, mistake), count in counts.most_common()
    ]


def _histogram(grades: list[float], standings: Standings) -> Picture:
    scale = standings.settings.scale
    figure, axes = subplots(size=(8.6, 2.6))
    edges = np.linspace(min(scale.minimum, scale.fail), max(scale.maximum, scale.cap), 21)
    axes.hist(grades, bins=edges, color=BLUE, edgecolor="white")
    axes.set(xlabel="grade", ylabel="students", xlim=(edges[0], edges[-1]))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    return picture(figure, f"A histogram of the {len(grades)} final grades.")


def _bars(items: list[Item], kind: str) -> Picture:
    figure, axes = subplots(size=(8.6, 1 + 0.3 * len(items)))
    labels, left = [item.label for item in items], np.zeros(len(items))
    for outcome, colour in _OUTCOMES.items():
        counts = [item.outcomes[outcome] for item in items]
        bars = axes.barh(labels, counts, left=left, color=colour, label=outcome, edgecolor="white")
        left += counts
    means = ["" if i.mean is None else f"mean {i.mean:.2f} / {i.maximum:g}" for i in items]
    axes.bar_label(bars, means, padding=6, fontsize=9)
    axes.set(xlabel="students", ylabel=kind, xlim=(0, max(left[0], 1)))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.invert_yaxis()
    figure.legend(loc="outside upper center", ncols=len(_OUTCOMES), frameon=False)
    told = (
        f"{item.label}: " + ", ".join(f"{item.outcomes[o]} {o}" for o in _OUTCOMES)
        for item in items
    )
    return picture(figure, f"Students per {kind}. {'. '.join(told)}.")
