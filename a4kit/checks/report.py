"""What `a4.check` and `a4.hint` return: one text, plain in a terminal and coloured in Jupyter."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from a4kit.assignment import Assignment
from a4kit.checks import html
from a4kit.checks.diagnosis import Diagnosis
from a4kit.checks.notebook import running_shell
from a4kit.checks.passes import record_of
from a4kit.checks.results import ExerciseResult
from a4kit.checks.trial import Trial
from a4kit.exercise import Exercise
from a4kit.runner.submission import Submission


@dataclass(frozen=True)
class AssignmentResults:
    """The results within one assignment."""

    submission: Submission
    results: tuple[ExerciseResult, ...]
    notes: tuple[str, ...]
    trials: Mapping[str, Trial]
    diagnoses: Mapping[str, Diagnosis]
    deprecations: tuple[str, ...]

    @property
    def assignment(self) -> Assignment:
        return self.submission.assignment

    @property
    def started(self) -> bool:
        return any(result.status != "not started" for result in self.results)

    @property
    def passed(self) -> bool:
        return all(result.status == "passed" for result in self.results)

    @property
    def tally(self) -> str:
        count = sum(result.status == "passed" for result in self.results)
        return f"{self.assignment.name}: {count} of {len(self.results)} exercises pass"

    def html_below(self, result: ExerciseResult) -> str:
        """What only a notebook can show."""
        diagnosis = self.diagnoses.get(result.name)
        arrays = html.side_by_side(diagnosis) if diagnosis else ""
        exercise = next(each for each in self.assignment.exercises if each.name == result.name)
        return "" if result.status == "passed" else arrays + html.folded_hints(exercise.hints)

    def record(self, result: ExerciseResult) -> str:
        """The checks that passed, for the saved notebook."""
        trial = self.trials.get(result.name)
        return record_of(trial, self.submission.program) if trial else ""


@dataclass(frozen=True, repr=False)
class CheckReport:
    sections: tuple[AssignmentResults, ...]

    @property
    def results(self) -> tuple[ExerciseResult, ...]:
        return tuple(result for section in self.sections for result in section.results)

    @property
    def passed(self) -> bool:
        return all(section.passed for section in self.sections)

    def __bool__(self) -> bool:
        return self.passed

    def leave_record(self) -> None:
        """An unseen output of its own, so that it is saved whether this is shown or printed."""
        record = "".join(each.record(r) for each in self.sections for r in each.results)
        if record and (shell := running_shell()):
            shell.display_pub.publish({"text/html": record, "text/plain": ""})

    def paragraphs(self) -> Iterator[tuple[str, str, str]]:
        """Each piece's kind, text and further HTML. Notes come first: they may explain the rest."""
        for section in self.sections:
            for warning in section.deprecations:
                yield "waiting", f"Warning: {warning}", ""
            for note in section.notes:
                yield "note", f"Note: {note}", ""
            for result in section.results:
                yield result.status, result.message, section.html_below(result)
            if len(section.results) > 1:
                yield "tally", section.tally, ""

    def __repr__(self) -> str:
        return "\n".join(text for _, text, _ in self.paragraphs())

    def _repr_html_(self) -> str:
        return "".join(html.card(*paragraph) for paragraph in self.paragraphs())


@dataclass(frozen=True, repr=False)
class Hint:
    """The first `count` hints of an exercise."""

    exercise: Exercise
    count: int

    def __repr__(self) -> str:
        hints = self.exercise.hints
        if not hints:
            return f"{self.exercise.label} has no hints."
        lines = [f"{number}. {text}" for number, text in enumerate(hints[: self.count], start=1)]
        headline = f"{self.exercise.label}: hint {len(lines)} of {len(hints)}"
        return "\n  ".join([headline, *lines])

    def _repr_html_(self) -> str:
        return html.card("note", repr(self))
