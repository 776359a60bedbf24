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
from grading.material import read_source

_ANSWER = re.compile(
    r"^## (Right|Wrong): ([^\n]+)\n+```python\n(.*?)^```", re.MULTILINE | re.DOTALL
)


@dataclass(frozen=True)
class KnownAnswer:
    exercise: str
    right: bool
    name: str
    code: str


def known_answers(assignment: Assignment, exercise: Exercise) -> list[KnownAnswer]:
    page = material_root() / SOLUTIONS / "answers" / assignment.name / f"{exercise.name}.md"
    text = read_source(page) if page.is_file() else ""
    found = list(_ANSWER.finditer(text))
    if len(found) != text.count("```python"):
        raise A4Error(
            f"{page}: each block of code needs a '## Right: ...' or '## Wrong: ...' above it."
        )
    for answer in found:  # so that a typo is reported with its line on the page
        compile("\n" * text.count("\n", 0, answer.start(3)) + answer[3], page, "exec")
    return [KnownAnswer(exercise.name, a[1] == "Right", a[2].strip(), a[3]) for a in found]
