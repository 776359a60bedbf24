"""Put a trial into words. The terminal, the notebook and the feedback page share this text."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from a4kit.checks.advice import advice_on, undefined_name
from a4kit.checks.diagnosis import Diagnosis, diagnose
from a4kit.checks.results import ExerciseResult, Status
from a4kit.checks.trial import Finding, SideEffect, Trial
from a4kit.checks.values import brief
from a4kit.exercise import Exercise, Mismatch, passed_on
from a4kit.libraries import is_sparse, is_table
from a4kit.runner.submission import Submission
from a4kit.runner.worker import Failed
from a4kit.runner.worker.plain import excerpt

MARKS: dict[Status, str] = {"passed": "✓", "failed": "✗", "waiting": "…", "not started": "○"}
PRIVATE_FAILURE = "A private check fails. Its inputs and its expected results are not shown."
_LARGEST_SHOWN = 24  # entries of an array
_LONGEST_SHOWN = 300  # characters of an argument, or of a line about the result


def _result(
    exercise: Exercise,
    status: Status,
    score: float,
    summary: str,
    lines: Sequence[str] = (),
    mistake: str | None = None,
) -> ExerciseResult:
    text = "\n  ".join([f"{MARKS[status]} {exercise.label}: {summary}", *lines])
    mistakes = (mistake,) if mistake else ()
    return ExerciseResult(
        exercise.name, exercise.number, score, exercise.points, status, text, mistakes
    )


def not_started(exercise: Exercise, submission: Submission | None) -> ExerciseResult:
    if submission is None:
        return _result(exercise, "not started", 0, "no code was found")
    lines = [*_misspelt([exercise.name], submission), *_private(Trial(exercise))]
    return _result(exercise, "not started", 0, "not started", lines)


def _misspelt(functions: Sequence[str], submission: Submission) -> list[str]:
    missing = (name for name in functions if submission.line_of(name) is None)
    if submission.program.is_from_cells:
        return [f"No cell that ran defines `{n}`. Is the name spelt right?" for n in missing]
    return [f"{submission.file} has no function `{n}`. Is the name spelt right?" for n in missing]


def partly_written(
    trial: Trial, submission: Submission, unwritten: Sequence[str]
) -> ExerciseResult:
    """All that is written passes."""
    done = _listed([name for name in trial.exercise.functions if name not in unwritten])
    summary = f"waiting for {_listed(unwritten)}"
    lines = [f"✓ Done: {done}.", *_misspelt(unwritten, submission)]
    return _result(trial.exercise, "waiting", trial.score, summary, lines)


def _listed(functions: Sequence[str]) -> str:
    return " and ".join(f"`{name}`" for name in functions)


def waiting(trial: Trial, blockers: Sequence[Exercise]) -> ExerciseResult:
    names = ", ".join(f"exercise {blocker.number} ({blocker.name})" for blocker in blockers)
    lines = [
        "Your code uses that, so get it to pass first.",
        "Where the grader can put a right version in its place, that mistake costs only once.",
    ]
    return _result(trial.exercise, "waiting", trial.score, f"waiting for {names}", lines)


def describe(trial: Trial, submission: Submission, remark: str | None = None) -> ExerciseResult:
    if trial.findings:
        result = failed(trial, diagnose(trial, submission), submission)
    else:
        tips = [f"Optional, for no points: {check.description}" for check in trial.advice]
        lines = [*tips, *_private(trial)]
        result = _result(trial.exercise, "passed", trial.score, _tally(trial), lines)
    return extended(result, [remark] if remark else [])


def _tally(trial: Trial) -> str:
    n_passed, total = len(trial.passed), len(trial.counted) - len(trial.open)
    checks = "public checks" if trial.open else "checks"
    if trial.findings:
        return f"{n_passed} of {total} {checks} pass"
    if total == 1:
        return f"the {checks[:-1]} passes"
    return f"all {total} {checks} pass" if total else "answered, but not judged here"


def _private(trial: Trial) -> list[str]:
    if not trial.open:
        return []
    count, exercise = len(trial.open), trial.exercise
    checks = "1 private check" if count == 1 else f"{count} private checks"
    worth = f"{exercise.worth(trial.open):g} of {exercise.points:g} points"
    return [f"Grading adds {checks}, worth {worth}."]


def extended(result: ExerciseResult, lines: Iterable[str]) -> ExerciseResult:
    return replace(result, message="\n".join([result.message, *(s and f"  {s}" for s in lines)]))


def failed(
    trial: Trial,
    diagnosis: Diagnosis,
    submission: Submission,
    in_notebook: Collection[str] = (),
) -> ExerciseResult:
    """Tell of one mistake: what was tried, the first difference, the likely cause and the line."""
    exercise, finding = trial.exercise, diagnosis.finding
    lines = []
    if not submission.is_stub(finding.check.function):
        lines += [finding.check.description] if _is_to_blame(trial, finding) else []
        lines += [f"  {line}" for line in _evidence(finding)]
        lines += _cause(diagnosis, exercise, submission, in_notebook)
        lines += _places(diagnosis, submission)
    for function in dict.fromkeys(check.function for check in trial.failed):
        if submission.is_stub(function):
            lines += _misspelt([function], submission) or [f"`{function}` is not started."]
        elif function != finding.check.function:
            lines.append(f"`{function}` does not pass either.")
    lines += _private(trial)
    return _result(exercise, "failed", trial.score, _tally(trial), lines, diagnosis.mistake)


def _is_to_blame(trial: Trial, finding: Finding) -> bool:
    """Whether the check's description is the promise that was broken.

    A wrong value fails every check, also one about integers or about the arguments. And where a
    check watches for side effects, its description may be about those, or the value, or both.
    """
    check, problem = finding.check, finding.problem
    if isinstance(problem, SideEffect) or not finding.was_called or not check.description:
        return False
    if check.is_private:
        return finding.case.secret
    if check.usage.probe or check.usage.raises:  # nothing else says what was looked at
        return True
    first = trial.first_check(check.function)
    watches = check.is_watching or check.repeatable
    return check is first or not (watches or first in trial.failed)


def _cause(
    diagnosis: Diagnosis, exercise: Exercise, submission: Submission, in_notebook: Collection[str]
) -> Iterator[str]:
    finding, mistake = diagnosis.finding, diagnosis.mistake
    if mistake == "undefined name" and isinstance(finding.problem, Failed):
        name = None if finding.case.secret else finding.problem.name
        yield undefined_name(name or "A name", submission.program, in_notebook)
    elif mistake in (advice := advice_on(exercise)):
        yield f"Perhaps this is why: {advice[mistake]}" if diagnosis.is_guess else advice[mistake]


def _evidence(finding: Finding) -> Iterator[str]:
    problem, case = finding.problem, finding.case
    if isinstance(problem, Failed) and problem.kind != "exception" and not case.secret:
        yield from problem.message.splitlines()
    elif case.secret:
        # Neither the inputs nor anything that the student's code made of them may be shown.
        if finding.check.is_private:
            yield PRIVATE_FAILURE
        else:
            yield "It works for the public examples, but not for fresh inputs of the same kind."
        if isinstance(problem, Failed):
            yield f"The call did not return ({problem.kind})."
    else:
        shown = [f"{name} = {_show(value)}" for name, value in passed_on(case.arguments).items()]
        yield from ["    ".join(shown)] if 0 < sum(map(len, shown)) < 70 else shown
        yield from finding.check.usage.calls
        text = problem if isinstance(problem, Mismatch) else f"{problem.error}: {problem.message}"
        yield from excerpt(str(text), 4 * _LONGEST_SHOWN).rstrip(": ").splitlines()[:4]


def _show(value: Any) -> str:
    if isinstance(value, dict) and len(value) <= _LARGEST_SHOWN:
        return "{" + ", ".join(f"{key!r}: {_show(item)}" for key, item in value.items()) + "}"
    if callable(value):
        name = getattr(value, "__name__", "")
        return f"<the function {name}>" if name.isidentifier() else "<a function>"
    if not hasattr(value, "shape"):
        return brief(value, _LONGEST_SHOWN)
    kind = type(value).__name__.removeprefix("nd")
    if np.prod(value.shape) > _LARGEST_SHOWN:
        return f"<{kind} of shape {value.shape}>"
    if is_table(value):
        return f"{kind}({brief(value.to_dict(), _LONGEST_SHOWN)})"
    array = np.asarray(value.toarray() if is_sparse(value) else value)
    if array.dtype.kind not in "biufc":
        return brief(array.tolist(), _LONGEST_SHOWN)
    text = np.array2string(array, separator=",", precision=4)
    return re.sub(r"\s+", "", text).replace(",", ", ")


def _places(diagnosis: Diagnosis, submission: Submission) -> Iterator[str]:
    place = diagnosis.place
    if place is None:
        number = submission.line_of(diagnosis.finding.check.function)
        graded = submission.program
        yield f"See your function in {graded.where(number) if number else graded.name}"
        return
    program = submission.program_in(place.file)
    lines = program.source.split("\n")

    def quoted(number: int) -> str:
        return f": {lines[number - 1].strip()[:120]}" if 0 < number <= len(lines) else ""

    yield program.where(place.line) + quoted(place.line)
    if place.callee:
        origins = " What you pass to it is set here:" if place.origins else ""
        yield f"It stopped inside `{place.callee}`, which that line calls.{origins}"
        yield from (f"  line {program.line_shown(n)}{quoted(n)}" for n in place.origins)
