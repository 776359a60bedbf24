"""All that the failed cases show, the secret ones too. None of this is for students."""

import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent

import numpy as np

from a4kit.assignment import Assignment
from a4kit.checks.results import SubmissionResult
from a4kit.checks.trial import Finding, Trial
from a4kit.errors import A4Error
from a4kit.runner.submission import Submission, read_submission
from a4kit.runner.worker import Failed, Limits
from grading.authoring.handout.needs import unreleased_at
from grading.course import Course
from grading.scoring.grader import Grader
from grading.scoring.isolation import grading_launcher
from grading.scoring.unreleased import closed_paths
from grading.settings import load_settings

_LARGEST_SHOWN = 100  # entries of an array. A replay shows all


def failed_cases(
    course: Course, assignment: Assignment, folder: Path, command: str, replay: str | None
) -> tuple[SubmissionResult, list[str]]:
    """Grade `folder` again. With `replay`, tell only of that case, and in full."""
    settings = load_settings(course.root)
    seconds = settings.assignments[assignment.name].cpu_seconds
    trials: list[Trial] = []
    unreleased = unreleased_at(assignment)
    hidden = [course.root, *closed_paths(unreleased)]
    with grading_launcher(assignment, settings.confine, hidden) as launcher:
        grader = Grader(assignment, course.secret, Limits(seconds, seconds), unreleased)
        result = grader.grade(folder, launcher, trials)
    submission = read_submission(folder, assignment)
    cases: dict[str, list[Finding]] = {}
    for finding in (finding for trial in trials for finding in trial.findings):
        cases.setdefault(f"{finding.check.function}.{finding.key}", []).append(finding)
    if replay and replay not in cases:
        raise A4Error(f"{replay!r} is not among the cases that fail now.")
    lines = []
    with np.printoptions(threshold=sys.maxsize if replay else _LARGEST_SHOWN, floatmode="unique"):
        for name in [replay] if replay else cases:
            lines.append(f"{name}, a {'secret' if cases[name][0].case.secret else 'public'} case")
            lines += [indent(text, "  ") for text in _facts(cases[name], submission)]
            lines += [] if replay else [f"  Replay: {command} --replay {shlex.quote(name)}"]
    return result, lines


def _facts(findings: list[Finding], submission: Submission | None) -> Iterator[str]:
    """One case can fail several checks."""
    first = findings[0]
    yield from (f"Check: {finding.check.description}" for finding in findings)
    yield from (f"{name} = {value!r}" for name, value in first.case.arguments.items())
    yield from first.check.usage.calls
    yield from (f"Expected {name}: {value!r}" for name, value in first.case.expected.items())
    if not isinstance(problem := first.problem, Failed):
        yield f"Got: {first.value!r}"
        yield from dict.fromkeys(str(finding.problem) for finding in findings)
        return
    sources = {p.file: p.source.split("\n") for p in (submission.programs if submission else ())}
    for file, line, function in problem.frames:
        quoted = "".join(sources.get(file, [])[line - 1 : line]).strip()
        yield f'File "{file}", line {line}, in {function}\n  {quoted}'
    yield f"{problem.error or problem.kind}: {problem.message}"
