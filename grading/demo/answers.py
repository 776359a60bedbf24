"""The written answers of simulated students, made from the model answers, and their marks."""

import random
import re
from dataclasses import dataclass

from a4kit.assignment import Assignment
from grading.authoring.lessons import Guide
from grading.gradebook.kinds import Item
from grading.gradebook.shown import MarkBook
from grading.rules.facts import Mark
from grading.rules.grade import summed

_OPENINGS = (
    "",
    "",
    "Here is my answer. ",
    "I think this is what happens. ",
    "It took me a few tries. ",
)
_CLOSINGS = ("", "", " I am not sure about the rest.", " That also fits the lecture.")
_VAGUE = (
    "It depends on the data, so I cannot say much in general.",
    "I ran the cells above, and the result looks right to me.",
    "This is what the method is designed to do, so it was to be expected.",
)
_PICTURE = re.compile(r"!\[.*?\]\(data:.*?\)")
_CODE = re.compile(r"```.*?```", re.DOTALL)


@dataclass(frozen=True)
class SimulatedAnswer:
    text: str  # empty if the question was skipped
    share: float  # of the model answer that it holds


def simulated_answers(
    assignment: Assignment, guides: dict[str, Guide], seed: int
) -> dict[int, SimulatedAnswer]:
    """Whole, half, vague and skipped answers, by the question's number."""
    chance, answers = random.Random(f"{assignment.name} {seed}"), {}
    for question in assignment.questions:
        model = guides[question.name].model_answer
        pictures, prose = _PICTURE.findall(model), _CODE.sub("", _PICTURE.sub("", model)).strip()
        ends = [found.end() for found in re.finditer(r"\.(?=\s|$)", prose)] or [len(prose)]
        weights = [4, 4, 2, 10 if question.bonus else 1]
        [kind] = chance.choices(["whole", "part", "vague", "skipped"], weights)
        if kind == "skipped":
            answers[question.number] = SimulatedAnswer("", 0)
        elif kind == "vague":
            answers[question.number] = SimulatedAnswer(chance.choice(_VAGUE), 0)
        else:
            kept = prose[: ends[-1] if kind == "whole" else chance.choice(ends[:-1] or ends)]
            text = f"{chance.choice(_OPENINGS)}{kept}{chance.choice(_CLOSINGS)}"
            share = len(kept) / max(ends[-1], 1)
            answers[question.number] = SimulatedAnswer("\n\n".join([*pictures, text]), share)
    return answers


def mark_answer(
    book: MarkBook, items: list[Item], student: str, question: str, answer: SimulatedAnswer
) -> None:
    """As one of two markers would, of whom the second is the harsher."""
    is_harsh = random.Random(student + question).random() < 0.5
    earned = int(answer.share * len(items) + (0 if is_harsh else 0.7))
    given = Mark(
        items=tuple(item.id for item in items[:earned]),
        is_summed=True,
        comment="Be specific." if answer.text and not earned else "",
        marker=f"Simulated marker {1 + is_harsh}",
        points=book.students[student].marks[question].points,
    )
    book.put(student, question, summed(given, {item.id: item.points for item in items}))
