"""The pictures that plot questions aim at. They are stored, so that no code travels with them."""

import base64
import re
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from a4kit.assignment import Assignment, Question
from a4kit.errors import A4Error
from grading import material


@dataclass(frozen=True)
class Target:
    name: str
    base64: str
    alt: str  # safe between the brackets of a Markdown image


def target_paths(assignment: Assignment, question: Question) -> list[Path]:
    return [
        material.masters_folder() / "targets" / f"{assignment.name}-{question.number}-{plot}.png"
        for plot in range(1, question.plots + 1)
    ]


def read_targets(assignment: Assignment, question: Question) -> list[Target]:
    return [_read_target(path) for path in target_paths(assignment, question)]


def _read_target(path: Path) -> Target:
    if not path.is_file():
        raise A4Error(f"The target picture {path} is missing. Run `a4-grade build --targets`.")
    with Image.open(path) as image:
        alt = re.sub(r"([\[\]\\])", r"\\\1", image.info["Description"])
    return Target(path.name, base64.b64encode(path.read_bytes()).decode(), alt)
