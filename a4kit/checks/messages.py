"""Put an attempt into words. The terminal, the notebook and the feedback page share this text."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from a4kit.checks.advice import advice_on, undefined_name
from a4kit.checks.attempt import Attempt, Finding
from a4kit.checks.diagnosis import diagnose
from a4kit.exercise import Exercise, Mismatch
from a4kit.results import ExerciseResult, Status
from a4kit.runner.submission import Submission
from a4kit.runner.worker import Failed

MARKS: dict[Status, str] = {"passed": "✓", "failed": "✗", "waiting": "…", "not started": "○"}
_LARGEST_SHOWN = 24  # entries of an array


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


def not_started(
    exercise: Exercise, submission: Submission | None, in_notebook: Collection[str] = ()
) -> ExerciseResult:
    if submission is None:
        return _result(exercise, "not started", 0, "no code was found")
    if stray := next((name for name in exercise.functions if name in in_notebook), None):
        line = f"You defined `{stray}` in the notebook, but {submission.file} still has the stub."
        lines = [f"{line} Only the file is graded: move your code there, and save."]
    elif (number := submission.line_of(exercise.name)) is not None:
        lines = [f"Write it in {submission.file}, line {number}, and save the file."]
    else:
        lines = [f"{submission.file} has no function `{exercise.name}`. Is the name spelt right?"]
    return _result(exercise, "not started", 0, "not started", lines)


def waiting(attempt: Attempt, blockers: Sequence[Exercise]) -> ExerciseResult:
    names = ", ".join(f"exercise {blocker.number} ({blocker.name})" for blocker in blockers)
    lines = ["Your code uses that, so get it to pass first. In grading, a mistake costs only once."]
    return _result(attempt.exercise, "waiting", attempt.score, f"waiting for {names}", lines)


def describe(
    attempt: Attempt,
    submission: Submission,
    in_notebook: Collection[str] = (),
    remark: str | None = None,
) -> ExerciseResult:
    """Say what was tried, the first difference, the likely cause and the student's own line."""
    exercise, total = attempt.exercise, len(attempt.counted)
    remarks = [remark] if remark else []
    if not attempt.findings:
        tips = [f"Optional, for no points: {check.description}" for check in attempt.advice]
        summary = f"all {total} checks pass"
        return _result(exercise, "passed", attempt.score, summary, tips + remarks)

    finding, mistake = diagnose(attempt)
    lines = [] if mistake == "syntax error" else [finding.check.description]
    lines += [f"  {line}" for line in _evidence(finding)]
    if mistake == "undefined name" and isinstance(finding.problem, Failed):
        name = None if finding.case.secret else finding.problem.name
        lines.append(undefined_name(name or "A name", submission.file, in_notebook))
    elif mistake in (advice := advice_on(exercise)):
        lines.append(advice[mistake])
    lines.append(_place(finding, submission))
    others = [check for check in attempt.failed if check is not finding.check]
    if len(attempt.failed) < total:
        lines += [f"Also failing: {check.description}" for check in others]
    summary = f"{total - len(attempt.failed)} of {total} checks pass"
    return _result(exercise, "failed", attempt.score, summary, lines + remarks, mistake)


def _evidence(finding: Finding) -> Iterator[str]:
    problem, case = finding.problem, finding.case
    if isinstance(problem, Failed) and problem.kind != "exception" and not case.secret:
        yield from problem.message.splitlines()
    elif case.secret:
        # Neither the inputs nor anything that the student's code made of them may be shown.
        yield "It holds for the public examples, but not for fresh inputs of the same kind."
        if isinstance(problem, Failed):
            yield f"The call did not return ({problem.kind})."
    else:
        shown = [f"{name} = {_show(value)}" for name, value in case.arguments.items()]
        yield from ["    ".join(shown)] if sum(map(len, shown)) < 70 else shown
        yield from finding.check.calls
        text = problem if isinstance(problem, Mismatch) else f"{problem.error}: {problem.message}"
        yield from str(text).rstrip(": ").splitlines()[:4]


def _show(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_show(item)}" for key, item in value.items()) + "}"
    if not hasattr(value, "shape"):
        return repr(value)
    array, kind = np.asarray(value), type(value).__name__.removeprefix("nd")
    if array.size > _LARGEST_SHOWN:
        return f"<{kind} of shape {array.shape}>"
    text = np.array2string(array, separator=",", precision=4)
    return re.sub(r"\s+", "", text).replace(",", ", ")


def _place(finding: Finding, submission: Submission) -> str:
    problem = finding.problem
    if not isinstance(problem, Failed) or not problem.frames or finding.case.secret:
        number = submission.line_of(finding.check.function)
        return f"See your function in {submission.file}" + (f", line {number}" if number else "")
    frame = problem.frames[-1]
    lines = next((p.source.split("\n") for p in submission.programs if p.file == frame.file), [])
    code = f": {lines[frame.line - 1].strip()[:120]}" if 0 < frame.line <= len(lines) else ""
    return f"{frame.file}, line {frame.line}{code}"
