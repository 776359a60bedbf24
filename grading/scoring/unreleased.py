"""Helpers and data of later assignments are closed to an answer, but that must cost no points."""

from collections.abc import Iterable
from pathlib import Path

from a4kit.checks.results import ExerciseResult
from a4kit.errors import A4Error
from a4kit.material import material_root
from a4kit.runner.submission import Submission


def closed_paths(unreleased: Iterable[str]) -> list[Path]:
    paths = [material_root() / name for name in unreleased]
    return [*paths, *{path.with_name("__pycache__") for path in paths if path.suffix == ".py"}]


def require_released(
    submission: Submission, results: Iterable[ExerciseResult], unreleased: Iterable[str]
) -> None:
    """The grader cannot know whether students have such a file already."""
    messages = [result.message for result in results if result.status != "passed"]
    for name in unreleased if messages else ():
        module = name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        is_named = any(name in message or f"'{module}'" in message for message in messages)
        if is_named or module in submission.imported:
            raise A4Error(
                f"It uses {name}, which goes out neither with {submission.assignment.name} nor "
                "before it. If students have that file, the teacher has to add it to the "
                "assignment's `files`, and grade again."
            )
