"""Other right answers and known wrong ones, with which the checks themselves are checked.

Each exercise has a page, `solutions/answers/<assignment>/<exercise>.md`, of headings with one
block of code each: `## Right: how it differs`, or `## Wrong: the name of the mistake`. The code is
added to the end of the reference module, so it replaces the functions that it defines.
"""

import re
from dataclasses import dataclass

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from a4kit.exercise import Exercise
from a4kit.material import SOLUTIONS, material_root

_ANSWER = re.compile(
    r"^## (Right|Wrong): ([^\n]+)\n+```python\n(.*?)^```", re.MULTILINE | re.DOTALL
)


@dataclass(frozen=True)
class Answer:
    exercise: str
    right: bool
    name: str
    code: str


def known_answers(assignment: Assignment, exercise: Exercise) -> list[Answer]:
    page = material_root() / SOLUTIONS / "answers" / assignment.name / f"{exercise.name}.md"
    text = page.read_text(encoding="utf-8") if page.is_file() else ""
    found = _ANSWER.findall(text)
    if len(found) != text.count("```python"):
        raise A4Error(
            f"{page}: each block of code needs a '## Right: ...' or '## Wrong: ...' above it."
        )
    return [
        Answer(exercise.name, kind == "Right", name.strip(), code) for kind, name, code in found
    ]
